"""Decides what a message needs. The model proposes, in one typed call, and code has the last word."""

import asyncio
import logging
import re

from core.errors import ModelError, SilentError
from core.models import Prompt, Turn
from core.text import shorten, words
from nodes.act import wish_in
from nodes.browsed import back_to_browsed, without_browsed
from nodes.library import from_library
from nodes.personas import persona
from nodes.planning.documents import goes_on_about, request_in, wants_reworking
from nodes.planning.intent import Intent, follows_up, intent_of, is_pasted, own_words, subject_of
from nodes.planning.items import item_meant
from nodes.planning.links import browser_request, split_links
from nodes.planning.orders import may_be_an_order
from nodes.planning.reckoning import reckoned
from nodes.planning.router import Plan, Router
from nodes.progress import announce
from nodes.prompts import fill
from nodes.services import Services
from nodes.state import ChatState, Lookup, Route, Situation
from tools.browsing import is_browsed

log = logging.getLogger(__name__)

_SETTLED: dict[Intent, Route] = {
    Intent.SMALL_TALK: "chat",
    Intent.OWN_PAST: "memory",
    Intent.WRITING: "write",
    Intent.SUMS: "sums",
}
_WANTS_READING = re.compile(r"(?:read|open|look at|check|compare|according to|what does)\b", re.IGNORECASE)
_DRAFTS = re.compile(r"draft an? ", re.IGNORECASE)
_FROM_A_FILE = Turn("assistant", "(I answered from a file or page of yours, which I still have as a source.)")
_PLANNED_CHARS = 1500
_LINK_REQUEST_WORDS = 8
_DISTRUSTED = re.compile(
    r"\b(?:scam|phishing|spam|legit|suspicious|(?:don.?t|do not|without) (?:open|click|visit))", re.I
)


async def look_elsewhere(services: Services, state: ChatState) -> ChatState:
    """The model found no answer in the library's passages."""
    return {"lookups": [], "evidence": [], "excerpts": [], "remarks": []}


async def plan(services: Services, state: ChatState) -> ChatState:
    text, situation, mode = services.settings.redact(state["text"]), state["situation"], state.get("mode", "auto")
    if mode != "private" and (request := browser_request(text, situation.history)):
        return _in_browser(services, request)
    links, rest = split_links(text)
    intent = intent_of(rest.strip())
    if mode == "auto" and (wish := wish_in(text, situation)):
        # With no mailbox to keep a draft in, its text is still wanted.
        only_words = intent is Intent.WRITING and _DRAFTS.match(own_words(text)) and wish.verb == "recall"
        return {"route": "write"} if only_words and not services.settings.mail_accounts else {"wish": wish}
    if mode != "search" and (route := await _with_files(services, state, intent, has_links=bool(links))):
        return {"route": route}
    if worked_out := reckoned(text, state["today"]) if mode != "search" else None:
        return {"route": "sums", "reckoned": worked_out}
    # A briefing is about what is new, and a second pass here means that the library did not hold the answer.
    may_consult = mode != "search" and not links and "schedule_id" not in state and "route" not in state
    if may_consult and (consulted := await from_library(services, state, intent)):
        return consulted
    if mode == "private":
        return {"route": _SETTLED[intent] if intent in (Intent.WRITING, Intent.OWN_PAST) else "private"}
    if links and not _is_about_links(rest, intent):
        links = []
        intent = Intent.PERSONAL_QUESTION if intent in (Intent.QUESTION, Intent.KEYWORDS) else intent
    if mode == "auto" and not links and (item := await _item(services, text, situation)):
        return {"route": "earlier" if item[0].page_ids else "search", "lookups": item}
    # Nobody schedules small talk: "weather forecast" is to be looked up.
    if mode == "search" or ("schedule_id" in state and intent is Intent.KEYWORDS):
        intent = Intent.QUESTION
    elif intent in _SETTLED and not links:
        return {"route": _SETTLED[intent]}
    elif situation.last_recollected and not links and intent is not Intent.STATEMENT and follows_up(rest):
        return {"route": "memory"}
    if mode == "auto" and not links and (browsed := await back_to_browsed(services, text, situation)):
        return {"route": "earlier", "lookups": browsed}
    return await _with_model(services, state, text, links, rest, intent)


