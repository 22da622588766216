"""What ``Tablebase.plot`` draws."""

import os
from pathlib import Path

from . import _chomptb
from ._errors import BadInputError, FileError


class Picture:
    """A plot. A notebook shows it, and ``save`` writes it to a file."""

    def __init__(self, drawn: _chomptb.Picture) -> None:
        self._drawn = drawn

    def svg(self) -> str:
        """The text of an SVG file."""
        return self._drawn.svg()

    def png(self) -> bytes:
        """The bytes of a PNG file."""
        return self._drawn.png()

    def save(self, file: str | os.PathLike[str]) -> None:
        """Writes it to a file whose name ends in ``.svg`` or ``.png``."""
        path = Path(file)
        if path.suffix.lower() not in (".svg", ".png"):
            raise BadInputError(f"the name of a picture ends in .svg or .png, unlike {path}")
        contents = self.png() if path.suffix.lower() == ".png" else self.svg().encode()
        try:
            path.write_bytes(contents)
        except OSError as error:
            raise FileError(error.errno, f"cannot write {path}: {error.strerror}") from error

    _repr_svg_ = svg
    _repr_png_ = png
