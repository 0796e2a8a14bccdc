"""The text of a file that the owner hands over. It all blocks, so it runs in a thread."""

import io
import re
from typing import NamedTuple

from core.errors import FetchError, InputError, TooLargeError
from tools.plain import visible
from tools.reading.charsets import decode
from tools.reading.kinds import is_binary, is_html, is_pdf
from tools.reading.plaintext import MAX_TEXT_CHARS, capped, text_blocks
from tools.reading.reader import extract_html

MAX_PIXELS = 120_000_000
LONGEST_SIDE = 2048
"""Vision models scale a larger picture down anyway."""
PAGE_BREAK = "\f"
"""Begins each later page of a PDF, so that the library can still number them."""

_READ_BYTES = 4 * MAX_TEXT_CHARS + 4
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_NO_TEXT_AT_ALL = (_ZIP, b"{\\rtf", b"\x1f\x8b")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,40}[mK]")
_UNKNOWN = (
    "I can't read that kind of file. I read PDFs, DOCX, text, recordings, and JPEG, PNG, WebP, GIF, AVIF, BMP and "
    "TIFF pictures, so save it as one of those."
)


class Extract(NamedTuple):
    text: str
    is_whole: bool = True


def text_of(content: bytes, name: str, mime: str) -> Extract:
    """Raises `InputError`. The name and the type only help to lay out what is text by its content."""
    if is_pdf(content):
        from tools.reading.pdf import read_pages

        try:
            pdf = read_pages(content, "It")
        except FetchError as error:
            raise InputError(str(error)) from None
        return _within_limit(f"\n\n{PAGE_BREAK}".join(pdf.pages), is_whole=pdf.is_whole)
    if (blocks := office_blocks(content)) is not None:
        return _within_limit("\n\n".join(blocks))
    if is_html(decode(content[:2048], None).lstrip()):
        try:
            return Extract(extract_html(content, "").content)
        except FetchError:
            raise InputError("It is a web page with no text that I can read. Paste the part that matters.") from None
    text = text_blocks(readable(decode(content[:_READ_BYTES], None)), name, mime)
    return _within_limit(text, is_whole=len(content) <= _READ_BYTES)


def office_blocks(content: bytes) -> list[str] | None:
    """The text of a Word document, or None for a file that is plain text. Any other is an `InputError`."""
    if content.startswith(_ZIP) and (b"word/" in content or b"[Content_Types].xml" in content):
        from tools.reading.word import word_blocks

        if (blocks := word_blocks(content)) is not None:
            return blocks
    if content.startswith(_OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise InputError("It is encrypted. Save a copy without its password.")
        raise InputError("It is in an old Office format. Save it as DOCX, PDF or CSV.")
    if is_binary(content) or content.startswith(_NO_TEXT_AT_ALL):
        raise InputError(_UNKNOWN)
    return None


def readable(text: str) -> str:
    return visible(_COLOUR_CODE.sub("", text))


def _within_limit(text: str, *, is_whole: bool = True) -> Extract:
    if not text.strip():
        raise InputError("It is empty.")
    return Extract(capped(text), is_whole and len(text) <= MAX_TEXT_CHARS)


def as_jpeg(picture: bytes) -> bytes:
    """Upright, of a size that any vision model takes, and without the place and time that a camera writes in."""
    from PIL import Image, ImageOps

    too_large = TooLargeError(f"It has more than {MAX_PIXELS // 10**6} megapixels. Send a smaller copy.")
    try:
        with Image.open(io.BytesIO(picture), formats=("JPEG", "PNG", "WEBP", "GIF", "AVIF", "BMP", "TIFF")) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError):
        raise InputError("The picture is damaged. Send it again.") from None
    paper = Image.new("RGB", upright.size, "white")
    paper.paste(upright, mask=upright)
    paper.save(saved := io.BytesIO(), "JPEG", quality=90)
    return saved.getvalue()
