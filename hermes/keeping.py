"""All that the plugin keeps in a profile: Penny's address, and the tokens of that profile's login."""

import fcntl
import json
import os
import shlex
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from .wire import PluginError, is_at, origin_of

DEFAULT_ADDRESS = "http://127.0.0.1:9090"


@dataclass(frozen=True)
class Grant:
    profile: str
    """The folder that logged in. A clone that shared its refresh token would end the login of both."""
    address: str
    resource: str
    token_endpoint: str
    revocation_endpoint: str
    client_id: str
    scope: str = ""
    access_token: str = field(default="", repr=False)
    refresh_token: str = field(default="", repr=False)
    expires_at: float = 0.0

    def stays_with_penny(self) -> bool:
        return all(is_at(self.address, url) for url in (self.resource, self.token_endpoint, self.revocation_endpoint))


class Profile:
    def __init__(self, home: Path) -> None:
        self.home = home.expanduser().resolve()
        self._folder = self.home / "penny"
        self.token_file = self._folder / "auth.json"

    @property
    def name(self) -> str:
        return f"Hermes ({self.home.name})" if self.home.parent.name == "profiles" else "Hermes"

    def login_needed(self, cause: str) -> PluginError:
        script = Path(__file__).with_name("penny_auth.py")
        command = shlex.join([sys.executable, str(script), "login", "--home", str(self.home)])
        return PluginError(f"{cause} The owner can log in from a terminal: {command}")

    def address(self) -> str:
        recorded = (self._read(self._folder / "address") or "").strip()
        return origin_of(recorded or DEFAULT_ADDRESS)

    def grant(self) -> Grant:
        if (text := self._read(self.token_file)) is None:
            raise self.login_needed("This profile is not logged in to Penny.")
        try:
            grant = Grant(**json.loads(text))
            for each in fields(grant):
                if not isinstance(getattr(grant, each.name), int | float if each.type is float else str):
                    raise TypeError
            if not grant.stays_with_penny():
                raise ValueError
        except (ValueError, TypeError):
            raise self.login_needed(f"{self.token_file} is damaged.") from None
        if grant.profile != str(self.home):
            raise self.login_needed("This login was copied from another profile, and each needs its own.")
        return grant

    def is_exposed(self) -> bool:
        with self._storing():
            return bool(self.token_file.stat().st_mode & 0o077)

    def keep(self, grant: Grant) -> None:
        self._write(self._folder / "address", grant.address + "\n")
        self._write(self.token_file, json.dumps(asdict(grant), indent=2))

    def forget(self) -> None:
        with self._storing():
            self.token_file.unlink(missing_ok=True)

    @contextmanager
    def locked(self, seconds: float) -> Iterator[None]:
        """A refresh token works once, and several conversations may be about to use it."""
        with self._storing():
            self._folder.mkdir(mode=0o700, exist_ok=True)
            self._folder.chmod(0o700)
            lock = os.open(self._folder / "lock", os.O_CREAT | os.O_RDWR, 0o600)
        try:
            deadline = time.monotonic() + seconds
            while not _taken(lock):
                if time.monotonic() > deadline:
                    raise PluginError("Another conversation is renewing the login to Penny. Try again.")
                time.sleep(0.02)
            yield
        finally:
            os.close(lock)

    def _read(self, path: Path) -> str | None:
        with self._storing():
            try:
                return path.read_text(encoding="utf-8-sig", errors="replace")
            except FileNotFoundError:
                return None

    def _write(self, path: Path, text: str) -> None:
        with self._storing():
            descriptor, draft = tempfile.mkstemp(dir=self._folder)
            try:
                with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                    file.write(text)
                    file.flush()
                    os.fsync(descriptor)
                Path(draft).replace(path)
            finally:
                Path(draft).unlink(missing_ok=True)

    @contextmanager
    def _storing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise PluginError(f"Cannot use {self._folder}: {error.strerror}. Check its owner and the disk.") from None


def _taken(lock: int) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
