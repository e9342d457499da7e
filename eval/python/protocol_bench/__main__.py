"""The `protocol-bench` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Run the command that `sys.argv` names, and return its exit status."""
    # Python's own handler would wait for a long search to end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
