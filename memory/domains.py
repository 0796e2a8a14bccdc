"""The owner's rules on which sites she may open in their browser. Domains come spelled as `core.domains` does it."""

from sqlalchemy import Connection, delete, func, select
from sqlalchemy.orm import Session

from core.domains import Permission, Rule, covering
from core.errors import InputError
from memory.database import Store, transaction
from memory.schema import DomainRow

MAX_RULES = 10_000


def has_room(connection: Connection) -> bool:
    return (connection.scalar(select(func.count()).select_from(DomainRow)) or 0) < MAX_RULES


class Domains(Store):
    @transaction
    def all(self, session: Session) -> list[Rule]:
        return [Rule.model_validate(row) for row in session.scalars(select(DomainRow).order_by(DomainRow.domain))]

    @transaction
    def rule_for(self, session: Session, host: str) -> Rule | None:
        """The most specific one that covers `host`."""
        query = select(DomainRow).where(DomainRow.domain.in_(covering(host)))
        row = session.scalar(query.order_by(func.length(DomainRow.domain).desc()).limit(1))
        return Rule.model_validate(row) if row else None

    @transaction
    def set(self, session: Session, domain: str, permission: Permission) -> Rule:
        row = session.scalar(select(DomainRow).filter_by(domain=domain))
        if not row and not has_room(session.connection()):
            raise InputError(f"There are {MAX_RULES:,} site rules already. Remove some with /domains remove DOMAIN.")
        row = row or DomainRow(domain=domain)
        row.permission, row.time = permission, self.clock.now()
        session.add(row)
        return Rule.model_validate(row)

    @transaction
    def remove(self, session: Session, domain: str) -> bool:
        return bool(session.execute(delete(DomainRow).filter_by(domain=domain).returning(DomainRow.id)).all())
