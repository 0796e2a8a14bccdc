"""Fetches an address, and picks the way to read what came. The parsers are imported late, as they are slow to load."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from core.errors import FetchError
from core.evidence import Page
from core.process import load
from tools.plain import visible
from tools.reading.charsets import decode
from tools.reading.kinds import image_type, is_binary, is_html, is_pdf
from tools.reading.plaintext import capped, extract_text, file_name
from tools.reading.walls import asks_for_login
from tools.threads import detached
from tools.web import Fetched, TurnedAwayError, Web, host_of

T = TypeVar("T")

MAX_EXTRACTION_SECONDS = 20

_TAG = re.compile(r"<[a-z!][^<>]{0,1000}>", re.IGNORECASE)
_HTML_TYPES = ("text/html", "application/xhtml+xml", "")


class Reader:
    def __init__(self, web: Web, describe_image: Callable[[bytes, str], Awaitable[str]] | None = None) -> None:
        self._web = web
        self._describe_image = describe_image

    async def warm_up(self) -> None:
        """Load the HTML parser now, so that the first page need not wait for it."""
        await detached(partial(load, "tools.reading.html"))

    async def read(self, url: str) -> Page:
        """Raises `FetchError`, or for an image whatever `describe_image` raises."""
        fetched = await self._web.fetch(url)
        if mime := image_type(fetched.body):
            return await self._image(fetched, mime)
        page = await extracted(partial(_extract, fetched), fetched.url)
        if fetched.mime in _HTML_TYPES and asks_for_login(url, page, fetched.body.decode("latin-1")):
            raise TurnedAwayError(f"{host_of(url)} wants a login. Open it in a browser and paste the text.")
        return page

    async def _image(self, fetched: Fetched, mime: str) -> Page:
        if not self._describe_image:
            raise FetchError(f"{host_of(fetched.url)} sent an image. To let me read images, set LLM_VISION_MODEL.")
        text = capped(visible(await self._describe_image(fetched.body, mime)).strip())
        if not text:
            raise FetchError("The vision model said nothing about that image. Try another LLM_VISION_MODEL.")
        return Page(url=fetched.url, title=file_name(fetched.url), text=text, image=fetched.url, kind="image")


async def extracted(extract: Callable[[], T], url: str) -> T:
    """What a parser makes of the page from `url`, off the event loop and within the time limit."""
    try:
        async with asyncio.timeout(MAX_EXTRACTION_SECONDS):
            return await detached(extract)
    except TimeoutError:
        raise FetchError(
            f"The page from {host_of(url)} is too intricate to read in {MAX_EXTRACTION_SECONDS} s. "
            "Paste the part that matters."
        ) from None


def extract_html(content: bytes, url: str, charset: str | None = None) -> Page:
    """The readable part of a web page. `charset` is what its server declared. Raises `FetchError` if there is none."""
    from tools.reading.html import read_html

    return read_html(decode(content, charset, markup=True), url)


def _extract(fetched: Fetched) -> Page:
    """Goes by the first bytes before the declared type, which is often wrong."""
    body, url, mime, charset = fetched.body, fetched.url, fetched.mime, fetched.charset
    if is_pdf(body):
        from tools.reading.pdf import extract_pdf

        return extract_pdf(body, url)
    start = decode(body[:2048], charset).lstrip()
    if is_html(start) and mime != "text/markdown":
        return extract_html(body, url, charset)
    if (is_binary(body) and not (charset or "").startswith("utf-16")) or mime.startswith("image/"):
        raise FetchError(
            f"{host_of(url)} sent a kind of file that I cannot read. I read web pages, PDFs, text, "
            "and PNG, JPEG, GIF and WebP images."
        )
    if mime in _HTML_TYPES and (start.startswith("<") or _TAG.search(start) or not start):
        return extract_html(body, url, charset)
    return extract_text(decode(body, charset), url, mime)
