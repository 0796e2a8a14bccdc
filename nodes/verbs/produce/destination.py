"""Where a file is to go."""

import os
from dataclasses import dataclass
from pathlib import Path

from core.errors import InputError, RefusedError
from core.text import revealed
from tools.making.saving import MEDIA_TYPES, first_free, name_from
from tools.verbs import FileGuard

MAX_NAME_BYTES = 200

_NAMELESS = "untitled"
_NOT_TEXT = {*MEDIA_TYPES, ".pdf", ".doc", ".docx", ".odt", ".rtf", ".xls", ".xlsx", ".ppt", ".pptx", ".zip", ".gif"}


@dataclass(frozen=True)
class Destination:
    path: Path
    replaces: bool = False


def permitted(guard: FileGuard, given: str) -> Path:
    """A folder is guarded through a file in it, since an allowed folder is not itself writable."""
    if revealed(given) != given or "\n" in given:
        raise InputError("That file name holds characters that cannot be seen. Type it again.")
    return guard.writable(Path(given, _NAMELESS)).parent if _is_folder(guard, given) else guard.writable(given)


def destination(guard: FileGuard, given: str | None, about: str, suffixes: tuple[str, ...]) -> Destination:
    """The first of `suffixes` is the default. Where that is one for text, any other for text will do as well."""
    given = given or "./"
    path = permitted(guard, given)
    if _is_folder(guard, given):
        try:
            return Destination(first_free(guard.writable(path / f"{name_from(about) or _NAMELESS}{suffixes[0]}")))
        except RefusedError:  # The words happen to spell the name of a secret.
            return Destination(first_free(guard.writable(path / f"{_NAMELESS}{suffixes[0]}")))
    if not path.suffix:
        path = guard.writable(f"{path}{suffixes[0]}")
    if any(len(os.fsencode(part)) > MAX_NAME_BYTES for part in path.parts):
        raise InputError(f"That name is too long. Keep it to {MAX_NAME_BYTES} bytes.")
    suffix, is_text = path.suffix.lower(), suffixes[0] not in MEDIA_TYPES
    if suffix in _NOT_TEXT if is_text else suffix not in suffixes:
        raise InputError(f"I can't make that a {suffix} file. End its name in {' or '.join(suffixes)}.")
    if (exists := os.path.lexists(path)) and not path.is_file():
        raise InputError(f"{path} is no ordinary file, so I won't replace it. Give another name.")
    return Destination(path, exists)


def _is_folder(guard: FileGuard, given: str) -> bool:
    return given.endswith("/") or os.path.isdir(guard.workspace / os.path.expanduser(given))  # noqa: PTH111, PTH112
