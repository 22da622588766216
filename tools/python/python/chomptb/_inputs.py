"""What callers may pass, and its form for the compiled module."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import BadInputError

PositionLike = str | Sequence[int] | NDArray[np.integer[Any]]
"""Row lengths, longest first, or text in any notation of the command line."""

BoxLike = str | tuple[int, int]
"""``"3x4"`` or ``(3, 4)``."""

Arrays = NDArray[np.uint32] | tuple[str, NDArray[np.uint64]]
"""A batch as the compiled module takes it: rows, or a box and ranks."""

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


def whole(value: int, what: str, bits: int = 63) -> int:
    """The value, if the compiled module can take it as an unsigned number of so many bits."""
    number = operator.index(value)
    if not 0 <= number < 2**bits:
        raise BadInputError(f"{what} cannot be {number}")
    return number


def shape_filter(
    cells: int | None, tail: PositionLike | None, self_conjugate: bool, equal: Iterable[int]
) -> dict[str, Any]:
    return {
        "cells": None if cells is None else whole(cells, "cells"),
        "tail": None if tail is None else position_text(tail),
        "self_conjugate": self_conjugate,
        "equal": [whole(row, "a row", 32) for row in equal],
    }


def unsigned(values: ArrayLike, dtype: type[_Unsigned], ndim: int, what: str) -> NDArray[_Unsigned]:
    """The values as a contiguous array, refusing any that the cast would change.

    It is always a copy, as another thread could change the caller's while the GIL is released.
    """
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
            index = np.argwhere((array < 0) | (array > np.iinfo(dtype).max))[0, 0]
            raise BadInputError(f"at index {index}: a number is negative or too large")
    return np.array(array, dtype, order="C")


def batch(positions: ArrayLike, box: BoxLike | None) -> Arrays:
    """Rows, or with a box ranks."""
    if box is None:
        return unsigned(positions, np.uint32, 2, "positions")
    return box_text(box), unsigned(positions, np.uint64, 1, "ranks")


def rows_or_ranks(positions: ArrayLike, box: BoxLike) -> Arrays:
    """Ranks in the box if the array has one dimension, and otherwise rows."""
    ranked = all(np.ndim(first) == 0 for first in cast(Any, positions)[:1])
    return batch(positions, box if ranked else None)


def batch_size(arrays: Arrays) -> int:
    return len(arrays[1] if isinstance(arrays, tuple) else arrays)
