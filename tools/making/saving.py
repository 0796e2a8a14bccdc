"""Saves a file whole or not at all, and replaces none unless it was told to."""

import hashlib
import itertools
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from core.errors import PennyError
from core.messages import MadeFile
from core.text import words

MEDIA_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".webp": "image/webp",
    ".mp3": "audio/mpeg",
    ".m4a": "audio/mp4",
    ".ogg": "audio/ogg",
    ".wav": "audio/wav",
    ".mp4": "video/mp4",
}
"""Anything else is text, and is never labelled as something that a browser would run."""

_NAME_WORDS = 6
_NAME_CHARS = 50


def name_from(text: str) -> str:
    """Letters, digits and hyphens alone. It may be empty."""
    return "-".join(words(text[:500])[:_NAME_WORDS])[:_NAME_CHARS].strip("-")


def first_free(path: Path) -> Path:
    return next(each for each in _numbered(path) if not os.path.lexists(each))


def save(content: bytes, path: Path, *, replace: bool) -> MadeFile:
    """If the name was taken meanwhile, the file gets a number. It blocks, so it runs in a thread."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".penny-", dir=path.parent) as folder:
            (draft := Path(folder, "draft")).touch(0o600)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if replace:
                with suppress(OSError):
                    shutil.copymode(path, draft)
                draft.replace(path)
            else:
                path = next(each for each in _numbered(path) if _claimed(draft, each))
    except OSError as error:
        raise PennyError(f"I couldn't save {path}: {error.strerror}. Check the folder, or name another.") from error
    suffix = path.suffix.lower()
    kind = MEDIA_TYPES.get(suffix, "text/markdown" if suffix == ".md" else "text/plain")
    digest = hashlib.sha256(content).hexdigest()
    return MadeFile(name=path.name, type=kind, size=len(content), path=str(path), sha256=digest)


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))


def _claimed(draft: Path, path: Path) -> bool:
    """A hard link, unlike a rename, fails where the name is taken."""
    try:
        path.hardlink_to(draft)
    except OSError:
        if os.path.lexists(path):
            return False
        draft.rename(path)  # This file system has no hard links.
    return True
