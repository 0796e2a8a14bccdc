"""The privacy ledger: what was sent, to which host, for which run."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from sqlalchemy import Select, func, insert, select
from sqlalchemy.orm import Session

from core.models.endpoint import is_loopback
from core.records import Purpose, current_run
from memory.database import Store, transaction
from memory.paging import Leaf, leaf
from memory.schema import LedgerRow


@dataclass(frozen=True)
class Recipient:
    host: str
    purpose: Purpose
    requests: int

    @property
    def here(self) -> bool:
        """What was sent stayed on this machine."""
        return is_loopback(f"//{self.host}") and self.purpose != "relayed"


class PrivacyLedger(Store):
    @transaction
    def record(self, session: Session, /, host: str, purpose: Purpose, sent: str = "") -> None:
        entry = {"run_id": current_run.get(), "time": self.clock.now(), "host": host, "purpose": purpose, "sent": sent}
        session.connection().execute(insert(LedgerRow), entry)  # Each request waits for this, and the ORM is slower.

    @transaction
    def recipients(self, session: Session, since: datetime) -> list[Recipient]:
        """The busiest first."""
        return [Recipient(*row) for row in session.execute(_recipients(since))]

    @transaction
    def recipients_between(self, session: Session, bounds: Sequence[datetime]) -> list[list[Recipient]]:
        """For each span from one bound to the next. SQLite knows no zones, so it cannot tell where a day ends."""
        spans = (_recipients(start).where(LedgerRow.time < end) for start, end in pairwise(bounds))
        return [[Recipient(*row) for row in session.execute(span)] for span in spans]

    @transaction
    def sent_to(
        self, session: Session, host: str, start: datetime, end: datetime, before: str | None, limit: int
    ) -> Leaf[LedgerRow]:
        query = select(LedgerRow).where(LedgerRow.host == host, LedgerRow.time >= start, LedgerRow.time < end)
        found = leaf(session, query, LedgerRow.time, before, limit)
        return Leaf([row[0] for row in found.rows], found.older)

    @transaction
    def latest(self, session: Session, since: datetime, limit: int) -> list[LedgerRow]:
        """The newest entries that name what was sent."""
        query = select(LedgerRow).where(LedgerRow.time >= since, LedgerRow.sent != "")
        return list(session.scalars(query.order_by(LedgerRow.id.desc()).limit(limit)))


def _recipients(since: datetime) -> Select[str, Purpose, int]:
    return (
        select(LedgerRow.host, LedgerRow.purpose, func.count())
        .where(LedgerRow.time >= since)
        .group_by(LedgerRow.host, LedgerRow.purpose)
        .order_by(func.count().desc(), LedgerRow.host)
    )
