"""A day, the trends and the review, as the owner reads them."""

from collections import Counter
from collections.abc import Iterable
from datetime import date

from core.markup import escape
from core.text import counted
from nodes.verbs.journal.days import Day
from nodes.verbs.journal.figures import SCORES_FOR_A_DIRECTION, TREND_DAYS, Comparison, Review, Trend, Trends

HOW_TO_WRITE = "`/journal` asks a few questions, or say “add to my journal: …”."


def named(day: date, today: date) -> str:
    return f"{day:%A} {day.day} {day:%B}" + f" {day.year}" * (day.year != today.year)


def of_day(day: Day, today: date) -> str:
    facts = {
        "Mood": _rated(day.mood_scores, day.mood_text),
        "Energy": _rated(day.energy_scores, day.energy_text),
        "Wins": "; ".join(day.wins),
        "Blockers": "; ".join(day.blockers),
        "For tomorrow": day.remember_tomorrow,
        "Project": day.project,
    }
    lines = [f"{name}: {text}" for name, text in facts.items() if text]
    lines += ["Flagged for the weekly review"] * day.weekly_review_flag
    return _paragraphs(f"**{named(day.date, today)}**", _bullets(lines), escape(day.note))


def of_trends(trends: Trends, today: date) -> str:
    last = trends.days[-1].date
    span = f"the last {TREND_DAYS} days" if last == today else f"the {TREND_DAYS} days to {named(last, today)}"
    if not trends.entries:
        return f"Your journal has no entry in {span}. {HOW_TO_WRITE}"
    recurring = [f"{each.text} ({counted(each.days, 'day')})" for each in trends.recurring_blockers]
    return _paragraphs(
        f"You wrote on {trends.entries} of {span}.",
        _bullets([f"Mood: {_trend(trends.mood)}", f"Energy: {_trend(trends.energy)}"]),
        _section("Blockers that keep coming back", recurring),
    )


def of_review(review: Review, today: date) -> str:
    span = f"{named(review.first, today)} to {named(review.last, today)}"
    if not review.entries:
        return f"Your journal has no entry from {span}. {HOW_TO_WRITE}"
    return _paragraphs(
        f"From {span}, you wrote on {counted(review.entries, 'day')}.",
        _bullets([f"Mood: {_compared(review.mood)}", f"Energy: {_compared(review.energy)}"]),
        _section("Wins", _tallied(review.wins)),
        _section("Blockers", _tallied(review.blockers)),
        _section("Flagged for this review", [named(day, today) for day in review.flagged]),
    )


def _rated(scores: list[int], words: str) -> str:
    earlier = f" (earlier {', '.join(map(str, scores[:-1]))})" * (len(set(scores)) > 1)
    return ", ".join(filter(None, [f"{scores[-1]} of 5{earlier}" if scores else "", words]))


def _trend(trend: Trend) -> str:
    if trend.average is None:
        return "no scores"
    direction = f", and {trend.direction}" if trend.direction else f". A direction takes {SCORES_FOR_A_DIRECTION} days"
    return f"{trend.average} of 5 on average over {counted(trend.days, 'day')}{direction}"


def _compared(scores: Comparison) -> str:
    now, before = scores.average, scores.week_before
    if now is None:
        return "no scores"
    if before is None:
        return f"{now} of 5 on average, with no scores the week before"
    change = "the same as" if now == before else f"{'up' if now > before else 'down'} from {before}"
    return f"{now} of 5 on average, {change} the week before"


def _tallied(items: Iterable[str]) -> list[str]:
    return [item + f" ({counted(days, 'day')})" * (days > 1) for item, days in Counter(items).items()]


def _section(title: str, items: list[str]) -> str:
    return f"**{title}**\n\n{_bullets(items)}" if items else ""


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {escape(' '.join(item.split()))}" for item in items)


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
