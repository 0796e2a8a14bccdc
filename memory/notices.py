"""The messages that she sent unasked, the thoughts that wait to be, and the mute switch."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import case, delete, exists, func, select
from sqlalchemy.orm import Session, defer

from core.hours import DAY
from core.messages import Answer
from memory.database import Store, transaction
from memory.outbox import post
from memory.schema import (
    CitationRow,
    FactRow,
    MessageRow,
    MuteRow,
    NoticeRow,
    OutboxRow,
    ReactionRow,
    ThoughtRow,
)
from memory.thoughts import WAITING, withdraw

_SHARED_KEPT_IN_MIND = 300

_REACHED = func.coalesce(ThoughtRow.shared, case((ThoughtRow.valence.is_not(None), ThoughtRow.read)))
_OWNERS = (MessageRow.role == "user", MessageRow.run_id.is_not(None))
_CONVERSING = (*_OWNERS, MessageRow.kind.in_(("chat", "private")))


@dataclass(frozen=True)
class Standing:
    """All that decides whether she may speak."""

    mute: MuteRow | None = None
    today: int = 0
    last: datetime | None = None
    """When the last notice reached the owner."""
    unanswered: int = 0
    """Notices since the owner last wrote or reacted, without those whose thought they have opened in the feed."""
    unconfirmed: bool = False
    first_heard: datetime | None = None
    last_heard: datetime | None = None
    last_check_in: datetime | None = None


class Notices(Store):
    @transaction
    def mute(self, session: Session, until: datetime | None) -> None:
        session.merge(MuteRow(id=1, until=until))

    @transaction
    def unmute(self, session: Session) -> bool:
        """Whether she was muted."""
        muted = self._mute(session) is not None
        session.execute(delete(MuteRow))
        return muted

    @transaction
    def standing(self, session: Session, channel: str, midnight: datetime) -> Standing:
        # What a clock that ran far ahead left behind must not silence her until then.
        horizon = self.clock.now() + DAY
        notices = select(NoticeRow).where(NoticeRow.time < horizon)
        count = notices.with_only_columns(func.count(NoticeRow.id))
        latest = notices.with_only_columns(func.max(NoticeRow.time))
        last = session.scalar(notices.order_by(NoticeRow.time.desc(), NoticeRow.id.desc()).limit(1))
        seen = (
            last and last.message_id and session.scalar(select(ThoughtRow.shared).filter_by(shared_in=last.message_id))
        )

        written = select(MessageRow).where(*_CONVERSING, MessageRow.time < horizon)
        wrote = session.scalar(written.order_by(MessageRow.id.desc()).limit(1))
        reacted = session.scalar(select(func.max(ReactionRow.time)).where(ReactionRow.time < horizon))
        was_read = exists().where(ThoughtRow.shared_in == NoticeRow.message_id, ThoughtRow.read.is_not(None))
        unanswered = count.where(~was_read)
        if wrote:
            unanswered = unanswered.where((NoticeRow.time > wrote.time) | (NoticeRow.message_id > wrote.id))
        if reacted:
            unanswered = unanswered.where(NoticeRow.time > reacted)

        in_outbox = select(MessageRow.id).join(OutboxRow).where(MessageRow.channel == channel)
        return Standing(
            mute=self._mute(session),
            today=session.scalar(count.where(NoticeRow.time >= midnight)) or 0,
            last=seen or (last.time if last else None),
            unanswered=session.scalar(unanswered) or 0,
            unconfirmed=bool(session.scalar(count.where(NoticeRow.message_id.in_(in_outbox)))),
            first_heard=session.scalar(written.with_only_columns(MessageRow.time).order_by(MessageRow.id).limit(1)),
            last_heard=max(filter(None, (wrote.time if wrote else None, reacted)), default=None),
            last_check_in=session.scalar(latest.where(NoticeRow.kind == "check-in")),
        )

    @transaction
    def waiting(self, session: Session) -> list[ThoughtRow]:
        """Newest first, and without their pictures."""
        query = select(ThoughtRow).options(defer(ThoughtRow.image)).where(*WAITING)
        return list(session.scalars(query.order_by(ThoughtRow.time.desc(), ThoughtRow.id.desc())))

    @transaction
    def shared(self, session: Session) -> list[ThoughtRow]:
        """The latest that were sent, or rated without being sent. Oldest first, and without their pictures."""
        query = select(ThoughtRow).options(defer(ThoughtRow.image)).where(self.clock.now() >= _REACHED)
        newest = query.order_by(_REACHED.desc(), ThoughtRow.id.desc()).limit(_SHARED_KEPT_IN_MIND)
        return list(session.scalars(newest))[::-1]

    @transaction
    def withdraw(self, session: Session, reasons: Mapping[int, str]) -> None:
        for thought_id, reason in reasons.items():
            withdraw(session, ThoughtRow.id == thought_id, reason)

    @transaction
    def last_incoming(self, session: Session) -> int:
        """The id of the owner's last message or command."""
        return session.scalar(select(MessageRow.id).where(*_OWNERS).order_by(MessageRow.id.desc()).limit(1)) or 0

    @transaction
    def open_thread(self, session: Session, since: datetime | None) -> FactRow | None:
        """The newest matter that the owner left open in ordinary chat."""
        query = select(FactRow).filter_by(kind="thread", ended=None).join(MessageRow).where(MessageRow.kind == "chat")
        if since:
            query = query.where(FactRow.time > since)
        return session.scalar(query.order_by(FactRow.time.desc(), FactRow.id.desc()).limit(1))

    @transaction
    def sent_by(self, session: Session, run_id: str) -> bool:
        return session.scalar(select(MessageRow.id).filter_by(run_id=run_id)) is not None

    @transaction
    def send(
        self,
        session: Session,
        answer: Answer,
        *,
        channel: str,
        run_id: str,
        thought_id: int | None = None,
        rests_on: int | None = None,
    ) -> bool:
        """A thought, or else a check-in. False if what it rests on is gone. Ring the outbox's bell after."""
        if thought_id and not session.scalar(select(ThoughtRow.id).filter_by(id=thought_id).where(*WAITING)):
            return False
        if rests_on and not session.get(MessageRow, rests_on):
            return False
        row = post(session, answer, channel=channel, run_id=run_id, time=self.clock.now(), thought_id=thought_id)
        session.add(NoticeRow(kind="thought" if thought_id else "check-in", time=row.time, message_id=row.id))
        if rests_on:
            session.add(CitationRow(reply_id=row.id, message_id=rests_on))
        return True

    def _mute(self, session: Session) -> MuteRow | None:
        row = session.scalar(select(MuteRow))
        return row if row and (row.until is None or row.until > self.clock.now()) else None
