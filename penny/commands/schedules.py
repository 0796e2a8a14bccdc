"""`/schedule`, `/remind`, `/snooze` and `/unschedule`, and the answer to her question "When?"."""

import re
from datetime import datetime, timedelta

from pydantic import BaseModel

from core.errors import InputError
from core.markup import escape
from core.messages import Answer
from core.text import shorten, terms
from memory.inbox import Result, Waiting
from memory.schedules import ASKED, MAX_TASK_CHARS
from memory.schema import ScheduleKind, ScheduleRow
from nodes.services import Services
from nodes.timing.asking import reworded
from nodes.timing.phrases import Said
from nodes.timing.request import Request, own_part, read_request, read_timing
from nodes.timing.speech import TIME_IS_UP, WAKE_UP, reminder_in, snoozed_for
from nodes.timing.timing import UnclearError, timing_of
from nodes.timing.vocabulary import plain, tidy
from nodes.timing.wording import described, local
from penny.commands.call import Call, Command
from penny.timetable.entries import check_length, checked_task, entry

_TIMING_CHARS = 200
_SNOOZE = Said(delay=10 * 60)
_SNOOZED_WITHIN = timedelta(days=1)
_JUST_SENT = timedelta(hours=1)
"""For that long, "remind me again at 5pm" means the last reminder."""
_THE_SAME = re.compile(r"(?:it|that|this)? ?(?:again)?", re.IGNORECASE)
_EXAMPLES = {"task": "/schedule daily 9am weather forecast", "reminder": "/remind in 20 minutes move the car"}
_NONE = f"You have no schedules or reminders. Try `{_EXAMPLES['task']}`, or `{_EXAMPLES['reminder']}`."
_DROPPED = re.compile(r"(?:never ?mind|cancel|skip|no|forget (?:it|that)|leave it)(?: it| that|,? thanks)?\W*")
_NOUNS = frozenset(terms("schedule scheduled task reminder number one please every"))


class _Unfinished(BaseModel):
    """A request that waits for its timing. It is kept as its turn's trace, where forgetting reaches it."""

    kind: ScheduleKind
    task: str
    said: Said


async def _schedule(call: Call) -> str | Result:
    return await _set(call, "task")


async def _remind(call: Call) -> str | Result:
    return await _set(call, "reminder")


async def _set(call: Call, kind: ScheduleKind) -> str | Result:
    services, now = call.services, await call.services.now()
    if call.text.lower() in ("", "list"):
        return _listed(await services.memory.schedules.all(now), now)
    check_length(kind, len(call.text) - _TIMING_CHARS)
    text = re.sub(r"(?i)^me\b\s*", "", call.text) if kind == "reminder" else call.text
    request = read_request(text, reminder=kind == "reminder")
    if request.objection:
        raise InputError(request.objection)
    if request.unread:
        if understood := await reworded(services, text, now):
            request = understood
        elif kind == "reminder" and (subject := own_part(text)):
            request = Request(subject)
        else:
            raise InputError(f"I couldn't make out the time, so nothing is set. Put it like this: {_EXAMPLES[kind]}")
    task = request.task
    if kind == "task" and (words := reminder_in(task)) is not None:
        kind, task = "reminder", re.sub("(?i)^(?:to|about|that) ", "", words)
    may_put_off = kind == "reminder" and not request.said.repeats and _THE_SAME.fullmatch(task)
    if may_put_off and (again := await _again(call, request.said, _JUST_SENT)):
        return again
    if not task:
        raise InputError(f"Say what for as well, like this: {_EXAMPLES[kind]}")
    unfinished = _Unfinished(kind=kind, task=checked_task(kind, task), said=request.said)
    return await _save(services, unfinished, call.message_id, now)


async def _snooze(call: Call) -> Result:
    if not (said := snoozed_for(call.text[:_TIMING_CHARS]) if call.text else _SNOOZE):
        raise InputError("I can't tell how long that is. Try /snooze 20 minutes, or /snooze until 6pm.")
    if not (again := await _again(call, said, _SNOOZED_WITHIN)):
        raise InputError("No reminder has come in the last day, so there is none to snooze. /remind sets one.")
    return again


async def _again(call: Call, said: Said, within: timedelta) -> Result | None:
    """Sets the last reminder once more, in place of any earlier snooze of it. A repeat goes on as it was."""
    schedules, now = call.services.memory.schedules, await call.services.now()
    if not (last := await schedules.last_reminder(within)):
        return None
    task, sent_in = last
    since = [row for row in await schedules.all(now) if sent_in < (row.message_id or 0) != call.message_id]
    result = await _save(call.services, _Unfinished(kind="reminder", task=task, said=said), call.message_id, now)
    if result.outcome != ASKED:
        await schedules.remove([row.id for row in since if (row.kind, row.task, row.rule) == ("reminder", task, None)])
    return result


