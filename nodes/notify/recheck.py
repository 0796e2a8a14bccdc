"""Has the owner moved on since the seed? "Looking for a flat", and later "signed the lease", means no more flats."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from core.errors import ModelError
from core.text import sentences, shorten, terms
from memory.schema import MessageRow, ThoughtRow
from nodes.history.prompting import prompt
from nodes.notify.choosing import closeness
from nodes.notify.outlook import take_stock
from nodes.notify.state import NotifyState
from nodes.outages import decided
from nodes.planning.intent import Intent, intent_of, is_pasted
from nodes.progress import announce
from nodes.services import Services

_MOVED_ON = "you seem to have moved on"
_SHOWN_REMARKS = 12
_REMARK_CHARS = 240
_SENTENCES_A_MESSAGE = 12
_COMPARED_REMARKS = 200

_FIRST_PERSON = re.compile(r"\b(?:i|we|my|our)\b", re.IGNORECASE)
_CHANGE = re.compile(
    r"\b(?:signed|bought|found|booked|ordered|sold|got|chose|picked|accepted|decided|settled|moved|fixed|solved|sorted"
    r"|finished|done|over|cancell?ed|called off|stop(?:ped)?|quit|g[ai]ven? up|went with|no (?:longer|more)|any ?more"
    r"|enough|already|never ?mind|lost interest|tired of|sick of|died|passed away)\b",
    re.IGNORECASE,
)


class Recheck(BaseModel):
    verdict: Literal["unsure", "over", "wanted"]
    remark: int


@dataclass(frozen=True)
class Remark:
    text: str
    message_id: int
    private: bool


def remarks_in(messages: Sequence[MessageRow]) -> list[Remark]:
    """What may be news of the owner. Greetings, tasks, pasted text and questions about the world are not."""
    return [
        Remark(shorten(sentence, _REMARK_CHARS), message.id, message.kind == "private")
        for message in messages
        if not is_pasted(message.text)
        for sentence in sentences(message.text.removeprefix("/private "))[:_SENTENCES_A_MESSAGE]
        if _is_news(sentence)
    ]


def _is_news(sentence: str) -> bool:
    intent = intent_of(sentence)
    if intent in (Intent.STATEMENT, Intent.KEYWORDS, Intent.SMALL_TALK) and _CHANGE.search(sentence):
        return True
    if intent is Intent.SMALL_TALK or not terms(sentence):
        return False
    return intent in (Intent.STATEMENT, Intent.KEYWORDS) or bool(_FIRST_PERSON.search(sentence))


def _signs(remark: Remark, subject: str) -> int:
    """Of two: that it tells of a change, and that it names the subject."""
    return bool(_CHANGE.search(remark.text)) + (not set(terms(subject)).isdisjoint(terms(remark.text)))


async def recheck(services: Services, state: NotifyState) -> NotifyState:
    """One thought a step, so that an interruption costs one call at most."""
    first, *rest = state["candidates"]
    if not (found := (await take_stock(services)).among([first])):
        return {"candidates": rest}
    try:
        objection = await _objection(services, found[0])
    except ModelError:
        waits = "one waits for a model, to be checked against what you said since"
        return {"candidates": rest, "dropped": [*state["dropped"], waits]}
    if not objection:
        return {"cleared": True}
    await services.memory.notices.withdraw({first: objection})
    return {"candidates": rest, "dropped": [*state["dropped"], objection]}


async def _objection(services: Services, thought: ThoughtRow) -> str | None:
    store = services.memory.rechecks
    since = await store.since(thought)
    if since.settled:
        return _MOVED_ON
    if not (remarks := remarks_in(since.messages)):
        return None
    subject = thought.seed or thought.title
    if not (await services.model.status()).local:
        if any(remark.private and _signs(remark, subject) == 2 for remark in remarks):
            return _MOVED_ON
        remarks = [remark for remark in remarks if not remark.private]
        subject = thought.title if since.private_seed else subject
        if not remarks:
            return None

    announce("Checking a thought against what you said since…")
    embeds = await services.embedder.is_local() or not (since.private_seed or any(each.private for each in remarks))
    shown = await _likeliest(services, remarks, subject, embeds=embeds)
    listed = "\n".join(f"{number}. {remark.text}" for number, remark in enumerate(shown, 1))
    asked = prompt("notify_recheck", subject=shorten(subject, _REMARK_CHARS), remarks=listed)
    reply = await decided(services.model, asked, Recheck, "recheck")
    if not reply or reply.verdict == "unsure":
        return "I could not tell whether you still want it"
    if reply.verdict == "wanted":
        await store.mark(thought, since.messages[-1].id, settled=False)
        return None
    # A small model's whim may cost one thought. To close the whole seed, it must point at words that could mean so.
    if 1 <= reply.remark <= len(shown) and _signs(ending := shown[reply.remark - 1], subject):
        await store.mark(thought, ending.message_id, settled=True)
    return _MOVED_ON


async def _likeliest(services: Services, remarks: list[Remark], subject: str, *, embeds: bool) -> list[Remark]:
    """As many as a small model can weigh, in the order in which they were said."""
    if len(remarks) <= _SHOWN_REMARKS:
        return remarks
    pool = sorted(remarks, key=lambda each: (-_signs(each, subject), -each.message_id))[:_COMPARED_REMARKS]
    near = await closeness(services.embedder if embeds else None, [remark.text for remark in pool], [subject])
    odds = {remark: _signs(remark, subject) + 2 * closest for remark, closest in zip(pool, near, strict=True)}
    return sorted(sorted(odds, key=lambda remark: -odds[remark])[:_SHOWN_REMARKS], key=remarks.index)
