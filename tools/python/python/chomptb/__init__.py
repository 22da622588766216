"""Generate and look up Chomp tablebases.

A position is its row lengths, longest first. Values are for the player to move.

>>> import chomptb
>>> chomptb.Tablebase().winning_bites("3x4")
[(2, 3)]
"""

import importlib
import json
import warnings
from collections.abc import Iterable
from typing import Any, Literal, cast

import numpy as np

from . import _chomptb, _inputs
from ._arrays import boards, conjugate_batch, legal_masks, rank_batch, unrank_batch
from ._board import Board
from ._errors import (
    BadInputError,
    ChompError,
    DamagedTableError,
    FileError,
    LockedError,
    NewerFormatError,
    NoRoomError,
    NotCoveredError,
)
from ._frame import to_frame
from ._inputs import BoxLike, DirsLike, PositionLike, Record
from ._picture import Picture
from ._query import Filters
from ._tablebase import Tablebase

__all__ = [
    "BadInputError",
    "Board",
    "ChompError",
    "DamagedTableError",
    "FileError",
    "Filters",
    "LockedError",
    "NewerFormatError",
    "NoRoomError",
    "NotCoveredError",
    "Picture",
    "Tablebase",
    "boards",
    "conjugate_batch",
    "count",
    "generate",
    "legal_masks",
    "parse",
    "rank",
    "rank_batch",
    "solve",
    "to_frame",
    "unrank",
    "unrank_batch",
]


def __getattr__(name: str) -> Any:
    # PettingZoo is optional, so the module that needs it is imported when it is first used.
    if name == "pettingzoo":
        return importlib.import_module(".pettingzoo", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def parse(position: PositionLike) -> tuple[int, ...]:
    """The rows of a position, without zeros at their end."""
    return tuple(_chomptb.parse(_inputs.position_text(position)))


def count(box: BoxLike) -> int:
    """The number of diagrams in a box, the empty one included. Ranks are the numbers below it."""
    return _chomptb.sides(_inputs.box_text(box))[2]


def rank(box: BoxLike, position: PositionLike) -> int:
    """A position's place in the lexicographic order of a box."""
    if isinstance(position, np.ndarray) and position.ndim == 2:
        raise BadInputError("rank takes one position; for an array of them, call rank_batch")
    return _chomptb.rank(_inputs.box_text(box), _inputs.position_text(position))


def unrank(box: BoxLike, rank: int) -> tuple[int, ...]:
    """The rows of the diagram with this rank in a box."""
    if type(rank) is not int and np.ndim(rank):
        raise BadInputError("unrank takes one rank; for an array of them, call unrank_batch")
    if not 0 <= rank < 2**64:
        raise BadInputError(f"rank {rank} is outside every box")
    return tuple(_chomptb.unrank(_inputs.box_text(box), rank))


def solve(
    position: PositionLike,
    *,
    kinds: str | Iterable[str] = (),
    bites: bool = True,
    moves: bool = False,
    line: bool = False,
    rules: str = "standard",
    threads: int | None = None,
    memory: int | None = None,
) -> Record:
    """The record of ``chomptb solve``: a position's values and winning bites, with no table.

    The arguments are those of ``Tablebase`` and its ``probe``. For many positions, keep a
    ``Tablebase(solve=True)``, which reuses its solutions.
    """
    tables = Tablebase(rules=rules, solve=True, threads=threads, memory=memory)
    return tables.probe(position, bites=bites, moves=moves, line=line, kinds=kinds)


def generate(
    box: BoxLike,
    dir: DirsLike = "tables",
    *,
    kinds: str | Iterable[str] = (),
    rules: str = "standard",
    codec: Literal["zstd", "packed"] | None = None,
    threads: int | None = None,
    memory: int | None = None,
    force: bool = False,
    half: bool = False,
) -> list[Record]:
    """Solves a box and writes its tables, as ``chomptb generate`` does, and says what each holds.

    ``box`` can also be ``"cells:N"``, for every diagram of at most N cells. With ``half``, the
    table of a box keeps one of each conjugate pair.

    The default kinds are outcome and Grundy. ``memory`` is in bytes. Of a list of directories, it
    writes to the first, and may start from a smaller table in any. A table that is there is kept
    unless ``force``. Ctrl-C raises ``KeyboardInterrupt``, and the same call then resumes.
    """
    dirs = _inputs.paths(dir)
    if not dirs:
        raise BadInputError("generate needs a directory to write to")
    request = {
        "dir": dirs[0],
        "other_dirs": dirs[1:],
        "kinds": _inputs.names(kinds),
        "rules": rules,
        "codec": codec,
        **_inputs.limits(threads, memory),
        "force": force,
        "half": half,
    }
    records, notes = _chomptb.generate(_inputs.box_text(box), request)
    for note in notes:
        warnings.warn(note.removeprefix("note: "), RuntimeWarning, stacklevel=2)
    return cast(list[Record], json.loads(records))
