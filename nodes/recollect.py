"""For a question about the owner's own past: their own words, as dated sources that the answer is checked against."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from core.evidence import Page
from core.text import fold, terms
from memory.recall.periods import periods_in
from nodes.planning.intent import Intent, follows_up, intent_of, own_words, refers_back, subject_of
from nodes.progress import announce
from nodes.services import Services
from nodes.state import ChatState, Lookup

ADDRESS = "penny:message/"
MAX_SOURCES = 6

_ABOUT_THEM = re.compile(r"\babout me\W*$|\bwho am i\b")
_PROFILE = re.compile(r"\bmy (?:name|location|town|city|time ?zone)\b|\bwhere (?:do i live|am i)\b")
_TASTES = re.compile(r"\bwhat (?:\w+ )?do i (?:not )?(?:like|dislike|love|hate|enjoy)\W*$")
_ABOUT_ASKING = re.compile(r"\b(?:ask|talk|discuss|question)")
_SUBJECT = re.compile(r".*\b(?:about|on|for|up) (.+)")
_CORRECTS = re.compile(r"\W*(?:actually|correction|sorry|oops|no\b|wait|i meant|scratch that|my mistake|i was wrong)")
_CORRECTED_WITHIN = timedelta(minutes=30)
_LAST_SAID = frozenset(terms("say said ask asked tell told last earlier ago moment minute"))


@dataclass(frozen=True)
class _Told:
    message_id: int | None
    time: datetime
    words: str
    corrected: bool = False


async def recollect(services: Services, state: ChatState) -> ChatState:
    announce("Remembering…")
    situation, asked = state["situation"], own_words(state["text"])
    if situation.last_recollected and follows_up(asked) and (refers_back(asked) or not subject_of(asked)):
        asked = situation.last_recollected
    told = await _with_corrections(services, await _told(services, state, asked))
    page_ids = await services.memory.pages.add(await _pages(services, state, told))

    periods, _ = periods_in(asked[:300], situation.now)
    other_days = told and periods and not any(each.time in period for each in told for period in periods)
    return {
        "lookups": [Lookup(kind="memory", query="", topic=asked[:300], page_ids=page_ids, settled=True)],
        "remarks": ["I found nothing from the time that you named. This is from other days."] * bool(other_days),
    }


async def own_pages(services: Services, state: ChatState, asked: str) -> list[Page]:
    """What the owner has said on it, the best first, after the profile if that is asked for."""
    return await _pages(services, state, await _with_corrections(services, await _told(services, state, asked)))


async def _told(services: Services, state: ChatState, asked: str) -> list[_Told]:
    """The best first."""
    memory, private = services.memory, state.get("mode") == "private"
    if _ABOUT_THEM.search(fold(asked)):
        return [_Told(row.message_id, row.time, row.quote) for row in await memory.facts.current(limit=MAX_SOURCES)]
    if _LAST_SAID.issuperset(terms(asked)):
        asked_last = [each.question for each in await memory.messages.exchanges(50, private=private) if each.question]
        return [_Told(message.id, message.time, message.text) for message in asked_last[-1:]]

    gather = partial(
        services.recall.gather,
        now=state["situation"].now,
        exclude=[state.get("message_id", 0)],
        private=private,
        owner_only=True,
    )
    recalled = await gather(asked)
    if not (recalled.messages or recalled.facts) and (subject := _SUBJECT.search(asked[:300])):
        recalled = await gather(f"What did I say about {subject[1]}")
    # A question tells her nothing, unless what they asked is the point.
    no_evidence = [Intent.OWN_PAST] + [Intent.QUESTION] * (not _ABOUT_ASKING.search(fold(asked)))
    said = [_Told(one.id, one.time, one.text) for one in recalled.messages if intent_of(one.text) not in no_evidence]
    first, rest = said[: MAX_SOURCES // 2], said[MAX_SOURCES // 2 :]
    # A whole message says more than the quote that a fact took from it.
    whole = {each.message_id for each in said}
    facts = [_Told(fact.message_id, fact.time, fact.quote) for fact in recalled.facts if fact.message_id not in whole]
    return [*first, *facts, *rest][:MAX_SOURCES]


async def _with_corrections(services: Services, told: list[_Told]) -> list[_Told]:
    """A correction goes before what it corrects, even where it shares no word with the question."""
    ids = [each.message_id for each in told if each.message_id]
    following = await services.memory.messages.said_next(ids, _CORRECTED_WITHIN)
    corrections = {
        message_id: _Told(said.id, said.time, said.text)
        for message_id, said in following.items()
        if _CORRECTS.match(fold(said.text))
    }
    for message_id, fact in (await services.memory.facts.replacing(ids)).items():
        corrections[message_id] = _Told(fact.message_id, fact.time, fact.quote)
    ordered: list[_Told] = []
    for each in told:
        correction = corrections.get(each.message_id or 0)
        ordered += [correction, replace(each, corrected=True)] if correction else [each]
    return ordered


async def _pages(services: Services, state: ChatState, told: list[_Told]) -> list[Page]:
    once = {each.message_id or each.words: _page(each, state["situation"].now) for each in told}
    return [*await _standing(services, state), *once.values()]


def _page(told: _Told, now: datetime) -> Page:
    time = told.time.astimezone(now.tzinfo)
    title = f"You told me on {time:%A} {time.day} {time:%B %Y}" + ", and updated it later" * told.corrected
    url = f"{ADDRESS}{told.message_id or ''}"
    return Page(url=url, title=title, text=told.words, published=time.date(), kind="message")


async def _standing(services: Services, state: ChatState) -> list[Page]:
    """The profile and the preferences, if they are what is asked for."""
    asked, profile = fold(state["text"]), state["situation"].profile
    everything = _ABOUT_THEM.search(asked)
    lines = []
    if profile.name and (everything or _PROFILE.search(asked)):
        home = f" You live in {profile.location}, in the time zone {profile.zone}." * bool(profile.location)
        lines.append(f"Your name is {profile.name}.{home}")
    if everything or _TASTES.search(asked):
        for valence in ("like", "dislike"):
            if rows := await services.memory.preferences.listed(valence, limit=20):
                lines.append(f"You {valence} {', '.join(row.topic for row in rows)}.")
    return [Page(url="penny:profile", title="Your profile", text="\n\n".join(lines), kind="message")] * bool(lines)
