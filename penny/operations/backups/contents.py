"""What goes into a backup besides the database: the owner's own files, and the settings."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from core.environment import read_file
from core.errors import InputError, RefusedError
from core.settings import Settings
from memory.file import database_path
from penny.home import Home
from penny.operations import env_file
from penny.operations.backups.archive import DECLARATIONS, FOLDERS, GITHUB_KEY, SETTINGS, TOKEN
from penny.operations.backups.disk import make_folder
from penny.operations.backups.secrecy import in_the_open, is_setting, known_secrets, without_keys
from penny.operations.backups.shelf import shelf_of
from tools.verbs.files import FileGuard

_SEARCHED_BYTES = 10_000_000


@dataclass
class Belongings:
    """By their names in the data folder."""

    plain: list[str] = field(default_factory=list)
    secret: list[str] = field(default_factory=list)
    odd: list[str] = field(default_factory=list)
    """Links, pipes, and names that not every system can hold."""


def belongings(settings: Settings) -> Belongings:
    home, guard, known, found = settings.penny_home, _guard(settings), _known(settings), Belongings()
    found.plain += [name for name in DECLARATIONS if (home / name).is_file()]
    for path in _walk(settings):
        name = path.relative_to(home).as_posix()
        if path.is_symlink() or not path.is_file() or re.search("[\\\\\ud800-\udfff]", name):
            found.odd.append(os.fsencode(name).decode(errors="replace"))
        elif _has_secret_name(guard, name) or _holds_any(path, known):
            found.secret.append(name)
        else:
            found.plain.append(name)
    return found


def gather(settings: Settings, into: Path, *, with_secrets: bool) -> list[str]:
    """Copy them, since they may change while they are packed. Returns the names of what is missing or not whole."""
    home, found = settings.penny_home, belongings(settings)
    sources = {name: home / name for name in found.plain}
    written = _written(home)
    if with_secrets:
        sources |= {name: home / name for name in (*found.secret, TOKEN)}
        sources |= {GITHUB_KEY: key} if (key := settings.github_app_private_key_path) else {}
    for name, source in sources.items():
        make_folder((into / name).parent)
        with suppress(FileNotFoundError):
            shutil.copy2(source, into / name)
    if with_secrets:
        env_file.write(into / SETTINGS, env_file.changed("", written))
        return found.odd
    kept = {name: shown for name, value in written.items() if (shown := in_the_open(name, value))}
    env_file.write(into / SETTINGS, env_file.changed("", kept))
    blanked = [name for name in DECLARATIONS if name in sources and _blank(into / name, _known(settings))]
    return [*(name for name in written if kept.get(name) != written[name]), *blanked, *found.secret, *found.odd]


def _written(home: Path) -> dict[str, str]:
    """The `.env` of the current folder counts too, but may be another program's as well."""
    nearest = {name: value for name, value in read_file(Path(SETTINGS)).items() if is_setting(name)}
    return read_file(home / SETTINGS) | nearest


def _known(settings: Settings) -> set[str]:
    return known_secrets(settings, _written(settings.penny_home), Home(settings.penny_home).token())


def _walk(settings: Settings) -> Iterator[Path]:
    shelf, database = shelf_of(settings), database_path(settings)
    waiting = [folder for name in FOLDERS if (folder := settings.penny_home / name).is_dir()]
    while waiting:
        for path in sorted(waiting.pop().iterdir()):
            if path == shelf or (path.parent == database.parent and path.name.startswith(database.name)):
                continue
            if path.is_dir() and not path.is_symlink():
                waiting.append(path)
            else:
                yield path


def _guard(settings: Settings) -> FileGuard:
    """A denied folder that holds all of hers marks no file as a secret, and would empty every backup."""
    home = settings.penny_home.resolve()
    denied = tuple(path for path in settings.read_deny_paths if not home.is_relative_to(path.resolve()))
    return FileGuard(settings.model_copy(update={"read_deny_paths": denied, "backup_folder": None}))


def _has_secret_name(guard: FileGuard, name: str) -> bool:
    """Whether she would refuse to read a file of that name in her workspace."""
    try:
        guard.readable(f"./{name.removeprefix('workspace/')}")
    except (RefusedError, InputError):
        return True
    return False


def _holds_any(path: Path, secrets: set[str]) -> bool:
    with suppress(FileNotFoundError), path.open("rb") as file:
        start = file.read(_SEARCHED_BYTES)
        return b"AGE-SECRET-KEY-1" in start or any(secret.encode() in start for secret in secrets)
    return False


def _blank(path: Path, known: set[str]) -> bool:
    """Whether it held a key."""
    raw = path.read_bytes()
    if (clean := without_keys(path.name, raw, known)) == raw:
        return False
    path.unlink()
    if clean is not None:
        path.write_bytes(clean)
    return True
