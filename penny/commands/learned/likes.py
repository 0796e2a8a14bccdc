"""`/like`, `/dislike`, `/unlike` and `/undislike`."""

import re
from collections.abc import Sequence

from core.errors import InputError, TooLargeError
from core.text import counted
from memory.preferences import Opinion
from memory.schema import PreferenceRow, Valence
from nodes.history.likeness import same_topics, topic_terms
from nodes.history.wording import shown
from penny.commands.call import Call

MAX_TOPIC_CHARS = 200
LISTED = 100

_NUMBERS = re.compile(r"#?\d{1,9}(?:[ ,]{1,3}#?\d{1,9})*\.?")


async def add_or_list(valence: Valence, call: Call) -> str:
    services, store = call.services, call.services.memory.preferences
    if not (topic := _topic(call.text)):
        return _listing(valence, await store.listed(valence))
    [matches] = await same_topics(services.embedder, services.parameters, [(topic, valence)], await store.all())
    opinion = Opinion(topic, valence, "owner", services.clock.now(), call.message_id, [row.id for row in matches])
    if not (row := await store.add(opinion)):
        raise InputError("That was not saved, because a later message says otherwise. /memory shows which.")
    if row.mentions > 1:
        return f"I know that you {valence} {shown(row.topic)}: that makes {counted(row.mentions, 'mention')}."
    former = next((old for old in matches if old.valence != valence), None)
    change = f" That replaces your {former.valence} of {shown(former.topic)}." if former else ""
    return f"Noted: you {valence} {shown(row.topic)}.{change}"


async def remove(valence: Valence, call: Call) -> str:
    store = call.services.memory.preferences
    rows = await store.listed(valence)
    if not (wanted := _topic(call.text)) or not rows:
        return _listing(valence, rows)
    numbers = sorted({int(number) for number in re.findall(r"\d+", wanted)}) if _NUMBERS.fullmatch(wanted) else []
    if not numbers or numbers[0] < 1 or numbers[-1] > len(rows):  # "1984" may be a topic.
        numbers = _named(wanted, rows)
        if not numbers:
            raise InputError(
                f"None of your {valence}s matches that. Give words from one, or its number from 1 to {len(rows)}; "
                f"/{valence} lists them."
            )
        if len(numbers) > 1:
            choices = "\n".join(f"- `/un{valence} {n}`: {shown(rows[n - 1].topic)}" for n in numbers[:LISTED])
            return f"Several match. Which one do you mean?\n\n{choices}"
    chosen = [rows[number - 1] for number in numbers]
    await store.remove([row.id for row in chosen])
    removed = ", ".join(shown(row.topic) for row in chosen)
    return f"Removed: {removed}.\n\n{_listing(valence, await store.listed(valence))}"


def _topic(text: str) -> str:
    topic = " ".join(text.split()).rstrip(".!").strip('"“” ')
    if len(topic) > MAX_TOPIC_CHARS:
        raise TooLargeError(f"A topic can have {MAX_TOPIC_CHARS} characters. Shorten it, or use /remember.")
    return topic


def _named(wanted: str, rows: Sequence[PreferenceRow]) -> list[int]:
    """The numbers of the topics that are just these words, or else of those that hold them."""
    asked = set(topic_terms(wanted))
    topics = {number: set(topic_terms(row.topic)) for number, row in enumerate(rows, 1)}
    return [n for n in topics if asked == topics[n]] or [n for n in topics if asked < topics[n]]


def _listing(valence: Valence, rows: Sequence[PreferenceRow]) -> str:
    if not rows:
        return f"I know of nothing that you {valence}. Add something with `/{valence} TOPIC`."
    lines = [f"{n}. {shown(row.topic)} ({counted(row.mentions, 'mention')})" for n, row in enumerate(rows[:LISTED], 1)]
    more = f"\n\nAnd {len(rows) - LISTED:,} more, which `/memory WORDS` finds." if len(rows) > LISTED else ""
    return f"You {valence}:\n\n" + "\n".join(lines) + more
