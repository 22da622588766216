"""The arguments of research calls, and their form for the compiled module."""

import operator
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypedDict

from ._errors import BadInputError
from ._inputs import PositionLike, position_text, whole

Numbers = int | tuple[int | None, int | None] | range | str
"""``3``; ``(3, 5)`` with both ends included, or ``(3, None)``; a ``range``; or ``"3..5"``."""

Variable = range | tuple[int | str, int | str]
"""A ``range``, or the first and last values, which may use earlier variables: ``(1, "b")``."""


class Filters(TypedDict, total=False):
    """The keywords that narrow ``positions``, ``census``, ``export`` and ``sample``.

    They combine freely. The fields from ``grundy`` to ``durfee`` each take ``3``, ``(3, 5)`` with
    both ends included, ``(3, None)`` or a ``range``. ``corners`` counts the different row lengths,
    and ``durfee`` is the side of the largest square in the diagram.

    ``tail`` is the rows below the first two. ``equal`` numbers rows, from 1, that are equally long,
    and ``distinct`` means that no two are. ``max`` and ``min`` name a field, and keep the positions
    that have its greatest or least value.
    """

    outcome: Literal["P", "N"] | None
    grundy: Numbers | None
    length: Numbers | None
    score: Numbers | None
    winning_moves: Numbers | None
    cells: Numbers | None
    corners: Numbers | None
    durfee: Numbers | None
    tail: PositionLike | None
    equal: Iterable[int]
    self_conjugate: bool
    distinct: bool
    max: str | None
    min: str | None


def filter_texts(filters: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Each filter's name, and its value as the command line writes it."""
    for name in filters.keys() - Filters.__optional_keys__:
        raise TypeError(f"{name!r} is no filter; they are {', '.join(Filters.__annotations__)}")
    given = {name: value for name, value in filters.items() if value is not None}
    if equal := [str(whole(row, "a row", 32)) for row in given.pop("equal", ())]:
        given["equal"] = ",".join(equal)
    return [(name, _filter_text(name, value)) for name, value in given.items()]


def _filter_text(name: str, value: Any) -> str:
    if name == "tail":
        return position_text(value)
    if name in ("self_conjugate", "distinct"):
        return str(bool(value))
    if isinstance(value, range | tuple):
        return _range_text(name, value)
    return value if isinstance(value, str) else str(operator.index(value))


def _range_text(name: str, values: range | tuple[Any, ...]) -> str:
    if isinstance(values, range):
        if values.step != 1 or not values:
            raise BadInputError(f"the range of {name} must have a value, and a step of 1")
        return f"{values[0]}..{values[-1]}"
    if len(values) != 2:
        raise BadInputError(f"{name} takes a first and a last value, not {values}")
    return "..".join("" if end is None else str(end) for end in values)


def family_request(
    pattern: str,
    variables: Mapping[str, Variable],
    value: str | None,
    first: str | None,
    repeats: bool = False,
) -> dict[str, Any]:
    return {
        "pattern": pattern,
        "variables": [f"{name}={_range_text(name, ends)}" for name, ends in variables.items()],
        "value": value,
        "first": first,
        "repeats": repeats,
    }
