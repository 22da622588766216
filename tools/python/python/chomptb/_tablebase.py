"""Lookups in a directory of tables."""

import io
import json
import os
import warnings
import weakref
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal, cast, overload

import numpy as np
from numpy.typing import NDArray

from . import _chomptb
from ._errors import BadInputError, DamagedTableError, NotCoveredError
from ._grade import Policy, grade
from ._inputs import (
    BatchLike,
    BoxLike,
    DirsLike,
    PositionLike,
    Record,
    batch,
    batch_size,
    box_text,
    limits,
    names,
    padded_rows,
    paths,
    position_text,
    whole,
)
from ._picture import Picture
from ._query import Filters, Variable, family_request, filter_texts

if TYPE_CHECKING:
    from typing_extensions import Unpack

Kind = Literal["outcome", "grundy", "length", "score"]
Subject = Literal["sheet", "three-rows", "openings", "density", "grundy", "position", "family"]

_PLOT_KEYWORDS = {
    "sheet": ("tail", "row"),
    "three-rows": ("third",),
    "openings": (),
    "density": (),
    "grundy": (),
    "position": (),
}

_open_tablebases: "weakref.WeakSet[Tablebase]" = weakref.WeakSet()


def _close_those_in_use() -> None:
    """Runs in a forked child. It has the locks that other threads held, but not those threads."""
    for tablebase in _open_tablebases:
        if tablebase._opened is not None and tablebase._opened.is_in_use():
            tablebase._opened = None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_close_those_in_use)


def _records(text: str) -> list[Record]:
    return cast(list[Record], json.loads(text))


def _array(npy: NDArray[np.uint8]) -> NDArray[np.void]:
    """The array in the bytes of a NumPy file. ``np.load`` would need the memory for a copy."""
    header = io.BytesIO(npy[:4096].tobytes())
    np.lib.format.read_magic(header)
    _, _, dtype = np.lib.format.read_array_header_1_0(header)
    return cast(NDArray[np.void], npy[header.tell() :].view(dtype))


