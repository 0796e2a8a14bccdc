"""Shares the report's sources out among its sub-questions."""

import asyncio
from collections.abc import Sequence
from itertools import zip_longest

from nodes.research.state import ReportState, Section
from nodes.select import select
from nodes.services import Services
from nodes.state import Lookup, ResearchState


async def allot(services: Services, state: ReportState) -> ReportState:
    lookups, limit = state["lookups"], state["max_sources"]
    pages = await services.memory.pages.get(passage.page_id for passage in state["evidence"])
    ranked = [
        list(dict.fromkeys(pages[passage.page_id].url for passage in state["evidence"] if passage.part == part))
        for part in range(len(lookups))
    ]
    urls = in_turns(ranked)[:limit]
    # A page that was read has the last word over its snippet.
    by_url = {page.url: page_id for page_id, page in sorted(pages.items(), key=lambda each: each[1].kind == "page")}

    async def section(question: str, lookup: Lookup, own: list[str]) -> Section:
        if not own:
            return Section(question=question, gap=why_nothing(lookup))
        page_ids = [by_url[url] for url in [url for url in own if url in urls] or urls]
        alone: ResearchState = {
            "today": state["today"],
            "lookups": [lookup.but(page_ids=page_ids)],
            "evidence_tokens": state["section_tokens"],
            "steps_left": 0,
        }
        found = await select(services, alone)
        gap = "" if found["evidence"] else f"I found pages on this, but the report may cite only {limit}."
        return Section(question=question, evidence=found["evidence"], excerpts=found["excerpts"], gap=gap)

    return {"waiting": await asyncio.gather(*map(section, state["questions"], lookups, ranked)), "written": []}


def in_turns(ranked: Sequence[Sequence[str]]) -> list[str]:
    """Every sub-question's best page comes before any one's second."""
    return list(dict.fromkeys(url for turn in zip_longest(*ranked) for url in turn if url))


def why_nothing(lookup: Lookup) -> str:
    if lookup.problem:
        return lookup.problem
    if lookup.outdated:
        return "I found only pages that are out of date."
    if lookup.maybe_blocked:
        return "I found nothing on this, or else the search engine turned me away."
    if _all_unreadable(lookup):
        return f"I found pages on this, but could read none of them. {next(iter(lookup.visits.values()))}"
    return "I found nothing on this."


def is_cut_off(lookup: Lookup) -> bool:
    """Whether another try, later, may do better."""
    return bool(lookup.problem) or lookup.maybe_blocked or (_all_unreadable(lookup) and not lookup.outdated)


def _all_unreadable(lookup: Lookup) -> bool:
    return bool(lookup.visits) and all(lookup.visits.values())
