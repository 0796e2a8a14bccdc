"""The folder of backups. A file's name says when and why it was made, so that none needs opening."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from core.errors import StorageError
from core.settings import Settings

Kind = Literal["nightly", "manual", "migration"]

_STAMP = "%Y%m%dT%H%M%SZ"
_NAME = re.compile(r"penny-(\d{8}T\d{6}Z)-(nightly|manual|migration)\.tar\.gz(?:\.age)?")


@dataclass(frozen=True)
class Backup:
    path: Path
    time: datetime
    kind: str


def shelf_of(settings: Settings) -> Path:
    return settings.backup_folder or settings.penny_home / "backups"


def name_for(time: datetime, kind: Kind, *, encrypted: bool) -> str:
    return f"penny-{time.astimezone(UTC):{_STAMP}}-{kind}.tar.gz{'.age' * encrypted}"


def backups_in(settings: Settings) -> list[Backup]:
    """Newest first. A file gets such a name only once it is whole."""
    try:
        paths = list(shelf_of(settings).iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise StorageError(f"Cannot read {shelf_of(settings)}: {error.strerror}. Check BACKUP_FOLDER.") from error
    found = []
    for path in paths:
        if (name := _NAME.fullmatch(path.name)) and path.is_file():
            with suppress(ValueError):
                found.append(Backup(path, datetime.strptime(name[1], _STAMP).replace(tzinfo=UTC), name[2]))
    return sorted(found, key=lambda backup: backup.time, reverse=True)


def prune(settings: Settings, fresh: Backup) -> None:
    """Only a good new backup displaces old ones, and only those of its kind. It stays whatever the clock says."""
    others = [each for each in backups_in(settings) if each.kind == fresh.kind and each.path != fresh.path]
    expired = others[settings.backup_keep - 1 :]
    with suppress(OSError):  # The folder may be one that forbids deleting, and the backup is made.
        # After a loss that nobody noticed, backups of the empty database must not displace the last full one.
        full = next((each for each in others if each.path.stat().st_size > 2 * fresh.path.stat().st_size), None)
        for old in expired:
            if old != full:
                old.path.unlink()
