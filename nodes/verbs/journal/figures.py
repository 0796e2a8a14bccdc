"""Trends and the weekly review, worked out in code. A day without a score counts in no average."""

from collections.abc import Sequence
from datetime import date
from statistics import fmean, linear_regression
from typing import Literal

from pydantic import BaseModel

from core.hours import DAY
from core.text import terms
from nodes.verbs.journal.days import Day

TREND_DAYS = 30
WEEK_DAYS = 7
SCORES_FOR_A_DIRECTION = 4
_LEAST_CHANGE = 0.5
_MOST_RECURRING = 5
_FILLER = frozenset(terms("still waiting blocked stuck"))

Direction = Literal["rising", "falling", "steady"]
_Scores = Sequence[tuple[date, int]]


class Trend(BaseModel, frozen=True):
    average: float | None
    days: int
    direction: Direction | None


class Recurring(BaseModel, frozen=True):
    text: str
    days: int


class Point(BaseModel, frozen=True):
    date: date
    mood_score: int | None = None
    energy_score: int | None = None


class Trends(BaseModel, frozen=True):
    entries: int
    """Days that have one."""
    mood: Trend
    energy: Trend
    recurring_blockers: list[Recurring]
    days: list[Point]
    """Every day, oldest first."""


class Comparison(BaseModel, frozen=True):
    average: float | None
    week_before: float | None


class Review(BaseModel, frozen=True):
    first: date
    last: date
    entries: int
    wins: list[str]
    blockers: list[str]
    flagged: list[date]
    mood: Comparison
    energy: Comparison


def trends(days: Sequence[Day], last: date) -> Trends:
    points = {day.date: Point.model_validate(day, from_attributes=True) for day in days}
    span = [last - ago * DAY for ago in reversed(range(TREND_DAYS))]
    return Trends(
        entries=len(days),
        mood=_trend(_scores(days, "mood_score")),
        energy=_trend(_scores(days, "energy_score")),
        recurring_blockers=_recurring(days),
        days=[points.get(each) or Point(date=each) for each in span],
    )


def review(fortnight: Sequence[Day], last: date) -> Review:
    first = last - (WEEK_DAYS - 1) * DAY
    week, before = [day for day in fortnight if day.date >= first], [day for day in fortnight if day.date < first]

    def compared(name: str) -> Comparison:
        return Comparison(average=_average(_scores(week, name)), week_before=_average(_scores(before, name)))

    return Review(
        first=first,
        last=last,
        entries=len(week),
        wins=[win for day in week for win in day.wins],
        blockers=[blocker for day in week for blocker in day.blockers],
        flagged=[day.date for day in week if day.weekly_review_flag],
        mood=compared("mood_score"),
        energy=compared("energy_score"),
    )


def _scores(days: Sequence[Day], name: str) -> _Scores:
    return [(day.date, score) for day in days if (score := getattr(day, name))]


def _average(scores: _Scores) -> float | None:
    return round(fmean(score for _, score in scores), 1) if scores else None


def _trend(scores: _Scores) -> Trend:
    direction: Direction | None = None
    if len(scores) >= SCORES_FOR_A_DIRECTION:
        places = [(day - scores[0][0]).days for day, _ in scores]
        change = linear_regression(places, [score for _, score in scores]).slope * places[-1]
        direction = "steady" if abs(change) < _LEAST_CHANGE else "rising" if change > 0 else "falling"
    return Trend(average=_average(scores), days=len(scores), direction=direction)


def _recurring(days: Sequence[Day]) -> list[Recurring]:
    """Two blockers are one if they have the same words, whatever their order, endings and fillers."""
    seen: dict[frozenset[str], dict[date, str]] = {}
    for day in days:
        for blocker in day.blockers:
            seen.setdefault(frozenset(set(terms(blocker)) - _FILLER or [blocker]), {})[day.date] = blocker
    often = sorted((dates for dates in seen.values() if len(dates) > 1), key=len, reverse=True)
    return [Recurring(text=min(dates.values(), key=len), days=len(dates)) for dates in often[:_MOST_RECURRING]]
