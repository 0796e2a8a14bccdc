"""Following the log from cycle to cycle, while it is rotated, cut short, rewritten or still being written."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from pydantic import BaseModel, NonNegativeInt

from core.errors import StorageError
from core.log_entries import Entry, begins_entry, lines_of, read_entries
from core.logs import log_files, log_path
from core.settings import Settings

FIRST_LOOK_BYTES = 100_000
_PRINT_BYTES = 256
_TRIES = 3


class Bookmark(BaseModel):
    """A file is known by its content: rotation changes its name, and a new file may be given its inode."""

    offset: NonNegativeInt = 0
    fingerprint: str = ""
    size: int = 0
    modified: int = 0


def new_errors(settings: Settings, bookmark: Bookmark | None) -> tuple[list[Entry], Bookmark | None]:
    """The errors past the bookmark, and the next bookmark. In doubt an entry is read twice, and never left out."""
    for _ in range(_TRIES):
        try:
            files = _listing(settings)
            found = _read(list(files), bookmark)
            if _listing(settings) == files:
                return found
        except FileNotFoundError:
            continue  # It was rotated meanwhile, as when the listings differ.
        except OSError as error:
            file = error.filename or log_path(settings)
            raise StorageError(f"Cannot read {file}: {error.strerror}. Check its owner and permissions.") from error
    return [], bookmark


def _listing(settings: Settings) -> dict[Path, int]:
    return {path: path.stat().st_ino for path in log_files(settings)}


def _read(files: list[Path], bookmark: Bookmark | None) -> tuple[list[Entry], Bookmark]:
    errors: list[Entry] = []
    reached = bookmark or Bookmark()
    for path, offset in _unread(files, bookmark) if bookmark else _tail(files):
        with path.open("rb") as file:
            modified = os.fstat(file.fileno()).st_mtime_ns
            entries, settled, unfinished = _errors_in(file, offset)
            if size := file.tell():
                fingerprint = _fingerprint(file, settled)
                reached = Bookmark(offset=settled, fingerprint=fingerprint, size=size, modified=modified)
        # An entry that breaks off waits for as long as its file keeps changing.
        waits = unfinished and path == files[-1] and reached != bookmark
        errors += entries[:-1] if waits else entries
    return errors, reached


def _errors_in(file: BinaryIO, offset: int) -> tuple[list[Entry], int, bool]:
    """With the offset up to which all is written, and whether the file ends in the middle of the last one."""
    last_head, line_ended, file_ended = file.seek(offset), True, False

    def lines() -> Iterator[str]:
        nonlocal last_head, line_ended, file_ended
        start = offset
        for line in lines_of(file):
            if begins_entry(line):
                last_head = start
            start, line_ended = file.tell(), line.endswith("\n")
            yield line
        file_ended = True

    entries, unfinished = [], False
    for entry in read_entries(lines(), ("ERROR", "CRITICAL")):
        entries.append(entry)
        unfinished = file_ended and not entry.whole
    return entries, last_head if unfinished or not line_ended else file.tell(), unfinished


def _unread(files: list[Path], bookmark: Bookmark) -> list[tuple[Path, int]]:
    for index, path in enumerate(files if bookmark.offset else []):
        with path.open("rb") as file:
            if _fingerprint(file, bookmark.offset) == bookmark.fingerprint:
                return [(path, bookmark.offset), *((later, 0) for later in files[index + 1 :])]
    # The place is gone: the file was emptied, rotated away, or rewritten when she was told to forget something.
    return [(path, 0) for path in files if path == files[-1] or path.stat().st_mtime_ns >= bookmark.modified]


def _tail(files: list[Path]) -> list[tuple[Path, int]]:
    parts, left = [], FIRST_LOOK_BYTES
    for path in reversed(files):
        if left > 0:
            size = path.stat().st_size
            parts.append((path, max(size - left, 0)))
            left -= size
    return parts[::-1]


def _fingerprint(file: BinaryIO, offset: int) -> str:
    """Of the file's start, which tells when it was begun, and of what stands just before the offset."""
    length, digest = min(offset, _PRINT_BYTES), hashlib.sha256()
    for start in (0, offset - length):
        file.seek(start)
        digest.update(file.read(length))
    return digest.hexdigest()
