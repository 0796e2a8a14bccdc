"""Putting a checked backup in place of what is there."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from core.environment import read_file, text_of
from core.errors import InputError, StorageError
from core.settings import Settings
from memory.file import database_path, reading, storage_error
from penny.home import Home
from penny.operations import env_file
from penny.operations.backups.archive import DATABASE, GITHUB_KEY, SETTINGS, TOKEN, Entry
from penny.operations.backups.checking import Checked
from penny.operations.backups.contents import belongings
from penny.operations.backups.secrecy import in_the_open
from penny.operations.backups.swap import settle, swap

REPLACED = "replaced"
"""The subfolder for what a restore has replaced."""

_PLACES = ("PENNY_HOME", "DB_PATH", "LOG_FILE", "BACKUP_FOLDER")
"""Taken from a backup, these could lead a second Penny to the files of the first."""
_SIDE_FILES = ("-wal", "-shm", "-journal")


@dataclass(frozen=True)
class Plan:
    files: dict[Path, Path | None]
    """Each place, with the file that goes there. None: it is cleared."""
    settings: dict[str, str]
    """Those that change."""
    replaced: list[str]
    """What the owner has now, and will not have."""
    lacking: list[str]
    """What they have to supply again."""


def plan(settings: Settings, backup: Checked, *, force: bool) -> Plan:
    home, database, manifest = settings.penny_home, database_path(settings), backup.manifest
    # The backup has these only without their keys, or not at all.
    spared = {name for name in manifest.left_out if (home / name).is_file()}
    own: dict[Path, Path | None] = {home / name: None for name in belongings(settings).plain if name not in spared}
    for name, entry in manifest.files.items():
        target = home / name
        if target.is_dir():
            raise InputError(f"{target} is a folder, and a file in the backup. Move it away, and try again.")
        if name in (DATABASE, SETTINGS, *spared) or (name in (TOKEN, GITHUB_KEY) and target.exists()):
            continue
        if target.is_file() and Entry.of(target) == entry:
            own.pop(target, None)
        else:
            own[target] = backup.folder / name
    if database.is_dir():
        raise InputError(f"{database} is a folder. Set DB_PATH to a file.")
    database = database.resolve() if database.is_symlink() else database
    stale = [Path(f"{file}{end}") for file in (database, home / "checkpoints.db") for end in (*_SIDE_FILES, "")]
    present, wanted = read_file(home / SETTINGS), read_file(backup.folder / SETTINGS)
    merged = _merged(present, wanted, force=force)
    if home / GITHUB_KEY in own and not Path(merged.get("GITHUB_APP_PRIVATE_KEY_PATH", "")).expanduser().is_file():
        merged["GITHUB_APP_PRIVATE_KEY_PATH"] = str(home / GITHUB_KEY)
    missing = [name for name in manifest.left_out if name not in present and name not in spared]
    return Plan(
        files=dict.fromkeys(stale) | {database: backup.folder / DATABASE} | own,
        settings={name: value for name, value in merged.items() if present.get(name) != value},
        replaced=[
            *(str(path) for path in (database, *own) if path.exists()),
            *(name for name, value in present.items() if merged[name] != value),
        ],
        lacking=[*missing, *(name for name in _PLACES[1:] if name in wanted and not getattr(settings, name.lower()))],
    )


def restore(settings: Settings, backup: Checked, now: datetime, *, force: bool) -> tuple[Plan, Path | None]:
    """What was done, and where the replaced files are."""
    folder, home = settings.penny_home, Home(settings.penny_home)
    had_token = (folder / TOKEN).exists()
    if not home.take():
        raise InputError(f"Penny is running in {folder}. Stop her, and then restore. Nothing was changed.")
    try:
        settle(folder)
        steps = plan(settings, backup, force=force)
        if steps.replaced and not force:
            raise InputError(
                f"{folder} holds data already. See with --dry-run what would go, and add --force to replace it. "
                "Nothing was changed."
            )
        if TOKEN in backup.manifest.files and not had_token:
            steps.files[folder / TOKEN] = backup.folder / TOKEN
        _sign_out_the_revoked(database_path(settings), backup.folder / DATABASE)
        env_file.write(backup.folder / SETTINGS, env_file.changed(text_of(folder / SETTINGS), steps.settings))
        names = (folder / REPLACED / f"{now:%Y%m%d-%H%M%S}-{number}" for number in count(1))
        aside = next(name for name in names if not name.exists())
        swap(folder, steps.files, backup.folder / SETTINGS, aside)
        shutil.rmtree(folder / "chroma", ignore_errors=True)
    finally:
        home.release()
    return steps, aside if steps.replaced else None


def _merged(present: dict[str, str], wanted: dict[str, str], *, force: bool) -> dict[str, str]:
    """The present keys stay, and so does the way in which backups are encrypted."""
    staying = {
        name: value
        for name, value in present.items()
        if not force or name.startswith("BACKUP_") or in_the_open(name, value) != value
    }
    ignored = {*_PLACES, *_bound_to_keys(present, wanted)}
    return present | {name: value for name, value in wanted.items() if name not in ignored} | staying


def _bound_to_keys(present: dict[str, str], wanted: dict[str, str]) -> Iterator[str]:
    """A key that stays must not go to another server, so its address stays too, and the model that is there."""
    for key in present:
        role = key.removesuffix("_API_KEY")
        if role != key and (url := f"{role}_API_URL") in present and present[url] != wanted.get(url):
            yield from (url, f"{role}_MODEL")


def _sign_out_the_revoked(present: Path, restored: Path) -> None:
    """A browser or app that was revoked since the backup must not get back in."""
    for table, digest in (("devices", "digest"), ("apps", "access_digest")):
        try:
            with reading(present, at_rest=True) as connection:
                allowed = [value for (value,) in connection.execute(f"SELECT {digest} FROM {table}")]
        except StorageError:
            continue  # It is missing or damaged, and so cannot tell.
        try:
            with closing(sqlite3.connect(restored)) as connection, connection:
                connection.execute("PRAGMA foreign_keys = ON")
                connection.execute(
                    f"DELETE FROM {table} WHERE {digest} NOT IN ({','.join('?' * len(allowed))})", allowed
                )
        except sqlite3.Error as error:
            raise storage_error(restored, error) from error
