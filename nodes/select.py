"""Picks the passages that answer each part, and judges whether they are enough."""

import asyncio
from collections.abc import Mapping

import numpy as np

from core.evidence import Page
from nodes.selection import ranking
from nodes.selection.freshness import is_outdated
from nodes.selection.novelty import Told
from nodes.selection.packing import pack
from nodes.selection.splitting import Piece, split
from nodes.services import Services
from nodes.state import Lookup, Passage, ResearchState
from tools.web import normalise

QUOTE_CHARS = 600
ENOUGH_COVERAGE = 0.5
CANDIDATES = 200
_FEW_PIECES = 12
_EXCERPT_SHARE = 0.3
"""Of the best score. Quote mode is not padded with passages that have nothing to do with the question."""


async def select(services: Services, state: ResearchState) -> ResearchState:
    pages = await services.memory.pages.get(page_id for lookup in state["lookups"] for page_id in lookup.page_ids)
    lookups = [_current(lookup, pages, state) for lookup in state["lookups"]]
    told = Told(state.get("told", []))
    if told:
        lookups = [_untold(lookup, pages, told) for lookup in lookups]
    shares = max(sum(1 for lookup in lookups if lookup.page_ids), 1)
    evidence: list[Passage] = []
    excerpts: list[Passage] = []
    for part, lookup in enumerate(lookups):
        # Their own words were ranked by meaning when they were recalled, and may be private.
        ranked, close = await rank(services, lookup, pages, by_meaning=lookup.kind != "memory")
        if told and lookup.kind in ("web", "link"):
            new = [piece for piece in map(told.what_is_new, ranked) if piece.text]
            lookup = lookup.but(told=lookup.told + len(ranked) - len(new))
            ranked, close = new, [piece for piece in map(told.what_is_new, close) if piece.text] or new
        chosen = pack(
            ranked, lookup.topic, part, services.parameters.evidence_max_chars, state["evidence_tokens"] // shares
        )
        titles = [pages[passage.page_id].title for passage in chosen]
        coverage = ranking.coverage(lookup.crux, [passage.text for passage in chosen] + titles) if chosen else 0
        if coverage > 0:
            evidence += chosen
            excerpts += pack(close, lookup.topic, part, QUOTE_CHARS // shares)
        # Earlier pages must hold all that a follow-up adds; a search gets one more try if it found under half.
        enough = coverage >= (ENOUGH_COVERAGE if lookup.sent else 1)
        exhausted = len(lookup.sent) > 1 or bool(lookup.sent and state["steps_left"] < 1)
        lookups[part] = lookup.but(settled=lookup.settled or enough or exhausted)
    return {"lookups": lookups, "evidence": evidence, "excerpts": excerpts}


def _current(lookup: Lookup, pages: Mapping[int, Page], state: ResearchState) -> Lookup:
    kept = [page_id for page_id in lookup.page_ids if page_id in pages]
    # Her notes on a page give way to the page itself.
    read = {normalise(pages[i].url) for i in kept if pages[i].kind == "page"}
    kept = [i for i in kept if pages[i].kind != "summary" or pages[i].url not in read]
    fresh = [i for i in kept if not is_outdated(pages[i].title, pages[i].published, lookup, state["today"])]
    return lookup.but(page_ids=fresh, outdated=lookup.outdated + len(kept) - len(fresh))


def _untold(lookup: Lookup, pages: Mapping[int, Page], told: Told) -> Lookup:
    new = [page_id for page_id in lookup.page_ids if lookup.kind != "web" or not told.covers_page(pages[page_id])]
    return lookup.but(page_ids=new, told=lookup.told + len(lookup.page_ids) - len(new))


async def rank(
    services: Services, lookup: Lookup, pages: Mapping[int, Page], *, by_meaning: bool
) -> tuple[list[Piece], list[Piece]]:
    """The candidates, best first, and those of them that come close to the best."""
    pieces = await asyncio.to_thread(lambda: [piece for i in lookup.page_ids for piece in split(i, pages[i].content)])
    if not pieces or lookup.kind == "weather" or (lookup.kind == "memory" and len(pieces) <= _FEW_PIECES):
        return pieces, pieces
    scores = await asyncio.to_thread(ranking.by_keywords, lookup.topic, pieces)
    shortlist = np.argsort(-scores, kind="stable")[: ranking.SHORTLIST]
    if by_meaning and len(shortlist) > 1 and scores.max() >= 1:
        vectors = await services.embedder.embed([lookup.topic, *(pieces[index].text for index in shortlist)])
        if vectors is not None:
            scores = ranking.with_meaning(scores, shortlist, vectors[1:] @ vectors[0])
    order = np.argsort(-scores, kind="stable")[:CANDIDATES]
    floor = _EXCERPT_SHARE * scores.max() if lookup.kind in ("web", "document", "library") else 0
    return [pieces[index] for index in order], [pieces[index] for index in order if scores[index] >= floor]
