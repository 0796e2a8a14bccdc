"""Recalls other agents' notes, by their own words and by the questions that they were saved to answer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from core.parameters import Parameters
from memory.indexes import words
from memory.indexes.scale import RELATED
from memory.indexes.tables import Kind, listed, sql
from memory.notes import questions_of
from memory.recall.candidates import PROPOSED
from memory.recall.messages import floor_for
from memory.recall.prompts import Part
from memory.recall.query import read_topic
from memory.recall.results import RecalledNote
from memory.recall.signals import shares, support
from memory.schema.notes import NoteRow

KINDS: tuple[Kind, ...] = ("notes", "questions")
LIMIT = 5

_SAME_WORDS = 0.75
_SAME_MEANING = 1.25 * RELATED
_ENOUGH_WORDS = 3
_LOAD = """SELECT {kind}.id, {note} AS note, {kind}.text, e.vector, w.terms FROM json_each(?) AS wanted
CROSS JOIN {kind} ON {note} = wanted.value
CROSS JOIN index_entries AS e ON e.kind = '{kind}' AND e.id = {kind}.id
CROSS JOIN index_{kind}_words AS w ON w.rowid = e.id"""


@dataclass(frozen=True)
class _Match:
    score: float
    coverage: float
    question: str | None


def recall_notes(
    session: Session, parts: Sequence[Part], parameters: Parameters, limit: int = LIMIT, tag: str | None = None
) -> list[RecalledNote]:
    """Each note counts by the part that it fits best."""
    best: dict[int, _Match] = {}
    for part in parts:
        floor = floor_for(part.query, parameters)
        for note_id, match in _matches(session, part).items():
            if match.score >= floor and (note_id not in best or match.score > best[note_id].score):
                best[note_id] = match
    rows = [row for row in session.scalars(select(NoteRow).where(NoteRow.id.in_(best))) if tag in (None, *row.tags)]
    rows = sorted(rows, key=lambda row: (round(best[row.id].score, 2), row.time, row.id), reverse=True)[:limit]
    questions = questions_of(session, [row.id for row in rows])
    return [
        RecalledNote.model_validate(vars(row) | vars(best[row.id]) | {"questions": questions[row.id]}) for row in rows
    ]


def _matches(session: Session, part: Part) -> dict[int, _Match]:
    if not (topic := part.query.topic):
        return {}
    proposed = {kind: {*part.nearest.get(kind, ()), *words.matching(session, kind, topic, PROPOSED)} for kind in KINDS}
    behind = "SELECT note_id FROM questions WHERE id IN (SELECT value FROM json_each(?))"
    ids = listed(proposed["notes"].union(note for (note,) in sql(session, behind, listed(proposed["questions"]))))
    notes = sql(session, _LOAD.format(kind="notes", note="notes.id"), ids)
    questions = sql(session, _LOAD.format(kind="questions", note="note_id"), ids)
    rows = notes + questions
    closeness = part.meaning.closeness([row.vector for row in rows]) if part.meaning else np.full(len(rows), np.nan)
    share = dict(zip(topic, shares(words.rarity(session, "notes", topic), topic), strict=True))

    held: dict[int, set[str]] = defaultdict(set)
    closest: dict[int, float] = defaultdict(lambda: np.nan)
    asked: dict[int, str] = {}
    spanned: set[int] = set()
    for place, (row, close) in enumerate(zip(rows, closeness, strict=True)):
        shared = set(row.terms.split()).intersection(topic)
        held[row.note] |= shared
        closest[row.note] = np.fmax(closest[row.note], close)
        if place >= len(notes) and shared:
            own = set(read_topic(row.text))
            covered = len(shared & own) / (len(own) or 1)
            if min(covered, len(shared) / len(topic)) >= _SAME_WORDS or (
                shared == set(topic) and close >= _SAME_MEANING
            ):
                asked[row.note] = row.text
            elif covered >= _SAME_WORDS and len(shared) >= _ENOUGH_WORDS:  # A long sentence holds the question.
                spanned.add(row.note)

    matches = {}
    for note, shared in held.items():
        coverage = float(sum(share[term] for term in shared))
        vouched = float(support(np.array(coverage), np.array(closest[note])))
        # What has every word is found, whatever the embedder makes of a rare name.
        score = max(vouched, 0.9 * coverage**2, 0.75 * (note in spanned)) + 0.25 * (note in asked)
        matches[note] = _Match(score, coverage, asked.get(note))
    return matches
