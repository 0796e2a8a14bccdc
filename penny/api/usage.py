"""Tokens by day and role."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from memory.usage import MAX_DAYS
from penny.api.dependencies import ThePenny

router = APIRouter(prefix="/api")


class Used(BaseModel, from_attributes=True):
    day: date
    """In the owner's zone."""
    role: str
    model: str
    calls: int
    uncounted: int
    """Calls for which the server told no tokens."""
    prompt_tokens: int
    reply_tokens: int
    cost: float | None
    """Null if the model has no price, or no call was counted."""


class Usage(BaseModel):
    usage: list[Used]


@router.get("/usage")
async def usage(penny: ThePenny, days: Annotated[int, Query(ge=1, le=MAX_DAYS)] = 7) -> Usage:
    """Today and the days before it, newest first."""
    services = penny.services
    found = await services.memory.usage.by_day(await services.now(), days, services.settings.llm_prices)
    return Usage(usage=[Used.model_validate(used) for used in found])
