"""Judging a policy's moves against the tables."""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from ._board import Board
from ._inputs import Record

Policy = Callable[[Board], Any]
"""Chooses a move: the ``(row, col)`` of a bite, counted from 1, or the ``Board`` that it leaves."""


def grade(policy: Policy, probed: Iterable[Record]) -> Record:
    """Grades a policy on the records that ``probe`` gives with ``moves``."""
    played = 0
    kept_wins: list[bool] = []
    best_moves: list[bool] = []
    mistakes: list[Record] = []
    for record in probed:
        if not record["moves"]:
            continue
        played += 1
        choice = policy(Board(record["position"]))
        move = _find(choice, record["moves"])
        best = record["moves"][0]
        listed = "winning_moves" if "winning_moves" in record else "winning_bites"
        winning = [win["leaves"] for win in record[listed]]
        wins = move is not None and move["leaves"] in winning
        if winning:
            kept_wins.append(wins)
        # Under weighted rules the moves that count as winning are the best ones.
        if "score" in record:
            best_moves.append(wins)
        elif record["length"] is not None:
            best_moves.append(move is not None and move["length"] == best["length"])
        if move is None or (winning and not wins):
            mistakes.append(
                {
                    "position": record["position"],
                    "chosen": choice if isinstance(choice, Board) else _bite(choice),
                    "leaves": move and move["leaves"],
                    "best_leaves": best["leaves"],
                }
            )
    return {
        "positions": played,
        "won_positions": len(kept_wins),
        "winning": _share(kept_wins),
        "best": _share(best_moves) if len(best_moves) == played else None,
        "mistakes": mistakes,
    }


def _bite(choice: Any) -> tuple[int, int]:
    try:
        row, col = map(operator.index, choice)
    except (TypeError, ValueError) as error:
        raise TypeError(f"a policy returns (row, col) or a Board, not {choice!r}") from error
    return row, col


def _find(choice: Any, moves: list[Record]) -> Record | None:
    """The move that a policy chose, unless it is illegal."""
    if isinstance(choice, Board):
        return next((move for move in moves if move["leaves"] == list(choice)), None)
    bite = _bite(choice)
    return next((move for move in moves if (move.get("row"), move.get("col")) == bite), None)


def _share(verdicts: list[bool]) -> float | None:
    return sum(verdicts) / len(verdicts) if verdicts else None
