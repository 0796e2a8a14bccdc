"""Tells the timing from the task, which may stand before it, after it or around it."""

import re
from dataclasses import dataclass, field
from functools import cache
from zoneinfo import available_timezones

from nodes.timing.phrases import Phrase, Said, phrases_in
from nodes.timing.vocabulary import MONTH, NUMBER, plain, tidy

NO_LAST_DAY = "I can't tell on which day that ends. Say it again with “until 8 May” or “for 10 days”."

_GAP = re.compile(r",? (?:on |at |starting )?")
_EDGE = " \n,;:–—-"
_OPENER = re.compile(r"(?:to|about|that|of) (?=\S)", re.IGNORECASE)
_POLITE = re.compile(r"(?:[ ,]+(?:please|pls|thanks|thank you))+[.!?]*$", re.IGNORECASE)
_UNITS = r"(?:sec|second|min|minute|hour|day|week|month|year|time)s?"
# Left beside a timing, these show that only a part of it was understood.
_GOES_ON = re.compile(
    rf"(?:except|excluding|apart from|but|unless|before|after|starting|between|every|each|or|twice|past|later|ish"
    rf"|(?:and|to|-) ?(?:at )?\d|and (?:a|{NUMBER})|(?:on|in) {MONTH}"
    rf"|(?:on|in|at|from) (?:the )?\S+ (?:\S+ )?(?:to|about|that)|\d\d to|thirty|fifteen|forty)\b|\* "
)
_OTHER_DAY = re.compile(rf"(?:next|this|last) (?:{_UNITS}|weekend|{MONTH})\b(?!')")
_LONGER_DELAY = re.compile(
    rf"(?:or|ish|and (?:a|{NUMBER})|{NUMBER} {_UNITS}|[0-5]\d (?:to|about|that)"
    rf"|(?:and )?every (?:\S+ )?{_UNITS})\b"
)
_LEADS_UP = re.compile(
    r"\b(?:before|after|except|every|each|other|between|and|or|past|half|quarter|last|next|until|till|in \d+"
    rf"|is|are|starts|begins|opens|closes|leaves|every (?:\S+ )?{_UNITS})$"
    rf"|\b{_UNITS} (?:before|after|ahead|earlier)\b"
)
_BELONGS_TO_TASK = re.compile(r"\b(?:for|about|of|the|my|a|from)$")
_TIMING_FIRST = re.compile(
    rf"(?:on|in|at|every|each|next|this|the day|when|after|before|twice|{NUMBER} {_UNITS}|a {_UNITS})\b"
)
_ENDS = re.compile(rf"(?:until|till|through|for (?:the next )?(?:{NUMBER}|an?) {_UNITS}|{NUMBER} times)\b")
_ZONE = re.compile(
    r"\(?(?:utc|gmt|bst|[ecmp][sd]t|[ep]t|ces?t|jst|ae[sd]t|nz[sd]t|(?:eastern|pacific|central|mountain|uk) time)\b"
)
_TOWN_TIME = re.compile(r"\(?(\w+(?: \w+)?) time\b")
_NOUNS = ("morning", "afternoon", "evening", "night", "sun", "sat", "wed")
_HINT = re.compile(rf"\d|\b(?:every|each|{_UNITS}|eve|noon|o'?clock)\b")


@dataclass(frozen=True)
class Request:
    task: str
    said: Said = field(default_factory=Said)
    unread: bool = False
    """Some words seem to be about time, and code could not read them."""
    objection: str | None = None


def read_request(text: str, *, reminder: bool) -> Request:
    text = _POLITE.sub("", tidy(text))
    seen = plain(text)
    runs = _runs(seen)
    if reminder and not runs and leading(f"in {seen}")[0].delay is not None:  # As in "/remind 10m tea".
        return read_request(f"in {text}", reminder=True)
    lead = runs.pop(0) if runs and not seen[: runs[0][0].start].strip(' ("') else []
    if lead and (lead[0].said.delay is not None or lead[0].said.cron):  # Nothing can be added to these.
        lead = lead[:1] + [phrase for phrase in lead[1:2] if phrase.said.until]
    said = _together(lead)
    start = lead[-1].end if lead else 0
    body, after = text[start:], seen[start:].lstrip(f'{_EDGE})"')
    if said is None:
        return Request(_task(body, reminder), unread=True)

    before = ""
    if (late := _later_part(runs, seen, start, said, reminder)) and (both := said.joined(_together(late) or Said())):
        said, before = both, seen[start : late[0].start].strip(_EDGE)
        following = text[late[-1].end :].lstrip(_EDGE)
        body = f"{text[start : late[0].start].rstrip(_EDGE)} {following if following.strip('.!?') else ''}"
        beside = [after, plain(following)] if lead else [plain(following)]
    else:
        beside = [after] if lead else []
    task = _task(body, reminder)
    if any(map(_names_a_zone, beside)):
        return Request(
            task, objection="I keep times in your own zone. Say it again in that, or change it with /profile."
        )
    if said.repeats and any(_ENDS.match(words) for words in beside):
        return Request(task, objection=NO_LAST_DAY)
    unread = (
        any(_goes_on(said, words) for words in beside)
        or bool(_LEADS_UP.search(before))
        or (not lead and bool(_TIMING_FIRST.match(after)))
        or (not said.given and bool(_HINT.search(seen)))
    )
    return Request(task, said, unread)


