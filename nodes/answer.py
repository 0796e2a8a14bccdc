"""The model writes a draft, which is streamed as it grows."""

import html
import re
from collections.abc import Mapping, Sequence

from langgraph.config import get_stream_writer

from core.errors import ModelError
from core.evidence import Page
from core.messages import Draft
from core.models import Prompt, count_tokens
from core.text import shorten
from nodes.personas import persona
from nodes.progress import announce
from nodes.prompts import fill
from nodes.selection.packing import in_reading_order
from nodes.services import Services
from nodes.state import ChatState, Checked, Passage, Situation

_WRITING_ALLOWANCE = 4
_SMALL_TALK_TOKENS = 150
_FAILURES_SHOWN = 4
_FAILURES_CHARS = 280
"""Shared by the sentences that are quoted. The rest of a repair's prompt is the answer's, and so is cached."""
_BEFORE_CHARS = 600

# A page's own footnote marks would be taken for source numbers, and its tags for ours or for the model's.
_MISLEADING = re.compile(r"\[\d{1,3}\]|</?(?:source|message|memory)\b[^<>]{0,200}>?|<\|[^<>]{0,40}\|>", re.IGNORECASE)


async def answer(services: Services, state: ChatState) -> ChatState:
    if state["model_problem"]:
        return {"draft": None}
    repairing = state.get("repairing", False)
    situation = state["situation"]
    prompt = Prompt(persona(services), situation.history, await _task(services, state))
    tokens = await reply_tokens(services, state)
    remarks = list(state["remarks"])
    if count_tokens(state["text"]) + tokens > (await services.model.status()).window * 0.9:
        remarks.append("Your message is too long for the model's window, so I saw only its start and its end.")

    announce("Putting a sentence right…" if repairing else "Writing…")
    stream = get_stream_writer()
    try:
        written = await services.model.write(
            prompt,
            purpose="repair" if repairing else "answer",
            reply_tokens=tokens,
            on_text=lambda text: stream(Draft(text=text)),
        )
    except ModelError as error:
        return {"draft": None, "model_problem": str(error)}
    if written.cut_off and not repairing:
        remarks.append("I ran out of room there. /config ANSWER_MAX_TOKENS allows longer answers.")
    return {"draft": written.text, "remarks": remarks}


def numbered(evidence: Sequence[Passage]) -> dict[int, int]:
    """The page behind each source number that the model sees."""
    return dict(enumerate(dict.fromkeys(passage.page_id for passage in evidence), 1))


async def _task(services: Services, state: ChatState) -> str:
    about = _about(state["situation"], personal=state["route"] not in ("search", "earlier"))
    # A question about their past is answered from their own words alone.
    notes = state["situation"].notes if state["route"] not in ("memory", "sums", "rework") else ""
    if not (evidence := state.get("evidence")):
        if (before := state["situation"].last_briefing) and state["route"] != "sums":
            notes = f"{notes}\n{fill('again', before=shorten(before, _BEFORE_CHARS))}\n"
        return f"{notes}\n{fill(state['route'], text=state['text'], about=about)}{_repair(state)}".lstrip()
    pages = await services.memory.pages.get(passage.page_id for passage in evidence)
    sources = f"{notes}\n{tagged_sources(evidence, pages)}".lstrip()
    prompt = state["route"] if state["route"] in ("memory", "document", "rework", "library") else "answer"
    return fill(prompt, sources=sources, about=about, text=state["text"], repair=_repair(state))


def tagged_sources(evidence: Sequence[Passage], pages: Mapping[int, Page]) -> str:
    texts = in_reading_order(evidence)
    blocks = []
    for number, page_id in numbered(evidence).items():
        page = pages[page_id]
        title = html.escape(shorten(page.title, 80).replace('"', "'"), quote=False)
        dated = f' date="{page.published}"' if page.published else ""
        body = as_material("\n".join(texts[page_id]))
        blocks.append(f'<source number="{number}" title="{title}"{dated}>\n{body}\n</source>')
    return "\n".join(blocks)


def as_material(text: str) -> str:
    """Fit to stand between source tags."""
    return _MISLEADING.sub("", text)


def _about(situation: Situation, *, personal: bool) -> str:
    """Their name and town would only skew an answer from the web."""
    about = f"It is {situation.now:%A %d %B %Y, %H:%M}."
    if personal and situation.profile.name:
        where = f", who lives in {situation.profile.location}" if situation.profile.location else ""
        about += f" You are talking to {situation.profile.name}{where}."
    return about


def _repair(state: ChatState) -> str:
    return repair_request(state["checked"]) if state.get("repairing") else ""


def repair_request(checked: Checked) -> str:
    failures = checked.failures[:_FAILURES_SHOWN]
    lines = [f"- “{shorten(text, _FAILURES_CHARS // len(failures))}”: {why}" for text, why in failures]
    return "\n\n" + fill("repair", failures="\n".join(lines))


async def reply_tokens(services: Services, state: ChatState) -> int:
    tokens = services.parameters.answer_max_tokens
    if state["route"] == "chat":
        tokens = min(tokens, _SMALL_TALK_TOKENS)
    elif state["route"] in ("write", "private", "rework"):
        tokens *= _WRITING_ALLOWANCE
    return min(tokens, (await services.model.status()).window * 2 // 5)