class Tablebase:
    """The tables of one game, with the built-in 10x10 tables behind them.

    Without a directory there are only those. ``dir`` may also be one table's file, or a list.
    ``rules`` is as for ``--rules``.

    Whatever happens to a file, a lookup gives the value in the table that was opened, or raises.
    Each table keeps its checksums and at most 64 MiB of its file in memory. With ``mmap=True`` the
    files are mapped, which is quicker for larger tables and lets processes share their memory;
    then nothing may shorten or rewrite them, though ``generate(force=True)`` is safe.

    A file that does not open is passed over with a warning, and its error is raised by a lookup
    that nothing else covers. If a file is damaged and none is left for these rules, that is raised
    at once.

    With ``solve``, it solves in memory what no table covers, and reuses its solutions. Solving and
    research use up to ``memory`` bytes, by default three quarters of the machine's, on ``threads``
    threads. Ctrl-C stops any call.

    Threads may share a tablebase. It pickles as its arguments, so it can be passed to
    ``multiprocessing`` workers.

    The batch methods take a list of positions in any form; an array with a position a row, padded
    with zeros; a data frame or an exported array, for its ``position``; or, with ``box``, ranks in
    that box. They copy it and release the GIL, and an error names the index that caused it.
    """

    def __init__(
        self,
        dir: DirsLike | None = None,
        rules: str = "standard",
        *,
        mmap: bool = False,
        solve: bool = False,
        threads: int | None = None,
        memory: int | None = None,
    ) -> None:
        self._settings: dict[str, Any] = {
            "dirs": [] if dir is None else [os.path.abspath(path) for path in paths(dir)],
            "rules": rules,
            "mmap": bool(mmap),
            "solve": bool(solve),
            **limits(threads, memory),
        }
        opened = _chomptb.Tables(self._settings, None)
        self._opened: _chomptb.Tables | None = opened
        self._rules = opened.rules()
        _open_tablebases.add(self)
        for error in opened.passed_over():
            if isinstance(error, DamagedTableError) and not opened.has_files():
                raise error
            warnings.warn(f"passing over a file: {error}", RuntimeWarning, stacklevel=2)

    @property
    def _tables(self) -> _chomptb.Tables:
        if self._opened is None:
            self._opened = _chomptb.Tables(self._settings, self._rules)
        return self._opened

    def __getstate__(self) -> tuple[dict[str, Any], str]:
        return self._settings, self._rules

    def __setstate__(self, state: tuple[dict[str, Any], str]) -> None:
        self._settings, self._rules = state
        self._opened = _chomptb.Tables(self._settings, self._rules)
        _open_tablebases.add(self)

    def __repr__(self) -> str:
        dirs = self._settings["dirs"]
        shown = dirs[0] if len(dirs) == 1 else dirs or None
        switches = "".join(f", {name}=True" for name in ("mmap", "solve") if self._settings[name])
        return f"Tablebase({shown!r}, rules={self.rules!r}{switches})"

    @property
    def rules(self) -> str:
        """The name of the game."""
        return self._rules

    def info(self, *, sha256: bool = False) -> list[Record]:
        """What each table holds, and with ``sha256`` the digest of its file."""
        return _records(self._tables.info(sha256))

    def probe(
        self,
        position: PositionLike,
        *,
        bites: bool = True,
        moves: bool = False,
        line: bool = False,
        kinds: str | Iterable[str] = (),
    ) -> Record:
        """The position's values and winning bites, and with ``moves`` every move, best first.
        With ``line`` it also has the ``main_line``. ``bites=False`` leaves out the winning bites.

        It must have the values of ``kinds``. By default that is the outcome, and solving adds the
        Grundy value and length if they take only a few seconds.
        """
        text = self._tables.probe(position_text(position), names(kinds), bites, moves, line)
        return cast(Record, json.loads(text))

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

    def is_p_batch(self, positions: BatchLike, box: BoxLike | None = None) -> NDArray[np.bool_]:
        """The outcomes of a batch: True where the player to move loses."""
        return np.logical_not(self._tables.values("outcome", batch(positions, box)))

    def grundy_batch(self, positions: BatchLike, box: BoxLike | None = None) -> NDArray[np.uint32]:
        """The Grundy values of a batch."""
        return self._tables.values("grundy", batch(positions, box)).astype(np.uint32)

    def length_batch(self, positions: BatchLike, box: BoxLike | None = None) -> NDArray[np.uint32]:
        """The lengths of a batch."""
        return self._tables.values("length", batch(positions, box)).astype(np.uint32)

    def score_batch(self, positions: BatchLike, box: BoxLike | None = None) -> NDArray[np.int64]:
        """The scores of a batch, under weighted rules."""
        return self._tables.values("score", batch(positions, box))

    def winning_masks(self, positions: BatchLike, box: BoxLike) -> NDArray[np.bool_]:
        """For rows or for ranks, an array that is True at ``[i, row - 1, col - 1]`` for each
        winning bite. Each mask has the shape of ``box``."""
        size = box_text(box)
        rows, cols, _ = _chomptb.sides(size)
        arrays = batch(positions, box)
        masks = np.zeros((batch_size(arrays), rows, cols), np.bool_)
        self._tables.fill_masks(arrays, size, masks.reshape(-1))
        return masks

    def grade(self, policy: Policy, positions: BatchLike) -> Record:
        """How well a policy plays. It is called with each position that has a move, as a
        ``Board``, and returns a bite's ``(row, col)`` or the ``Board`` that its move leaves.

        ``winning`` is the share of the ``won_positions`` in which its move wins. ``best`` is the
        share of all ``positions`` in which it is a fastest win or slowest loss, or None without
        lengths. ``mistakes`` lists the moves that throw a win away, and those that are illegal,
        whose ``leaves`` is None.
        """
        return grade(policy, self._probe_each(positions))

    def _probe_each(self, positions: BatchLike) -> Iterator[Record]:
        for index, rows in enumerate(padded_rows(positions)):
            try:
                yield self.probe(rows.tolist(), moves=True)
            except (BadInputError, NotCoveredError) as error:
                raise type(error)(f"at index {index}: {error}") from None

    def p_positions(self, box: BoxLike, chunk: int = 65_536) -> Iterator[NDArray[np.uint32]]:
        """The P-positions of a box in rank order, as arrays of at most ``chunk`` padded rows."""
        if chunk < 1:
            raise BadInputError("a chunk must hold at least one position")
        size = box_text(box)
        walk = self._tables.p_positions(size)
        while (rows := walk.take(chunk)).size:
            yield rows.reshape(-1, _chomptb.sides(size)[0])

    @overload
    def positions(
        self, box: BoxLike, *, fields: Literal[False] = False, **filters: "Unpack[Filters]"
    ) -> NDArray[np.uint32]: ...
    @overload
    def positions(
        self, box: BoxLike, *, fields: Literal[True], **filters: "Unpack[Filters]"
    ) -> NDArray[np.void]: ...
    def positions(
        self, box: BoxLike, *, fields: bool = False, **filters: "Unpack[Filters]"
    ) -> NDArray[Any]:
        """What ``chomptb list`` prints, as one array of padded rows: the positions of a box or of
        ``"cells:N"`` that pass the ``Filters``. They are P-positions, unless a filter names the
        outcome, another value or the winning moves.

        With ``fields`` it is a structured array, of ``position`` and each field that is named.
        """
        listed = _chomptb.positions(self._tables, box_text(box), filter_texts(filters))
        (position, *named), lengths, height, values = listed
        rows = lengths.reshape(-1, height)
        if not fields:
            return rows
        types = [(name, np.int64) for name in named]
        records = np.empty(len(rows), [(position, np.uint32, (height,)), *types])
        records[position] = rows
        for index, name in enumerate(named):
            records[name] = values[index :: len(named)]
        return records

    def census(
        self, box: BoxLike, by: str | Iterable[str] = (), **filters: "Unpack[Filters]"
    ) -> list[Record]:
        """Counts the positions of a box or of ``"cells:N"`` that pass the ``Filters``.

        ``by`` is ``box``, or one or two fields, such as ``"cells,grundy"``.
        """
        keys = ",".join(names(by))
        return _records(_chomptb.census(self._tables, box_text(box), keys, filter_texts(filters)))

    def openings(self, box: BoxLike, *, multiple: bool = False) -> list[Record]:
        """A record for each winning first move of each rectangle in a box. With ``multiple``,
        only of the rectangles that have more than one."""
        return _records(_chomptb.openings(self._tables, box_text(box), multiple))

    def family(
        self,
        pattern: str,
        /,
        *,
        value: Kind | None = None,
        first: Literal["P", "N"] | None = None,
        repeats: bool = False,
        **variables: Variable,
    ) -> list[Record]:
        """The members of a family, as in ``family("n+2,n,2", n=(2, 8))``. Each of up to four
        variables is a ``range``, or its first and last values, which may use earlier variables:
        ``c=(1, "b")``. A warning counts the choices that give no position.

        ``first`` keeps the first member with that outcome along the last variable. ``repeats``
        gives, in place of the members, how their values of the kind ``value`` repeat; or with
        ``first``, how the last variable depends on the one before it.
        """
        request = family_request(pattern, variables, value, first, repeats)
        records, passed_over = _chomptb.family(self._tables, request)
        if passed_over:
            note = f"{passed_over} members are no positions, and are passed over"
            warnings.warn(note, RuntimeWarning, stacklevel=2)
        return _records(records)

    def periods(
        self,
        box: BoxLike | None = None,
        *,
        tail: PositionLike | None = None,
        tails: int | None = None,
    ) -> list[Record]:
        """For each tail of a box, or for one, whether its P-positions are proved finite or
        eventually periodic. A tail is the rows below the first two.

        ``tails=R`` takes no box and needs no table. It decides each third row from 0 to R.
        """
        if tails is not None and box is None and tail is None:
            return _records(_chomptb.third_rows(self._tables, whole(tails, "tails", 32)))
        if box is None or tails is not None:
            raise BadInputError("periods takes either a box, or `tails` alone")
        rows = None if tail is None else position_text(tail)
        return _records(_chomptb.periods(self._tables, box_text(box), rows))

    def verify(
        self, *, deep: bool = False, sample: int | None = None, seed: int = 0
    ) -> list[Record]:
        """Checks each file's checksums. It raises ``DamagedTableError`` at the first fault, and
        ``NotCoveredError`` if there is no file.

        ``deep`` also checks that every value follows from its followers', and ``sample`` that so
        many do.
        """
        if sample is not None and whole(sample, "sample") == 0:
            raise BadInputError("a sample needs at least one position")
        for error in self._tables.passed_over():
            raise error
        if not self._tables.has_files():
            raise NotCoveredError(f"{self} has no table file to verify; open a directory of tables")
        return _records(_chomptb.verify(self._tables, deep, sample, whole(seed, "seed", 64)))

    def export(
        self,
        box: BoxLike,
        *,
        shuffle: bool = False,
        split: Iterable[int] = (),
        best: bool = False,
        seed: int = 0,
        **filters: "Unpack[Filters]",
    ) -> NDArray[np.void]:
        """The positions of a box or of ``"cells:N"`` that pass the ``Filters``, as the structured
        array of ``chomptb export``: ``position``, ``is_p`` and ``winning``, with ``grundy`` and
        ``length`` where tables have them. One that would not fit raises ``NoRoomError``.

        ``split=(80, 20)`` adds the field ``split``, which is 0 or 1 in those shares, and the same
        for conjugates. ``best`` adds a mask of the fastest wins or slowest losses.
        """
        choice = {"sample": None, "balanced": False, "shuffle": shuffle}
        return self._export(box, choice, split, best, seed, filters)

    def sample(
        self,
        box: BoxLike,
        n: int,
        *,
        balanced: bool = False,
        split: Iterable[int] = (),
        best: bool = False,
        seed: int = 0,
        **filters: "Unpack[Filters]",
    ) -> NDArray[np.void]:
        """As ``export``, for ``n`` different positions in random order. ``balanced`` makes half
        of them P."""
        choice = {"sample": whole(n, "n"), "balanced": balanced, "shuffle": False}
        return self._export(box, choice, split, best, seed, filters)

    def _export(
        self,
        box: BoxLike,
        choice: dict[str, Any],
        split: Iterable[int],
        best: bool,
        seed: int,
        filters: Filters,
    ) -> NDArray[np.void]:
        shares = [whole(share, "a share of split", 32) for share in split]
        request = {**choice, "split": shares, "best": best, "seed": whole(seed, "seed", 64)}
        return _array(_chomptb.export(self._tables, box_text(box), request, filter_texts(filters)))

    def plot(self, subject: Subject, of: BoxLike | PositionLike, /, **options: Any) -> Picture:
        """Draws what ``chomptb plot`` does. A notebook shows the result.

        ``"openings"``, ``"density"`` and ``"grundy"`` are of a box. So are ``"three-rows"``, which
        may have ``third=350``, and ``"sheet"``, which needs ``tail=[120]`` or ``row=(1, 300)``.
        ``"position"`` is of a position. ``"family"`` is of a pattern, with the variables,
        ``value`` and ``first`` of ``family``.
        """
        if subject == "family":
            value = options.pop("value", None)
            first = options.pop("first", None)
            request = family_request(str(of), options, value, first)
            return Picture(_chomptb.plot_family(self._tables, request))
        if subject not in _PLOT_KEYWORDS:
            raise BadInputError(f"a plot is of {', '.join(_PLOT_KEYWORDS)} or family")
        for name in options.keys() - _PLOT_KEYWORDS[subject]:
            raise TypeError(f"a plot of {subject} takes no {name!r}")
        tail, row, third = map(options.get, ("tail", "row", "third"))
        drawn = _chomptb.plot(
            self._tables,
            subject,
            position_text(of) if subject == "position" else box_text(cast(BoxLike, of)),
            None if tail is None else position_text(tail),
            None if row is None else tuple(whole(number, "row", 32) for number in row),
            None if third is None else whole(third, "third", 32),
        )
        return Picture(drawn)
