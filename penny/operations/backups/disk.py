"""Writing so that a power cut leaves the old file or the new one, and only the owner can read either."""

import errno
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir, mkdtemp

from core.errors import StorageError
from penny.home import SNAPSHOTS

_PREFIX = ".penny-backup-"
_ABANDONED_SECONDS = 86_400


@contextmanager
def explained(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        raise StorageError(
            f"{what}: {error.strerror or error}{where}. Check the free space, the path and its permissions."
        ) from error


@contextmanager
def scratch_in(parent: Path) -> Iterator[Path]:
    """What a killed process left there goes too."""
    for old in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if time.time() - old.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(old)
    folder = Path(mkdtemp(prefix=_PREFIX, dir=parent))
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def scratch_for(home: Path) -> Iterator[Path]:
    """Where forgetting reaches it. A data folder that is not there yet is not made for this."""
    parent = home / SNAPSHOTS if home.is_dir() else Path(gettempdir())
    make_folder(parent)
    try:
        with scratch_in(parent) as folder:
            yield folder
    finally:
        with suppress(OSError):  # Another snapshot may be open.
            (home / SNAPSHOTS).rmdir()


def make_folder(path: Path) -> None:
    for folder in (*reversed(path.parents), path):
        if not folder.is_dir():
            folder.mkdir(mode=0o700, exist_ok=True)


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some network disks cannot flush a folder.
            raise
    finally:
        os.close(descriptor)


def move(source: Path, target: Path) -> None:
    """`target` appears whole or not at all, on another disk too."""
    make_folder(target.parent)
    try:
        source.replace(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        with scratch_in(target.parent) as folder:
            shutil.copy2(source, folder / "draft", follow_symlinks=False)
            if not source.is_symlink():
                flush(folder / "draft")
            (folder / "draft").replace(target)
        flush(target.parent)
        source.unlink()
    else:
        flush(target.parent)
