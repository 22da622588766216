"""The ``chomptb`` command."""

import signal
import sys

from . import _chomptb


def main() -> int:
    # Python would only note a Ctrl-C, and act on it when the command is over.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _chomptb.command(["chomptb", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
