"""The files under a folder."""

import os
from pathlib import Path
from typing import NamedTuple

from core.errors import InputError, RefusedError, TooLargeError
from tools.verbs import FileGuard

MAX_FILES = 5000

_GENERATED = frozenset(("node_modules", "__pycache__", "Thumbs.db", "desktop.ini"))
_GUARDED = "It may hold keys or passwords, or is on your deny list."


class Listing(NamedTuple):
    files: list[Path]
    """Real paths."""
    left_out: list[tuple[str, str]]
    """Each name, and why."""


def files_under(folder: Path, guard: FileGuard) -> Listing:
    """A link is followed only to a file, and only within the folder, which is all that the owner named."""
    files: dict[Path, None] = {}
    left_out = []
    pending, seen = [folder], 0
    while pending:
        try:
            entries = sorted((current := pending.pop()).iterdir())
        except OSError as error:
            left_out.append((os.path.relpath(current, folder), f"I can't open it: {error.strerror}."))
            continue
        for entry in entries:
            if (seen := seen + 1) > 4 * MAX_FILES or len(files) > MAX_FILES:
                raise TooLargeError(f"That folder holds more than {MAX_FILES:,} files. Give me one part at a time.")
            name = str(entry.relative_to(folder))
            try:
                real = guard.readable(entry)
            except (RefusedError, InputError):
                left_out.append((name, _GUARDED))
                continue
            if entry.name.startswith((".", "~$")) or entry.name in _GENERATED:
                continue
            if not real.is_relative_to(folder):
                left_out.append((name, "It is a link to somewhere else. Name that by itself."))
            elif not os.path.isdir(real):  # noqa: PTH112 (it never raises)
                files[real] = None
            elif real == entry:
                pending.append(entry)
    return Listing(sorted(files), left_out)
