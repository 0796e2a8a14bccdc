"""The data folder: its lock, its token, and the address at which the lock's holder answers."""

import secrets
from pathlib import Path

from filelock import FileLock, Timeout

from core.encoding import encoding_of
from core.errors import StorageError

SNAPSHOTS = "snapshots"
"""The subfolder for copies of the database, and for test mode's memories."""


def address_at(host: str, port: int) -> str:
    """At which a program on this machine reaches one that listens there."""
    host = host.strip("[]")
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path / "lock", mode=0o600, thread_local=False)

    def take(self) -> bool:
        """Become the holder, unless there is one. The system frees the lock however its holder ends."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            # A folder with other things in it, such as /tmp, is not ours to close.
            if {entry.name for entry in self.path.iterdir()} <= {".env", "token", SNAPSHOTS}:
                self.path.chmod(0o700)
            self._lock.acquire(blocking=False)
            (self.path / "address").unlink(missing_ok=True)
            if not self.token():
                self._write("token", secrets.token_urlsafe(32))
        except Timeout:
            return False
        except OSError as error:
            self._lock.release()
            raise self._unusable(error) from error
        return True

    def is_held(self) -> bool:
        """By another process. To find that out, a free folder is taken for a moment."""
        if is_free := self.take():
            self.release()
        return not is_free

    def release(self) -> None:
        (self.path / "address").unlink(missing_ok=True)
        self._lock.release()

    def announce(self, address: str) -> None:
        self._write("address", address)

    def address(self) -> str | None:
        """None until the holder is ready."""
        return self._read("address")

    def token(self) -> str | None:
        token = self._read("token")
        if token and not (token.isascii() and token.isprintable()):
            raise StorageError(f"{self.path / 'token'} should hold one line of ASCII. Delete it to get a new one.")
        return token

    def _read(self, name: str) -> str | None:
        try:
            raw = (self.path / name).read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise self._unusable(error) from error
        return raw.decode(encoding_of(raw), errors="replace").strip() or None

    def _write(self, name: str, text: str) -> None:
        draft = self.path / f"{name}.new"
        try:
            draft.touch(mode=0o600)
            draft.write_text(text)
            draft.replace(self.path / name)
        except OSError as error:
            raise self._unusable(error) from error

    def _unusable(self, error: OSError) -> StorageError:
        return StorageError(
            f"Cannot use the data folder {self.path}: {error.strerror}. Set PENNY_HOME to one that you can write to."
        )
