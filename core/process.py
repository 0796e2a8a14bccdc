"""How a command of ours begins and ends."""

import atexit
import gc
import os
import sys
from collections.abc import Callable

from core.errors import PennyError


def spare_the_collector() -> None:
    """Her libraries make a million objects that live for good, which Python would search again and again."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def run_command(command: Callable[[], object]) -> None:
    """Its files are private, and an expected failure ends it with one line and status 1."""
    os.umask(0o077)
    spare_the_collector()
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")  # Not every terminal can show what the web writes.
    try:
        command()
    except PennyError as error:
        from core.markup import printable

        sys.exit(printable(str(error)))
