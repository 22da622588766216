"""Lookups in a directory of tables."""

import json
import os
from collections.abc import Iterable, Iterator
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _chomptb
from ._errors import BadInputError
from ._inputs import BoxLike, PositionLike, batch, box_text, position_text

Record = dict[str, Any]
"""The same fields as the command line's JSON."""


class Tablebase:
    """The tables of one game, with the built-in 10x10 tables behind them.

    Without a directory there are only those. ``rules`` is as for ``--rules``. The files are
    mapped, so nothing may shorten or rewrite them; ``generate(force=True)`` is safe.

    Threads may share a tablebase. It pickles as its directory and rules, so it can be passed to
    ``multiprocessing`` workers, which then share its memory.

    The batch methods take a 2-dimensional array with a position a row, padded with zeros; or,
    with ``box``, a 1-dimensional array of ranks in that box. They release the GIL.
    """

    def __init__(self, dir: str | os.PathLike[str] | None = None, rules: str = "standard") -> None:
        self._dir = None if dir is None else os.path.abspath(dir)
        self._tables = _chomptb.Tables(self._dir, rules, False)

    def __getstate__(self) -> tuple[str | None, str]:
        return self._dir, self.rules

    def __setstate__(self, state: tuple[str | None, str]) -> None:
        self._dir, rules = state
        self._tables = _chomptb.Tables(self._dir, rules, True)

    def __repr__(self) -> str:
        return f"Tablebase({self._dir!r}, rules={self.rules!r})"

    @property
    def rules(self) -> str:
        """The name of the game."""
        return self._tables.rules()

    def info(self) -> list[Record]:
        """What each table holds."""
        return cast(list[Record], json.loads(self._tables.info()))

    def probe(self, position: PositionLike, *, moves: bool = False) -> Record:
        """The position's values and winning bites, and with ``moves`` every move, best first."""
        return cast(Record, json.loads(self._tables.probe(position_text(position), moves)))

    def outcome(self, position: PositionLike) -> Literal["P", "N"]:
        """``"P"`` if the player to move loses, and ``"N"`` if they win."""
        return "N" if self._tables.value("outcome", position_text(position)) else "P"

    def grundy(self, position: PositionLike) -> int:
        """The least number that no follower has."""
        return self._tables.value("grundy", position_text(position))

    def length(self, position: PositionLike) -> int:
        """The moves left, if the winner hurries and the loser delays."""
        return self._tables.value("length", position_text(position))

    def score(self, position: PositionLike) -> int:
        """Under weighted rules, the mover's total less the opponent's."""
        return self._tables.value("score", position_text(position))

    def winning_bites(self, position: PositionLike) -> list[tuple[int, int]]:
        """The ``(row, col)`` of each bite that leaves a P-position, counted from 1."""
        return [(bite["row"], bite["col"]) for bite in self.probe(position)["winning_bites"]]

    def best_move(self, position: PositionLike) -> Record | None:
        """The ``row``, ``col`` and ``leaves`` of the fastest win or slowest loss, if any move."""
        return cast(Record | None, json.loads(self._tables.best_move(position_text(position))))

    def sum(
        self,
        parts: Iterable[PositionLike],
        convention: Literal["poison", "edible", "misere"] = "poison",
    ) -> Record:
        """The value and winning moves of games side by side, such as ``["3x4", "nim:7"]``."""
        if isinstance(parts, str):
            raise TypeError("give a list of parts, not one string")
        texts = [position_text(part) for part in parts]
        return cast(Record, json.loads(self._tables.sum(texts, convention)))

    def is_p_batch(self, positions: ArrayLike, box: BoxLike | None = None) -> NDArray[np.bool_]:
        """The outcomes of a batch: True where the player to move loses."""
        return self._tables.values("outcome", batch(positions, box))

    def grundy_batch(self, positions: ArrayLike, box: BoxLike | None = None) -> NDArray[np.uint32]:
        """The Grundy values of a batch."""
        return self._tables.values("grundy", batch(positions, box))

    def length_batch(self, positions: ArrayLike, box: BoxLike | None = None) -> NDArray[np.uint32]:
        """The lengths of a batch."""
        return self._tables.values("length", batch(positions, box))

    def score_batch(self, positions: ArrayLike, box: BoxLike | None = None) -> NDArray[np.int64]:
        """The scores of a batch, under weighted rules."""
        return self._tables.values("score", batch(positions, box))

    def winning_masks(self, positions: ArrayLike, box: BoxLike) -> NDArray[np.bool_]:
        """For rows or for ranks, an array that is True at ``[i, row - 1, col - 1]`` for each
        winning bite. Each mask has the shape of ``box``."""
        size = box_text(box)
        rows, cols, _ = _chomptb.sides(size)
        ranked = all(np.ndim(first) == 0 for first in cast(Any, positions)[:1])
        arrays = batch(positions, box if ranked else None)
        masks = np.zeros((len(cast(Any, positions)), rows, cols), np.bool_)
        self._tables.fill_masks(arrays, size, masks.reshape(-1))
        return masks

    def p_positions(self, box: BoxLike, chunk: int = 65_536) -> Iterator[NDArray[np.uint32]]:
        """The P-positions of a box in rank order, as arrays of at most ``chunk`` padded rows."""
        if chunk < 1:
            raise BadInputError("a chunk must hold at least one position")
        size = box_text(box)
        walk = self._tables.p_positions(size)
        while (rows := walk.take(chunk)).size:
            yield rows.reshape(-1, _chomptb.sides(size)[0])
