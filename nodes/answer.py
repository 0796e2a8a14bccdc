"""The model writes a draft, which is streamed as it grows."""

from langgraph.config import get_stream_writer

from core.errors import ModelError
from core.messages import Draft
from core.models import Prompt, count_tokens
from core.text import shorten
from nodes.personas import persona
from nodes.progress import announce
from nodes.prompts import fill
from nodes.prompts.parts import repair_request, tagged_sources
from nodes.services import Services
from nodes.state import ChatState, Situation

_WRITING_ALLOWANCE = 4
_SMALL_TALK_TOKENS = 150
_BEFORE_CHARS = 600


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


async def _task(services: Services, state: ChatState) -> str:
    situation, evidence = state["situation"], state.get("evidence")
    about = _about(situation, personal=state["route"] not in ("search", "earlier"))
    notes = situation.notes_beside_sources if evidence else situation.notes
    # A question about their past is answered from their own words alone.
    if state["route"] in ("memory", "sums", "rework"):
        notes = ""
    if not evidence:
        if (before := situation.last_briefing) and state["route"] != "sums":
            notes = f"{notes}\n{fill('again', before=shorten(before, _BEFORE_CHARS))}\n"
        return f"{notes}\n{fill(state['route'], text=state['text'], about=about)}{_repair(state)}".lstrip()
    pages = await services.memory.pages.get(passage.page_id for passage in evidence)
    sources = f"{notes}\n{tagged_sources(evidence, pages)}".lstrip()
    prompt = state["route"] if state["route"] in ("memory", "document", "rework", "library") else "answer"
    return fill(prompt, sources=sources, about=about, text=state["text"], repair=_repair(state))


def _about(situation: Situation, *, personal: bool) -> str:
    """Their name and town would only skew an answer from the web."""
    about = f"It is {situation.now:%A %d %B %Y, %H:%M}."
    if personal and situation.profile.name:
        where = f", who lives in {situation.profile.location}" if situation.profile.location else ""
        about += f" You are talking to {situation.profile.name}{where}."
    return about


def _repair(state: ChatState) -> str:
    return repair_request(state["checked"]) if state.get("repairing") else ""


async def reply_tokens(services: Services, state: ChatState) -> int:
    tokens = services.parameters.answer_max_tokens
    if state["route"] == "chat":
        tokens = min(tokens, _SMALL_TALK_TOKENS)
    elif state["route"] in ("write", "private", "rework"):
        tokens *= _WRITING_ALLOWANCE
    return min(tokens, (await services.model.status()).window * 2 // 5)
