"""Grades an agent: in how many won positions does it find a winning bite?"""

import chomptb


def greedy_agent(board: chomptb.Board) -> tuple[int, int]:
    """Eats the whole of the last row, or all that it can of a single one."""
    return (len(board), 1) if len(board) > 1 else (1, 2)


def main() -> None:
    tables = chomptb.Tablebase()
    report = tables.grade(greedy_agent, tables.export("6x8"))
    print(f"{report['winning']:.1%} of {report['won_positions']} won positions stay won")
    print(f"{report['best']:.1%} of all its moves are best")
    print("Its first mistake:", report["mistakes"][0])


if __name__ == "__main__":
    main()
