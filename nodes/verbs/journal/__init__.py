"""The journal verb. No model writes or reads any of it."""

from datetime import date
from functools import partial
from typing import Annotated, Any, Literal

from core.errors import InputError
from core.hours import DAY
from core.messages import Answer
from memory.journal import Journal
from memory.schema.journal import JournalRow
from nodes.verbs.journal import figures, wording
from nodes.verbs.journal.days import Day, day_meant, days_of
from nodes.verbs.journal.entry import Entry
from nodes.verbs.journal.speech import request_in
from nodes.verbs.verb import Arguments, Request, Verb, also_called, at_most
from tools.verbs import Action, Outcome

_ACTIONS = {"add": "write", "log": "write", "show": "read", "trend": "trends", "week": "review", "weekly": "review"}


class JournalArguments(Arguments, frozen=True):
    """The user's own diary: add to a day, read one, 30-day trends, weekly review. Scores are 1 to 5, only if given."""

    action: Annotated[Literal["write", "read", "trends", "review"], also_called(_ACTIONS)]
    date: Annotated[str, at_most(60)] = ""
    entry: Entry | None = None


async def days_up_to(journal: Journal, last: date, count: int) -> list[Day]:
    """Those of the `count` days that have an entry."""
    return days_of(await journal.between(last - (count - 1) * DAY, last))


async def _prepare(request: Request, arguments: JournalArguments) -> Action:
    now = await request.services.now()
    day, today = day_meant(arguments.date, now), now.date()
    if arguments.action != "write":
        text, look = _LOOKS[arguments.action]
        return Action(f"{text} {day}", "reads", partial(look, request.services.memory.journal, day, today))
    if not (entry := arguments.entry) or not (given := entry.model_dump(exclude_defaults=True)):
        raise InputError("There is nothing to write. Give an entry, such as “mood 4, win: fixed the gate”.")
    lines = (f"{name}: {'; '.join(value) if isinstance(value, list) else value}" for name, value in given.items())
    text = "\n".join([f"Add to the journal for {day}:", *lines])
    return Action(text, "changes", partial(_write, request, entry, day, today))


async def _write(request: Request, entry: Entry, day: date, today: date) -> Outcome:
    journal = request.services.memory.journal
    await journal.add(JournalRow(day=day, origin="owner", message_id=request.message_id, **entry.model_dump()))
    # The audit log keeps this outcome, so it repeats nothing that other messages brought, which may be forgotten.
    [added] = days_of([JournalRow(day=day, **entry.model_dump())])
    text = f"Added to your journal for {wording.of_day(added, today)}"
    return _private(text, {"date": day.isoformat(), "entry": added.model_dump(mode="json")})


async def _read(journal: Journal, day: date, today: date) -> Outcome:
    data: dict[str, Any] = {"date": day.isoformat(), "entry": None}
    if found := await days_up_to(journal, day, 1):
        return _private(wording.of_day(found[0], today), data | {"entry": found[0].model_dump(mode="json")})
    earlier = await journal.days_before(day, 1)
    hint = f"`/journal read {earlier[0]}` shows the last one before it." if earlier else wording.HOW_TO_WRITE
    return _private(f"Your journal has no entry for {wording.named(day, today)}. {hint}", data)


async def _trends(journal: Journal, last: date, today: date) -> Outcome:
    trends = figures.trends(await days_up_to(journal, last, figures.TREND_DAYS), last)
    return _private(wording.of_trends(trends, today), trends.model_dump(mode="json"))


async def _review(journal: Journal, last: date, today: date) -> Outcome:
    review = figures.review(await days_up_to(journal, last, 2 * figures.WEEK_DAYS), last)
    return _private(wording.of_review(review, today), review.model_dump(mode="json"))


def _private(text: str, data: dict[str, Any]) -> Outcome:
    return Outcome(answer=Answer(text=text), data=data, private=True)


_LOOKS = {
    "read": ("Read the journal for", _read),
    "trends": ("Work out the journal's trends up to", _trends),
    "review": ("Review the journal's week up to", _review),
}

JOURNAL = Verb("journal", JournalArguments, _prepare, lambda text, _: request_in(text))
