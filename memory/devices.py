"""Paired browsers, each with a token of its own."""

import hashlib
import secrets

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from core.devices import Device
from core.errors import InputError
from memory.database import Store, transaction
from memory.schema import DeviceRow

MAX_DEVICES = 100


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class Devices(Store):
    @transaction
    def add(self, session: Session, name: str) -> tuple[Device, str]:
        """The device and its token, which is never shown again."""
        if (session.scalar(select(func.count()).select_from(DeviceRow)) or 0) >= MAX_DEVICES:
            raise InputError(f"{MAX_DEVICES} devices are paired already. Remove one with `penny devices --revoke`.")
        token, now = secrets.token_urlsafe(32), self.clock.now()
        session.add(row := DeviceRow(name=name, digest=digest(token), paired=now, last_seen=now))
        session.flush()
        return Device.model_validate(row), token

    @transaction
    def holding(self, session: Session, token: str) -> Device | None:
        row = session.scalar(select(DeviceRow).filter_by(digest=digest(token)))
        return Device.model_validate(row) if row else None

    @transaction
    def all(self, session: Session) -> list[Device]:
        return [Device.model_validate(row) for row in session.scalars(select(DeviceRow).order_by(DeviceRow.id))]

    @transaction
    def seen(self, session: Session, device_id: int) -> None:
        session.execute(update(DeviceRow).filter_by(id=device_id).values(last_seen=self.clock.now()))

    @transaction
    def rename(self, session: Session, device_id: int, name: str) -> bool:
        renamed = update(DeviceRow).filter_by(id=device_id).values(name=name)
        return bool(session.execute(renamed.returning(DeviceRow.id)).all())

    @transaction
    def revoke(self, session: Session, device_id: int) -> bool:
        return bool(session.execute(delete(DeviceRow).filter_by(id=device_id).returning(DeviceRow.id)).all())
