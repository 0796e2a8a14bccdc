"""From a request to an entry that is fit to store, for the commands and the API alike."""

import re
from datetime import datetime

from core.errors import InputError, TooLargeError
from memory.schedules import MAX_TASK_CHARS, Entry, zone_name
from memory.schema import ScheduleKind
from nodes.timing.timing import Timing

_SEND_ME = re.compile(r"(?:(?:send|text|message|get) me|(?:brief|update) me (?:on|about|with)) (?=\S)", re.IGNORECASE)
_COMMAND = re.compile(r"/\w+(?:\s|$)")


def check_length(kind: ScheduleKind, length: int) -> None:
    if length > MAX_TASK_CHARS:
        raise TooLargeError(f"A {kind} has at most {MAX_TASK_CHARS:,} characters. Make it shorter.")


def checked_task(kind: ScheduleKind, task: str) -> str:
    check_length(kind, len(task))
    if kind == "reminder":
        return task
    if _COMMAND.match(task):
        raise InputError("A scheduled task cannot be a command. Put it in plain words, like “weather forecast”.")
    # The sending is the timetable's part, and "me" would make the rest look too personal to search for.
    return task[found.end() :] if (found := _SEND_ME.match(task)) else task


def entry(kind: ScheduleKind, task: str, timing: Timing, now: datetime) -> Entry:
    return Entry(kind, checked_task(kind, task), timing.rule, timing.first, zone_name(now))
