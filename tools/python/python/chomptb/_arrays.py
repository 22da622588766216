"""Arrays of positions, in forms that need no table."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _chomptb
from ._inputs import Arrays, BatchLike, BoxLike, batch, batch_size, box_text, padded_rows


def _padded(arrays: Arrays, box: BoxLike) -> NDArray[np.uint32]:
    size = box_text(box)
    rows = np.zeros((batch_size(arrays), _chomptb.sides(size)[0]), np.uint32)
    _chomptb.fill_rows(arrays, size, rows.reshape(-1))
    return rows


def rank_batch(box: BoxLike, positions: BatchLike) -> NDArray[np.uint64]:
    """The ranks of some positions in a box."""
    return _chomptb.ranks(padded_rows(positions), box_text(box))


def unrank_batch(box: BoxLike, ranks: ArrayLike) -> NDArray[np.uint32]:
    """The diagrams of some ranks, one a row, padded with zeros to the box's rows."""
    return _padded(batch(ranks, box), box)


def conjugate_batch(positions: BatchLike, box: BoxLike | None = None) -> NDArray[np.uint32]:
    """The mirror images of some positions, as padded rows. With a box, they may be ranks, and each
    result is padded to the box's columns; without one, to the longest row."""
    if box is None:
        rows = padded_rows(positions)
        # A longer row is refused in any case, and must not size the array first.
        width = min(int(rows.max(initial=1)), 100_000)
    else:
        rows = _padded(batch(positions, box), box)
        width = _chomptb.sides(box_text(box))[1]
    conjugates = np.zeros((len(rows), width), np.uint32)
    _chomptb.conjugates(rows, conjugates)
    return conjugates


def boards(positions: BatchLike, box: BoxLike) -> NDArray[np.bool_]:
    """For rows or for ranks, an array that is True at ``[i, row - 1, col - 1]`` for each cell."""
    rows = _padded(batch(positions, box), box)
    return np.arange(_chomptb.sides(box_text(box))[1], dtype=np.uint32) < rows[:, :, None]


def legal_masks(positions: BatchLike, box: BoxLike) -> NDArray[np.bool_]:
    """As ``boards``, for the legal bites of standard Chomp: every cell but the poison."""
    masks = boards(positions, box)
    masks[:, 0, 0] = False
    return masks