async def _with_model(
    services: Services, state: ChatState, text: str, links: list[str], rest: str, intent: Intent
) -> ChatState:
    """For a message that no rule has settled. `links` are those to be read, and `rest` is `text` without any."""
    situation, mode = state["situation"], state.get("mode", "auto")
    public = await without_browsed(services, state)
    proposal, problem = None, state["model_problem"]
    if not problem and (not links or len(subject_of(rest)) > 2):
        announce("Thinking…")
        try:
            proposal = await services.model.decide(_prompt(services, text, public), Plan, purpose="plan")
        except ModelError as error:
            log.info("Planning failed, so code routes the message")
            # One that hangs is not waited for a second time.
            problem = str(error) if isinstance(error, SilentError) else None

    if proposal and proposal.route == "earlier" and mode == "auto" and not links:
        if situation.carriers:
            return {"route": "document"}
        if browsed := await back_to_browsed(services, text, situation, surely=True):
            return {"route": "earlier", "lookups": browsed}

    router = await asyncio.to_thread(Router, rest.strip(), intent, public, services.weather.enabled)
    route, lookups = await asyncio.to_thread(router.route, proposal, has_links=bool(links))
    if route == "personal" and problem and intent is Intent.PERSONAL_QUESTION:
        route = "memory"
    if route == "search" and "schedule_id" not in state:  # A briefing is not made from old notes.
        lookups = [each.but(page_ids=each.page_ids + situation.summary_ids * (each.kind == "web")) for each in lookups]
    limit = services.parameters.chat_max_queries
    given = [Lookup(kind="link", query=link, topic=rest[:300]) for link in links]
    remarks = _left_out(given[limit:] + lookups[limit:])
    may_order = mode == "auto" and (intent is not Intent.QUESTION or may_be_an_order(rest.strip()))
    return {
        "route": route,
        "lookups": given[:limit] + lookups[:limit],
        "remarks": remarks,
        "model_problem": problem,
        "may_be_a_wish": bool(proposal and proposal.route == "act" and may_order),
    }


def _in_browser(services: Services, request: str) -> ChatState:
    """Nothing is searched for beside it: a question about a page behind a login is as private as the page."""
    links, rest = split_links(request)
    given = [Lookup(kind="browser", query=link, topic=rest[:300]) for link in links]
    limit = services.parameters.chat_max_queries
    return {"text": request, "route": "search", "lookups": given[:limit], "remarks": _left_out(given[limit:])}


def _left_out(lookups: list[Lookup]) -> list[str]:
    return [f"I left out “{shorten(extra.query, 80)}”: ask me that next." for extra in lookups[:5]]


async def _with_files(services: Services, state: ChatState, intent: Intent, *, has_links: bool) -> Route | None:
    """What comes with a file, or goes on about one, is never looked up, even if the file could not be read."""
    if not (carriers := state["situation"].carriers):
        return None
    pages = (await services.memory.documents.of(carriers)).values()
    texts = [f"{page.title}\n{page.content}" for page in pages if page.kind != "transcript"]
    asked = state["text"]
    if not state.get("attached"):
        goes_on = state.get("quoted_id") or await asyncio.to_thread(goes_on_about, asked, texts)
        if has_links or intent is Intent.SMALL_TALK or not goes_on:
            return None
    elif not texts:
        return _SETTLED.get(intent, "private" if state.get("mode") == "private" else "personal")
    return "rework" if wants_reworking(request_in(asked)) else "document"


async def _item(services: Services, text: str, situation: Situation) -> list[Lookup]:
    """For "expand on the second item": the pages that it cites, which are read again if they are no longer kept."""
    if not (item := item_meant(text, situation.last_answer)):
        return []
    topic, numbers = item
    cited = [source for source in situation.last_sources if source.n in numbers and not source.url.startswith("penny:")]
    urls = [source.url for source in cited]
    is_private = any(map(is_browsed, situation.last_sources))
    kept = await services.memory.pages.get(page_id for last in situation.last_lookups for page_id in last.page_ids)
    if page_ids := [page_id for page_id, page in kept.items() if page.url in urls]:
        again = Lookup(query=shorten(topic, 120), topic=topic, page_ids=page_ids, settled=True)
        return [again.but(kind="browser") if is_private else again]
    lookups = [Lookup(kind="browser" if is_browsed(each) else "link", query=each.url, topic=topic) for each in cited]
    return lookups[: services.parameters.chat_max_queries]


def _prompt(services: Services, text: str, situation: Situation) -> Prompt:
    if len(text) > _PLANNED_CHARS:  # What is wanted is said before a pasted text, or after it.
        text = f"{text[: _PLANNED_CHARS // 2]}\n…\n{text[-_PLANNED_CHARS // 2 :]}"
    history = [_FROM_A_FILE if turn.text in situation.from_files else turn for turn in situation.history]
    return Prompt(persona(services), history, fill("plan", text=text, now=f"{situation.now:%A %d %B %Y}"))


def _is_about_links(rest: str, intent: Intent) -> bool:
    """A link in a pasted letter or a text to rewrite is part of that text, and opening it could tell its sender."""
    if _DISTRUSTED.search(rest):
        return False
    if intent is Intent.WRITING:
        said = words(rest)
        return len(said) <= _LINK_REQUEST_WORDS and any(word.startswith(("summar", "translat")) for word in said)
    return not is_pasted(rest) or bool(_WANTS_READING.match(own_words(rest.strip())))
