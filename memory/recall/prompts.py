"""A whole prompt as a query. What it wants may stand in one sentence of forty, so each is asked by itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from textwrap import wrap

from core.text import sentences, terms
from memory.indexes.tables import Kind
from memory.recall.query import Query, read_query
from memory.recall.signals import Meaning

MAX_PARTS = 64
_PART_CHARS = 240


@dataclass(frozen=True)
class Part:
    query: Query
    meaning: Meaning | None = None
    nearest: Mapping[Kind, Sequence[int]] = field(default_factory=dict)


def parts_of(prompt: str, now: datetime) -> list[Query]:
    """The prompt as a whole if it is short, and its sentences. Of those with one telling word, only questions."""
    pieces = [piece for sentence in sentences(prompt) for piece in wrap(sentence, _PART_CHARS)]
    if len(pieces) > MAX_PARTS:
        pieces = wrap(" ".join(pieces), 2 * len(prompt) // MAX_PARTS + 1)
    parts = [read_query(piece, now) for piece in pieces]
    parts = [part for part in parts if len(part.topic) >= (1 if part.text.endswith("?") else 2)]
    if len(prompt) > _PART_CHARS:
        # "My" stands somewhere in most prompts, and is no reason to ask less of a match.
        return list(dict.fromkeys(replace(part, personal=False) for part in parts))
    whole = read_query(prompt, now)
    if not whole.topic and not whole.sweeping and len(prompt.split()) <= 2:  # A tag such as "test" or "weekend".
        wanted = tuple(dict.fromkeys(terms(prompt)))
        whole = replace(whole, terms=wanted, topic=wanted)
    return list(dict.fromkeys([whole, *parts]))
