"""Arrays of positions, in forms that need no table."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _chomptb
from ._inputs import Arrays, BoxLike, batch, batch_size, box_text, rows_or_ranks


def _padded(arrays: Arrays, box: BoxLike) -> NDArray[np.uint32]:
    size = box_text(box)
    rows = np.zeros((batch_size(arrays), _chomptb.sides(size)[0]), np.uint32)
    _chomptb.fill_rows(arrays, size, rows.reshape(-1))
    return rows


def rank_batch(box: BoxLike, positions: ArrayLike) -> NDArray[np.uint64]:
    """The ranks in a box of an array with a position a row, padded with zeros."""
    return _chomptb.ranks(batch(positions, None), box_text(box))


def unrank_batch(box: BoxLike, ranks: ArrayLike) -> NDArray[np.uint32]:
    """The diagrams of some ranks, one a row, padded with zeros to the box's rows."""
    return _padded(batch(ranks, box), box)


def boards(positions: ArrayLike, box: BoxLike) -> NDArray[np.bool_]:
    """For rows or for ranks, an array that is True at ``[i, row - 1, col - 1]`` for each cell."""
    rows = _padded(rows_or_ranks(positions, box), box)
    return np.arange(_chomptb.sides(box_text(box))[1], dtype=np.uint32) < rows[:, :, None]


def legal_masks(positions: ArrayLike, box: BoxLike) -> NDArray[np.bool_]:
    """As ``boards``, for the legal bites of standard Chomp: every cell but the poison."""
    masks = boards(positions, box)
    masks[:, 0, 0] = False
    return masks
