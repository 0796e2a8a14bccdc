"""Turns each page that was read into one summary. A page never yields a fact or a preference."""

import asyncio
import re
from collections import defaultdict

from core.errors import ModelError
from core.evidence import Page
from core.models import count_tokens
from core.settings import OFF
from core.text import sentences, shorten
from nodes.grounding import check, without_invented_links
from nodes.history.prompting import prompt
from nodes.history.state import HistoryState
from nodes.outages import insist
from nodes.progress import announce
from nodes.services import Services
from tools.web import normalise

PAGE_CHARS = 7000
"""The most that is read of a page, from its top."""
SUMMARY_CHARS = 1200

_LEAD_CHARS = 600
_REPLY_TOKENS = 350
_PROSE_CHARS = 60
_TITLE_CHARS = 200
_TAG = re.compile(r"</?(?:p|page|(?:earlier_)?summary)>")
"""Small models copy the prompt's habit of tags."""


async def waiting_pages(services: Services) -> list[list[int]]:
    """The ids of each page's undigested copies, led by the last digested one, with which they are compared."""
    copies: dict[str, list[int]] = defaultdict(list)
    waiting: dict[str, None] = {}
    visits = await services.memory.knowledge.visits()
    urls = await asyncio.to_thread(lambda: [normalise(visit.url) for visit in visits])
    for visit, url in zip(visits, urls, strict=True):
        if visit.digested and url not in waiting:
            copies[url].clear()
        elif not visit.digested:
            waiting[url] = None
            copies[url] = copies[url] or [0]  # No row has this id.
        copies[url].append(visit.page_id)
    return [copies[url] for url in waiting]


async def summarise_pages(services: Services, state: HistoryState) -> HistoryState:
    memory, tally = services.memory, state["tally"]
    # A run that was killed in this step has done some of them.
    undone = {page_id for _, *ids in await waiting_pages(services) for page_id in ids}
    for number, (earlier_id, *ids) in enumerate(state["pages"], 1):
        stored = await memory.pages.get([earlier_id, ids[-1]])
        if ids[-1] not in undone or not (page := stored.get(ids[-1])):
            continue
        announce(f"Summarising page {number} of {len(state['pages'])}…")
        url, earlier = normalise(page.url), stored.get(earlier_id)
        known = await memory.knowledge.get(url)
        old = known.summary if known else ""
        if old and earlier and earlier.content[:PAGE_CHARS] == page.content[:PAGE_CHARS]:
            summary = old
        else:
            try:
                draft = await _draft(services, page, old)
            except ModelError as error:
                return {"pages": [], "tally": tally, "problem": str(error)}
            summary = await asyncio.to_thread(_summary, draft or "", page, old)
            tally = tally.plus(choked=draft is None)
        if await memory.knowledge.save(url, summary, ids, builds_on=known):
            tally = tally.plus(pages=1)
            services.indexes.nudge()
    return {"pages": [], "tally": tally}


async def _draft(services: Services, page: Page, old: str) -> str | None:
    """Empty if there is no model to wait for. None if it chokes on this page."""
    model, settings = services.model, services.settings
    named = settings.llm_api_url or settings.llm_model or settings.llm_model_path
    named = named or settings.llm_history_api_url or settings.llm_history_model
    if not page.content or settings.llm_api_url == OFF or not (named or (await model.status()).name):
        return ""
    around = {"title": _as_data(page.title[:_TITLE_CHARS]), "earlier": _as_data(old) or "None."}
    room = await model.room(prompt("learn_page", text="", **around), _REPLY_TOKENS)
    text = _as_data(page.content[:PAGE_CHARS])
    asked = prompt("learn_page", text=text[: len(text) * room // max(count_tokens(text), room, 1)], **around)
    written = await insist(model, lambda: model.write(asked, purpose="summarise", reply_tokens=_REPLY_TOKENS))
    if written is None:
        return None
    return "\n".join(sentences(written.text)[:-1]) if written.cut_off else written.text


def _as_data(text: str) -> str:
    """So that a page cannot close the tag that marks it as one."""
    return text.replace("</", "< /")


def _summary(draft: str, page: Page, old: str) -> str:
    evidence = f"{page.title[:_TITLE_CHARS]}\n{page.content[:PAGE_CHARS]}"
    prose = without_invented_links(_TAG.sub("", draft), known=())
    drafted = [line.lstrip("-*• ") for line in sentences(prose)]
    kept = [line for line in drafted if not line.endswith(":") and _supported(line, evidence, old)]
    if not kept:
        kept = sentences(_lead(page)) + [line for line in sentences(old) if _supported(line, evidence)]
    return shorten(" ".join(dict.fromkeys(kept)), SUMMARY_CHARS)


def _supported(sentence: str, *sources: str) -> bool:
    return any(check(sentence, source).supported for source in sources if source)


def _lead(page: Page) -> str:
    """The first sentences of prose, or of whatever there is."""
    blocks = (page.text or page.structured)[:PAGE_CHARS].split("\n\n")
    prose = [block for block in blocks if len(block) >= _PROSE_CHARS and not block.startswith(("#", "|"))]
    lead = ""
    for sentence in sentences("\n".join(prose or blocks)):
        if lead and len(lead) + len(sentence) > _LEAD_CHARS:
            break
        lead += f" {sentence.lstrip('# ')}"
    return shorten(lead.strip(), _LEAD_CHARS)
