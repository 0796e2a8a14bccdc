"""Which files she may read, and where she may write. Links are resolved first, so that none leads around a rule."""

import os
from fnmatch import fnmatchcase
from pathlib import Path

from core.errors import InputError, RefusedError
from core.settings import Settings
from core.text import shorten

MAX_PATH_CHARS = 4096

_SYSTEM = ("/etc", "/private/etc", "/proc", "/sys", "/dev", "/run/secrets", "/var/run/secrets")
_IN_HOME = ("Library/Keychains", "Library/Cookies")
_FOLDERS = frozenset((
    ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".config", ".password-store", ".secrets", ".git",
    ".mozilla", ".thunderbird", ".claude", ".hermes", "keyrings",
))  # fmt: skip
_NAMES = (
    ".env", ".env.*", "*.env", ".envrc", "*.pem", "*.key", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.kdbx", "*.keystore",
    "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "credentials", "credentials.*", "*.credentials.json",
    "client_secret*.json", "secrets.json", "secrets.y*ml", "secrets.toml", "logins.json", "key4.db", "cookies.sqlite",
    ".git-credentials", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd", ".claude.json",
    ".*_history", ".bashrc", ".zshrc", ".zshenv", ".profile", ".bash_profile", ".zprofile",
)  # fmt: skip


class FileGuard:
    """A relative path starts at the workspace."""

    def __init__(self, settings: Settings) -> None:
        self._home = _real(settings.penny_home)
        self.workspace = _real(settings.penny_home / "workspace")
        self._writable = [self.workspace, *map(_real, settings.write_allow_paths)]
        # Whatever file a setting names is her own: a database, a log, a key.
        own = [value for name, value in settings if isinstance(value, Path) and name != "penny_home"]
        logs = [Path(f"{path}{end}") for path in own for end in ("", "-wal", "-shm")]
        listed = [*map(Path, _SYSTEM), *(Path.home() / each for each in _IN_HOME), *settings.read_deny_paths, *logs]
        self._denied = [_real(path) for path in listed]

    def readable(self, given: str | Path) -> Path:
        """The real path. It may not exist."""
        typed = self._absolute(given)
        if self._is_secret(path := _real(typed)) or _has_secret_name(Path(typed.name)):
            raise RefusedError(f"I don't read {_shown(given)}: it may hold keys or passwords, or is on your deny list.")
        return path

    def writable(self, given: str | Path) -> Path:
        """The real path, of a file that may not exist yet."""
        path = _real(self._absolute(given))
        if not any(folder in path.parents for folder in self._writable):
            raise RefusedError(
                f"I don't write to {_shown(given)}: it is outside my workspace. Add its folder to WRITE_ALLOW_PATHS."
            )
        if self._is_secret(path):
            raise RefusedError(f"I don't write to {_shown(given)}: such a file may hold keys or steer a program.")
        return path

    def _absolute(self, given: str | Path) -> Path:
        text = str(given)
        if not text.strip() or "\0" in text or len(text) > MAX_PATH_CHARS:
            raise InputError(f"That is no path. Give one of up to {MAX_PATH_CHARS:,} characters.")
        return self.workspace / os.path.expanduser(text)  # noqa: PTH111 (pathlib raises for an unknown user)

    def _is_secret(self, path: Path) -> bool:
        if any(_within(path, denied) for denied in self._denied):
            return True
        if _within(path, self.workspace):
            return _has_secret_name(Path(*path.parts[len(self.workspace.parts) :]))
        return _within(path, self._home) or _has_secret_name(path)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _within(path: Path, folder: Path) -> bool:
    """Whatever the case, which some file systems ignore."""
    return Path(str(path).lower()).is_relative_to(str(folder).lower())


def _has_secret_name(path: Path) -> bool:
    parts = [part.lower() for part in path.parts]
    return not _FOLDERS.isdisjoint(parts) or any(fnmatchcase(path.name.lower(), name) for name in _NAMES)


def _shown(given: str | Path) -> str:
    return shorten(str(given), 200)
