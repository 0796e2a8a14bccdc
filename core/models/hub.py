"""Downloads into the Hugging Face cache.

huggingface_hub throws a partial file away when it is stopped, and cannot be cancelled, so this writes the same
layout by itself.
"""

import asyncio
import contextvars
import hashlib
import os
import re
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
from filelock import FileLock, Timeout

from core.errors import ModelError
from core.models.connection import open_client
from core.models.endpoint import host_of
from core.records import Ledger

SILENCE_SECONDS = 20
FRUITLESS_TRIES = 3
SPARE_BYTES = 200_000_000

_PROGRESS_STEP = 250_000


class MissingError(ModelError):
    """The hub has no such file."""


@dataclass(frozen=True)
class HubFile:
    repository: str
    name: str

    @property
    def folder(self) -> Path:
        """Where huggingface_hub keeps this repository."""
        home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
        cache = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE") or Path(home, "hub")
        return Path(cache).expanduser() / f"models--{self.repository.replace('/', '--')}"


def cached(file: HubFile) -> Path | None:
    try:
        copies = [snapshot / file.name for snapshot in (file.folder / "snapshots").iterdir()]
        return max(filter(Path.is_file, copies), key=lambda copy: copy.stat().st_mtime, default=None)
    except OSError:
        return None


async def fetch(file: HubFile, hub: str, ledger: Ledger, on_progress: Callable[[int, int], None] | None = None) -> Path:
    """The file's path in the cache. A download that was stopped goes on where it ended."""
    if path := cached(file):
        return path
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "true", "yes"):
        raise ModelError(f"{file.repository} is not downloaded yet, and HF_HUB_OFFLINE forbids it. Unset that.")
    loop, stopped, result = asyncio.get_running_loop(), threading.Event(), Future[Path]()

    def record(host: str) -> None:
        asyncio.run_coroutine_threadsafe(ledger.record(host, "download", file.repository), loop).result()

    def show(done: int, total: int) -> None:
        if on_progress and not stopped.is_set():
            on_progress(done, total)

    def report(done: int, total: int) -> None:
        loop.call_soon_threadsafe(show, done, total)

    def work() -> None:
        try:
            result.set_result(_Download(file, hub, stopped, record, report).run())
        except Exception as error:  # noqa: BLE001 - it is raised again in the task that waits.
            result.set_exception(error)

    # A daemon, since even a name lookup that hangs must not hold up the exit.
    result.set_running_or_notify_cancel()
    threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True).start()
    try:
        return await asyncio.wrap_future(result)
    finally:
        stopped.set()


