"""The audit log."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from memory.database import Store, transaction
from memory.schema.audit import AuditRow, Ending


class Audit(Store):
    @transaction
    def save(self, session: Session, call: AuditRow) -> None:
        call.time = call.time or self.clock.now()
        session.add(call)

    @transaction
    def last_of(self, session: Session, run_id: str, verb: str) -> AuditRow | None:
        return session.scalar(select(AuditRow).filter_by(run_id=run_id, verb=verb).order_by(AuditRow.id.desc()))

    @transaction
    def page(
        self, session: Session, limit: int, *, before: int | None, verb: str | None, ending: Ending | None
    ) -> list[AuditRow]:
        """Newest first."""
        wanted = {name: value for name, value in (("verb", verb), ("ending", ending)) if value}
        query = select(AuditRow).filter_by(**wanted).order_by(AuditRow.id.desc()).limit(limit)
        return list(session.scalars(query if before is None else query.where(AuditRow.id < before)))
