"""A position as a value of its own."""

from collections.abc import Sequence
from functools import total_ordering
from itertools import groupby
from typing import overload

from . import _chomptb
from ._inputs import PositionLike, position_text, whole


@total_ordering
class Board(Sequence[int]):
    """A position that cannot change. It is a sequence of its rows, so every lookup takes it.

    Rows and columns count from 1. Boards sort as their ranks do, and a notebook draws them.
    """

    __slots__ = ("_rows",)

    def __init__(self, position: PositionLike) -> None:
        self._rows = tuple(_chomptb.parse(position_text(position)))

    @property
    def rows(self) -> tuple[int, ...]:
        """The row lengths, longest first."""
        return self._rows

    @property
    def cells(self) -> int:
        """The number of cells, the poison included."""
        return sum(self._rows)

    def followers(self) -> list["Board"]:
        """What each of ``bites()`` leaves."""
        return [self.bite(row, col) for row, col in self.bites()]

    def bites(self) -> list[tuple[int, int]]:
        """The ``(row, col)`` of each legal bite, which is every cell but the poison."""
        cells = [(row, col + 1) for row, size in enumerate(self._rows, 1) for col in range(size)]
        return cells[1:]

    def bite(self, row: int, col: int) -> "Board":
        """What is left after eating a cell, and every cell below it and to its right."""
        return Board(_chomptb.bite(self._rows, whole(row, "row", 32), whole(col, "col", 32)))

    def conjugate(self) -> "Board":
        """The mirror image, whose rows are this board's columns."""
        return Board(_chomptb.conjugate(self._rows))

    @overload
    def __getitem__(self, index: int) -> int: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[int, ...]: ...
    def __getitem__(self, index: int | slice) -> int | tuple[int, ...]:
        return self._rows[index]

    def __len__(self) -> int:
        return len(self._rows)

    def __eq__(self, other: object) -> bool:
        return self._rows == other._rows if isinstance(other, Board) else NotImplemented

    def __lt__(self, other: "Board") -> bool:
        return self._rows < other._rows if isinstance(other, Board) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._rows)

    def __reduce__(self) -> tuple[type["Board"], tuple[tuple[int, ...]]]:
        return type(self), (self._rows,)

    def __str__(self) -> str:
        return position_text(self._rows)

    def __repr__(self) -> str:
        return f"Board('{self}')"

    def _repr_svg_(self) -> str | None:
        if not self._rows:
            return None
        # One outline, filled with a pattern of cells, keeps the picture of a huge board small.
        steps = "".join(f"H{size}v{len(list(run))}" for size, run in groupby(self._rows))
        width, height = self._rows[0], len(self._rows)
        scale = min(24, 600 / max(width, height))
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            f'width="{width * scale:g}" height="{height * scale:g}"><title>{self}</title>'
            '<pattern id="chomptb-cell" width="1" height="1" patternUnits="userSpaceOnUse">'
            '<rect x=".05" y=".05" width=".9" height=".9" rx=".1" fill="#a9713f"/></pattern>'
            f'<path d="M0 0{steps}H0z" fill="url(#chomptb-cell)"/>'
            '<path d="M.3 .3l.4 .4m0 -.4l-.4 .4" stroke="#fff" stroke-width=".12"/></svg>'
        )
