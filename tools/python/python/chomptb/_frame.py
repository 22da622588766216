"""Results as data frames. It needs the package's ``pandas`` extra."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas


def to_frame(result: Mapping[str, Any] | Iterable[Any]) -> "pandas.DataFrame":
    """A data frame of a record, a list of them, or an array, with a row for each.

    The column ``position`` has lists of row lengths, and a batch method takes the frame as it is.
    Masks stay arrays, one in each cell. It needs ``chomptb[pandas]``.
    """
    try:
        import pandas
    except ImportError as error:
        raise ImportError("to_frame needs pandas; run `pip install pandas`") from error

    if isinstance(result, np.ndarray):
        return pandas.DataFrame(_columns(result))
    items = [result] if isinstance(result, Mapping) else list(result)
    if items and isinstance(items[0], np.ndarray):
        return to_frame(np.concatenate(items))
    return pandas.DataFrame(items)


def _columns(array: NDArray[Any]) -> dict[str, Any]:
    if array.dtype.names:
        return {name: _column(name, array[name]) for name in array.dtype.names}
    name = "position" if array.ndim == 2 else "value"
    return {name: _column(name, array)}


def _column(name: str, values: NDArray[Any]) -> Any:
    if name == "position":
        return [[length for length in rows if length] for rows in values.tolist()]
    return values if values.ndim == 1 else list(values)
