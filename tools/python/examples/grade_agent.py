"""Grades an agent: in how many won positions does it find a winning bite?"""

import numpy as np
from numpy.typing import NDArray

import chomptb

BOX = (6, 8)


def greedy_agent(rows: NDArray[np.int64]) -> tuple[int, int]:
    """Eats the whole of the last row, or all that it can of a single one."""
    height = int(np.count_nonzero(rows))
    return (height, 1) if height > 1 else (1, 2)


def main() -> None:
    tables = chomptb.Tablebase()
    positions = np.zeros((chomptb.count(BOX) - 1, BOX[0]), np.int64)
    for rank, padded in enumerate(positions, 1):
        rows = chomptb.unrank(BOX, rank)
        padded[: len(rows)] = rows

    won = positions[~tables.is_p_batch(positions)]
    masks = tables.winning_masks(won, BOX)
    bites = np.array([greedy_agent(rows) for rows in won]) - 1
    right = masks[np.arange(len(won)), bites[:, 0], bites[:, 1]]
    print(f"{right.sum()} of {len(won)} won positions stay won ({right.mean():.1%})")


if __name__ == "__main__":
    main()