def read_timing(text: str) -> Said | None:
    """If all of `text` is a timing, as the answer to "When?" is."""
    seen = plain(_POLITE.sub("", tidy(text))).strip("!? ")
    seen = re.sub(r"^(?:(?:ok(?:ay)?|oh|sorry|no|actually|make (?:it|that)|let's say|say|i meant?|for),? )+", "", seen)
    if half := re.fullmatch(r"([ap])\.?m\.?", seen):
        return Said(part=f"{half[1]}m")
    for wording in (seen, f"at {seen}", f"in {seen}", re.sub(r"(?<=\d)t(?=\d)", " ", seen)):
        runs = _runs(wording)
        if len(runs) == 1 and not runs[0][0].start and not wording[runs[0][-1].end :].strip("."):
            return _together(runs[0])
    return None


def leading(seen: str) -> tuple[Said, int]:
    """The timing that a plain text opens with, and where it ends."""
    runs = _runs(seen)
    return (_together(runs[0]) or Said(), runs[0][-1].end) if runs and not runs[0][0].start else (Said(), 0)


def _runs(seen: str) -> list[list[Phrase]]:
    """Phrases that stand side by side."""
    runs: list[list[Phrase]] = []
    for phrase in phrases_in(seen):
        beside = runs and _GAP.fullmatch(seen, runs[-1][-1].end, phrase.start)
        # In "daily 7am morning news" and "at 9am sun cream", the task has begun.
        words = seen[phrase.start : phrase.end]
        timed = beside and any(each.said.has_time for each in runs[-1])
        is_a_noun = timed and words in (*_NOUNS, "daily", "weekly", "monthly")
        # So it has in "daily 6pm tomorrow weather", though not in "daily 6pm starting tomorrow".
        is_a_subject = timed and phrase.said.ahead is not None and any(each.said.repeats for each in runs[-1])
        begins_task = is_a_noun or (is_a_subject and not seen.endswith("starting ", 0, phrase.start))
        if begins_task and re.match(r" (?!to |about |that |on |remind )\w", seen[phrase.end :]):
            continue
        if beside:
            runs[-1].append(phrase)
        else:
            runs.append([phrase])
    return runs


def _together(phrases: list[Phrase]) -> Said | None:
    said: Said | None = Said()
    for phrase in phrases:
        said = said and said.joined(phrase.said)
    return said


def _later_part(runs: list[list[Phrase]], seen: str, start: int, said: Said, reminder: bool) -> list[Phrase]:
    """What the task's end, or else its middle, adds to the timing."""
    if not runs:
        return []
    is_last = not seen[runs[-1][-1].end :].strip(".!? ")
    timed = [
        run for run in runs if any(phrase.said.has_time for phrase in run) and " " in seen[run[0].start : run[-1].end]
    ]
    run = runs[-1] if is_last else timed[0] if len(timed) == 1 and not said.has_time else []
    # "Book a table for Friday at 5pm", "about movie night in ten minutes".
    while run and (
        _together(run) is None
        or seen[run[0].start : run[0].end] in _NOUNS[:4]
        or _BELONGS_TO_TASK.search(seen[start : run[0].start].strip())
    ):
        run = run[1:]
    if run and not is_last and " " not in seen[run[0].start : run[-1].end]:  # "The Monday 9am meeting".
        return []
    late = _together(run) or Said()
    if reminder and late.given.keys() == {"until"}:  # A task may well ask for the days until Christmas.
        return run
    if said.has_time:
        # "At 5pm to call Ada tomorrow" is for tomorrow. "At 5pm about the exam tomorrow" is not.
        is_deed = reminder and seen[start:].lstrip(_EDGE).startswith("to ")
        return run if said.given.keys() <= {"hours", "part"} and (late.repeats or is_deed) else []
    return run if late.has_time or late.repeats or (reminder and not said.given) else []


def _goes_on(said: Said, words: str) -> bool:
    if said.delay is not None:
        return bool(_LONGER_DELAY.match(words))
    return bool(_GOES_ON.match(words) or (not said.repeats and _OTHER_DAY.match(words)))


def _names_a_zone(words: str) -> bool:
    town = _TOWN_TIME.match(words)
    return bool(_ZONE.match(words)) or (town is not None and town[1] in _zone_towns())


@cache
def _zone_towns() -> set[str]:
    return {zone.rpartition("/")[2].replace("_", " ").lower() for zone in available_timezones()}


def own_part(text: str) -> str | None:
    """What a reminder is about, where its timing could not be read: what follows "to", "about" or "that"."""
    found = re.search(r"(?:^| )(?:to|about|that) (?=\D)(.+)", tidy(text), re.IGNORECASE | re.DOTALL)
    return found[1] if found else None


def _task(body: str, reminder: bool) -> str:
    task = body.strip().lstrip(f"{_EDGE})").rstrip(_EDGE)
    if task.count('"') == 1:
        task = task.lstrip('" ')
    if opener := _OPENER.match(task) if reminder else re.match("to ", task):
        task = task[opener.end() :]
    quoted = re.fullmatch(r'["“]([^"“”]+)["”]', task)
    return quoted[1] if quoted else task if task.strip(".!?") else ""
