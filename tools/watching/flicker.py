"""Tells a page's news from what moves by itself: by rule for clocks, counters and tokens, and else by experience."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from tools.watching.prices import PRICE
from tools.watching.sighting import mark

_PATIENCE = 5
"""Checks for which a restless place has to keep still, before it is believed again."""
_TICKS = 3
"""Changes running, after which figures count as a counter, and a text that comes back as a rotation."""
_MOST_REMEMBERED = 2000

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_WEEKDAY = r"(?:\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b,? )?"
_DATE = re.compile(
    rf"{_WEEKDAY}\b(?:\d{{4}}[-/]\d\d[-/]\d\d|\d\d?[./]\d\d?[./]\d{{2,4}}"
    rf"|(?:\d\d?(?:st|nd|rd|th|\.)? {_MONTH}|{_MONTH} \d\d?(?:st|nd|rd|th)?\b)(?:,? \d{{4}})?)"
)
_TIME = re.compile(r"(?<![\d:])\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\b\.?)?")
_SPAN = r"\b(?:\d+|an?|one|a few) ?(?:s|m|h|d|(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|month|year)s?)\b"
_FIGURE = r"\d[\d.,]{0,14}[km]?\+?"
_TALLIED = (
    r"(?:(?:page ?)?view|visit(?:or)?|hit|like|share|comment|follower|subscriber|download|read(?:er)?|vote|point"
    r"|review|rating|watcher|star|repl(?:y|ie))s?"
)
_MOVING = re.compile(
    rf"(?:(?:about|over|less than) )?(?:{_SPAN},? ?){{1,4}} ago\b|\bjust now\b|\bmoments ago\b|\byesterday\b"
    rf"|\b(?:vor|il y a|hace) \d+ \w+|\b(?:ends|expires|within|closes|starts)(?: in)?:? (?:{_SPAN},? ?){{1,4}}"
    rf"|(?<![\d.,]){_FIGURE} (?:{_TALLIED}\b|(?:\w+ ){{0,3}}(?:viewing|watching|looking|online|viewed|bought)\b|sold\b)"
    rf"|\b(?:{_TALLIED}|viewed|online)(?: (?:today|now|so far|count|number|no\.))?(?:: ?| ?#| ){_FIGURE}"
    r"|\b(?:generated|rendered|served|loaded) in [\d.]+ ?\w+"
    r"|\b(?:token|nonce|csrf|(?:session|request|trace|ray)(?: id)?)[:= ]{1,3}(?=[a-z_-]{0,60}\d)[\w-]{4,}"
    r"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?=[a-z_]{0,60}\d)\w{16,}|\b1\d{9}(?:\d{3})?\b"
)
_TELLS_THE_TIME = re.compile(
    r"\b(?:updated|generated|rendered|refreshed|checked|as of|today is|it is|it's|clock|time (?:is|now)"
    r"|(?:current|local|server) (?:time|date))\b|^(?:time|now|today):"
)
_CLOCK_FACE = re.compile(r"(?<![\d:+-])(\d\d?)[:h](\d\d)(?::\d\d(?:[.,]\d+)?)?(?!\d)(?: ?[ap]\.?m\b\.?)?")
_APPOINTED = re.compile(
    r"\b(?:at|from|until|till|by|to|due|(?:open|close|start|begin|end|depart|arrive|leave)\w{0,4}|kick-?off|deadline)\b"
)
_SLACK_MINUTES = 2
_SECONDS = re.compile(r"\d:\d\d:\d\d")
_ONLY_A_CLOCK = re.compile(rf"\W*{_WEEKDAY}(?:[\W\dtz]|[ap]m|at|uhr|utc|gmt|[a-z]{{1,2}}[sde]t\b){{0,40}}")


class Line(NamedTuple):
    place: str
    """The names of the elements around it."""
    text: str


def _steadied(text: str, now: datetime) -> str:
    """`text` without what is bound to move, as it was read at `now`. Opening hours and an event's date stay."""
    text = text.lower()
    undated = _undated(text, now)
    if _TELLS_THE_TIME.search(text):
        text = _TIME.sub("", _DATE.sub("", text))
    elif len(times := _TIME.findall(text)) < 2 and (
        _SECONDS.search(text) or _ONLY_A_CLOCK.fullmatch(undated) or not times
    ):
        text = _TIME.sub("", undated)
    return " ".join(_MOVING.sub("", text).split())


def _zoned(text: str, now: datetime) -> str:
    """With its time zone in place of each time that is `now` somewhere. Two readings of a clock then look alike."""

    def zone(time: re.Match[str]) -> str:
        ahead = (int(time[1]) - now.hour) * 60 + int(time[2]) - now.minute
        quarters, rest = divmod(ahead + _SLACK_MINUTES, 15)
        return f"<zone {quarters % 48}>" if rest <= 2 * _SLACK_MINUTES else time[0]

    text = text.lower()
    # An event that is put off by an hour, between two hourly checks, keeps step with a clock.
    return text if _APPOINTED.search(text) else re.sub(_WEEKDAY, "", _CLOCK_FACE.sub(zone, _undated(text, now)))


