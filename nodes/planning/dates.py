"""Turns "today" and "this weekend" into dates, and tells whether a question is about recent things."""

import calendar
import re
from datetime import date, timedelta

from nodes.state import Period, Recency

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS_AHEAD = {
    "day after tomorrow": 2,
    "day before yesterday": -2,
    **dict.fromkeys(("today", "tonight", "this morning", "this afternoon", "this evening", "right now"), 0),
    **dict.fromkeys(("heute", "aujourd'hui", "hoy", "oggi", "hoje"), 0),
    **dict.fromkeys(("tomorrow", "morgen", "demain", "mañana", "domani", "amanhã"), 1),
    **dict.fromkeys(("yesterday", "last night", "gestern", "ayer", "ieri", "ontem"), -1),
}
_DAY = re.compile(rf"\b(?:{'|'.join(_DAYS_AHEAD)})\b", re.IGNORECASE)
_SPAN = re.compile(r"(?<!the )\b(this|next|last|(?:at|on|for|over) the(?= weekend)) (weekend|week|month|year)\b", re.I)
_WEEKDAY = re.compile(rf"\b(?:(this|next|last|on|for) )?({'|'.join(_WEEKDAYS)})\b(?!,? (?:the )?\d)", re.IGNORECASE)
_NEXT_DAYS = re.compile(r"\b(?:(?:for|over|in) )?(?:the )?next (\d\d?|few|couple of) days\b", re.IGNORECASE)
_NEWS = re.compile(r"\b(?:news|headlines|breaking|nachrichten|noticias|actualités)\b")
_LASTING = re.compile(r"how (?:many|old|big|large|tall)\b|who (?:is|owns|runs)\b(?! playing)", re.IGNORECASE)
_LATEST = re.compile(r"\b(?:latest|newest|upcoming|recently|these days|at the moment|aktuell\w*|neueste\w*)\b", re.I)

MAX_AGE: dict[Recency, timedelta] = {
    "day": timedelta(days=14),
    "week": timedelta(days=45),
    "month": timedelta(days=120),
    "year": timedelta(days=550),
}
"""How old a page may be, by how recent the results were asked to be. Events are announced well ahead."""


def period_in(text: str, today: date, *, bare_weekdays: bool = False) -> Period | None:
    """The days that `text` names relative to `today`. A bare "Friday" may be a name, so it counts on request."""
    if coming := _NEXT_DAYS.search(text):
        count = int(coming[1]) if coming[1].isdecimal() else 3
        return Period(first=today, last=today + timedelta(days=max(count - 1, 0)))
    if span := _SPAN.search(text):
        return _span(span[2].lower(), {"next": 1, "last": -1}.get(span[1].lower(), 0), today)
    # In mid-sentence a capital marks a name, as in "USA Today".
    days = [
        today + timedelta(days=_DAYS_AHEAD[found[0].lower()])
        for found in _DAY.finditer(text)
        if found[0].lower() in _DAYS_AHEAD and (found[0].islower() or found.start() == 0 or text.isupper())
    ]
    for found in _WEEKDAY.finditer(text):
        which, day = (found[1] or "").lower(), found[2].casefold()
        if day not in _WEEKDAYS or not (which or bare_weekdays):
            continue
        ahead = (_WEEKDAYS.index(day) - today.weekday()) % 7
        is_past = which == "last" or re.search(r"\b(?:was|were|did|won|happened)\b", text)
        days.append(today + timedelta(days=ahead - 7 if is_past else ahead or 7 * (which == "next")))
    return Period(first=min(days), last=max(days)) if days else None


def recency_of(text: str, period: Period | None, today: date) -> Recency | None:
    """How fresh results should be, if time matters."""
    if _NEWS.search(text) and not re.search(r"\b(?:was|were|did)\b|^(?i:who|when|where|how)\b", text):
        return "day" if period and period.first == today == period.last else "week"
    if period and period.last == today and _LASTING.match(text):
        return "year"
    if period and period.last >= today - timedelta(days=14):
        return "month" if (period.last - period.first).days <= 31 else "year"
    return "year" if _LATEST.search(text) else None


def spelled(period: Period) -> str:
    """The period as a page would write it."""
    first, last = period.first, period.last
    if (last - first).days > 31:
        return str(first.year)
    if (last - first).days > 7:
        return f"{first:%B %Y}"
    if first == last:
        return f"{first.day} {first:%B %Y}"
    if first.month == last.month:
        return f"{first.day}-{last.day} {last:%B %Y}"
    return f"{first.day} {first:%B} - {last.day} {last:%B %Y}"


def without_dates(text: str) -> str:
    for pattern in (_NEXT_DAYS, _SPAN, _DAY, _WEEKDAY):
        text = pattern.sub(" ", text)
    return " ".join(text.split())


def _span(unit: str, shift: int, today: date) -> Period:
    if unit == "year":
        return Period(first=date(today.year + shift, 1, 1), last=date(today.year + shift, 12, 31))
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 + shift, 12)
        days = calendar.monthrange(year, month + 1)[1]
        return Period(first=date(year, month + 1, 1), last=date(year, month + 1, days))
    monday = today + timedelta(days=7 * shift - today.weekday())
    return Period(first=monday + timedelta(days=5 if unit == "weekend" else 0), last=monday + timedelta(days=6))
