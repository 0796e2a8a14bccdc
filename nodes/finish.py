"""Puts the reply together: the checked answer, or quotes, or the reason why there is neither."""

from collections.abc import Iterator

from core.evidence import carrier_of
from core.markup import aside, escape
from core.messages import Answer
from core.text import shorten, terms
from nodes.act import wish_in
from nodes.grounding import without_invented_links
from nodes.grounding.links import addresses
from nodes.planning.deeds import ONLY_TALK, claims_a_deed, pointer_for
from nodes.planning.intent import Intent, intent_of
from nodes.recollect import ADDRESS
from nodes.selection.packing import in_reading_order
from nodes.services import Services
from nodes.state import ChatState, Lookup, Trace
from nodes.timing.speech import wants_a_reminder
from nodes.verify import as_source, known_links

OFFER = "I kept this off the web. To look something up, send /search with the words that I may use."

_ECHOED_TERMS = 2
_UNCHECKED = "Private: nothing was looked up, so none of this is checked."
_TRANSLATED = "The sources are in another language, so only figures and names were checked."
_SNIPPETS = "I couldn't open every page, so this rests on search snippets."
_SUMMARIES = "Some of this is from my notes on a page that I read earlier."
_SEEN = "This rests on what the vision model made of the picture."
_REWORKED = "This is my own wording, and not checked against the file."
_NO_REMINDER = "No reminder is set. For one, send it by itself: /remind tomorrow at 9am call the dentist"
_NOT_DONE = "Nothing was done, since a private message is only talk. Send it without /private."
_NOTHING_PASSED = "I couldn't confirm an answer of my own, so here is what the sources say."
_WITHOUT_MODEL = {
    "chat": "I'm here. Ask me about anything, and I'll look it up and quote what I find.",
    "write": "I need a model to write that.",
    "private": "I need a model to answer without looking anything up.",
    "personal": "I need a model to talk that over, but you can ask me later what you said.",
    "sums": "I need a model to work that out.",
}


async def finish(services: Services, state: ChatState) -> ChatState:
    if state["route"] == "rework" and state.get("draft"):
        outcome, answer, remarks = await _reworked(services, state)
    elif state["route"] in ("search", "earlier", "memory", "document", "rework", "library"):
        outcome, answer, remarks = await _from_sources(services, state)
    else:
        outcome, answer, remarks = _from_herself(state)
    if any(source.kind == "snippet" for source in answer.sources):
        remarks.append(_SNIPPETS)
    if any(source.kind == "summary" for source in answer.sources):
        remarks.append(_SUMMARIES)
    if any(source.kind == "photo" for source in answer.sources):
        remarks.append(_SEEN)
    if outcome == "answered":
        remarks += [f"{source.title}, and not your own words." for source in answer.sources if source.kind == "note"]
    if state["route"] == "memory" and intent_of(state["text"]) is not Intent.OWN_PAST:
        remarks.append(OFFER)
        if state["model_problem"] and not answer.sources:
            remarks.append(state["model_problem"])
    if state["route"] == "library" and outcome == "quoted":
        remarks.append(OFFER)
    if undone := _undone(state):
        remarks.append(undone)
    text = "\n\n".join(filter(None, [answer.text, *map(aside, dict.fromkeys(remarks))]))

    trace = Trace(
        route="document" if state["route"] == "library" else state["route"],
        lookups=[lookup.but(hits=[]) for lookup in state.get("lookups", [])],
        failures=state["checked"].failures if "checked" in state else [],
        model_problem=state["model_problem"],
        history_from=state["situation"].history_from,
    )
    await services.memory.runs.save_trace(trace.model_dump(mode="json", exclude_defaults=True))
    return {
        "reply": Answer(text=text, sources=answer.sources),
        "outcome": outcome,
        "rests_on": _rests_on(answer, state),
    }


def _undone(state: ChatState) -> str | None:
    """What to say where the message wished for a deed, or the model claims one."""
    if state.get("mode") == "private" and wish_in(state["text"], state["situation"]):
        return _NOT_DONE
    if wants_a_reminder(state["text"]):
        return _NO_REMINDER
    if state["route"] not in ("chat", "personal", "private"):
        return None
    return pointer_for(state["text"]) or (ONLY_TALK if claims_a_deed(state.get("draft") or "") else None)


