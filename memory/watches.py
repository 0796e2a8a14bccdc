"""Standing watches. Telling of a change and remembering it are one transaction, so that none is lost or doubled."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import count
from typing import Any
from uuid import uuid4

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from core.errors import TooLargeError
from core.messages import Answer
from memory.database import Store, transaction
from memory.outbox import post
from memory.schema.watches import Target, WatchRow

MAX_WATCHES = 2000


@dataclass(frozen=True)
class Watch:
    target: Target
    scope: str
    look_for: str = ""
    seconds: float | None = None
    title: str = ""


@dataclass(frozen=True)
class Seen:
    title: str
    summary: str
    state: dict[str, Any]


class Watches(Store):
    @transaction
    def all(self, session: Session) -> list[WatchRow]:
        """By number, and without their states."""
        return list(session.scalars(select(WatchRow).order_by(WatchRow.number)))

    @transaction
    def find(self, session: Session, watch: Watch) -> WatchRow | None:
        return _find(session, watch)

    @transaction
    def state(self, session: Session, row: WatchRow) -> dict[str, Any] | None:
        return session.scalars(select(WatchRow.state).filter_by(id=row.id)).first()

    @transaction
    def add(
        self, session: Session, watches: Sequence[Watch], message_id: int | None, seen: Seen | None = None
    ) -> list[WatchRow]:
        """All or none. One that is there already stays as it is."""
        taken = set(session.scalars(select(WatchRow.number)))
        free, now = (number for number in count(1) if number not in taken), self.clock.now()
        rows = []
        for watch in watches:
            if not (row := _find(session, watch)):
                row = WatchRow(number=next(free), origin="owner", time=now, message_id=message_id, **asdict(watch))
                row.summary, row.checks, row.checked = "", 0, None
                _clear_failure(row)
                if row.number > MAX_WATCHES:
                    raise TooLargeError(f"I keep at most {MAX_WATCHES:,} watches. Drop some with /unwatch.")
                if seen:
                    _remember(row, seen, now)
                session.add(row)
            rows.append(row)
        return rows

    @transaction
    def set_pace(self, session: Session, row: WatchRow, seconds: float) -> None:
        session.execute(update(WatchRow).filter_by(id=row.id).values(seconds=seconds))

    @transaction
    def remove(self, session: Session, ids: Collection[int]) -> None:
        session.execute(delete(WatchRow).where(WatchRow.id.in_(ids)))

    @transaction
    def saw(self, session: Session, due: WatchRow, seen: Seen, news: Answer | None = None, channel: str = "") -> None:
        """Ring the bell after."""
        if row := _claim(session, due):
            _remember(row, seen, self.clock.now())
            _clear_failure(row)
            if news:
                post(session, news, channel=channel, run_id=uuid4().hex, time=self.clock.now())

    @transaction
    def failed(self, session: Session, due: WatchRow, error: str, retry: datetime) -> None:
        """What it last saw is kept."""
        if row := _claim(session, due):
            row.failures, row.error, row.retry = row.failures + 1, error, retry

    @transaction
    def postpone(self, session: Session, ids: Collection[int], until: datetime) -> None:
        session.execute(update(WatchRow).where(WatchRow.id.in_(ids)).values(retry=until))

    @transaction
    def tell_of_failures(self, session: Session, ids: Collection[int], notice: Answer, channel: str) -> None:
        """Ring the bell after."""
        failing = update(WatchRow).where(WatchRow.id.in_(ids), WatchRow.failures > 0)
        if session.scalars(failing.values(failure_told=True).returning(WatchRow.id)).all():
            post(session, notice, channel=channel, run_id=uuid4().hex, time=self.clock.now())


def _find(session: Session, watch: Watch) -> WatchRow | None:
    return session.scalar(select(WatchRow).filter_by(target=watch.target, scope=watch.scope, look_for=watch.look_for))


def _claim(session: Session, due: WatchRow) -> WatchRow | None:
    """None if it has been dropped or checked meanwhile."""
    if row := session.scalar(select(WatchRow).filter_by(id=due.id, checks=due.checks)):
        row.checks += 1
    return row


def _remember(row: WatchRow, seen: Seen, now: datetime) -> None:
    row.title, row.summary, row.state, row.checked = seen.title, seen.summary, seen.state, now


def _clear_failure(row: WatchRow) -> None:
    row.failures, row.error, row.retry, row.failure_told = 0, "", None, False
