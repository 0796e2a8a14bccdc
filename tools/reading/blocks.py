"""Writes a tree as the plain blocks of `Page.text`. It knows both HTML's tags and trafilatura's."""

from collections.abc import Iterator
from itertools import count

from lxml.html import HtmlElement

from tools.plain import one_line, visible
from tools.reading.plaintext import table

_HEADINGS = frozenset({"head", "h1", "h2", "h3", "h4", "h5", "h6", "summary"})
_LISTS = frozenset({"list", "ul", "ol", "dl"})
_ITEMS = frozenset({"item", "li", "dt", "dd"})
_ROWS = frozenset({"row", "tr"})
_CELLS = frozenset({"cell", "td", "th"})
_BREAKS = frozenset({"lb", "br"})
_CONTAINERS = frozenset(
    """address article aside blockquote body caption center details div fieldset figcaption figure footer form header
    hr main p pre quote section table tbody tfoot thead""".split()  # noqa: SIM905
)
_BLOCKS = _HEADINGS | _LISTS | _ITEMS | _ROWS | _CELLS | _CONTAINERS
_LONGEST_CELL = 1000  # A table with more in one cell lays out a page, and holds no data.


def blocks(element: HtmlElement) -> Iterator[str]:
    lines: list[list[str]] = [[]]
    for piece in _pieces(element):
        if isinstance(piece, str):
            lines[-1].append(piece)
        elif piece.tag in _BREAKS and "".join(lines[-1]).strip():
            lines.append([])
        else:  # A block, or the second of two line breaks.
            yield from _paragraph(lines)
            lines = [[]]
            yield from filter(None, _block(piece))
    yield from _paragraph(lines)


def _pieces(element: HtmlElement) -> Iterator[str | HtmlElement]:
    """The text in `element`, with the blocks and line breaks that interrupt it."""
    pending: list[str | HtmlElement] = [*reversed(_contents(element))]
    while pending:
        piece = pending.pop()
        if isinstance(piece, str) or piece.tag in _BLOCKS or piece.tag in _BREAKS or _is_code(piece):
            yield piece
        else:
            pending += reversed(_contents(piece))


def _contents(element: HtmlElement) -> list[str | HtmlElement]:
    contents: list[str | HtmlElement] = [element.text or ""]
    for child in element:
        contents += (child, child.tail or "")
    return contents


def _paragraph(lines: list[list[str]]) -> list[str]:
    text = "\n".join(filter(None, (one_line("".join(line)) for line in lines)))
    return [text] if text else []


def _block(element: HtmlElement) -> Iterator[str]:
    if element.tag in _HEADINGS:
        if text := _flat(element):
            yield f"# {text}"
    elif element.tag in _LISTS:
        yield "\n".join(_list(element))
    elif element.tag == "table":
        yield from _table(element)
    elif _is_code(element):
        text = "".join(
            "\n" if not isinstance(piece, str) and piece.tag in _BREAKS else _raw(piece) for piece in _pieces(element)
        )
        yield "\n".join(line.rstrip() for line in visible(text).splitlines() if line.strip())
    else:
        yield from blocks(element)


def _raw(piece: str | HtmlElement) -> str:
    return piece if isinstance(piece, str) else "".join(piece.itertext())


def _is_code(element: HtmlElement) -> bool:
    if element.tag == "code":
        return element.getparent().tag in ("body", "quote") and "\n" in _raw(element).strip()
    return "pre" in (element.tag, element.get("rend"))


def _flat(element: HtmlElement) -> str:
    return " ".join(" ".join(blocks(element)).split())


def _list(element: HtmlElement) -> Iterator[str]:
    """The items of an inner list follow the item that holds them."""
    start = element.get("start", "")
    numbers = count(int(start) if start.isdecimal() and len(start) < 7 else 1)
    ordered = "ol" in (element.tag, element.get("rend"))
    term = ""
    for item in _items(element):
        words: list[str] = []
        inner: list[str] = []
        for piece in [item] if isinstance(item, str) or item.tag in _LISTS else _pieces(item):
            if isinstance(piece, str):
                words.append(piece)
            elif piece.tag in _LISTS:
                inner += _list(piece)
            else:
                words.append(f" {_flat(piece)} ")
        text = one_line("".join(words))
        if not isinstance(item, str) and (item.tag == "dt" or item.get("rend", "").startswith("dt")):
            if term:
                yield f"- {term}"
            term = text
        elif text:
            text, term = f"{term.removesuffix(':')}: {text}" if term else text, ""
            yield f"{next(numbers)}. {text}" if ordered else f"- {text}"
        yield from inner
    if term:
        yield f"- {term}"


def _items(element: HtmlElement) -> Iterator[str | HtmlElement]:
    for piece in _pieces(element):
        if not isinstance(piece, str) and piece.tag == "div":
            yield from _items(piece)
        else:
            yield piece


def _table(element: HtmlElement) -> Iterator[str]:
    rows = [[cell for cell in row if cell.tag in _CELLS] for row in element.xpath("row|tr|*/tr")]
    if (
        max(map(len, rows), default=0) < 2
        or element.find(".//table") is not None
        or any(len(_raw(cell).strip()) > _LONGEST_CELL for row in rows for cell in row)
    ):
        yield from blocks(element)
        return
    yield from map(_flat, element.findall("caption"))
    yield table(map(_flat, row) for row in rows)
