"""The text of a Word document. Only the parts that hold text are unpacked, each within a limit."""

import io
import zipfile
from collections.abc import Iterator

from docx.oxml import parse_xml
from docx.oxml.ns import qn
from lxml.etree import _Element

from core.errors import InputError, TooLargeError
from tools.plain import one_line
from tools.reading.sheets import labelled

MAX_PART_BYTES = 40_000_000
MAX_TAGS = 2_000_000

_BODY, _STYLES, _NOTES = "word/document.xml", "word/styles.xml", ("word/footnotes.xml", "word/endnotes.xml")
_PARAGRAPH, _TABLE, _TEXT, _VALUE = map(qn, ("w:p", "w:tbl", "w:t", "w:val"))
_SIGNS = {qn("w:tab"): " ", qn("w:br"): " ", qn("w:cr"): " ", qn("w:noBreakHyphen"): "-", _PARAGRAPH: " "}
_MAX_SPAN = 63
_SECOND_COPY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"


def word_blocks(content: bytes) -> list[str] | None:
    """None for an archive of another kind. Raises `InputError`."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts = set(archive.namelist())
            if not (body := next(iter(parts & {_BODY, "word/document2.xml"}), None)):
                return None
            headings = _heading_styles(_part(archive, _STYLES)) if _STYLES in parts else set()
            blocks = list(_blocks(_part(archive, body), headings))
            notes = [block for name in _NOTES if name in parts for block in _blocks(_part(archive, name), headings)]
    except TooLargeError:
        raise
    except Exception:  # noqa: BLE001 - a damaged archive is met with errors of every kind
        raise InputError("It is damaged. Look for another copy.") from None
    if not blocks and any(name.startswith("word/media/") for name in parts):
        raise InputError("It holds pictures and no text, so it is probably a scan. Run it through OCR first.")
    return blocks + ["# Notes"] * bool(notes) + notes


def _part(archive: zipfile.ZipFile, name: str) -> _Element:
    # Python sets no bound on what the other methods unpack at a time, and Word uses none of them.
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile
    with archive.open(name) as part:
        xml = part.read(MAX_PART_BYTES + 1)
    if len(xml) > MAX_PART_BYTES or xml.count(b"<") + xml.count(b"=") > MAX_TAGS:
        raise TooLargeError(f"It unpacks to more than I take ({MAX_PART_BYTES // 10**6} MB). Save it in parts.")
    root: _Element = parse_xml(xml)
    for unseen in list(root.iter(_SECOND_COPY, qn("w:moveFrom"))):
        unseen.clear()
    for hidden in list(root.iterfind(f".//{qn('w:r')}/{qn('w:rPr')}/{qn('w:vanish')}")):
        if hidden.get(_VALUE) not in ("0", "false"):
            for run in list(hidden.iterancestors(qn("w:r")))[:1]:
                run.clear()
    return root


def _heading_styles(styles: _Element) -> set[str | None]:
    """A style's id is in Word's language, but its name is always English."""
    return {
        style.get(qn("w:styleId"))
        for style in styles.iter(qn("w:style"))
        if (_setting(style, "w:name") or "").lower().startswith(("heading", "title"))
    }


def _blocks(parent: _Element, headings: set[str | None]) -> Iterator[str]:
    for child in parent:
        if child.tag == _TABLE:
            yield from _table(child)
        elif child.tag != _PARAGRAPH:
            yield from _blocks(child, headings)
        elif text := _text(child):
            yield f"# {text}" if _setting(child, "w:pPr", "w:pStyle") in headings else text


def _table(table: _Element) -> Iterator[str]:
    """Two columns are as often a form as a list under column names, so both readings are left open."""
    rows: list[list[str]] = []
    for row in table.iterfind(qn("w:tr")):
        above, cells = rows[-1] if rows else [], list[str]()
        for cell in row.iterfind(qn("w:tc")):
            goes_on = _setting(cell, "w:tcPr", "w:vMerge") in ("", "continue") and len(cells) < len(above)
            cells.append(above[len(cells)][:200] if goes_on else _text(cell))
            cells += [""] * min(int(_setting(cell, "w:tcPr", "w:gridSpan") or 1) - 1, _MAX_SPAN - len(cells))
        rows.append(cells)
    rows = [row for row in rows if any(row)]
    while rows and sum(map(bool, rows[0])) == 1:
        yield "".join(rows.pop(0))
    if len(rows) > 1 and len(rows[0]) > 2:
        yield from (labelled(rows[0], row) for row in rows[1:])
    else:
        yield from (": ".join(filter(None, row)) for row in rows)


def _text(element: _Element) -> str:
    return one_line("".join(_SIGNS.get(str(part.tag)) or part.text or "" for part in element.iter(_TEXT, *_SIGNS)))


def _setting(element: _Element, *path: str) -> str | None:
    found = element.find("/".join(map(qn, path)))
    return None if found is None else found.get(_VALUE, "")
