"""Where Firefox keeps its bookmarks, and the one exception to the file guard that reading them needs."""

import configparser
import os
from contextlib import suppress
from pathlib import Path

from core.errors import InputError, RefusedError
from nodes.verbs.verb import Request

_DATABASE = "places.sqlite"
_HOMES = (
    ".mozilla/firefox",
    ".config/mozilla/firefox",
    "snap/firefox/common/.mozilla/firefox",
    ".var/app/org.mozilla.firefox/.mozilla/firefox",
    ".var/app/org.mozilla.firefox/config/mozilla/firefox",
    "Library/Application Support/Firefox",
    "AppData/Roaming/Mozilla/Firefox",
)


def guarded(request: Request, source: str | Path) -> Path:
    """The real path, if it may be read.

    The guard denies a profile's folder for the logins in it. The database of bookmarks holds none, so the owner, and
    never a model, may have that one file read, unless their own deny list covers it.
    """
    services = request.services
    try:
        return services.files.readable(source)
    except RefusedError:
        path = Path(os.path.realpath(os.path.expanduser(source)))  # noqa: PTH111 (pathlib raises for an unknown user)
        denied = (os.path.realpath(each).lower() for each in services.settings.read_deny_paths)
        listed = any(map(Path(str(path).lower()).is_relative_to, denied))
        if request.caller.chooser == "owner" and not listed and path in _databases():
            return path
        raise


def bookmarks_database(request: Request) -> Path:
    """Of the profile that was used last."""
    if not (found := _databases()):
        raise InputError(
            "I found no Firefox profile on this machine. In Firefox, choose Bookmarks, Manage Bookmarks, "
            "Export Bookmarks to HTML, and give me that file."
        )
    return guarded(request, max(found, key=_last_used))


def _databases() -> set[Path]:
    profiles: list[Path] = []
    for home in (Path.home() / each for each in _HOMES):
        listing = configparser.ConfigParser(interpolation=None, strict=False)
        with suppress(configparser.Error, UnicodeError):
            listing.read(home / "profiles.ini", encoding="utf-8-sig")
        profiles += [home / section["path"] for section in listing.values() if "path" in section]
        profiles += [*home.glob("*/"), *home.glob("Profiles/*/")]
    found = (Path(os.path.realpath(profile)) / _DATABASE for profile in profiles)
    return {path for path in found if os.path.isfile(path) and not path.is_symlink()}  # noqa: PTH113 (it never raises)


def _last_used(database: Path) -> float:
    times = [0.0]
    for path in (database, Path(f"{database}-wal")):
        with suppress(OSError):
            times.append(path.stat().st_mtime)
    return max(times)
