"""From a file or its bytes to its passages. Errors call the file "it"."""

import asyncio
import hashlib
import stat
from collections.abc import Callable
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

T = TypeVar("T")

MAX_FILE_BYTES = 100_000_000
MAX_RECORDING_BYTES = 4_000_000_000
MAX_RECORDING_MINUTES = 180
MAX_READING_SECONDS = PDF_SECONDS + 30

_START_BYTES = 2048


@dataclass(frozen=True)
class Material:
    name: str
    start: bytes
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
        return Material(path.name, start, "" if is_database else hashlib.file_digest(file, "sha256").hexdigest(), path)


def from_bytes(name: str, body: bytes, mime: str, charset: str | None, url: str) -> Material:
    return Material(name, body[:_START_BYTES], hashlib.sha256(body).hexdigest(), body, mime, charset, url)


async def read(services: Services, material: Material, announce: Callable[[str], None]) -> Reading:
    body, start = material.body, material.start

    def content() -> bytes:
        return body.read_bytes() if isinstance(body, Path) else body

    if not start:
        raise InputError("It is empty.")
    if kinds.is_picture(start):
        await services.model.check_sight()
        seen = await services.model.describe_image(await _in_time(lambda: as_jpeg(content())), "image/jpeg")
        if not (description := visible(seen).strip()):
            raise ModelError("The vision model said nothing about it. Try another LLM_VISION_MODEL.")
        return cut_up([Section("", description)])._replace(kind="picture")
    if kinds.is_recording(start):
        transcriber = Transcriber(services.settings, services.memory.ledger)
        return timed(await transcriber.segments(body, announce, MAX_RECORDING_MINUTES))
    if bookmarks.is_database(start) and isinstance(body, Path):
        return Reading(await _in_time(partial(bookmarks.in_database, body)), "bookmarks")
    return await _in_time(
        lambda: read_document(content(), material.name, material.mime, material.charset, material.url)
    )


def from_attachment(page: Page) -> Reading:
    if PAGE_BREAK in page.text or page.title.lower().endswith(".pdf"):
        return cut_up(Section(f"page {n}", text.strip()) for n, text in enumerate(page.text.split(PAGE_BREAK), 1))
    reading = cut_up(under_headings(page.content.split("\n\n")))
    return reading._replace(kind="picture") if page.kind == "photo" else reading


async def _in_time(work: Callable[[], T]) -> T:
    try:
        async with asyncio.timeout(MAX_READING_SECONDS):
            return await detached(work)
    except TimeoutError:
        raise InputError(f"It is too intricate to read in {MAX_READING_SECONDS} s. Save it in parts.") from None