@dataclass
class _Download:
    file: HubFile
    hub: str
    stopped: threading.Event
    record: Callable[[str], None]
    report: Callable[[int, int], None]

    def run(self) -> Path:
        hosts: set[str] = set()

        def before(request: httpx.Request) -> None:
            self._go_on()
            if (host := host_of(str(request.url))) not in hosts:
                hosts.add(host)
                self.record(host)

        options = {"event_hooks": {"request": [before]}, "headers": {"Accept-Encoding": "identity"}}
        try:
            with open_client(httpx.Client, self.hub, timeout=SILENCE_SECONDS, **options) as client:
                return self._store(client)
        except httpx.HTTPStatusError as error:
            raise (MissingError if error.response.status_code == 404 else ModelError)(
                f"{host_of(self.hub)} answered {error.response.status_code} for {self.file.name} of "
                f"{self.file.repository}. Check the name and HF_ENDPOINT, or try again later."
            ) from error
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ModelError(
                f"{self.file.repository} could not be downloaded from {host_of(self.hub)}. "
                "Check the connection and try again; what has arrived is kept."
            ) from error
        except OSError as error:
            raise ModelError(f"Cannot write to {self.file.folder}: {error.strerror}. Set HF_HOME elsewhere.") from error

    def _go_on(self) -> None:
        if self.stopped.is_set():
            raise ModelError("The download was stopped.")

    def _url(self, revision: str) -> str:
        return f"{self.hub}/{self.file.repository}/resolve/{revision}/{self.file.name}"

    def _describe(self, client: httpx.Client) -> tuple[str, str, int]:
        """The commit, the file's hash and its size. The hub gives them before it redirects to a store."""
        last = client.head(self._url("main"), follow_redirects=True)
        responses = [*last.history, last]

        def first(*names: str) -> str:
            return next((one.headers[name] for name in names for one in responses if name in one.headers), "")

        if not first("X-Linked-Size"):
            last.raise_for_status()
        commit, digest = first("X-Repo-Commit"), first("X-Linked-Etag", "ETag").removeprefix("W/").strip('"')
        size = first("X-Linked-Size") or last.headers.get("Content-Length", "")
        # The first two become file names.
        if not re.fullmatch(r"[0-9a-f]{40} [0-9a-f]{32,64} [0-9]{1,15}", f"{commit} {digest} {size}"):
            raise ModelError(f"{host_of(self.hub)} does not answer like Hugging Face. Check HF_ENDPOINT.")
        return commit, digest, int(size)

    def _store(self, client: httpx.Client) -> Path:
        commit, digest, size = self._describe(client)
        folder = self.file.folder
        blob, link = folder / "blobs" / digest, folder / "snapshots" / commit / self.file.name
        lock = FileLock(folder.parent / ".locks" / folder.name / f"{digest}.lock")
        for needed in (blob.parent, link.parent, folder / "refs", Path(lock.lock_file).parent):
            needed.mkdir(parents=True, exist_ok=True)
        while not lock.is_locked:
            self._go_on()
            with suppress(Timeout):
                lock.acquire(timeout=0.2)
        try:
            if not link.exists():
                if not blob.exists():
                    partial = blob.with_suffix(".incomplete")
                    self._complete(client, self._url(commit), partial, size)
                    self._verify(partial, digest, size)
                    partial.replace(blob)
                link.unlink(missing_ok=True)
                try:
                    link.symlink_to(os.path.relpath(blob, link.parent))
                except OSError:  # Windows, for most accounts.
                    blob.replace(link)
            (folder / "refs" / "main").write_text(commit)
        finally:
            lock.release()
        self.report(size, size)
        return link

    def _complete(self, client: httpx.Client, url: str, partial: Path, size: int) -> None:
        partial.touch()
        furthest = partial.stat().st_size
        needed, free = size - furthest + SPARE_BYTES, shutil.disk_usage(partial.parent).free
        if needed > free:
            raise ModelError(
                f"{self.file.repository} needs {needed / 1e9:,.1f} GB, and its disk has {free / 1e9:,.1f} GB free. "
                "Make room, or set HF_HOME to a folder on another disk."
            )
        fruitless = 0
        while furthest < size:
            with suppress(httpx.TransportError):
                self._transfer(client, url, partial, size)
            reached = partial.stat().st_size
            fruitless, furthest = (0, reached) if reached > furthest else (fruitless + 1, furthest)
            if fruitless == FRUITLESS_TRIES:
                raise httpx.ReadError("The transfer makes no headway")

    def _transfer(self, client: httpx.Client, url: str, partial: Path, size: int) -> None:
        done = partial.stat().st_size
        headers = {"Range": f"bytes={done}-"} if done else {}
        with client.stream("GET", url, headers=headers, follow_redirects=True) as response:
            response.raise_for_status()
            done = shown = done if response.status_code == 206 else 0
            self.report(done, size)
            with partial.open("ab" if done else "wb", buffering=0) as target:
                for piece in response.iter_bytes():
                    self._go_on()
                    done += target.write(piece)
                    if done > size:
                        return
                    if done - shown >= _PROGRESS_STEP:
                        self.report(shown := done, size)

    def _verify(self, partial: Path, digest: str, size: int) -> None:
        """Large files are named by their SHA-256. For the others, the size has to do."""
        with partial.open("rb") as content:
            intact = len(digest) != 64 or hashlib.file_digest(content, "sha256").hexdigest() == digest
        if not intact or partial.stat().st_size != size:
            partial.unlink()
            raise ModelError(f"{self.file.name} arrived damaged, and was deleted. Download it again.")
