"""Recalls page summaries, facts and thoughts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel
from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from core.parameters import Parameters
from memory.indexes import words
from memory.indexes.scale import RELATED
from memory.indexes.tables import Kind, listed, sql
from memory.indexes.vectors import Vectors
from memory.recall.candidates import PROPOSED, meant
from memory.recall.messages import floor_for
from memory.recall.query import Query
from memory.recall.results import RecalledFact, RecalledPage, RecalledThought
from memory.recall.signals import Meaning, Values, shares, support, term_counts
from memory.schema import FactRow, KnowledgeRow, MessageRow, Row, ThoughtRow

R = TypeVar("R", bound=BaseModel)

DECAY = 0.5
_THOUGHTS = 3


def drift(turns: Vectors) -> Vectors:
    """A vector whose cosine to any other is the mean of the turns' cosines, each older turn counting half."""
    return np.asarray(np.average(turns, axis=0, weights=DECAY ** np.arange(len(turns))[::-1]), dtype=np.float32)


@dataclass(frozen=True)
class Lookup:
    query: Query
    meaning: Meaning | None
    parameters: Parameters

    def pages(self, session: Session, nearest: list[int], conversation: Meaning | None) -> list[RecalledPage]:
        ids, blobs, coverage = self._candidates(session, "knowledge", nearest)
        closeness = self._closeness(blobs)
        if conversation:
            closeness = np.fmax(closeness, conversation.closeness(blobs))
        # A page that has every word of the query is about it, whatever the embedder makes of a rare name.
        scores = np.fmax(closeness, RELATED * coverage**2)
        passed = _over(ids, scores, self.parameters.related_knowledge_score_floor)
        rows = session.scalars(select(KnowledgeRow).where(KnowledgeRow.id.in_(passed))).all()
        return _best(RecalledPage, rows, passed, self.parameters.related_knowledge_limit)

    def thoughts(self, session: Session, nearest: list[int]) -> list[RecalledThought]:
        passed = self._supported(session, "thoughts", nearest)
        rows = session.scalars(select(ThoughtRow).where(ThoughtRow.id.in_(passed))).all()
        return _best(RecalledThought, rows, passed, _THOUGHTS)

    def facts(self, session: Session, nearest: list[int], private: bool, project: str | None) -> list[RecalledFact]:
        query, limit = self.query, self.parameters.related_facts_limit
        period = meant(session, query.periods)
        current = select(FactRow).where(FactRow.ended.is_(None)).order_by(FactRow.time.desc())
        if not private:
            current = current.where(~exists().where(MessageRow.id == FactRow.message_id, MessageRow.kind == "private"))
        if project:
            current = current.where(FactRow.project.collate("NOCASE") == project)
        if query.sweeping and (period or query.kinds):
            if period:
                current = current.where(FactRow.time >= period.start, FactRow.time < period.end)
            if query.kinds:
                current = current.where(FactRow.kind.in_(query.kinds))
            rows = session.scalars(current.limit(limit)).all()
            return _best(RecalledFact, rows, {row.id: 1.0 for row in rows}, limit)
        passed = self._supported(session, "facts", nearest, "ended IS NULL")
        rows = session.scalars(current.where(FactRow.id.in_(passed))).all()
        for row in rows:
            passed[row.id] += 0.5 * bool(period and row.time in period) + 0.25 * (row.kind in query.kinds)
        return _best(RecalledFact, rows, passed, limit)

    def _supported(self, session: Session, kind: Kind, nearest: list[int], where: str = "") -> dict[int, float]:
        if not self.query.topic:
            return {}
        ids, blobs, coverage = self._candidates(session, kind, nearest, where)
        return _over(ids, support(coverage, self._closeness(blobs)), floor_for(self.query, self.parameters))

    def _candidates(
        self, session: Session, kind: Kind, nearest: list[int], where: str = ""
    ) -> tuple[list[int], list[bytes | None], Values]:
        """Their ids, their vectors, and how much of the query's topic each holds."""
        topic = self.query.topic
        rows = sql(
            session,
            f"SELECT e.id, e.vector, w.terms FROM json_each(?) AS wanted "
            f"CROSS JOIN index_entries AS e ON e.kind = ? AND e.id = wanted.value "
            f"CROSS JOIN index_{kind}_words AS w ON w.rowid = e.id",
            *(listed({*nearest, *words.matching(session, kind, topic, PROPOSED, where)}), kind),
        )
        held = term_counts([row.terms for row in rows], topic) > 0
        coverage = held @ shares(words.rarity(session, kind, topic), topic)
        return [row.id for row in rows], [row.vector for row in rows], coverage

    def _closeness(self, blobs: list[bytes | None]) -> Values:
        return self.meaning.closeness(blobs) if self.meaning else np.full(len(blobs), np.nan)


def _over(ids: list[int], scores: Values, floor: float) -> dict[int, float]:
    return {id: float(score) for id, score in zip(ids, scores, strict=True) if score >= floor}


def _best(shape: type[R], rows: Sequence[Row], scores: dict[int, float], limit: int) -> list[R]:
    fields: list[dict[str, Any]] = [vars(row) | {"score": scores[vars(row)["id"]]} for row in rows]
    return [shape.model_validate(one) for one in sorted(fields, key=lambda one: -one["score"])[:limit]]
