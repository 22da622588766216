"""What callers may pass, and its form for the compiled module."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import BadInputError

PositionLike = str | Sequence[int] | NDArray[np.integer[Any]]
"""Row lengths, longest first, or text in any notation of the command line."""

BoxLike = str | tuple[int, int]
"""``"3x4"`` or ``(3, 4)``."""

_Unsigned = TypeVar("_Unsigned", np.uint32, np.uint64)


def position_text(position: PositionLike) -> str:
    if isinstance(position, str):
        return position
    if isinstance(position, bytes | set | frozenset | dict):
        raise TypeError(f"a position is text or a sequence of rows, not {type(position).__name__}")
    rows = list(position)
    if any(isinstance(row, str) or np.ndim(row) for row in rows if type(row) is not int):
        raise BadInputError("bad position: each row must be one number")
    return ",".join(map(str, rows)) or "0"


def box_text(box: BoxLike) -> str:
    return box if isinstance(box, str) else "x".join(map(str, box))


def unsigned(values: ArrayLike, dtype: type[_Unsigned], ndim: int, what: str) -> NDArray[_Unsigned]:
    """The values as a contiguous array, refusing any that the cast would change."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise BadInputError(f"{what} must all be equally long; pad them with zeros") from error
    if array.shape == (0,):
        return np.zeros((0,) * ndim, dtype)
    if array.ndim != ndim or array.dtype.kind not in "iu" or array.shape[1:] == (0,):
        found = f"{array.dtype} of shape {array.shape}"
        raise BadInputError(f"{what} must be a {ndim}-dimensional array of integers, not {found}")
    if array.size and not np.can_cast(array.dtype, dtype):
        if array.min() < 0 or int(array.max()) > np.iinfo(dtype).max:
            raise BadInputError(f"{what} hold a number that is negative or too large")
    return np.require(array, dtype, ["C", "ALIGNED"])


def batch(
    positions: ArrayLike, box: BoxLike | None
) -> NDArray[np.uint32] | tuple[str, NDArray[np.uint64]]:
    """Rows, or with a box ranks."""
    if box is None:
        return unsigned(positions, np.uint32, 2, "positions")
    return box_text(box), unsigned(positions, np.uint64, 1, "ranks")
