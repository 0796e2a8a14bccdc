"""What the mailboxes that speak HTTP share."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from tools.mail.mailbox import MailError
from tools.web import Fetched, ServiceError, Web

_LONGEST_WAIT_SECONDS = 3


@dataclass(frozen=True)
class Service:
    name: str
    settings: str
    """The names of those that hold its addresses."""
    web: Web
    seconds: float

    async def ask(self, address: str, sent: str, params: dict[str, str] | None = None, **request: Any) -> Fetched:
        """A short rate limit is waited out, once."""
        for may_wait in (True, False):
            try:
                reply = await self.web.ask(
                    address, params or {}, purpose="mail", sent=sent, seconds=self.seconds, **request
                )
            except ServiceError as error:
                raise MailError(f"{self.name}: {error}") from None
            if reply.status != 429:
                return reply
            wait = reply.headers.get("retry-after", "1")
            if not (may_wait and re.fullmatch("[0-9]{1,9}", wait) and int(wait) <= _LONGEST_WAIT_SECONDS):
                break
            await asyncio.sleep(int(wait))
        raise MailError(f"{self.name} has had too many requests. Try again in a few minutes.")

    def failure(self, status: int) -> MailError:
        cure = "Try again later." if status >= 500 else f"Check {self.settings}."
        return MailError(f"{self.name} answered {status}. {cure}")

    @contextmanager
    def understood(self) -> Iterator[None]:
        """Around code that takes a reply's shape for granted."""
        try:
            yield
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
            raise MailError(f"{self.name} sent a reply that I don't understand. Check {self.settings}.") from None


def code_of(value: object) -> str:
    """An error's name. Prose in its place may quote a mail or a key."""
    return value if isinstance(value, str) and re.fullmatch(r"[A-Za-z_]{1,40}", value) else "an unnamed error"
