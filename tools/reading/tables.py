"""Evens out tables whose cells span rows or columns, so that every row can be understood alone."""

from lxml.html import HtmlElement

_MAX_SPAN = 50
_MAX_ADDED_CELLS = 5000
_MAX_REPEATED_CHARS = 200


def fill_spans(tree: HtmlElement) -> None:
    """A cell that spans rows is repeated in each. One that spans columns is followed by empty ones."""
    budget = _MAX_ADDED_CELLS
    for table in tree.iter("table"):
        if budget > 0 and table.xpath("(tr|*/tr)/*[@rowspan or @colspan]"):
            budget = _fill(table, budget)
    for cell in tree.iter("td", "th"):
        cell.attrib.pop("rowspan", None)
        cell.attrib.pop("colspan", None)


def padded_cells(tree: HtmlElement) -> int:
    """How many cells the tables would have if each row were as long as its table's longest."""
    tables = ([len(row) for row in table.xpath("tr|*/tr")] for table in tree.iter("table"))
    return sum(len(rows) * max(rows, default=0) for rows in tables)


def _fill(table: HtmlElement, budget: int) -> int:
    """Gives what is left of the budget."""
    above: dict[int, tuple[str, int]] = {}  # By column: a text, and the first row that it does not reach.
    for number, row in enumerate(table.xpath("tr|*/tr")):
        cells = row.xpath("td|th")
        filled: list[HtmlElement] = []
        for cell in (*cells, None):
            while (spanning := above.get(len(filled))) and spanning[1] > number:
                filled.append(row.makeelement("td"))
                filled[-1].text = spanning[0]
            if cell is None or len(filled) - len(cells) > budget:
                break
            height, width = _span(cell, "rowspan"), _span(cell, "colspan")
            if height > 1:
                text = _label(cell)
                above.update({len(filled) + n: ("" if n else text, number + height) for n in range(width)})
            filled += [cell, *(row.makeelement("td") for _ in range(width - 1))]
        budget -= len(filled) - len(cells)
        if budget < 0:
            break
        if len(filled) > len(cells):
            row.extend(filled)
    return budget


def _label(cell: HtmlElement) -> str:
    """A long cell is part of the page's layout, and is not repeated."""
    text = " ".join(cell.itertext()) if cell.find(".//table") is None else ""
    return "".join(filter(str.isprintable, " ".join(text.split()))) if len(text) <= _MAX_REPEATED_CHARS else ""


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "")
    return min(max(int(value), 1), _MAX_SPAN) if value.isdecimal() and len(value) < 6 else 1
