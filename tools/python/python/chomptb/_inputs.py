"""What callers may pass, and its form for the compiled module."""

import operator
import os
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _chomptb
from ._errors import BadInputError

PositionLike = str | Sequence[int] | NDArray[np.integer[Any]]
"""Row lengths, longest first, or text in any notation of the command line."""

BoxLike = str | tuple[int, int]
"""``"3x4"`` or ``(3, 4)``."""

BatchLike = ArrayLike | Iterable[PositionLike]
"""Positions in any form, an array of padded rows, or an array or data frame with ``position``."""

DirsLike = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
"""A directory, or a list of them."""

Record = dict[str, Any]
"""The same fields as the command line's JSON."""

Arrays = NDArray[np.uint32] | tuple[str, NDArray[np.uint64]]
"""A batch as the compiled module takes it: rows, or a box and ranks."""

_Unsigned = TypeVar("_Unsigned", np.uint32, np.uint64)


def position_text(position: PositionLike) -> str:
    if isinstance(position, str):
        return position
    if isinstance(position, bytes | set | frozenset | dict):
        raise TypeError(f"a position is text or a sequence of rows, not {type(position).__name__}")
    if not isinstance(position, Iterable):
        raise TypeError(f"a position is like [5, 3, 2] or '3x4', not {position!r}")
    rows = list(position)
    if any(isinstance(row, str) or np.ndim(row) for row in rows if type(row) is not int):
        raise BadInputError("bad position: each row must be one number, as in [5, 3, 2]")
    return ",".join(map(str, rows)) or "0"


def box_text(box: BoxLike) -> str:
    return box if isinstance(box, str) else "x".join(map(str, box))


def whole(value: int, what: str, bits: int = 63) -> int:
    """The value, if the compiled module can take it as an unsigned number of so many bits."""
    number = operator.index(value)
    if not 0 <= number < 2**bits:
        raise BadInputError(f"{what} cannot be {number}")
    return number


def names(given: str | Iterable[str]) -> list[str]:
    return given.split(",") if isinstance(given, str) else list(given)


def paths(dirs: DirsLike) -> list[str]:
    each = [dirs] if isinstance(dirs, str | os.PathLike) else dirs
    return [os.fspath(path) for path in each]


def limits(threads: int | None, memory: int | None) -> dict[str, int | None]:
    return {
        "threads": None if threads is None else whole(threads, "threads"),
        "memory": None if memory is None else whole(memory, "memory"),
    }


def _unsigned(
    array: NDArray[Any], dtype: type[_Unsigned], ndim: int, what: str
) -> NDArray[_Unsigned]:
    """The values as a contiguous array, refusing any that the cast would change.

    It is always a copy, as another thread could change the caller's while the GIL is released.
    """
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


def _parsed(positions: Iterable[PositionLike]) -> NDArray[np.uint32]:
    """Positions that are not yet an array of numbers, as padded rows."""
    parsed = []
    for index, position in enumerate(positions):
        try:
            parsed.append(_chomptb.parse(position_text(position)))
        except (BadInputError, TypeError) as error:
            raise BadInputError(f"at index {index}: {error}") from None
    padded = np.zeros((len(parsed), max(map(len, parsed), default=0) or 1), np.uint32)
    for row, lengths in zip(padded, parsed, strict=True):
        row[: len(lengths)] = lengths
    return padded


def _as_array(given: Any) -> NDArray[Any]:
    """A batch as an array, of rows or of ranks, whose numbers are not yet checked."""
    if isinstance(given, str):
        raise BadInputError("a batch is a list of positions, not one string")
    fields = given.dtype.names if isinstance(given, np.ndarray) else getattr(given, "columns", None)
    if fields is not None and "position" in fields:
        column = given["position"]
        # A data frame reads a column of positions that all have one row as plain numbers.
        if column.ndim == 1 and column.dtype.kind in "iu":
            return np.asarray(column)[:, None]
        given = column
    items = given if hasattr(given, "__array__") or isinstance(given, Sequence) else list(given)
    try:
        array = np.asarray(items)
    except ValueError:
        return _parsed(items)
    if array.dtype.kind in "OTU":
        return _parsed(items if array.ndim == 1 else array)
    return array


def batch(positions: BatchLike, box: BoxLike | None) -> Arrays:
    """Ranks if there is a box and each item is one number, and otherwise rows."""
    array = _as_array(positions)
    if box is not None and array.ndim == 1:
        return box_text(box), _unsigned(array, np.uint64, 1, "ranks")
    return _unsigned(array, np.uint32, 2, "positions")


def padded_rows(positions: BatchLike) -> NDArray[np.uint32]:
    return _unsigned(_as_array(positions), np.uint32, 2, "positions")


def batch_size(arrays: Arrays) -> int:
    return len(arrays[1] if isinstance(arrays, tuple) else arrays)
