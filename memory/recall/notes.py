"""Recalls other agents' notes, by their own words and by the questions that they were saved to answer."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from core.parameters import Parameters
from core.text import terms
from memory.indexes import words
from memory.indexes.scale import RELATED
from memory.indexes.tables import Kind, listed, sql
from memory.notes import questions_of
from memory.recall.candidates import PROPOSED
from memory.recall.messages import floor_for
from memory.recall.prompts import Part
from memory.recall.query import NAME, read_topic
from memory.recall.results import RecalledNote
from memory.recall.signals import shares, support
from memory.schema.notes import NoteRow

KINDS: tuple[Kind, ...] = ("notes", "questions")
LIMIT = 5

_SAME_WORDS = 0.75
_SAME_MEANING = 1.35 * RELATED
_NEAR_MEANING = 1.25 * RELATED
_SHORT_TERMS = 4
_OPENING = 40
_PHRASE_SCORE = 0.65
_QUESTION_BONUS = 0.25
_ABOUT_NOTES = frozenset(terms("note save"))
_LOAD = """SELECT {note} AS note, {question} AS question, e.vector, w.terms FROM json_each(?) AS wanted
CROSS JOIN {kind} ON {note} = wanted.value
CROSS JOIN index_entries AS e ON e.kind = '{kind}' AND e.id = {kind}.id
CROSS JOIN index_{kind}_words AS w ON w.rowid = e.id"""


@dataclass(frozen=True)
class _Text:
    terms: list[str]
    closeness: float
    question: str | None

    def is_asked_by(self, topic: Collection[str]) -> bool:
        if not self.question or not (shared := len(set(self.terms).intersection(topic))):
            return False
        same_words = shared / max(len(topic), len(set(read_topic(self.question)))) >= _SAME_WORDS
        return same_words or (shared == len(topic) > 1 and self.closeness >= _SAME_MEANING)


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
    if _ABOUT_NOTES.intersection(part.query.terms):  # "What did Hermes note about backups?" asks for backups.
        authors = {author: set(terms(author)) for author in session.scalars(select(NoteRow.author).distinct())}
        framing = _ABOUT_NOTES.union(*authors.values())
        if framing.issuperset(topic) and (named := [author for author, own in authors.items() if own & set(topic)]):
            newest = select(NoteRow.id).where(NoteRow.author.in_(named)).order_by(NoteRow.time.desc()).limit(PROPOSED)
            return dict.fromkeys(session.scalars(newest), _Match(score=1, coverage=1, question=None))
        topic = tuple(term for term in topic if term not in framing) or topic
    share = dict(zip(topic, shares(words.rarity(session, "notes", topic), topic), strict=True))
    names = set(terms(" ".join(NAME.findall(part.query.text)))).intersection(topic)
    found = _candidates(session, part, topic)
    return {note: _match(texts, share, names, part.query.personal) for note, texts in found.items()}


def _candidates(session: Session, part: Part, topic: Sequence[str]) -> dict[int, list[_Text]]:
    """By note, its own text and then its questions."""
    proposed = {kind: {*part.nearest.get(kind, ()), *words.matching(session, kind, topic, PROPOSED)} for kind in KINDS}
    behind = "SELECT note_id FROM questions WHERE id IN (SELECT value FROM json_each(?))"
    ids = listed(proposed["notes"].union(note for (note,) in sql(session, behind, listed(proposed["questions"]))))
    rows = sql(session, _LOAD.format(kind="notes", note="notes.id", question="NULL"), ids)
    rows += sql(session, _LOAD.format(kind="questions", note="note_id", question="text"), ids)
    closeness = part.meaning.closeness([row.vector for row in rows]) if part.meaning else np.full(len(rows), np.nan)
    texts = defaultdict(list)
    for row, close in zip(rows, closeness, strict=True):
        texts[row.note].append(_Text(row.terms.split(), close, row.question))
    return texts


def _match(texts: Sequence[_Text], share: Mapping[str, float], names: set[str], personal: bool) -> _Match:
    """`share` is what part of the query each term of its topic is, in their order."""
    held = {term for text in texts for term in text.terms if term in share}
    coverage = float(sum(share[term] for term in share if term in held))
    closeness = np.fmax.reduce([text.closeness for text in texts])
    question = next((text.question for text in texts if text.is_asked_by(share.keys())), None)
    # What has every word is found, whatever the embedder makes of a rare name.
    score = max(float(support(np.array(coverage), np.array(closeness))), 0.9 * coverage**2)
    if len(share) > _SHORT_TERMS:
        # A long sentence is mostly about something else, but may name the note's subject: "the staging database".
        phrases = set(pairwise(share))
        score = max(score, _PHRASE_SCORE * any(phrases.intersection(pairwise(one.terms[:_OPENING])) for one in texts))
    elif names - held or (len(share) == 2 and len(held) == 1):
        score = score if closeness >= _meaning_needed(names, held, personal) else 0
    return _Match(score + _QUESTION_BONUS * bool(question), coverage, question)


def _meaning_needed(names: set[str], held: set[str], personal: bool) -> float:
    """Of a note that lacks a telling word. "How hot is the sun?" is much like "How hot is the kiln?", and no more use
    for that. A shared name leaves less doubt, and so does a question that the web could not answer."""
    if names:
        return RELATED if names <= held else _SAME_MEANING
    return _NEAR_MEANING if personal else _SAME_MEANING
