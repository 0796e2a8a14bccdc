"""Her thoughts as the feed shows them. No query but a search grows with their number."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal
from uuid import uuid4

from sqlalchemy import ColumnElement, exists, func, select, text, tuple_
from sqlalchemy.orm import Session, defer

from core.messages import Answer
from memory.database import Store, transaction
from memory.matching import holding
from memory.outbox import post
from memory.schema import MessageRow, ThoughtRow, Valence
from memory.schema.thoughts import IS_NEW, ImageRow
from memory.thoughts import found, mark_read

Shelf = Literal["new", "archive", "all"]

_COUNTED = 100
"""The badge says 99+, so counting stops here."""
_NARROWEST = 200
"""Anything less is an icon or a tracking pixel, and would make a poor card."""

# Word for word as in the partial indexes, or SQLite would not use them.
_SHELVES = {"new": text(IS_NEW), "archive": text(f"NOT ({IS_NEW})"), "all": text("1")}
_PICTURED: ColumnElement[bool] = ThoughtRow.image.like("data:%") | exists().where(
    ImageRow.url == ThoughtRow.image, ImageRow.width >= _NARROWEST
)
_ITEMS = select(ThoughtRow, _PICTURED).options(defer(ThoughtRow.image), defer(ThoughtRow.reflection))


@dataclass(frozen=True)
class Item:
    thought: ThoughtRow
    pictured: bool


class Feed(Store):
    @transaction
    def page(self, session: Session, shelf: Shelf, limit: int, *, before: int | None, words: str) -> list[Item]:
        """Newest first. `before` is the id of the last thought on the page before."""
        matching = holding(session, words, ThoughtRow.title, ThoughtRow.text, ThoughtRow.seed)
        query = _ITEMS.where(_SHELVES[shelf], matching).order_by(ThoughtRow.time.desc(), ThoughtRow.id.desc())
        if before is not None:
            last = found(session, before)
            query = query.where(tuple_(ThoughtRow.time, ThoughtRow.id) < (last.time, last.id))
        return [Item(thought, bool(pictured)) for thought, pictured in session.execute(query.limit(limit))]

    @transaction
    def items(self, session: Session, ids: Collection[int]) -> list[Item]:
        rows = session.execute(_ITEMS.where(ThoughtRow.id.in_(ids)))
        return [Item(thought, bool(pictured)) for thought, pictured in rows]

    @transaction
    def item(self, session: Session, thought_id: int) -> Item:
        thought = found(session, thought_id)
        return Item(thought, bool(session.scalar(select(_PICTURED).where(ThoughtRow.id == thought_id))))

    @transaction
    def unread(self, session: Session) -> int:
        some = select(ThoughtRow.time).where(_SHELVES["new"]).order_by(ThoughtRow.time).limit(_COUNTED).subquery()
        return session.scalar(select(func.count()).select_from(some)) or 0

    @transaction
    def thumbs(self, session: Session, likes: Collection[int]) -> dict[int, dict[Valence, int]]:
        """For each of these likes, how the thoughts that grew from it were rated."""
        groups = ThoughtRow.preference_id, ThoughtRow.valence
        query = select(*groups, func.count()).where(ThoughtRow.preference_id.in_(likes)).group_by(*groups)
        counted: dict[int, dict[Valence, int]] = defaultdict(dict)
        for like, valence, count in session.execute(query):
            if like and valence:
                counted[like][valence] = count
        return counted

    @transaction
    def read(self, session: Session, thought_id: int) -> None:
        mark_read(session, self.clock.now(), ThoughtRow.id == found(session, thought_id).id)

    @transaction
    def read_all(self, session: Session, up_to: int) -> None:
        """A thought with a higher id came after the owner had looked, and stays new."""
        mark_read(session, self.clock.now(), (ThoughtRow.id <= up_to) & _SHELVES["new"])

    @transaction
    def carrier(self, session: Session, thought_id: int, answer: Answer) -> int:
        """The id of the message that carries the thought. If none does yet, `answer` is posted to the browsers."""
        thought, now = found(session, thought_id), self.clock.now()
        thought.read = thought.read or now
        if thought.shared_in:
            return thought.shared_in
        # Under the id of the run that researched it, a question about the message finds that run's pages.
        taken = session.scalar(select(MessageRow.id).filter_by(run_id=thought.run_id).limit(1))
        run_id = thought.run_id if thought.run_id and not taken else uuid4().hex
        return post(session, answer, channel="browser", run_id=run_id, time=now, thought_id=thought_id).id
