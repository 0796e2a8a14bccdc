"""From a file or its bytes to its passages. Errors call the file "it"."""

import asyncio
import hashlib
import stat
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from core.errors import InputError, ModelError, TooLargeError
from core.evidence import Page, Section
from nodes.services import Services
from tools.plain import visible
from tools.reading import bookmarks, kinds
from tools.reading.files import PAGE_BREAK, as_jpeg
from tools.reading.passages import PDF_SECONDS, Reading, cut_up, read_document, timed, under_headings
from tools.threads import detached
from tools.transcription import Transcriber
from tools.worker import Worker

T = TypeVar("T")

MAX_FILE_BYTES = 100_000_000
MAX_RECORDING_BYTES = 4_000_000_000
MAX_RECORDING_MINUTES = 180
MAX_READING_SECONDS = PDF_SECONDS + 30

_START_BYTES = 2048
_BRIEF_BYTES = 50_000
"""So much is read sooner than a process starts."""


@dataclass(frozen=True)
class Material:
    name: str
    start: bytes
    size: int
    digest: str
    body: bytes | Path
    mime: str = ""
    charset: str | None = None
    url: str = ""


def from_disk(path: Path) -> Material:
    """It blocks, and may raise `OSError`."""
    about = path.stat()
    if not stat.S_ISREG(about.st_mode):
        raise InputError("It is no ordinary file.")
    with path.open("rb") as file:
        start = file.read(_START_BYTES)
        is_database = bookmarks.is_database(start)
        limit = MAX_RECORDING_BYTES if is_database or kinds.is_recording(start) else MAX_FILE_BYTES
        if about.st_size > limit:
            raise TooLargeError(f"It is larger than {limit // 10**6:,} MB. Give me a smaller copy, or a part.")
        file.seek(0)
        # A database changes without its file changing, so only what is read from it can tell.
        digest = "" if is_database else hashlib.file_digest(file, "sha256").hexdigest()
        return Material(path.name, start, about.st_size, digest, path)


def from_bytes(name: str, body: bytes, mime: str, charset: str | None, url: str) -> Material:
    return Material(name, body[:_START_BYTES], len(body), hashlib.sha256(body).hexdigest(), body, mime, charset, url)


class Opener:
    """Reads the files of one ingest."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._worker = Worker()
        self._bytes_read = 0

    async def read(self, material: Material, announce: Callable[[str], None]) -> Reading:
        body, start = material.body, material.start
        if not start:
            raise InputError("It is empty.")
        if kinds.is_picture(start):
            return await self._picture(body)
        if kinds.is_recording(start):
            transcriber = Transcriber(self._services.settings, self._services.memory.ledger)
            return timed(await transcriber.segments(body, announce, MAX_RECORDING_MINUTES))
        self._bytes_read += material.size
        run = detached if self._bytes_read <= _BRIEF_BYTES else self._worker.run
        if bookmarks.is_database(start) and isinstance(body, Path):
            return Reading(await _in_time(run(partial(bookmarks.in_database, body))), "bookmarks")
        parse = partial(read_document, body, material.name, material.mime, material.charset, material.url)
        return await _in_time(run(parse))

    async def aclose(self) -> None:
        await self._worker.aclose()

    async def _picture(self, body: bytes | Path) -> Reading:
        model = self._services.model
        await model.check_sight()
        jpeg = await _in_time(detached(lambda: as_jpeg(body.read_bytes() if isinstance(body, Path) else body)))
        if not (description := visible(await model.describe_image(jpeg, "image/jpeg")).strip()):
            raise ModelError("The vision model said nothing about it. Try another LLM_VISION_MODEL.")
        return cut_up([Section("", description)])._replace(kind="picture")


def from_attachment(page: Page) -> Reading:
    if PAGE_BREAK in page.text or page.title.lower().endswith(".pdf"):
        return cut_up(Section(f"page {n}", text.strip()) for n, text in enumerate(page.text.split(PAGE_BREAK), 1))
    reading = cut_up(under_headings(page.content.split("\n\n")))
    return reading._replace(kind="picture") if page.kind == "photo" else reading


async def _in_time(reading: Awaitable[T]) -> T:
    try:
        async with asyncio.timeout(MAX_READING_SECONDS):
            return await reading
    except TimeoutError:
        raise InputError(f"It is too intricate to read in {MAX_READING_SECONDS} s. Save it in parts.") from None
    except ChildProcessError:
        raise InputError("Reading it broke off, perhaps for lack of memory. Save it in parts.") from None
