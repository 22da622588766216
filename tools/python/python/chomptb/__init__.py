"""Generate and look up Chomp tablebases.

A position is its row lengths, longest first. Values are for the player to move.

>>> import chomptb
>>> chomptb.Tablebase().winning_bites("3x4")
[(2, 3)]
"""

import json
import os
from collections.abc import Iterable
from typing import Literal, cast

from . import _chomptb, _inputs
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
from ._inputs import BoxLike, PositionLike
from ._tablebase import Record, Tablebase

__all__ = [
    "BadInputError",
    "ChompError",
    "DamagedTableError",
    "FileError",
    "LockedError",
    "NewerFormatError",
    "NoRoomError",
    "NotCoveredError",
    "Tablebase",
    "count",
    "generate",
    "parse",
    "rank",
    "unrank",
]


def parse(position: PositionLike) -> tuple[int, ...]:
    """The rows of a position, without zeros at their end."""
    return tuple(_chomptb.parse(_inputs.position_text(position)))


def count(box: BoxLike) -> int:
    """The number of diagrams in a box, the empty one included. Ranks are the numbers below it."""
    return _chomptb.sides(_inputs.box_text(box))[2]


def rank(box: BoxLike, position: PositionLike) -> int:
    """A position's place in the lexicographic order of a box."""
    return _chomptb.rank(_inputs.box_text(box), _inputs.position_text(position))


def unrank(box: BoxLike, rank: int) -> tuple[int, ...]:
    """The rows of the diagram with this rank in a box."""
    if not 0 <= rank < 2**64:
        raise BadInputError(f"rank {rank} is outside every box")
    return tuple(_chomptb.unrank(_inputs.box_text(box), rank))


def generate(
    box: BoxLike,
    dir: str | os.PathLike[str] = "tables",
    *,
    kinds: str | Iterable[str] = (),
    rules: str = "standard",
    codec: Literal["zstd", "packed"] = "zstd",
    threads: int | None = None,
    memory: int | None = None,
    force: bool = False,
    half: bool = False,
) -> list[Record]:
    """Solves a box and writes its tables, as ``chomptb generate`` does, and says what each holds.

    ``box`` can also be ``"cells:N"``, for every diagram of at most N cells. With ``half``, the
    table of a box keeps one of each conjugate pair.

    The default kinds are outcome and Grundy. ``memory`` is in bytes. A table that is there is
    kept unless ``force``. Ctrl-C raises ``KeyboardInterrupt``, and the same call then resumes.
    """
    if min(threads or 0, memory or 0) < 0:
        raise BadInputError("threads and memory cannot be negative")
    request = {
        "dir": dir,
        "kinds": kinds.split(",") if isinstance(kinds, str) else list(kinds),
        "rules": rules,
        "codec": codec,
        "threads": threads,
        "memory": memory,
        "force": force,
        "half": half,
    }
    return cast(list[Record], json.loads(_chomptb.generate(_inputs.box_text(box), request)))
