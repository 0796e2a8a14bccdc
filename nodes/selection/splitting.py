"""Cuts a page into the smallest pieces that make sense alone: sentences, and whole lists and tables."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from core.text import sentences

WHOLE_MAX_CHARS = 2000
"""A longer list or table is cut between its rows."""
SENTENCE_MAX_CHARS = 560
_LEAD_IN_MAX_CHARS = 120

_ROW = re.compile(r"\s*(?:[-*•] |\d{1,3}[.)] |\|)")


@dataclass(frozen=True)
class Piece:
    page_id: int
    position: int
    block: int
    text: str
    heading: str


def split(page_id: int, content: str) -> list[Piece]:
    pieces: list[Piece] = []
    heading = ""
    blocks = [block.strip("\n") for block in content.split("\n\n") if block.strip()]
    for number, block in enumerate(blocks):
        if block.startswith("#") and "\n" not in block and len(blocks) > 1:
            heading = block.lstrip("# ")[:_LEAD_IN_MAX_CHARS]
            continue
        if is_rows(block):
            # "Opening hours" or "You will need:" says what the rows are.
            before = blocks[number - 1].lstrip("# ") if number else ""
            texts = _row_groups(block, before if len(before) <= _LEAD_IN_MAX_CHARS and not is_rows(before) else "")
        else:
            texts = _sentences(block)
        for text in texts:
            pieces.append(Piece(page_id, len(pieces), number, text, heading))
    return pieces


def is_rows(text: str) -> bool:
    lines = text.splitlines()
    return len(lines) > 1 and 2 * sum(1 for line in lines if _ROW.match(line)) >= len(lines)


def _sentences(block: str) -> Iterator[str]:
    for sentence in sentences(block):
        yield from textwrap.wrap(sentence, SENTENCE_MAX_CHARS) if len(sentence) > SENTENCE_MAX_CHARS else [sentence]


def _row_groups(block: str, lead_in: str) -> Iterator[str]:
    rows = block.splitlines()
    head = [lead_in] if lead_in else []
    if rows[0].startswith("|") and len(rows[0]) < WHOLE_MAX_CHARS // 4:
        head.append(rows.pop(0))  # Each part of a table keeps its column names.
    group: list[str] = []
    size = 0
    for row in rows:
        if len(row) > WHOLE_MAX_CHARS:
            yield from _sentences(row)
            continue
        if group and size + len(row) > WHOLE_MAX_CHARS:
            yield "\n".join(head + group)
            group, size = [], 0
        group.append(row)
        size += len(row) + 1
    if group:
        yield "\n".join(head + group)
