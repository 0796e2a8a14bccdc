"""For a question about the owner's own past: their own words, as dated sources that the answer is checked against."""

import re
from datetime import datetime

from core.evidence import Page
from core.text import fold, terms
from nodes.progress import announce
from nodes.services import Services
from nodes.state import ChatState, Lookup

ADDRESS = "penny:message/"
MAX_SOURCES = 6

_ABOUT_THEM = re.compile(r"\babout me\W*$|\bwho am i\b")
_PROFILE = re.compile(r"\bmy (?:name|location|town|city|time ?zone)\b|\bwhere (?:do i live|am i)\b")
_TASTES = re.compile(r"\bwhat (?:\w+ )?do i (?:not )?(?:like|dislike|love|hate|enjoy)\W*$")
_LAST_SAID = frozenset(terms("say said ask asked tell told last earlier ago moment minute"))


async def recollect(services: Services, state: ChatState) -> ChatState:
    announce("Remembering…")
    text, now, memory = state["text"], state["situation"].now, services.memory
    private = state.get("mode") == "private"
    recalled = await services.recall.gather(
        text, now=now, exclude=[state.get("message_id", 0)], private=private, owner_only=True
    )
    facts = [(fact.message_id, fact.time, fact.quote) for fact in recalled.facts]
    if _ABOUT_THEM.search(fold(text)):
        facts = [(row.message_id, row.time, row.quote) for row in await memory.facts.current(limit=MAX_SOURCES)]
    said = [(message.id, message.time, message.text) for message in recalled.messages]
    if _LAST_SAID.issuperset(terms(text)) and not _ABOUT_THEM.search(fold(text)):
        last = await memory.messages.exchanges(1, private=private)
        said = [(each.question.id, each.question.time, each.question.text) for each in last]

    # A whole message says more than the quote that a fact took from it.
    whole = {message_id for message_id, _, _ in said[: MAX_SOURCES // 2]}
    best = [*said[: MAX_SOURCES // 2], *(fact for fact in facts if fact[0] not in whole), *said[MAX_SOURCES // 2 :]]
    pages: dict[object, Page] = {}
    for message_id, time, words in best:
        pages.setdefault(message_id or words, _page(message_id, time.astimezone(now.tzinfo), words))
    page_ids = await memory.pages.add([*await _standing(services, state), *list(pages.values())[:MAX_SOURCES]])
    return {"lookups": [Lookup(kind="memory", query="", topic=text[:300], page_ids=page_ids, settled=True)]}


def _page(message_id: int | None, time: datetime, words: str) -> Page:
    title = f"You told me on {time:%A} {time.day} {time:%B %Y}"
    return Page(url=f"{ADDRESS}{message_id or ''}", title=title, text=words, published=time.date(), kind="message")


async def _standing(services: Services, state: ChatState) -> list[Page]:
    """The profile and the preferences, if they are what is asked for."""
    asked, profile = fold(state["text"]), state["situation"].profile
    everything = _ABOUT_THEM.search(asked)
    lines = []
    if profile.name and (everything or _PROFILE.search(asked)):
        lines.append(f"Your name is {profile.name}. You live in {profile.location}, in the time zone {profile.zone}.")
    if everything or _TASTES.search(asked):
        for valence in ("like", "dislike"):
            if rows := await services.memory.preferences.listed(valence, limit=20):
                lines.append(f"You {valence} {', '.join(row.topic for row in rows)}.")
    return [Page(url="penny:profile", title="Your profile", text="\n\n".join(lines), kind="message")] * bool(lines)
