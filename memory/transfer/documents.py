"""The JSON documents at a path, which may be a file, a zip archive or an unpacked one."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from core.errors import InputError, TooLargeError
from memory.transfer.formats import pensieve
from memory.transfer.found import Problem
from memory.transfer.values import Placed, values

MAX_UNPACKED_BYTES = 20 * 10**9
MAX_RATIO = 200
"""Conversations pack to about a tenth. Below `_HARMLESS_BYTES`, any ratio will do."""

_HARMLESS_BYTES = 50 * 10**6
_CONVERSATIONS = re.compile(r"conversations([-_ ]?\(?\d{1,6}\)?)?\.json", re.IGNORECASE)


@dataclass(frozen=True)
class Document:
    open: Callable[[], IO[bytes]]
    name: str = ""
    """Said before a line's number where there are several."""

    def values(self) -> Iterator[Placed | Problem]:
        within = f"{self.name}, " if self.name else ""
        try:
            with self.open() as stream:
                for found in values(stream):
                    if isinstance(found, Problem):
                        yield Problem(within + found.place, found.reason)
                    else:
                        yield within + found[0], found[1]
        except (zipfile.BadZipFile, zlib.error, EOFError):
            yield Problem(self.name or "the archive", "it is damaged, and was not read to its end. Download it again")


@contextmanager
def documents(path: Path, start: bytes) -> Iterator[list[Document]]:
    if path.is_dir() and (files := pensieve.files_in(path)):
        yield [Document(partial(_open, file), file.relative_to(path).as_posix()) for file in files]
    elif path.is_dir():
        files = [file for pattern in ("*", "*/*") for file in path.glob(pattern) if file.is_file()]
        names = _chosen(path, [file.relative_to(path).as_posix() for file in files])
        yield [Document(partial(_open, path / name), shown) for name, shown in names.items()]
    elif start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        try:
            archive = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise InputError(f"{path} is a zip archive that is damaged or incomplete. Download it again.") from None
        with archive:
            names = _chosen(path, archive.namelist())
            _check(path, [archive.getinfo(name) for name in names])
            yield [Document(partial(archive.open, name), shown) for name, shown in names.items()]
    else:
        yield [Document(partial(_open, path))]


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _chosen(path: Path, names: list[str]) -> dict[str, str]:
    """The files to read, in order, each with the name to show. An export has much else that is no conversation."""
    files = {name: PurePosixPath(name).name for name in sorted(names, key=lambda name: (len(name), name))}
    chosen = {name: file for name, file in files.items() if _CONVERSATIONS.fullmatch(file)}
    others = [
        name for name, file in files.items() if file.lower().endswith((".json", ".jsonl", ".ndjson")) and file[0] != "."
    ]
    if len(chosen or others) == 1:
        return dict.fromkeys(chosen or others, "")
    if not chosen:
        raise InputError(
            f"There is no conversations.json in {path}. Give me the export as ChatGPT or Claude sent it, or the one "
            "file in it that holds the messages."
        )
    return chosen


def _check(path: Path, members: list[zipfile.ZipInfo]) -> None:
    """The stated sizes can be trusted, because `zipfile` stops at them. With bzip2 and LZMA it does so too late."""
    if any(member.flag_bits & 0x61 or member.compress_type not in (0, zipfile.ZIP_DEFLATED) for member in members):
        raise InputError(f"{path} has a password or an unusual compression. Unpack it, and import the folder.")
    size = sum(member.file_size for member in members)
    packed = min(sum(member.compress_size for member in members), path.stat().st_size)
    if size > min(MAX_UNPACKED_BYTES, max(_HARMLESS_BYTES, MAX_RATIO * packed)):
        raise TooLargeError(
            f"{path} would unpack to {size / 1e6:,.0f} MB, and the limit is {MAX_RATIO} times its size, or "
            f"{MAX_UNPACKED_BYTES // 10**9} GB. If you trust it, unpack it and import the folder."
        )
