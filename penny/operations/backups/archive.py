"""The file itself: a gzipped tar that starts with a manifest, and is laid out as the data folder is."""

import gzip
import hashlib
import io
import json
import os
import re
import shutil
import tarfile
import zlib
from pathlib import Path
from typing import IO, Annotated, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field

from core.errors import InputError, StorageError, TooLargeError
from penny import __version__
from penny.operations.backups.disk import make_folder

FORMAT = 1
MAX_BYTES = 50_000_000_000
MAX_FILES = 100_000

DATABASE, SETTINGS, TOKEN, GITHUB_KEY = "penny.db", ".env", "token", "github-app.pem"
FOLDERS = ("personas", "skills", "council", "rules", "workspace")
DECLARATIONS = ("mcp.yaml", "mcp.yml", "mcp.json", "commands.toml")

_MANIFEST = "manifest.json"
_MAX_MANIFEST_BYTES = 50_000_000
_HEADER_BYTES = 16_384


def _in_her_folder(name: str) -> str:
    first, *rest = name.split("/")
    known = first in (FOLDERS if rest else (DATABASE, SETTINGS, TOKEN, GITHUB_KEY, *DECLARATIONS))
    if not known or {"", ".", ".."} & set(rest) or re.search(r"[\\\0]", name):
        raise ValueError("it is no path of hers")
    return name


class Entry(BaseModel, frozen=True):
    size: Annotated[int, Field(ge=0)]
    sha256: str

    @classmethod
    def of(cls, path: Path) -> "Entry":
        with path.open("rb") as file:
            return cls(size=path.stat().st_size, sha256=hashlib.file_digest(file, "sha256").hexdigest())


class Manifest(BaseModel):
    format: Literal[1] = 1
    release: str = __version__
    schema_version: str | None
    time: AwareDatetime
    with_secrets: bool
    left_out: list[str]
    """The names of settings and files that are missing, or not whole."""
    files: dict[Annotated[str, AfterValidator(_in_her_folder)], Entry]

    def check_limits(self) -> int:
        """Its size when unpacked."""
        size = sum(entry.size for entry in self.files.values())
        if size > MAX_BYTES or len(self.files) > MAX_FILES:
            raise TooLargeError(
                f"A backup holds at most {MAX_BYTES // 10**9} GB in {MAX_FILES:,} files, and this is more. "
                "If it is yours, move large things out of the workspace."
            )
        return size


def pack(folder: Path, manifest: Manifest, to: Path) -> None:
    manifest.check_limits()
    (folder / _MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
    with (
        to.open("wb") as file,
        gzip.GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0) as zipped,
        tarfile.open(fileobj=zipped, mode="w") as tar,
    ):
        for name in (_MANIFEST, *manifest.files):
            member, status = tarfile.TarInfo(name), (folder / name).stat()
            member.size, member.mtime, member.mode = status.st_size, int(status.st_mtime), _mode(status.st_mode)
            with (folder / name).open("rb") as content:
                tar.addfile(member, content)


def unpack(packed: Path, into: Path | None, shown: Path) -> Manifest:
    """Check every byte, and write the files to `into`, if there is one. Errors call the backup `shown`."""
    try:
        with gzip.open(packed) as zipped:
            stream = _Rationed(zipped)
            with tarfile.open(fileobj=stream, mode="r|") as tar:
                manifest = _manifest_of(tar, shown)
                size = manifest.check_limits()
                if into and size > shutil.disk_usage(into).free:
                    raise StorageError(f"{shown} unpacks to {size:,} bytes, for which {into} has no room. Free some.")
                awaited = dict(manifest.files)
                while member := tar.next():
                    entry = awaited.pop(member.name, None)
                    if not entry or member.type != tarfile.REGTYPE or member.sparse is not None:
                        raise ValueError(f"it holds {member.name[:80]!r}, which is no plain file of its manifest")
                    stream.allowed += entry.size + _HEADER_BYTES
                    if member.size != entry.size or _extract(tar, member, into) != entry.sha256:
                        raise ValueError(f"{member.name[:80]!r} does not match its hash")
            while stream.read(_HEADER_BYTES):  # Gzip's own checksum comes last.
                pass
        if awaited or DATABASE not in manifest.files:
            raise ValueError(f"{next(iter(awaited), DATABASE)[:80]!r} is missing")
    except (EOFError, zlib.error, gzip.BadGzipFile, tarfile.TarError, RecursionError, OverflowError) as error:
        raise unsound(shown, "it is cut short or damaged, or is no backup of Penny's") from error
    except ValueError as error:
        raise unsound(shown, str(error)) from error
    return manifest


def unsound(path: Path, why: str) -> InputError:
    return InputError(f"{path} cannot be used: {why}. Nothing was changed. `penny backup list` shows other backups.")


def newer(path: Path) -> InputError:
    return InputError(f"{path} was made by a newer Penny than {__version__}. Nothing was changed. Upgrade Penny.")


class _Rationed(io.RawIOBase):
    """Gives no more than the manifest accounts for, since `tarfile` believes any length that a header claims."""

    def __init__(self, source: gzip.GzipFile) -> None:
        self._source = source
        self.allowed = _MAX_MANIFEST_BYTES

    def read(self, size: int = -1) -> bytes:
        chunk = self._source.read(size)
        self.allowed -= len(chunk)
        if self.allowed < 0:
            raise ValueError("it unpacks to more than its manifest says")
        return chunk


def _manifest_of(tar: tarfile.TarFile, shown: Path) -> Manifest:
    first = tar.next()
    if not first or first.name != _MANIFEST or first.type != tarfile.REGTYPE or first.sparse is not None:
        raise ValueError("it does not start with a manifest")
    raw = _content(tar, first).read()
    try:
        stated = json.loads(raw)
        if stated["format"] > FORMAT or _numbers(stated["release"]) > _numbers(__version__):
            raise newer(shown)
        return Manifest.model_validate(stated)
    except (ValueError, KeyError, TypeError):
        raise ValueError("its manifest is damaged, or names a path that is not hers") from None


def _extract(tar: tarfile.TarFile, member: tarfile.TarInfo, into: Path | None) -> str:
    """The hash of what was written."""
    content, digest = _content(tar, member), hashlib.sha256()
    if into is None:
        while chunk := content.read(1 << 16):
            digest.update(chunk)
        return digest.hexdigest()
    path = into / member.name
    make_folder(path.parent)
    path.touch(mode=_mode(member.mode), exist_ok=False)
    with path.open("wb") as file:
        shutil.copyfileobj(content, file)
    os.utime(path, (member.mtime, member.mtime))
    return Entry.of(path).sha256


def _content(tar: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
    content = tar.extractfile(member)
    assert content
    return content


def _mode(mode: int) -> int:
    return 0o600 | mode & 0o100


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", release)[:3]]
