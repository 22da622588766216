"""An exception for each cause of failure."""


class ChompError(Exception):
    """The base of every exception that this package defines."""


class BadInputError(ChompError, ValueError):
    """A position, box, rank, kind or other argument is wrong."""


class NotCoveredError(ChompError, LookupError):
    """No table covers the request. The message says what would."""


class DamagedTableError(ChompError):
    """A file is no table, or fails a check."""


class NewerFormatError(ChompError):
    """A table needs a later version of this package."""


class FileError(ChompError, OSError):
    """A file or directory cannot be read or written. ``errno`` has the cause."""


class LockedError(ChompError):
    """Another run is generating the same table."""


class NoRoomError(ChompError):
    """The run would not fit the disk or the memory. The message says what would."""
