"""The journal, for the web app. It writes through the verb."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from nodes.verbs.journal import days_up_to, figures
from nodes.verbs.journal.days import Day, days_of
from penny.api.dependencies import ThePenny

router = APIRouter(prefix="/api")


class Page(BaseModel):
    days: list[Day]
    older: date | None
    """`before` for the next page."""


@router.get("/journal")
async def entries(penny: ThePenny, before: date = date.max, limit: Annotated[int, Query(ge=1, le=366)] = 14) -> Page:
    """Newest first."""
    journal = penny.services.memory.journal
    dates = await journal.days_before(before, limit + 1)
    shown = dates[:limit]
    days = days_of(await journal.between(shown[-1], shown[0])) if shown else []
    return Page(days=days[::-1], older=shown[-1] if dates[limit:] else None)


@router.get("/journal/trends")
async def trends(penny: ThePenny) -> figures.Trends:
    today = (await penny.services.now()).date()
    return figures.trends(await days_up_to(penny.services.memory.journal, today, figures.TREND_DAYS), today)
