"""How a command of ours begins and ends."""

import atexit
import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module

from core.errors import PennyError

_UNNEEDED = ("httpx._main", "trio", "tornado", "watchfiles")
"""Her libraries load these if they can, which costs time and memory, and do without them if the import fails."""
_loading = threading.RLock()


class _Without:
    """An import hook that finds nothing, and refuses the unneeded."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in _UNNEEDED:
            raise ModuleNotFoundError(f"Penny runs without {name}", name=name)


def spare_the_collector() -> None:
    """Her libraries make a million objects that live for good, which Python would search again and again."""
    gc.set_threshold(10_000, 2, 150)  # Every thread waits for a search, so the frequent ones are kept short.
    atexit.register(gc.freeze)


@contextmanager
def loading_for_good() -> Iterator[None]:
    """For slow imports. The collector rests meanwhile, and never searches what they made.

    They take turns, since two at once leave the event loop no core.
    """
    with _loading:
        modules = len(sys.modules)
        gc.disable()
        try:
            yield
        finally:
            if len(sys.modules) > modules:
                gc.freeze()
            gc.enable()


@cache
def load(module: str) -> None:
    with loading_for_good():
        import_module(module)


def run_command(command: Callable[[], object]) -> None:
    """Its files are private, and an expected failure ends it with one line and status 1."""
    os.umask(0o077)
    spare_the_collector()
    sys.setswitchinterval(0.001)  # After each read and write, the event loop waits this long for a busy thread.
    sys.meta_path.insert(0, _Without())
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")  # Not every terminal can show what the web writes.
    try:
        command()
    except PennyError as error:
        from core.markup import printable

        sys.exit(printable(str(error)))