async def take_timing(services: Services, message: Waiting) -> Result | None:
    """None unless she has just asked when, and `message` says so."""
    if message.kind != "chat" or len(message.text) > _TIMING_CHARS:
        return None
    if not (trace := await services.memory.schedules.open_question(message.channel, message.id)):
        return None
    if _DROPPED.fullmatch(plain(tidy(message.text))):
        return Result(Answer(text="All right, nothing is set."), "done")
    if not (reply := read_timing(message.text)):
        return None
    unfinished = _Unfinished.model_validate(trace)
    unfinished.said = unfinished.said.answered(reply)
    return await _save(services, unfinished, message.id, await services.now())


async def _save(services: Services, wanted: _Unfinished, message_id: int | None, now: datetime) -> Result:
    try:
        timing = timing_of(wanted.said, now)
    except UnclearError as question:
        await services.memory.runs.save_trace(wanted.model_dump(mode="json", exclude_none=True))
        return Result(Answer(text=f"Nothing is set yet. {question}"), ASKED)
    row = await services.memory.schedules.add(entry(wanted.kind, wanted.task, timing, now), message_id)
    opening = "I'll remind you" if row.kind == "reminder" else "Scheduled"
    if services.is_trial:
        opening = f"This is a test, so it will never arrive. The {row.kind} would be"
    text = (
        f"{opening}: {escape(row.task)}\n\n{_when(row, now)} ({escape(str(now.tzinfo))}). "
        f"`/unschedule {row.number}` cancels it."
    )
    return Result(Answer(text=text), "done")


async def _unschedule(call: Call) -> str:
    schedules, now = call.services.memory.schedules, await call.services.now()
    rows = await schedules.all(now)
    if not rows:
        return _NONE
    if not call.text:
        return f"{_listed(rows, now)}\n\nSend `/unschedule NUMBER` to cancel one."
    chosen, is_clear = _meant(plain(tidy(call.text[:MAX_TASK_CHARS])), rows)
    if not is_clear:
        opening = "Which one? Send `/unschedule NUMBER`." if chosen else "None matches that, so I cancelled nothing."
        return f"{opening}\n\n{_listed(chosen or rows, now)}"
    await schedules.remove([row.id for row in chosen])
    rest = [row for row in rows if row not in chosen]
    cancelled = "; ".join(escape(shorten(" ".join(row.task.split()), 100)) for row in chosen)
    return f"Cancelled: {cancelled}\n\n{_listed(rest, now) if rest else 'Nothing else is scheduled.'}"


def _meant(text: str, rows: list[ScheduleRow]) -> tuple[list[ScheduleRow], bool]:
    """The schedules that `text` could name, and whether it surely names them all."""
    if re.fullmatch(r"(?:(?:reminder|schedule|number)s? )*(?:#?\d{1,9}(?:[,.]? |,| and |\.?$))+", text):
        numbers = {int(number) for number in re.findall(r"\d+", text)}
        found = [row for row in rows if row.number in numbers]
        return (found, True) if len(found) == len(numbers) else ([], False)
    if "reminders" in text or re.search(r"\b(?:the|my|that) reminder$", text):
        rows = [row for row in rows if row.kind == "reminder"]
    wanted = set(terms(text)) - _NOUNS
    found = [row for row in rows if wanted <= set(terms(f"{row.task} {_also_known_as(row)}"))]
    everything = bool(re.match(r"all\b", text))
    return found, bool(found) and (everything or (len(found) == 1 and bool(terms(text))))


def _also_known_as(row: ScheduleRow) -> str:
    repeat = described(row.rule) if row.rule else ""
    hours = [int(hour) for hour in re.findall(r"(\d\d):\d\d", repeat)]
    clock = [f"{hour % 12 or 12}{'am morning' if hour < 12 else 'pm evening'}" for hour in hours]
    kind = "briefing" if row.kind == "task" else "timer alarm" * (row.task in (TIME_IS_UP, WAKE_UP))
    return " ".join([repeat, *clock, kind, "daily" * repeat.startswith("every day")])


def _listed(rows: list[ScheduleRow], now: datetime) -> str:
    lines = [
        f"- **{row.number}.** {row.kind.capitalize()}: {escape(shorten(' '.join(row.task.split()), 200))} · "
        f"{_when(row, now)}{' · failing' * row.failing}"
        for row in rows
    ]
    return "\n".join(lines) or _NONE


def _when(row: ScheduleRow, now: datetime) -> str:
    next_run = local(row.next_run, now)
    text = f"{escape(described(row.rule))}. Next: {next_run}" if row.rule else next_run
    return text[0].upper() + text[1:]


SCHEDULING = (
    Command("schedule", "[WHEN TASK]", "Have a question answered at set times, or list what is scheduled.", _schedule),
    Command("remind", "WHEN TEXT", "Have your own words sent back to you, once or again and again.", _remind),
    Command("snooze", "[HOW LONG]", "Have the last reminder again, in 10 minutes or when you say.", _snooze),
    Command("unschedule", "[NUMBER | WORDS | all]", "Cancel a schedule or a reminder.", _unschedule),
)