async def _from_sources(services: Services, state: ChatState) -> tuple[str, Answer, list[str]]:
    gaps = list(_gaps(state))
    if not state["evidence"]:
        failed = any(lookup.problem for lookup in state["lookups"])
        return "failed" if failed else "nothing found", Answer(text="\n\n".join(map(escape, gaps))), state["remarks"]
    checked = state.get("checked")
    if checked and checked.passed:
        return "answered", checked.answer, gaps + state["remarks"] + [_TRANSLATED] * checked.translated

    why = (
        _NOTHING_PASSED
        if checked
        else f"I'm quoting the sources, since no model could answer. {state['model_problem']}"
    )
    excerpts = in_reading_order(state["excerpts"])
    pages = await services.memory.pages.get(excerpts)
    sources = [as_source(n, pages[page_id], quotes) for n, (page_id, quotes) in enumerate(excerpts.items(), 1)]
    quotes = [
        f"{escape(source.title)}:\n\n" * (source.kind in ("message", "library", "note"))
        + f"{_block_quote(quote)} [{source.n}]"
        for source in sources
        for quote in source.quotes
    ]
    return "quoted", Answer(text="\n\n".join(quotes), sources=sources), [why, *gaps, *state["remarks"]]


async def _reworked(services: Services, state: ChatState) -> tuple[str, Answer, list[str]]:
    pages = (await services.memory.pages.get(passage.page_id for passage in state["evidence"])).values()
    links = known_links(state).union(*(addresses(page.content) for page in pages))
    sources = [as_source(n, page, []) for n, page in enumerate(pages, 1)]
    text = without_invented_links(state["draft"] or "", links).strip()
    return "answered", Answer(text=text, sources=sources), [*state["remarks"], _REWORKED]


def _from_herself(state: ChatState) -> tuple[str, Answer, list[str]]:
    route = state["route"]
    closing = {"personal": [OFFER], "private": [_UNCHECKED]}.get(route, [])
    if "reckoned" in state:
        return "answered", Answer(text=state["reckoned"]), []
    if route == "sums" and "checked" in state:
        return "answered", state["checked"].answer, state["remarks"]
    if draft := without_invented_links(state.get("draft") or "", known_links(state)).strip():
        return "answered", Answer(text=draft), state["remarks"] + closing
    problem = state["model_problem"] or "The model wrote nothing but a link that it made up."
    return "no model", Answer(text=_WITHOUT_MODEL[route]), [problem] + [OFFER] * (route == "personal")


def _rests_on(answer: Answer, state: ChatState) -> list[int]:
    """The earlier messages that the answer cites or echoes. Forgetting one of them takes the answer too."""
    if files := [carrier for source in answer.sources if (carrier := carrier_of(source.url))]:
        return files
    if answer.sources:
        cited = (source.url.removeprefix(ADDRESS) for source in answer.sources if source.kind == "message")
        return [int(message_id) for message_id in cited if message_id.isdecimal()]
    new = set(terms(answer.text)) - set(terms(state["text"])) if state.get("draft") else set()
    in_view = state["situation"].in_view
    return [message_id for message_id, text in in_view.items() if len(new.intersection(terms(text))) >= _ECHOED_TERMS]


def _gaps(state: ChatState) -> Iterator[str]:
    """Names each part that has no evidence, and why."""
    served = {passage.part for passage in state["evidence"]}
    for part, lookup in enumerate(state["lookups"]):
        if part in served and not (lookup.problem and not lookup.sent):
            continue
        if not lookup.problem:
            yield _nothing_found(lookup)
        elif len(state["lookups"]) > 1 and lookup.kind == "web":
            yield f"I couldn't look up “{shorten(lookup.query, 120)}”. {lookup.problem}"
        else:
            yield lookup.problem


def _nothing_found(lookup: Lookup) -> str:
    if lookup.kind == "memory":
        return "I found nothing about that in what you've told me before."
    subject = f"“{shorten(lookup.query, 120)}”"
    if lookup.told:
        return f"I found nothing new on {subject} since last time."
    if lookup.outdated:
        return f"I found nothing current on {subject}, only pages that are out of date."
    if lookup.maybe_blocked:
        return (
            f"I found nothing on {subject}, or else the search engine turned me away: with ddgs the two look the same."
        )
    if lookup.visits and all(lookup.visits.values()):
        return f"I found pages on {subject}, but could read none of them. /why has the reasons."
    return f"I found nothing on {subject}."


def _block_quote(text: str) -> str:
    return "  \n".join(f"> {line}" for line in escape(text).splitlines())
