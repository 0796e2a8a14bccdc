"""Takes the evidence from the owner's files: all of them if they fit, else their start or their best passages."""

from collections.abc import Mapping

from core.evidence import Page
from core.models.tokens import chars_within, count_tokens
from core.text import shorten
from nodes.answer import reply_tokens
from nodes.planning.documents import request_in, wants_gist
from nodes.select import QUOTE_CHARS, rank
from nodes.selection.packing import pack
from nodes.services import Services
from nodes.state import ChatState, Lookup, Passage

_TAG_TOKENS = 40
_GROWTH = 1.5
"""A translation may take so many more tokens than its original."""
_GONE = "I no longer keep that file, or could not read it. Send it again."


async def consult(services: Services, state: ChatState) -> ChatState:
    asked = request_in(state["text"])
    found = await services.memory.documents.of(state["situation"].carriers)
    pages = {page_id: page for page_id, page in found.items() if page.kind != "transcript"}
    lookup = Lookup(kind="document", query="", topic=asked[:300], page_ids=list(pages), settled=True)
    if not pages:
        return {"lookups": [lookup.but(problem=_GONE)], "evidence": [], "excerpts": []}

    reworking, reply = state["route"] == "rework", await reply_tokens(services, state)
    tokens = state["evidence_tokens"] - max(reply - services.parameters.answer_max_tokens, 0)
    tokens = min(tokens, int(reply / _GROWTH)) if reworking else tokens
    tokens = max(tokens - _TAG_TOKENS * (len(pages) - 1), _TAG_TOKENS * len(pages))
    evidence = _openings(pages, tokens)
    shown, whole = sum(len(each.text) for each in evidence), sum(len(page.content) for page in pages.values())

    remarks = []
    if reworking or wants_gist(asked):
        excerpts = [each.but(text=shorten(each.text, QUOTE_CHARS // len(pages))) for each in evidence]
        if shown < whole and not state["model_problem"]:
            share = max(100 * shown // whole, 1)
            remarks.append(f"That covers only about the first {share}%, since no more fits the model's window.")
    else:
        by_meaning = state.get("mode") != "private" or await services.embedder.is_local()
        ranked, close = await rank(services, lookup, pages, by_meaning=by_meaning)
        excerpts = pack(close, asked, 0, QUOTE_CHARS)
        if shown < whole:
            evidence = pack(ranked, asked, 0, max(services.parameters.evidence_max_chars, shown // 2), tokens)
    return {"text": asked, "lookups": [lookup], "evidence": evidence, "excerpts": excerpts, "remarks": remarks}


def _openings(pages: Mapping[int, Page], tokens: int) -> list[Passage]:
    """Each has an equal share, and what a short one leaves goes to the longer ones."""
    texts = {}
    for done, page_id in enumerate(sorted(pages, key=lambda page_id: len(pages[page_id].content))):
        texts[page_id] = _start(pages[page_id].content, tokens // (len(pages) - done))
        tokens -= count_tokens(texts[page_id])
    return [Passage(page_id=page_id, position=0, text=texts[page_id]) for page_id in pages]


def _start(text: str, tokens: int) -> str:
    fitting = chars_within(text, tokens, lambda kept: text[:kept])
    return text if fitting == len(text) else shorten(text, fitting)
