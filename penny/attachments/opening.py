"""From a file's bytes to its words, wherever the bytes came from."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from core.channels import MAX_ATTACHMENT_BYTES
from core.errors import FetchError, InputError, TooLargeError
from core.evidence import PageKind
from core.uploads import PAGE
from nodes.services import Services
from tools.plain import visible
from tools.reading import kinds
from tools.reading.files import Extract, as_jpeg, text_of
from tools.reading.reader import MAX_EXTRACTION_SECONDS, extract_html
from tools.threads import detached
from tools.transcription import Transcriber


@dataclass(frozen=True)
class File:
    content: bytes
    name: str
    mime: str
    spoken: bool = False
    """The owner recorded it as their message. Any other recording is outside text."""
    url: str = ""
    """Where the owner's browser had it open."""


@dataclass(frozen=True)
class Opened:
    kind: PageKind
    text: str
    is_whole: bool = True


def check_size(size: int) -> None:
    if size > MAX_ATTACHMENT_BYTES:
        raise TooLargeError(f"It is larger than {MAX_ATTACHMENT_BYTES // 10**6} MB. Send a smaller copy, or a part.")


async def open_file(
    services: Services, file: File, *, question: str, private: bool, announce: Callable[[str], None]
) -> Opened:
    """Raises `InputError` or `ModelError`, whose words call the file "it"."""
    content = file.content
    check_size(len(content))
    if not content:
        raise InputError("It is empty.")
    if kinds.is_picture(content):
        announce("Looking…")
        await services.model.check_sight(private=private)
        seen = await services.model.describe_image(await detached(partial(as_jpeg, content)), "image/jpeg", question)
        return Opened("photo", visible(seen).strip())
    if kinds.is_audio(content) or (file.spoken and not kinds.is_pdf(content)):
        said = await Transcriber(services.settings, services.memory.ledger).transcribe(content, announce)
        return Opened("transcript" if file.spoken else "document", said)
    announce("Reading…")
    try:
        async with asyncio.timeout(MAX_EXTRACTION_SECONDS):
            return Opened("document", *await detached(partial(_text_of, file)))
    except TimeoutError:
        raise InputError(
            f"It is too intricate to read in {MAX_EXTRACTION_SECONDS} s. Paste the part that matters."
        ) from None


def _text_of(file: File) -> Extract:
    if file.mime != PAGE:
        return text_of(file.content, file.name, file.mime)
    try:
        return Extract(extract_html(file.content, file.url, "utf-8").content)
    except FetchError:
        raise InputError("I found no text on it. Select the part that matters, and right-click to ask.") from None
