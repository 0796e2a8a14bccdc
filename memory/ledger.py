"""The privacy ledger: what was sent, to which host, for which run."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from core.records import Purpose, current_run
from memory.database import Store, transaction
from memory.schema import LedgerRow


@dataclass(frozen=True)
class Recipient:
    host: str
    purpose: Purpose
    requests: int


class PrivacyLedger(Store):
    @transaction
    def record(self, session: Session, /, host: str, purpose: Purpose, sent: str = "") -> None:
        session.add(LedgerRow(run_id=current_run.get(), time=self.clock.now(), host=host, purpose=purpose, sent=sent))

    @transaction
    def recipients(self, session: Session, since: datetime) -> list[Recipient]:
        """The busiest first."""
        query = (
            select(LedgerRow.host, LedgerRow.purpose, func.count())
            .where(LedgerRow.time >= since)
            .group_by(LedgerRow.host, LedgerRow.purpose)
            .order_by(func.count().desc(), LedgerRow.host)
        )
        return [Recipient(*row) for row in session.execute(query)]

    @transaction
    def latest(self, session: Session, since: datetime, limit: int) -> list[LedgerRow]:
        """The newest entries that name what was sent."""
        query = select(LedgerRow).where(LedgerRow.time >= since, LedgerRow.sent != "")
        return list(session.scalars(query.order_by(LedgerRow.id.desc()).limit(limit)))
