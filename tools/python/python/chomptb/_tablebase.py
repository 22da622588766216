"""Lookups in a directory of tables."""

import io
import json
import os
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _chomptb
from ._errors import BadInputError, DamagedTableError
from ._inputs import (
    BoxLike,
    PositionLike,
    batch,
    batch_size,
    box_text,
    position_text,
    rows_or_ranks,
    shape_filter,
    whole,
)

Record = dict[str, Any]
"""The same fields as the command line's JSON."""


def _records(text: str) -> list[Record]:
    return cast(list[Record], json.loads(text))


def _array(npy: bytes) -> NDArray[np.void]:
    return cast(NDArray[np.void], np.load(io.BytesIO(npy)))


class Tablebase:
    """The tables of one game, with the built-in 10x10 tables behind them.

    Without a directory there are only those, and ``dir`` may also be one table's file.
    ``rules`` is as for ``--rules``.

    Whatever happens to a file, a lookup gives the value in the table that was opened, or raises.
    Each table keeps its checksums and at most 64 MiB of its file in memory. With ``mmap=True`` the
    files are mapped, which is quicker for larger tables and lets processes share their memory;
    then nothing may shorten or rewrite them, though ``generate(force=True)`` is safe.

    A file that does not open is passed over with a warning, and its error is raised by a lookup
    that nothing else covers. If a file is damaged and none is left for these rules, that is raised
    at once.

    With ``solve``, it solves in memory what no table covers, and reuses its solutions. That is
    for lookups, batches, sums, openings and families. It uses up to ``memory`` bytes, by default
    three quarters of the machine's, on ``threads`` threads. Ctrl-C stops it.

    Threads may share a tablebase. It pickles as its directory and rules, so it can be passed to
    ``multiprocessing`` workers.

    The batch methods take a 2-dimensional array with a position a row, padded with zeros; or,
    with ``box``, a 1-dimensional array of ranks in that box. They copy it and release the
    GIL, and an error names the index that caused it.
    """

    def __init__(
        self,
        dir: str | os.PathLike[str] | None = None,
        rules: str = "standard",
        *,
        mmap: bool = False,
        solve: bool = False,
        threads: int | None = None,
        memory: int | None = None,
    ) -> None:
        self._dir = None if dir is None else os.path.abspath(dir)
        self._mmap = mmap
        limits = (
            None if threads is None else whole(threads, "threads"),
            None if memory is None else whole(memory, "memory"),
        )
        # Weights may be in no table, so a copy that solves reads their file again.
        self._solving = (rules, limits) if solve else None
        self._tables = _chomptb.Tables(self._dir, rules, False, mmap, limits if solve else None)
        if not self._tables.has_files():
            self._raise_damage()
        for reason, _ in self._tables.passed_over():
            warnings.warn(f"passing over a file: {reason}", RuntimeWarning, stacklevel=2)

    def _raise_damage(self) -> None:
        for reason, is_damaged in self._tables.passed_over():
            if is_damaged:
                raise DamagedTableError(reason)

    def __getstate__(self) -> tuple[Any, ...]:
        return self._dir, *(self._solving or (self.rules, None)), self._mmap

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._dir, rules = state[:2]
        limits = state[2] if len(state) > 2 else None
        self._mmap = state[3] if len(state) > 3 else False
        self._solving = (rules, limits) if limits else None
        self._tables = _chomptb.Tables(self._dir, rules, limits is None, self._mmap, limits)

    def __repr__(self) -> str:
        solve = ", solve=True" if self._solving else ""
        mmap = ", mmap=True" if self._mmap else ""
        return f"Tablebase({self._dir!r}, rules={self.rules!r}{mmap}{solve})"

    @property
    def rules(self) -> str:
        """The name of the game."""
        return self._tables.rules()

    def info(self, *, sha256: bool = False) -> list[Record]:
        """What each table holds, and with ``sha256`` the digest of its file."""
        return _records(self._tables.info(sha256))

    def probe(
        self,
        position: PositionLike,
        *,
        moves: bool = False,
        line: bool = False,
        kinds: str | Iterable[str] = (),
    ) -> Record:
        """The position's values and winning bites, and with ``moves`` every move, best first.
        With ``line`` it also has the ``main_line``.

        It must have the values of ``kinds``. By default that is the outcome, and solving adds the
        Grundy value and length up to 100 million sub-positions.
        """
        names = kinds.split(",") if isinstance(kinds, str) else list(kinds)
        return cast(
            Record, json.loads(self._tables.probe(position_text(position), moves, line, names))
        )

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
        least = "score" if self.rules.startswith("weighted") else "outcome"
        bites = self.probe(position, kinds=least)["winning_bites"]
        return [(bite["row"], bite["col"]) for bite in bites]

    def best_move(self, position: PositionLike) -> Record | None:
        """The ``row``, ``col`` and ``leaves`` of the fastest win or slowest loss, if any move."""
        return cast(Record | None, json.loads(self._tables.best_move(position_text(position))))

    def main_line(self, position: PositionLike) -> list[Record]:
        """Each side's ``best_move`` in turn, to the end of the game, with the values that it
        leaves. With no table of lengths the winner still wins, but may take longer."""
        return cast(list[Record], self.probe(position, line=True)["main_line"])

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
        arrays = rows_or_ranks(positions, box)
        masks = np.zeros((batch_size(arrays), rows, cols), np.bool_)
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

    def positions(
        self,
        box: BoxLike,
        *,
        grundy: int | None = None,
        cells: int | None = None,
        tail: PositionLike | None = None,
        self_conjugate: bool = False,
        equal: Iterable[int] = (),
    ) -> NDArray[np.uint32]:
        """What ``chomptb list`` prints, as one array of padded rows: the P-positions of a box or
        of ``"cells:N"``, or those with a Grundy value.

        The filters keep the positions with so many ``cells``, with the ``tail`` below their first
        two rows, that are their own mirror image, or whose rows ``equal``, from 1, are as long.
        """
        value = None if grundy is None else whole(grundy, "grundy", 32)
        shape = shape_filter(cells, tail, self_conjugate, equal)
        rows, height = _chomptb.positions(self._tables, box_text(box), value, shape)
        return rows.reshape(-1, height)

    def census(
        self,
        box: BoxLike,
        by: str | Iterable[str] = (),
        *,
        outcome: Literal["P", "N"] | None = None,
        grundy: int | None = None,
        winning_moves: int | tuple[int, int | None] | None = None,
        cells: int | None = None,
        tail: PositionLike | None = None,
        self_conjugate: bool = False,
        equal: Iterable[int] = (),
    ) -> list[Record]:
        """Counts the positions of a box or of ``"cells:N"``.

        ``by`` is ``box``, ``cells``, ``grundy``, ``length``, ``score`` or ``winning-moves``; or
        cells and a value, as ``"cells,grundy"``. One of ``outcome``, ``grundy`` and
        ``winning_moves`` can narrow the count, and so can the filters of ``positions``.
        ``winning_moves`` is a number, or a least and a greatest, which may be None.
        """
        kept = []
        if outcome is not None:
            if outcome not in ("P", "N"):
                raise BadInputError('an outcome is "P" or "N"')
            kept.append(("outcome", int(outcome == "N"), int(outcome == "N")))
        if grundy is not None:
            kept.append(("grundy", whole(grundy, "grundy"), grundy))
        if winning_moves is not None:
            ends = winning_moves if isinstance(winning_moves, tuple) else (winning_moves,) * 2
            least, most = (whole(2**62 if end is None else end, "winning_moves") for end in ends)
            kept.append(("winning_moves", least, most))
        if len(kept) > 1:
            raise BadInputError("give only one of outcome, grundy and winning_moves")
        names = by.split(",") if isinstance(by, str) else list(by)
        shape = shape_filter(cells, tail, self_conjugate, equal)
        values = kept[0] if kept else None
        return _records(_chomptb.census(self._tables, box_text(box), names, shape, values))

    def openings(self, box: BoxLike, *, multiple: bool = False) -> list[Record]:
        """A record for each winning first move of each rectangle in a box. With ``multiple``,
        only of the rectangles that have more than one."""
        return _records(_chomptb.openings(self._tables, box_text(box), multiple))

    def family(
        self,
        pattern: str,
        /,
        *,
        value: Literal["outcome", "grundy", "length", "score"] | None = None,
        first: Literal["P", "N"] | None = None,
        repeats: bool = False,
        **variables: range | tuple[int, int],
    ) -> list[Record]:
        """The members of a family, as in ``family("n+2,n,2", n=(2, 8))``. Each variable is a
        ``range``, or its first and last values.

        ``first`` keeps the first member with that outcome along the last variable. ``repeats``
        gives, in place of the members, how their values of the kind ``value`` repeat.
        """
        ranges = []
        for name, values in variables.items():
            if isinstance(values, range) and (values.step != 1 or not values):
                raise BadInputError(f"the range of {name} must have a value, and a step of 1")
            low, high = (values[0], values[-1]) if isinstance(values, range) else values
            ranges.append(f"{name}={low}..{high}")
        asked = {"value": value, "first": first, "repeats": repeats}
        return _records(_chomptb.family(self._tables, pattern, ranges, asked))

    def periods(self, box: BoxLike, *, tail: PositionLike | None = None) -> list[Record]:
        """For each tail of a box, or for one, whether its P-positions are proved finite or
        eventually periodic. A tail is the rows below the first two."""
        rows = None if tail is None else position_text(tail)
        return _records(_chomptb.periods(self._tables, box_text(box), rows))

    def verify(
        self, *, deep: bool = False, sample: int | None = None, seed: int = 0
    ) -> list[Record]:
        """Checks each file's checksums, and raises ``DamagedTableError`` at the first fault.

        ``deep`` also checks that every value follows from its followers', and ``sample`` that so
        many do.
        """
        if sample is not None and whole(sample, "sample") == 0:
            raise BadInputError("a sample needs at least one position")
        self._raise_damage()
        return _records(_chomptb.verify(self._tables, deep, sample, whole(seed, "seed", 64)))

    def export(self, box: BoxLike) -> NDArray[np.void]:
        """Every position of a box or of ``"cells:N"``, as the structured array of
        ``chomptb export``: ``position``, ``is_p`` and ``winning``, with ``grundy`` and ``length``
        where tables have them."""
        return _array(_chomptb.export(self._tables, box_text(box), None))

    def sample(
        self, box: BoxLike, n: int, *, balanced: bool = False, seed: int = 0
    ) -> NDArray[np.void]:
        """As ``export``, for ``n`` different positions in random order. ``balanced`` makes half
        of them P."""
        sample = whole(n, "n"), balanced, whole(seed, "seed", 64)
        return _array(_chomptb.export(self._tables, box_text(box), sample))
