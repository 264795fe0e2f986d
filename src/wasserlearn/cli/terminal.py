"""Notes go to stderr, so that stdout holds only results."""

import sys


def note(message: object) -> None:
    print(message, file=sys.stderr)
