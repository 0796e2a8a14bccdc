"""Connected apps, their tokens, and the OAuth registrations behind them."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from pydantic import BaseModel
from sqlalchemy import delete, func, select, text
from sqlalchemy.orm import Session

from core.errors import InputError
from core.messages import Time
from memory.database import Store, transaction
from memory.devices import digest
from memory.schema import AppClientRow, AppRow

MAX_APPS = 100
MAX_IDLE_CLIENTS = 100
ACCESS_LIFETIME = timedelta(hours=1)
REFRESH_LIFETIME = timedelta(days=90)
UNAPPROVED_LIFETIME = timedelta(days=1)
_USE_NOTED_EVERY = timedelta(minutes=1)


class App(BaseModel, frozen=True, from_attributes=True):
    id: int
    name: str
    scopes: list[str]
    connected: Time
    last_used: Time | None
    client_id: str | None


class Registration(BaseModel, frozen=True, from_attributes=True):
    id: str
    name: str
    redirect_uris: list[str]
    scopes: list[str]


@dataclass(frozen=True)
class Tokens:
    app: App
    access: str = field(repr=False)
    refresh: str | None = field(repr=False)


class Apps(Store):
    @transaction
    def register(self, session: Session, registration: Registration) -> None:
        """The oldest without an app make room. Those once approved are counted apart, so a flood drops none of them."""
        session.add(AppClientRow(**registration.model_dump(), registered=self.clock.now()))
        idle = select(AppClientRow.id).where(~select(AppRow.id).filter_by(client_id=AppClientRow.id).exists())
        for approved in (False, True):
            surplus = idle.filter_by(approved=approved).order_by(text("rowid DESC")).offset(MAX_IDLE_CLIENTS)
            session.execute(delete(AppClientRow).where(AppClientRow.id.in_(session.scalars(surplus).all())))

    @transaction
    def registration(self, session: Session, client_id: str) -> Registration | None:
        row = session.get(AppClientRow, client_id)
        if row and not row.approved and self.clock.now() - row.registered > UNAPPROVED_LIFETIME:
            session.delete(row)
            return None
        return Registration.model_validate(row) if row else None

    @transaction
    def connect(self, session: Session, name: str, scopes: Sequence[str], client_id: str | None = None) -> Tokens:
        """The tokens are never shown again. What a client is granted replaces what it had."""
        if client_id:
            if not (client := session.get(AppClientRow, client_id)):
                raise InputError("That app's registration has expired. Connect it anew.")
            client.approved = True
            session.execute(delete(AppRow).filter_by(client_id=client_id))
        if (session.scalar(select(func.count()).select_from(AppRow)) or 0) >= MAX_APPS:
            raise InputError(f"{MAX_APPS} apps are connected already. Remove one with `penny apps revoke`.")
        row = AppRow(name=name, scopes=list(scopes), connected=self.clock.now(), client_id=client_id)
        return self._issue(session, row, scopes, secrets.token_urlsafe(16) if client_id else None)

    @transaction
    def using(self, session: Session, access: str) -> App | None:
        """Whose token it is, with the scopes of that token. It counts as a use."""
        row, now = session.scalar(select(AppRow).filter_by(access_digest=digest(access))), self.clock.now()
        if not row or (row.client_id and now - row.issued >= ACCESS_LIFETIME):
            return None
        if not row.last_used or now - row.last_used >= _USE_NOTED_EVERY:
            row.last_used = now
        return App.model_validate(row).model_copy(update={"scopes": row.access_scopes})

    @transaction
    def issued_with(self, session: Session, token: str) -> App | None:
        """Whose token it is, of either kind, even if it has expired or is spent."""
        either = (AppRow.access_digest == digest(token)) | (AppRow.family_digest == digest(_family(token)))
        row = session.scalar(select(AppRow).where(either))
        return App.model_validate(row) if row else None

    @transaction
    def rotate(self, session: Session, refresh: str, scopes: Sequence[str]) -> Tokens | None:
        """A spent token means that two parties hold it, and there is no telling which is the app. So both lose it."""
        if not (row := session.scalar(select(AppRow).filter_by(family_digest=digest(_family(refresh))))):
            return None
        if row.refresh_digest != digest(refresh) or self.clock.now() - row.issued >= REFRESH_LIFETIME:
            session.delete(row)
            return None
        return self._issue(session, row, scopes, _family(refresh))

    @transaction
    def all(self, session: Session) -> list[App]:
        return [App.model_validate(row) for row in session.scalars(select(AppRow).order_by(AppRow.id))]

    @transaction
    def revoke(self, session: Session, app_id: int) -> bool:
        return bool(session.execute(delete(AppRow).filter_by(id=app_id).returning(AppRow.id)).all())

    def _issue(self, session: Session, row: AppRow, scopes: Sequence[str], family: str | None) -> Tokens:
        access, refresh = f"penny_{secrets.token_urlsafe(32)}", None
        row.issued, row.access_digest, row.access_scopes = self.clock.now(), digest(access), list(scopes)
        if family:
            refresh = f"{family}.{secrets.token_urlsafe(32)}"
            row.family_digest, row.refresh_digest = digest(family), digest(refresh)
        session.add(row)
        session.flush()
        return Tokens(App.model_validate(row), access, refresh)


def _family(refresh: str) -> str:
    return refresh.partition(".")[0]
