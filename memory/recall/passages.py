"""Recalls passages of the library's documents."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from core.text import terms
from memory.indexes import words
from memory.indexes.scale import RELATED
from memory.indexes.tables import listed, sql
from memory.recall.candidates import PROPOSED
from memory.recall.query import NAME, Query
from memory.recall.results import RecalledPassage
from memory.recall.signals import Meaning, shares
from memory.schema.library import DocumentRow, PassageRow

LIMIT = 6

_SHARE_OF_BEST = 0.6
_OPENING_TERMS = 30
_VAGUE_WEIGHT = 0.25
# Words with which a question is put, and which the passage that answers it often does without.
_VAGUE = frozenset(
    terms("""name number cost price amount date period length rate due use give pay allowed supposed
    require recommend often must may list find show correct according page say library document doc file pdf saved
    home house flat apartment""")
)
_WANTED = """document_id IN (SELECT id FROM documents
WHERE digest != '' AND (?1 IS NULL OR project = ?1) AND (?2 IS NULL OR (kind = 'bookmarks') = ?2))"""
_LOAD = f"""SELECT p.id, p.document_id, e.vector, w.terms FROM json_each(?3) AS wanted
CROSS JOIN passages AS p ON p.id = wanted.value AND {_WANTED}
CROSS JOIN index_entries AS e ON e.kind = 'passages' AND e.id = p.id
CROSS JOIN index_passages_words AS w ON w.rowid = p.id"""


@dataclass(frozen=True)
class _Match:
    coverage: float
    """How much of the topic the passage holds. What only the rest of its document holds counts half."""
    closeness: float
    names: int
    """How many of the query's names its document holds."""
    lacks_a_name: bool
    holds_more_than_names: bool

    def bears_out(self, *, personal: bool) -> bool:
        """The owner's affairs are written nowhere else, so less is asked of a passage about those."""
        if personal:
            return self.coverage > 0.5 or self.closeness >= RELATED * (1 - self.coverage / 2)
        if self.lacks_a_name:
            return False
        vouched_for = self.closeness >= RELATED or (self.names > 0 and self.holds_more_than_names)
        return self.coverage >= (0.6 if vouched_for else 0.76)


def recall_passages(
    session: Session,
    query: Query,
    meaning: Meaning | None,
    nearest: list[int],
    project: str | None = None,
    bookmarks: bool | None = None,
) -> list[RecalledPassage]:
    """`bookmarks` asks for those alone, or for all but those."""
    if not (topic := query.topic):
        return []
    proposed = {*nearest, *words.matching(session, "passages", topic, PROPOSED, _WANTED, project, bookmarks)}
    rows = sql(session, _LOAD, project, bookmarks, listed(proposed))
    closeness = np.nan_to_num(meaning.closeness([row.vector for row in rows])) if meaning else np.zeros(len(rows))
    rarity = dict(zip(topic, shares(words.rarity(session, "passages", topic), topic), strict=True))
    weights = {term: _VAGUE_WEIGHT if term in _VAGUE else 1 for term in topic}
    names = set(terms(" ".join(NAME.findall(query.text)))).intersection(topic)
    around = {document_id: _around(session, document_id, topic) for document_id in {row.document_id for row in rows}}

    scores = {}
    for row, close in zip(rows, closeness, strict=True):
        held = set(row.terms.split()).intersection(topic)
        credit = around[row.document_id] | dict.fromkeys(held, 1.0)
        coverage = sum(weights[term] * share for term, share in credit.items()) / sum(weights.values())
        known = names.intersection(credit)
        match = _Match(coverage * bool(held), close, len(known), known != names, bool(held - names - _VAGUE))
        if match.bears_out(personal=query.personal):
            # What the whole document is about says little about which of its passages is meant.
            telling = sum(rarity[term] / (2 if around[row.document_id].get(term) == 1 else 1) for term in held)
            scores[row.id] = float(match.coverage + telling + close) / 2
    best = sorted(scores, key=lambda id: (-scores[id], id))[:LIMIT]
    return [_recalled(session, id, scores[id]) for id in best if scores[id] >= _SHARE_OF_BEST * scores[best[0]]]


def _around(session: Session, document_id: int, topic: tuple[str, ...]) -> dict[str, float]:
    """The topic's terms that a document holds. Its title and first words tell what all of it is about."""
    first, last = (
        session.scalar(select(end(PassageRow.id)).where(PassageRow.document_id == document_id))
        for end in (func.min, func.max)
    )
    # Another document's passages lie in between only if the two were stored at the same moment.
    anywhere = "SELECT 1 FROM index_passages_words WHERE terms MATCH ? AND rowid BETWEEN ? AND ? LIMIT 1"
    opening = sql(session, "SELECT terms FROM index_passages_words WHERE rowid = ?", first)
    about = opening[0].terms.split()[:_OPENING_TERMS] if opening else []
    return {term: 1 if term in about else 0.5 for term in topic if sql(session, anywhere, f'"{term}"', first, last)}


def _recalled(session: Session, passage_id: int, score: float) -> RecalledPassage:
    passage = session.get_one(PassageRow, passage_id)
    return RecalledPassage.of(passage, session.get_one(DocumentRow, passage.document_id), score)
