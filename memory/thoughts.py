"""Her thoughts, and the seeds that she tried."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, delete, func, select, text, tuple_, update
from sqlalchemy.orm import Session

from core.errors import InputError
from core.records import current_run
from memory.database import Store, transaction
from memory.schema import FactRow, MentionRow, MessageRow, RunRow, SeedingRow, SeedKind, ThoughtRow, Valence

WAITING = (ThoughtRow.shared_in.is_(None), ThoughtRow.shared.is_(None), ThoughtRow.withdrawn.is_(None))


@dataclass(frozen=True)
class Earlier:
    """A thought without its sources, picture and reflection, so that years of them can be read at once."""

    id: int
    title: str
    text: str
    time: datetime
    seed_kind: SeedKind
    seed: str
    preference_id: int | None
    message_id: int | None
    shared_in: int | None
    shared: datetime | None
    withdrawn: str | None
    valence: Valence | None
    read: datetime | None = None

    @property
    def waiting(self) -> bool:
        return not (self.shared_in or self.shared or self.withdrawn)


@dataclass(frozen=True)
class Searched:
    """A turn that went to the web."""

    message_id: int
    text: str
    time: datetime
    answer: str
    trace: dict[str, Any]


def found(session: Session, thought_id: int) -> ThoughtRow:
    if not 0 < thought_id < 2**63 or not (row := session.get(ThoughtRow, thought_id)):
        raise InputError(f"There is no thought {thought_id}. /thoughts lists them.")
    return row


def withdraw(session: Session, which: ColumnElement[bool], why: str) -> None:
    """Of those thoughts, the ones that still wait will not be sent."""
    session.execute(update(ThoughtRow).where(which, *WAITING).values(withdrawn=why))


def mark_read(session: Session, time: datetime, which: ColumnElement[bool]) -> None:
    """What the owner has read is not sent."""
    session.execute(update(ThoughtRow).where(which, ThoughtRow.read.is_(None)).values(read=time))
    withdraw(session, which, "You have read it.")


class Thoughts(Store):
    @transaction
    def get(self, session: Session, thought_id: int) -> ThoughtRow:
        return found(session, thought_id)

    @transaction
    def carried_by(self, session: Session, message_id: int) -> ThoughtRow | None:
        return session.scalar(select(ThoughtRow).filter_by(shared_in=message_id))

    @transaction
    def page(self, session: Session, limit: int, *, before: int | None = None, offset: int = 0) -> list[ThoughtRow]:
        """Newest first. `before` is the id of the last thought on the page before."""
        query = select(ThoughtRow).order_by(ThoughtRow.time.desc(), ThoughtRow.id.desc()).limit(limit).offset(offset)
        if before is not None:
            if (last := session.get(ThoughtRow, before)) is None:
                return []
            query = query.where(tuple_(ThoughtRow.time, ThoughtRow.id) < (last.time, last.id))
        return list(session.scalars(query))

    @transaction
    def history(self, session: Session) -> list[Earlier]:
        """All of them, oldest first."""
        columns = [getattr(ThoughtRow, field.name) for field in fields(Earlier)]
        return [Earlier(*row) for row in session.execute(select(*columns).order_by(ThoughtRow.time, ThoughtRow.id))]

    @transaction
    def cited(self, session: Session, *, in_answers_too: bool) -> list[str]:
        """The addresses of the pages that the owner has had, or is about to have."""
        urls = "SELECT DISTINCT json_extract(value, '$.url') FROM {}, json_each(sources) WHERE {}"
        found = list(session.scalars(text(urls.format("thoughts", "1"))))
        if in_answers_too:
            found += session.scalars(text(urls.format("messages", "kind IN ('chat', 'unprompted')")))
        return [url for url in found if url]

    @transaction
    def cited_since(self, session: Session, since: datetime) -> list[str]:
        """The addresses that her answers, briefings and notices have given from then on."""
        sent = select(MessageRow.sources).where(MessageRow.time >= since, MessageRow.role == "assistant")
        return [source["url"] for sources in session.scalars(sent) for source in sources]

    @transaction
    def rate(self, session: Session, thought_id: int, valence: Valence | None) -> None:
        """None takes a rating back. Whoever rates a thought has read it, so it is no longer sent."""
        found(session, thought_id).valence = valence
        if valence:
            withdraw(session, ThoughtRow.id == thought_id, "You rated it before it was sent.")
            mark_read(session, self.clock.now(), ThoughtRow.id == thought_id)

    @transaction
    def withdraw(self, session: Session, ids: Collection[int], why: str) -> None:
        withdraw(session, ThoughtRow.id.in_(ids), why)

    @transaction
    def tries(self, session: Session, since: datetime) -> list[SeedingRow]:
        """Oldest first, without those that an outage cut short."""
        query = select(SeedingRow).where(SeedingRow.time >= since, SeedingRow.outcome.is_not(None))
        return list(session.scalars(query.order_by(SeedingRow.id)))

    @transaction
    def outages(self, session: Session) -> list[datetime]:
        """When the runs began that an outage has cut short since the last real try. Oldest first."""
        tried = select(func.coalesce(func.max(SeedingRow.id), 0)).where(SeedingRow.outcome.is_not(None))
        since = select(SeedingRow.time).where(SeedingRow.id > tried.scalar_subquery())
        return list(session.scalars(since.order_by(SeedingRow.id)))

    @transaction
    def begin(self, session: Session, seeding: SeedingRow) -> int:
        """Ties the run to its seed before anything is sent, so that forgetting the seed finds the run."""
        seeding.run_id, seeding.time = current_run.get(), self.clock.now()
        if seeding.run_id:
            session.execute(delete(SeedingRow).filter_by(run_id=seeding.run_id, outcome=None))
        session.add(seeding)
        session.flush()
        return seeding.id

    @transaction
    def give_up(self, session: Session, seeding_id: int) -> None:
        session.execute(update(SeedingRow).filter_by(id=seeding_id, outcome=None).values(outcome="nothing"))

    @transaction
    def add(self, session: Session, seeding_id: int, thought: ThoughtRow) -> int | None:
        """The id of the run's one thought. None if its seed was removed meanwhile."""
        if not (seeding := session.get(SeedingRow, seeding_id)):
            return None
        if seeding.run_id and (stored := session.scalar(select(ThoughtRow.id).filter_by(run_id=seeding.run_id))):
            return stored
        seeding.outcome = "thought"
        thought.seed_kind, thought.run_id, thought.time = seeding.kind, seeding.run_id, self.clock.now()
        thought.preference_id, thought.message_id = seeding.preference_id, seeding.message_id
        session.add(thought)
        session.flush()
        return thought.id

    @transaction
    def searched(self, session: Session, since: datetime) -> list[Searched]:
        """Newest first. Private turns are never among them."""
        answer = select(MessageRow.reply_to, MessageRow.text).filter_by(role="assistant", kind="chat").subquery()
        rows = session.execute(
            select(MessageRow.id, MessageRow.text, MessageRow.time, answer.c.text, RunRow.trace)
            .join(RunRow, RunRow.id == MessageRow.run_id)
            .join(answer, answer.c.reply_to == MessageRow.id)
            .where(MessageRow.kind == "chat", MessageRow.role == "user", MessageRow.time >= since)
            .where(RunRow.trace["route"].as_string() == "search")
            .order_by(MessageRow.time.desc(), MessageRow.id.desc())
        )
        return [Searched(*row) for row in rows]

    @transaction
    def open_threads(self, session: Session) -> list[FactRow]:
        """Newest first, without those from private turns."""
        query = select(FactRow).filter_by(kind="thread", ended=None).join(MessageRow)
        return list(session.scalars(query.where(MessageRow.kind != "private").order_by(FactRow.time.desc())))

    @transaction
    def only_imported(self, session: Session) -> set[int]:
        """The preferences that nothing but imported chats show."""
        shown = select(MentionRow.preference_id).join(MessageRow)
        here = shown.where(MessageRow.kind != "imported")
        return set(session.scalars(shown)) - set(session.scalars(here))
