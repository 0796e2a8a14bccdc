"""Apps that wait for the owner's answer, and the codes that a yes gives. A restart drops both."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from core.clock import Clock
from core.errors import InputError
from penny.lending.addresses import with_query
from penny.lending.borrower import Scope

WAIT = timedelta(minutes=10)
CODE_LIFETIME = timedelta(minutes=5)
MAX_WAITING = 20


@dataclass(frozen=True)
class Asking:
    client_id: str
    name: str
    scopes: tuple[Scope, ...]
    redirect_uri: str
    named_redirect: bool
    """Then the request for tokens must name it again."""
    state: str | None
    challenge: str
    issuer: str


@dataclass
class Grant:
    asking: Asking
    scopes: list[Scope]
    expires: datetime
    app_id: int | None = None
    """Set once its code is used."""


class Consents:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._waiting: dict[str, tuple[Asking, datetime]] = {}
        self._grants: dict[str, Grant] = {}

    def ask(self, asking: Asking) -> str:
        """The request's id. It is no secret: only the owner can answer."""
        consent_id = secrets.token_hex(6)
        newest = list(self._waiting.items())[1 - MAX_WAITING :]
        self._waiting = dict(newest) | {consent_id: (asking, self._clock.now() + WAIT)}
        return consent_id

    def waiting(self) -> dict[str, Asking]:
        return {key: asking for key, (asking, expires) in self._waiting.items() if self._clock.now() < expires}

    def allow(self, consent_id: str, scopes: Collection[Scope]) -> str:
        """The address that takes the code to the app."""
        asking, _ = self._waiting[consent_id]
        if not scopes or not set(scopes) <= set(asking.scopes):
            raise InputError(f"Allow one or more of the scopes that it asked for: {', '.join(asking.scopes)}.")
        code, now = secrets.token_urlsafe(32), self._clock.now()
        self._grants = {key: grant for key, grant in self._grants.items() if now < grant.expires}
        self._grants[code] = Grant(asking, [scope for scope in asking.scopes if scope in scopes], now + CODE_LIFETIME)
        return self._settle(consent_id, code=code)

    def deny(self, consent_id: str) -> str:
        return self._settle(consent_id, error="access_denied")

    def granted(self, code: str) -> Grant | None:
        grant = self._grants.get(code)
        return grant if grant and self._clock.now() < grant.expires else None

    def _settle(self, consent_id: str, **answer: str) -> str:
        asking, _ = self._waiting.pop(consent_id)
        return with_query(asking.redirect_uri, **answer, state=asking.state, iss=asking.issuer)
