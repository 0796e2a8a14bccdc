"""Tables as spreadsheets save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from core.evidence import Section
from tools.plain import one_line

_SEPARATORS = "\t;,|"
_DECLARED = re.compile(r'"?sep=(.)"?\r?\n?', re.IGNORECASE)
_FIGURE = re.compile(r"[-+$€£]?[\d.,:/ -]*\d[%€]?")
_SAMPLE_CHARS = 50_000
_SAMPLE_ROWS = 50
_NAME_CHARS = 80


class Sheet(NamedTuple):
    captions: list[str]
    """The lines above the column names."""
    names: list[str]
    rows: list[tuple[int, list[str]]]
    """With the number that a spreadsheet shows."""


def read_sheet(text: str) -> Sheet:
    """Raises `csv.Error`."""
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    separator = declared[1] if declared else max(_SEPARATORS, key=lambda sign: _fit(text[:_SAMPLE_CHARS], sign))
    cleaned = ([one_line(cell) for cell in row] for row in _rows(text, separator))
    rows = [(number, row) for number, row in enumerate(cleaned, 1) if any(row)]
    filled = [sum(map(bool, row)) for _, row in rows[:_SAMPLE_ROWS]]
    usual = sorted(filled)[len(filled) // 2] if filled else 0
    start = next((index for index, count in enumerate(filled) if count >= max(min(usual, 2), usual * 0.6)), 0)
    captions = [" ".join(filter(None, row)) for _, row in rows[:start]]
    if len(rows) > start + 1 and _names_columns(rows[start][1]):
        return Sheet(captions, rows[start][1], rows[start + 1 :])
    return Sheet(captions, [], rows[start:])


def sheet_sections(sheet: Sheet) -> Iterator[Section]:
    if sheet.captions:
        yield Section("", "\n".join(sheet.captions))
    for number, row in sheet.rows:
        yield Section(f"row {number}", labelled(sheet.names, row))


def labelled(names: Sequence[str], row: Sequence[str]) -> str:
    """A row that can be understood alone."""
    pairs = zip_longest(names[: len(row)], row, fillvalue="")
    return "; ".join(f"{name[:_NAME_CHARS]}: {cell}" if name else cell for name, cell in pairs if cell)


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)


def _fit(sample: str, separator: str) -> int:
    """How many rows it cuts into the same number of cells."""
    widths = Counter(len(row) for row in islice(_rows(sample, separator), _SAMPLE_ROWS) if len(row) > 1)
    return max(widths.values(), default=0)


def _names_columns(row: Sequence[str]) -> bool:
    """Years may head columns. Other figures are data."""
    return not any(_FIGURE.fullmatch(cell) and not re.fullmatch(r"(?:19|20)\d\d(?:-\d\d)?", cell) for cell in row)
