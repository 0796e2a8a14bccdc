"""A whole document as passages, each with the place where a reader finds it. It all blocks."""

import csv
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from core.errors import FetchError, InputError
from core.evidence import Section
from core.text import sentences, shorten
from memory.schema.library import DocumentKind
from tools.reading import bookmarks
from tools.reading.charsets import decode
from tools.reading.files import office_blocks, readable
from tools.reading.kinds import is_binary, is_html, is_pdf
from tools.reading.plaintext import MAX_TEXT_CHARS, is_sheet, text_blocks
from tools.reading.reader import extract_html
from tools.reading.sheets import labelled, read_sheet, sheet_sections

MAX_DOCUMENT_CHARS = 5_000_000
MAX_PASSAGES = 100_000
MAX_PAGES = 2000
PDF_SECONDS = 120
PASSAGE_CHARS = 800

_PLACE_CHARS = 80
_SPOKEN_CHARS = 400
_OFFICE_MARKS = (b"PK", b"\xd0\xcf")
_HEADING = re.compile(r"#{1,6} (.+)")
_ONLY_THE_START = "It is too long to read whole, so I kept its start. Give me the rest as another file."


class Reading(NamedTuple):
    passages: list[Section]
    kind: DocumentKind = "document"
    title: str = ""
    """The one that it gives itself."""
    remark: str = ""
    """What was left out."""


def read_document(body: bytes | Path, name: str, mime: str = "", charset: str | None = None, url: str = "") -> Reading:
    """Raises `InputError`, whose words call the file "it"."""
    content = body.read_bytes() if isinstance(body, Path) else body
    if is_pdf(content):
        return _pdf(content)
    if name.lower().endswith((".pdf", ".docx")) and is_binary(content) and not content.startswith(_OFFICE_MARKS):
        raise InputError("It is damaged, or is not what its name says. Look for another copy.")
    if (blocks := office_blocks(content)) is not None:
        return cut_up(under_headings(blocks))
    text = decode(content, charset, markup=name.lower().endswith((".html", ".htm")))
    if marks := bookmarks.in_export(text):
        return Reading(marks, "bookmarks")
    if _is_page(text, name, mime):
        try:
            page = extract_html(content, url, charset)
        except FetchError as error:
            raise InputError(str(error) if url else "It is a web page with no text that I can read.") from None
        reading = cut_up(under_headings(page.content.split("\n\n")), is_whole=len(page.text) < MAX_TEXT_CHARS - 5000)
        return reading._replace(title=page.title)
    is_whole, text = len(text) <= MAX_DOCUMENT_CHARS, readable(text[:MAX_DOCUMENT_CHARS])
    if is_sheet(name, mime):
        try:
            return cut_up(sheet_sections(read_sheet(text)), is_whole=is_whole)
        except csv.Error:
            raise InputError("It is a damaged table: a quotation mark is never closed. Save it again.") from None
    stretches = [text] if name.lower().endswith(".json") else _stretches(text)
    blocks = [block for stretch in stretches for block in text_blocks(stretch, name, mime).split("\n\n")]
    return cut_up(under_headings(blocks), is_whole=is_whole)


def under_headings(blocks: Iterable[str]) -> Iterator[Section]:
    """A heading with nothing under it, such as a title, is kept as text."""
    heading, body = "", list[str]()
    for block in blocks:
        if found := _HEADING.fullmatch(block):
            yield Section(shorten(heading, _PLACE_CHARS), "\n\n".join(body) or heading)
            heading, body = found[1], [found[1]] * (len(found[1]) > _PLACE_CHARS)
        else:
            body.append(block)
    yield Section(shorten(heading, _PLACE_CHARS), "\n\n".join(body) or heading)


def cut_up(sections: Iterable[Section], *, is_whole: bool = True) -> Reading:
    passages: list[Section] = []
    room = 4 * MAX_DOCUMENT_CHARS  # Column names, repeated in each row, make a table longer than its file.
    for place, text in sections:
        if len(passages) >= MAX_PASSAGES or room <= 0:
            is_whole = False
            break
        passages += [Section(place, part) for part in _parts(text[:room]) if part.strip()]
        room -= len(text)
    if not passages:
        raise InputError("It is empty.")
    return Reading(passages, remark="" if is_whole and room >= 0 else _ONLY_THE_START)


def timed(segments: Sequence[tuple[float, str]]) -> Reading:
    passages: list[Section] = []
    for start, text in segments:
        if passages and len(passages[-1].text) < _SPOKEN_CHARS:
            passages[-1] = Section(passages[-1].place, f"{passages[-1].text} {text}")
        else:
            hours, minutes, seconds = int(start // 3600), int(start // 60 % 60), int(start % 60)
            passages.append(Section(f"at {f'{hours}:{minutes:02}' if hours else minutes}:{seconds:02}", text))
    return Reading(passages, "recording")


def _pdf(content: bytes) -> Reading:
    from tools.reading.pdf import Limits, read_pages

    try:
        pdf = read_pages(content, "It", Limits(MAX_PAGES, MAX_DOCUMENT_CHARS, PDF_SECONDS))
    except FetchError as error:
        raise InputError(str(error)) from None
    reading = cut_up((Section(f"page {n}", text) for n, text in enumerate(pdf.pages, 1)), is_whole=pdf.is_whole)
    blank = [str(number) for number, text in enumerate(pdf.pages, 1) if not text]
    unread = f"These pages have no text that I can read, and may be scans: {shorten(', '.join(blank), 60)}."
    return reading._replace(title=pdf.title, remark=f"{reading.remark} {unread * bool(blank)}".strip())


def _is_page(text: str, name: str, mime: str) -> bool:
    start = text[:2048].lstrip()
    if mime == "text/markdown" or name.lower().endswith((".md", ".markdown")):
        return False
    return is_html(start) or (">" in start and ("html" in mime or name.lower().endswith((".html", ".htm"))))


def _stretches(text: str) -> Iterator[str]:
    """As much at a time as the readers of pages take, ending with a paragraph where there is one."""
    text, size, start = text.replace("\r\n", "\n"), MAX_TEXT_CHARS // 4, 0
    while start + size < len(text):
        ends = (text.rfind(mark, start + size // 2, start + size) for mark in ("\n#", "\n\n", "\n", " "))
        end = next((end for end in ends if end > 0), start + size)
        yield text[start:end]
        start = end
    yield text[start:]


def _parts(text: str) -> Iterator[str]:
    part = ""
    for gap, piece in _pieces(text):
        if part and len(part) + len(piece) > PASSAGE_CHARS:
            yield part
            part = ""
        part += gap + piece if part else piece
    yield part


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    """What is not to be cut, each with the gap before it."""
    for block in text.split("\n\n"):
        if len(block) <= PASSAGE_CHARS:
            yield "\n\n", block
        elif block.startswith("|") and "\n" in block:
            yield from _rows(block)
        else:
            for number, line in enumerate(block.splitlines()):
                for index, piece in enumerate(_within_limit(line)):
                    yield " " if index else "\n" if number else "\n\n", piece


def _rows(table: str) -> Iterator[tuple[str, str]]:
    names, *rows = ([cell.strip() for cell in row.strip("|").split("|")] for row in table.splitlines())
    for row in rows:
        for index, piece in enumerate(_within_limit(labelled(names, row))):
            yield " " if index else "\n\n", piece


def _within_limit(line: str) -> Iterator[str]:
    for sentence in sentences(line):
        if len(sentence) <= PASSAGE_CHARS:
            yield sentence
        else:
            for stretch in _stretches(sentence):
                yield from textwrap.wrap(stretch, PASSAGE_CHARS)
