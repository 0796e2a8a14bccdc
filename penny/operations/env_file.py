"""Changes a `.env` file, and leaves the rest of it as the owner wrote it."""

import io
import os
import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from dotenv.parser import parse_stream

from core.environment import MAX_ENV_BYTES
from core.errors import InputError, StorageError, TooLargeError

Changes = Mapping[str, str | None]
"""New values by name. None removes one."""

_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n", "\r": r"\r"})
_AROUND_VALUE = re.compile(
    r"""(?P<before>\s*(?:export[ \t]+)?)[^=]*"""
    r"""(?:=(?:[ \t]*(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|[^\n]*?)(?P<comment>[ \t]+#[^\n]*)?)?\s*""",
    re.DOTALL,
)


def quoted(value: str) -> str:
    if re.search(r"[\0\ud800-\udfff]", value):
        raise InputError("That value is not text. Type or paste it again.")
    if re.fullmatch(r"[\w@%+=:,./-]+", value, re.ASCII):
        return value
    # Single quotes where they will do: a shell and Compose, which may read the file too, expand nothing in them.
    return f'"{value.translate(_ESCAPES)}"' if re.search(r"['\\\n\r]", value) else f"'{value}'"


def changed(text: str, changes: Changes) -> str:
    """A name keeps its place and its comment, and stands once. New names go at the end."""
    waiting = {name: value for name, value in changes.items() if value is not None}
    parts = []
    for binding in parse_stream(io.StringIO(text)):
        name, written = (binding.key or "").upper(), binding.original.string
        if name not in changes:
            parts.append(written)
            continue
        around = _AROUND_VALUE.fullmatch(written)
        before, comment = (around["before"], around["comment"] or "") if around else ("", "")
        if name in waiting:
            parts.append(f"{before}{name}={quoted(waiting.pop(name))}{comment}\n")
        else:
            parts.append("\n" * before.count("\n") + (f"{comment.lstrip()}\n" if comment else ""))
    kept = "".join(parts)
    if waiting and kept and not kept.endswith("\n"):
        kept += "\n"
    return kept + "".join(f"{name}={quoted(value)}\n" for name, value in waiting.items())


def write(path: Path, text: str) -> None:
    """All or nothing, and for the owner's eyes alone. A link stays a link."""
    content = text.encode()
    if len(content) > MAX_ENV_BYTES:
        raise TooLargeError(f"{path} would be over {MAX_ENV_BYTES:,} bytes, so it was not changed.")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        target = path.resolve()
        with TemporaryDirectory(dir=target.parent, prefix=".env-") as folder:
            draft = Path(folder) / ".env"
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise StorageError(
            f"Cannot write {path}: {error.strerror}. It is as it was. Check the disk and the folder's permissions."
        ) from error