def _undated(text: str, now: datetime) -> str:
    return _DATE.sub(lambda date: "" if _is_today(date[0], now) else date[0], text)


def _is_today(date: str, now: datetime) -> bool:
    """In any time zone."""
    figures = [int(figure) for figure in re.findall(r"\d+", date)]
    return any(
        day.day in figures and (f"{day:%b}".lower() in date or (len(figures) == 3 and day.month in figures))
        for day in (now - timedelta(hours=12), now, now + timedelta(hours=14))
    )


def difference(old: list[Line], then: datetime, new: list[Line], now: datetime) -> tuple[list[Line], list[Line]]:
    """The lines that went, and those that came. Their order is no news."""
    before, after = {line.text for line in old}, {line.text for line in new}
    went = {line: _forms(line.text, then) for line in old if line.text not in after}
    came = {line: _forms(line.text, now) for line in new if line.text not in before}
    same = {""} | set[str]().union(*went.values()) & set[str]().union(*came.values())
    return [line for line in went if not went[line] & same], [line for line in came if not came[line] & same]


def _forms(text: str, now: datetime) -> set[str]:
    return {_steadied(text, now), _zoned(text, now)} if _CLOCK_FACE.search(text) else {_steadied(text, now)}


@dataclass
class Experience:
    """What one page has been seen to do."""

    restless: dict[str, int] = field(default_factory=dict)
    """Places that were filled anew from one second to the next, and for how many still checks that is held."""
    passing: list[str] = field(default_factory=list)
    """Marks of the lines that came and went like that."""
    still: int = 0
    """Checks running at which nothing moved."""
    ticking: dict[str, int] = field(default_factory=dict)
    """The shapes of lines whose figures moved at the last check, and at how many checks running."""
    turning: dict[str, int] = field(default_factory=dict)
    """The same for places whose words were swapped."""
    former: list[str] = field(default_factory=list)
    """Marks of the lines that stood in those places."""

    def compare(self, first: list[Line], second: list[Line], now: datetime) -> None:
        """Learns from two readings that were made at once."""
        went, came = difference(first, now, second, now)
        flickering = {*went, *came}
        firm = {line.place for line in (*first, *second) if line not in flickering}
        self.restless |= {line.place: _PATIENCE for line in flickering if line.place not in firm}
        self.passing = [*{mark(line.text): None for line in flickering}, *self.passing][:_MOST_REMEMBERED]

    def age(self, moved: Iterable[Line]) -> None:
        places = {line.place for line in moved}
        aged = {place: _PATIENCE if place in places else left - 1 for place, left in self.restless.items()}
        self.restless = {place: left for place, left in aged.items() if left}
        self.still = 0 if places else self.still + 1
        if self.still >= _PATIENCE:
            self.passing = []

    def firm(self, lines: Iterable[Line]) -> list[Line]:
        passing = set(self.passing)
        return [line for line in lines if line.place not in self.restless and mark(line.text) not in passing]

    def without_counters(self, went: list[Line], came: list[Line]) -> tuple[list[Line], list[Line]]:
        """A price may move as often as it likes."""
        before, after = (Counter(_shape(line.text) for line in lines) for lines in (went, came))
        priced = {_shape(line.text) for line in came if PRICE.search(line.text)}
        moved = [shape for shape in after if before[shape] == after[shape] and shape not in priced]
        self.ticking = {shape: self.ticking.get(shape, 0) + 1 for shape in moved}

        def news(lines: list[Line]) -> list[Line]:
            return [line for line in lines if self.ticking.get(_shape(line.text), 0) < _TICKS]

        return news(went), news(came)

    def without_rotation(self, went: list[Line], came: list[Line]) -> tuple[list[Line], list[Line]]:
        """For what rotates too slowly to be caught by reading twice."""
        swapped = {line.place for line in went} & {line.place for line in came}
        self.turning = {place: self.turning.get(place, 0) + 1 for place in swapped}
        former = set(self.former)
        novel = {line.place for line in came if mark(line.text) not in former or PRICE.search(line.text)}
        rotating = {place for place, turns in self.turning.items() if turns >= _TICKS} - novel
        self.former = [*(mark(line.text) for line in went if line.place in swapped), *self.former][:_MOST_REMEMBERED]
        went, came = ([line for line in lines if line.place not in rotating] for lines in (went, came))
        return went, came


def _shape(text: str) -> str:
    return mark(re.sub(r"\d[\d.,]*", "0", text))
