"""Tables as short lists, since no service draws one and a phone has no room for columns."""

import re
from collections.abc import Iterator

from channels.markup.inline import phrase
from channels.markup.runs import Look, Run, merged

_BAR = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r":?-+:?")
_MAX_HEADER_CHARS = 40
"""A longer one is not worth repeating in every row."""


def find_table(paragraph: str) -> tuple[str, list[list[str]]]:
    """The text before a table, and its rows of cells, the header first. A table lasts to its paragraph's end."""
    lines = paragraph.split("\n")
    for n, line in enumerate(lines[1:-1], 1):
        if "|" in line and "|" in lines[n - 1] and all(_RULE.fullmatch(cell) for cell in _cells(line)):
            return "\n".join(lines[: n - 1]), [_cells(row) for row in (lines[n - 1], *lines[n + 1 :])]
    return paragraph, []


def listed(table: list[list[str]], look: Look) -> Iterator[tuple[int, list[Run]]]:
    """Each row under its first cell, the others named by their columns: lines, each after so many line ends."""
    bold, bullet = look._replace(emphasis=frozenset({"bold"})), Run("• ", look._replace(kind="bullet"))
    header, *rows = table
    filled = {n for row in rows for n, cell in enumerate(row) if cell}
    names = {
        n: merged([*phrase(name, look), Run(": ", look)])
        for n, name in enumerate(header)
        if n in filled and 0 < len(name) <= _MAX_HEADER_CHARS
    }
    if any(name and n not in names for n, name in enumerate(header)):
        yield 2, phrase(" · ".join(filter(None, header)), bold)  # Or a column's name would show nowhere.
    for row in rows:
        cells = [(n, cell) for n, cell in enumerate(row) if cell]
        for n, cell in cells:
            line = [*names.get(n, []), *phrase(cell, look if n else bold)]
            yield 2 if n == cells[0][0] else 1, [bullet, *line] if n else line


def _cells(line: str) -> list[str]:
    cells = _BAR.split(line.strip().removeprefix("|"))
    return [cell.strip().replace("\\|", "|") for cell in (cells[:-1] if cells[1:] and not cells[-1] else cells)]
