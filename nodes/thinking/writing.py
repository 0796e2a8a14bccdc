"""She reflects on what she read, decides whether it is worth a word, and writes it up."""

import asyncio
from typing import Literal, cast

from pydantic import BaseModel

from core.errors import ModelError
from core.models import Prompt
from core.text import shorten
from nodes.outages import decided, insist
from nodes.progress import announce
from nodes.prompts import fill
from nodes.prompts.parts import repair_request, tagged_sources
from nodes.services import Services
from nodes.thinking.pruning import fair_title, only_confirmed
from nodes.thinking.research import covered, why_no_evidence
from nodes.thinking.state import Ending, ThinkingState
from nodes.verify import verify_draft

_REPLY_TOKENS = 250
_KNOWN_CHARS = 600


class Verdict(BaseModel):
    decision: Literal["stay silent", "share"] = "stay silent"
    title: str = ""


async def reflect(services: Services, state: ThinkingState) -> ThinkingState:
    seed = state["seed"]
    if not state["evidence"]:
        return {"ending": why_no_evidence(seed, state["lookups"])}
    announce("Reflecting…")
    try:
        reflection = await _written(services, await _prompt(services, state, fill("think_reflect")), "reflect")
        asked = await _prompt(services, state, fill("think_decide", reflection=reflection))
        verdict = await decided(services.model, asked, Verdict, "think: decide") if reflection else None
    except ModelError as error:
        return {"ending": Ending(reason=str(error), outage=True)}
    if not verdict:
        return {"ending": Ending(reason=f"The model could make nothing of what I read on “{seed.topic}”.")}
    if verdict.decision != "share":
        return {"ending": Ending(reason=f"I read up on “{seed.topic}”, and found nothing new worth telling.")}
    return {"reflection": reflection, "title": verdict.title, "repairing": False}


async def write(services: Services, state: ThinkingState) -> ThinkingState:
    repairing = state["repairing"]
    announce("Putting a sentence right…" if repairing else "Writing…")
    repair = repair_request(state["checked"]) if repairing else ""
    prompt = await _prompt(services, state, fill("think_write", reflection=state["reflection"], repair=repair))
    try:
        draft = await _written(services, prompt, "repair" if repairing else "write")
    except ModelError as error:
        return {"draft": None} if repairing else {"ending": Ending(reason=str(error), outage=True)}
    if draft or repairing:
        return {"draft": draft}
    return {"ending": Ending(reason=f"The model could not write up what I read on “{state['seed'].topic}”.")}


async def verify(services: Services, state: ThinkingState) -> ThinkingState:
    """The check that answers get, but nobody asked for a thought, so what fails is cut and not marked."""
    result = cast("ThinkingState", await verify_draft(services, state))
    if result["repairing"]:
        return result
    answer = (result.get("checked") or state["checked"]).answer
    stored = await services.memory.pages.get(passage.page_id for passage in state["evidence"])
    by_url = {page.url: page for page in stored.values()}
    pages = {source.n: by_url[source.url] for source in answer.sources}
    write_up = await asyncio.to_thread(only_confirmed, answer.text, pages, state["today"])
    if not write_up:
        reason = f"The sources did not bear out what I wrote on “{state['seed'].topic}”, so I dropped it."
        return {**result, "ending": Ending(reason=reason)}
    cited = [by_url[source.url] for source in write_up.sources]
    return {
        **result,
        "write_up": write_up,
        "title": await asyncio.to_thread(fair_title, state["title"], write_up, cited),
    }


async def _prompt(services: Services, state: ThinkingState, task: str) -> Prompt:
    """All three calls begin alike, so that a local model reads the sources once."""
    seed = state["seed"]
    pages = await services.memory.pages.get(passage.page_id for passage in state["evidence"])
    known = shorten(seed.known.replace("<", "‹"), _KNOWN_CHARS)
    shared = fill(
        "think_sources",
        sources=tagged_sources(state["evidence"], pages),
        today=f"{state['today']:%d %B %Y}",
        topic=seed.topic,
        covered=await covered(services, seed),
    )
    follow_up = [fill("think_follow_up", since=f"{seed.since:%d %B %Y}", known=known)] if known else []
    return Prompt(fill("think"), (), "\n\n".join([shared, *follow_up, task]))


async def _written(services: Services, prompt: Prompt, purpose: str) -> str:
    """Empty if the model works, but not on this."""
    model = services.model
    written = await insist(model, lambda: model.write(prompt, purpose=f"think: {purpose}", reply_tokens=_REPLY_TOKENS))
    if not written:
        return ""
    # Half a sentence can pass the check and still mislead.
    return written.text[: written.text.rfind(". ") + 1] if written.cut_off else written.text
