"""Checks the draft against what was read, with no model call, and asks for one repair if a sentence fails."""

import asyncio
from typing import cast

from core.evidence import Page
from core.messages import Answer, Source
from nodes.grounding import Given, review
from nodes.progress import announce
from nodes.prompts.parts import numbered
from nodes.services import Services
from nodes.state import ChatState, Checked, ResearchState
from tools.web import urls_in

_GIVEN_CHARS = 1900


class DraftState(ResearchState, total=False):
    """What the check works on, whichever graph it serves."""

    draft: str | None
    checked: Checked
    repairing: bool


async def verify(services: Services, state: ChatState) -> ChatState:
    earlier = state["situation"].last_answer if state["route"] == "earlier" else ""
    said = f"{earlier[:_GIVEN_CHARS]}\n{state['text'][-_GIVEN_CHARS:]}"
    return cast("ChatState", await verify_draft(services, state, said, known_links(state)))


async def verify_draft(
    services: Services, state: DraftState, said: str = "", links: frozenset[str] = frozenset()
) -> DraftState:
    """`said` and `links` are what the conversation gives, apart from the pages."""
    if not (draft := state["draft"]):
        return {"repairing": False}
    announce("Checking…")
    page_ids = numbered(state.get("evidence", []))
    stored = await services.memory.pages.get(page_ids.values())
    pages = {number: stored[page_id] for number, page_id in page_ids.items()}
    given = Given(text=said, today=state["today"], links=links | {page.url for page in pages.values()})
    checked = await asyncio.to_thread(check_draft, draft, pages, given)

    if state.get("repairing"):
        # A repair can be worse than what it was to mend.
        return {"checked": max(checked, state["checked"], key=_worth), "repairing": False}
    repairing = bool(checked.failures) and state["steps_left"] > 0
    return {"checked": checked, "repairing": repairing, "steps_left": state["steps_left"] - repairing}


def known_links(state: ChatState) -> frozenset[str]:
    return frozenset(state["situation"].links + urls_in(state["text"]))


def check_draft(draft: str, pages: dict[int, Page], given: Given) -> Checked:
    """The draft as it may be shown, with its sources numbered in the order in which it cites them."""
    found = review(draft, {number: f"{page.title}\n{page.content}" for number, page in pages.items()}, given)
    numbers = {old: new for new, old in enumerate(found.quotes, 1)}
    sources = [as_source(numbers[old], pages[old], quotes) for old, quotes in found.quotes.items()]
    return Checked(
        answer=Answer(text=found.render(numbers), sources=sources),
        passed=found.passed,
        failures=[(failure.sentence, failure.problem) for failure in found.failures],
        translated=found.translated,
    )


def as_source(number: int, page: Page, quotes: list[str]) -> Source:
    return Source(
        n=number, url=page.url, title=page.title, quotes=quotes, date=page.published, kind=page.kind, image=page.image
    )


def _worth(checked: Checked) -> tuple[bool, int, int]:
    return checked.passed > 0, -len(checked.failures), checked.passed
