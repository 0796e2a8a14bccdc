"""What the fields of an entry may hold."""

import re
from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from core.domains import domain_in
from core.errors import InputError
from core.messages import Time
from core.recurrence import next_after

YEARS = range(1900, 2200)

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(value: object) -> object:
    """Text without NULs, at which SQLite's functions stop, and without halves of emoji, which UTF-8 cannot hold."""
    return _UNSTORABLE.sub("", value) if isinstance(value, str) else value


def _moment(time: datetime) -> datetime:
    if time.tzinfo is None or time.year not in YEARS:
        raise ValueError(f"it needs an offset, and a year from {YEARS[0]} to {YEARS[-1]}")
    return time


def _rule(rule: str) -> str:
    try:
        next_after(rule, datetime(2000, 1, 1, tzinfo=UTC))
    except InputError:
        raise ValueError("it is no five-field cron line that ever falls due") from None
    return rule.lower()


def _domain(typed: str) -> str:
    try:
        return domain_in(typed)
    except InputError:
        raise ValueError("it is no domain, or one that many owners share") from None


Text = Annotated[str, BeforeValidator(storable)]
Label = Annotated[str, Field(max_length=1000), BeforeValidator(storable)]
Address = Annotated[str, Field(max_length=8000, pattern="^(?i:https?)://"), BeforeValidator(storable)]
Number = Annotated[int, Field(ge=0, lt=2**63)]
Score = Annotated[int, Field(ge=1, le=5)]
Rule = Annotated[Label, AfterValidator(_rule)]
DomainName = Annotated[Label, AfterValidator(_domain)]
Required = Annotated[str, Field(min_length=1, max_length=8000), BeforeValidator(storable)]
Moment = Annotated[Time, AfterValidator(_moment)]
