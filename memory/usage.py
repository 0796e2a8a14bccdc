"""Tokens by day, role and model, and what they cost."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from sqlalchemy import Integer, cast, func, insert, select
from sqlalchemy.orm import Session

from core.records import ModelCall
from core.settings.roles import Price
from memory.database import Store, transaction
from memory.schema import UsageRow

MAX_DAYS = 3660

_QUARTER_HOUR = 900
"""Every zone's midnight falls on one."""


@dataclass
class Used:
    """What one role took of one model in one day."""

    day: date
    role: str
    model: str
    price: Price | None
    calls: int = 0
    uncounted: int = 0
    """Calls for which the server told no tokens."""
    prompt_tokens: int = 0
    reply_tokens: int = 0

    @property
    def cost(self) -> Decimal | None:
        if self.price is None or self.uncounted == self.calls:
            return None
        return (self.prompt_tokens * self.price.prompt + self.reply_tokens * self.price.reply) / 1_000_000


@dataclass(frozen=True)
class Away:
    """A role's calls to a model on another machine."""

    role: str
    model: str
    server: str
    calls: int


def count(session: Session, call: ModelCall, now: datetime) -> None:
    """A request that the server turned down took nothing."""
    if call.outcome != "failed" or call.response or call.thinking or call.prompt_tokens:
        names = ("role", "model", "provider", "elsewhere", "prompt_tokens", "reply_tokens")
        session.connection().execute(insert(UsageRow), {"time": now} | {name: getattr(call, name) for name in names})


class Usage(Store):
    @transaction
    def add(self, session: Session, call: ModelCall) -> None:
        count(session, call, self.clock.now())

    @transaction
    def by_day(self, session: Session, now: datetime, days: int, prices: Mapping[str, Price]) -> list[Used]:
        """Today and the days before it, in the zone of `now`. The newest day comes first."""
        since = datetime.combine(now.date() - timedelta(days=days - 1), time.min, now.tzinfo)
        quarter = cast(func.strftime("%s", func.substr(UsageRow.time, 1, 19)), Integer) // _QUARTER_HOUR
        groups = (quarter, UsageRow.role, UsageRow.provider, UsageRow.model)
        sums = (func.count(UsageRow.prompt_tokens), func.sum(UsageRow.prompt_tokens), func.sum(UsageRow.reply_tokens))
        rows = session.execute(select(*groups, func.count(), *sums).where(UsageRow.time >= since).group_by(*groups))
        found: dict[tuple[date, str, str, Price | None], Used] = {}
        for when, role, provider, model, calls, counted, prompt_tokens, reply_tokens in rows:
            price = prices.get(f"{provider}/{model}".lower()) or prices.get(model.lower())
            key = datetime.fromtimestamp(when * _QUARTER_HOUR, now.tzinfo).date(), role, model, price
            used = found.setdefault(key, Used(*key))
            used.calls += calls
            used.uncounted += calls - counted
            used.prompt_tokens += prompt_tokens or 0
            used.reply_tokens += reply_tokens or 0
        return sorted(found.values(), key=lambda used: (-used.day.toordinal(), used.role, used.model))

    @transaction
    def away(self, session: Session, since: datetime) -> list[Away]:
        groups = (UsageRow.role, UsageRow.model, UsageRow.elsewhere)
        query = select(*groups, func.count()).where(UsageRow.time >= since, UsageRow.elsewhere != "")
        return [Away(*row) for row in session.execute(query.group_by(*groups).order_by(*groups))]
