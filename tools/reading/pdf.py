"""The text of a PDF."""

import io
import time
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from pypdf import PdfReader, apply_configuration
from pypdf.errors import DependencyError, FileNotDecryptedError, LimitReachedError

from core.errors import FetchError
from core.evidence import Page
from tools.plain import MAX_TITLE_CHARS, iso_date, plain_line, visible
from tools.reading.plaintext import MAX_TEXT_CHARS, capped, file_name, reflowed
from tools.web import host_of

MAX_PDF_PAGES = 200
MAX_PDF_SECONDS = 8

_MAX_STREAM_BYTES = 10_000_000
_LIMITS = {
    "array_based_stream_maximum_output_length": _MAX_STREAM_BYTES,
    "brotli_maximum_output_length": _MAX_STREAM_BYTES,
    "lzw_maximum_output_length": _MAX_STREAM_BYTES,
    "run_length_maximum_output_length": _MAX_STREAM_BYTES,
    "zlib_maximum_output_length": _MAX_STREAM_BYTES,
    "stream_decoding_work_maximum_length": 3 * _MAX_STREAM_BYTES,
    "stream_parsing_work_maximum_count": 500_000,
}


class Limits(NamedTuple):
    pages: int
    chars: int
    seconds: float


_WHILE_WAITING = Limits(MAX_PDF_PAGES, MAX_TEXT_CHARS, MAX_PDF_SECONDS)


class Pdf(NamedTuple):
    pages: list[str]
    """Empty where a page has no text, or could not be read."""
    is_whole: bool
    title: str
    published: date | None


class _OutOfTime(BaseException):
    """No `Exception`, because pypdf swallows those while it reads a form."""


def extract_pdf(content: bytes, url: str) -> Page:
    pdf = read_pages(content, f"The PDF from {host_of(url)}")
    text = capped("\n\n".join(filter(None, pdf.pages)))
    return Page(url=url, title=pdf.title or file_name(url), text=text, published=pdf.published)


def read_pages(content: bytes, subject: str, limits: Limits = _WHILE_WAITING) -> Pdf:
    """`subject` is what an error calls the file."""
    too_intricate = FetchError(f"{subject} is too intricate for me to unpack. Paste the part that matters.")
    try:
        with apply_configuration(None, **_LIMITS):
            document = PdfReader(io.BytesIO(content))
            pages = _pages(document, limits)
            every_page = len(pages) == len(document.pages)
            title, published = _properties(document)
    except (FileNotDecryptedError, DependencyError):
        raise FetchError(f"{subject} is encrypted. Open it yourself and paste the text.") from None
    except (LimitReachedError, _OutOfTime):
        raise too_intricate from None
    except Exception:  # noqa: BLE001 - pypdf meets a damaged file with errors of every kind
        raise FetchError(f"{subject} is damaged. Look for another copy.") from None
    texts = ["\n\n".join(reflowed(visible(page[:MAX_TEXT_CHARS]))) for page in pages]
    if not any(texts):
        raise FetchError(f"{subject} has no text, so it is probably a scan. Run it through OCR and paste the text.")
    return Pdf(texts, every_page, title, published)


def _pages(document: PdfReader, limits: Limits) -> list[str]:
    """As many as the limits allow. A bad page costs only itself, unless no page can be read."""
    deadline = time.monotonic() + limits.seconds

    def watch_the_time(*_: object) -> None:
        if time.monotonic() > deadline:
            raise _OutOfTime

    texts: list[str] = []
    failure: BaseException | None = None
    for page in document.pages[: limits.pages]:
        try:
            texts.append(page.extract_text(visitor_operand_before=watch_the_time))
        except (Exception, _OutOfTime) as error:  # noqa: BLE001
            failure = error
            if isinstance(error, _OutOfTime):
                break
            texts.append("")
        if time.monotonic() > deadline or sum(map(len, texts)) > limits.chars:
            break
    if failure and not any(text.strip() for text in texts):
        raise failure
    return texts


def _properties(document: PdfReader) -> tuple[str, date | None]:
    with suppress(Exception):  # The text is worth having without them.
        if info := document.metadata:
            stamps = (info.creation_date_raw, info.modification_date_raw)
            days = [day for stamp in stamps if (day := iso_date(str(stamp).removeprefix("D:")[:8]))]
            title = plain_line(info.title, MAX_TITLE_CHARS)
            return "" if title.lower() == "untitled" else title, max(days, default=None)
    return "", None
