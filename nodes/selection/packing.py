"""Fills a budget with the best pieces."""

from collections.abc import Iterable

from core.models import count_tokens
from core.text import shorten, terms
from nodes.selection.splitting import Piece, is_rows
from nodes.state import Passage

_SMALLEST_USEFUL_CHARS = 40


def pack(ranked: Iterable[Piece], topic: str, part: int, chars: int, tokens: int | None = None) -> list[Passage]:
    """Pieces go in whole, or not at all. Only the very best is cut down if it cannot fit."""
    passages: list[Passage] = []
    seen: set[str] = set()
    tokens_left = tokens if tokens is not None else 10 * chars
    for piece in ranked:
        text = piece.text
        if not passages and (room := min(chars, len(text) * tokens_left // max(count_tokens(text), 1))) < len(text):
            text = _cut_down(text, topic, room)
        if text in seen or len(text) > chars or (cost := count_tokens(text)) > tokens_left:
            continue
        seen.add(text)
        passages.append(Passage(page_id=piece.page_id, position=piece.position, text=text, part=part))
        chars -= len(text) + 1
        tokens_left -= cost + 1
        if chars < _SMALLEST_USEFUL_CHARS or 4 * tokens_left < _SMALLEST_USEFUL_CHARS:
            break
    return passages


def _cut_down(text: str, topic: str, chars: int) -> str:
    """Of a list or table, its head and the rows that the question names."""
    if not is_rows(text):
        return shorten(text, chars)
    rows = text.splitlines()
    wanted = set(terms(topic))
    head = next((number for number, row in enumerate(rows[:2]) if row.startswith("|")), 0)
    kept = []
    for number in sorted(range(len(rows)), key=lambda n: (n > head, -len(wanted.intersection(terms(rows[n]))))):
        if len(rows[number]) < chars:
            kept.append(number)
            chars -= len(rows[number]) + 1
    return "\n".join(rows[number] for number in sorted(kept))


def in_reading_order(passages: Iterable[Passage]) -> dict[int, list[str]]:
    """By page, the best page first. Sentences that stood together are joined again."""
    pages: dict[int, dict[int, str]] = {}
    for passage in passages:
        pages.setdefault(passage.page_id, {}).setdefault(passage.position, passage.text)
    joined: dict[int, list[str]] = {}
    for page_id, texts in pages.items():
        runs = joined[page_id] = []
        for position in sorted(texts):
            text = texts[position]
            if (
                position - 1 in texts
                and "\n" not in text
                and "\n" not in runs[-1]
                and runs[-1].endswith((".", "?", "!"))
            ):
                runs[-1] += f" {text}"
            else:
                runs.append(text)
    return joined
