"""What was read with the owner's logins stays out of every query, in the turns that follow too."""

import asyncio

from nodes.planning.documents import goes_on_about
from nodes.services import Services
from nodes.state import ChatState, Lookup, Situation
from nodes.window import as_turn
from tools.browsing import is_browsed


async def without_browsed(services: Services, state: ChatState) -> Situation:
    """The situation as whoever writes a query may see it."""
    situation, messages, limit = state["situation"], services.memory.messages, services.parameters.message_context_limit
    window = await messages.thread(quoted, limit, private=False) if (quoted := state.get("quoted_id")) else []
    window = window or [each.answer for each in await messages.exchanges(limit, private=False)]
    hidden: list[str] = []
    for answer in (message for message in window if message.role == "assistant"):
        # A later answer without sources, such as a translation, may repeat it.
        if any(map(is_browsed, answer.sources)) or (hidden and not answer.sources):
            hidden.append(as_turn(answer).text)
    return situation.but(
        from_files=situation.from_files + hidden,
        last_lookups=[lookup for lookup in situation.last_lookups if lookup.kind != "browser"],
        last_answer="" if any(map(is_browsed, situation.last_sources)) else situation.last_answer,
    )


async def back_to_browsed(services: Services, text: str, situation: Situation, *, surely: bool = False) -> list[Lookup]:
    """The pages behind her last answer, if the browser read them and `text` goes on about them."""
    browsed = (lookup for lookup in situation.last_lookups if lookup.kind == "browser")
    if not (pages := await services.memory.pages.get(page_id for lookup in browsed for page_id in lookup.page_ids)):
        return []
    texts = [f"{page.title}\n{page.content}" for page in pages.values()]
    if surely or await asyncio.to_thread(goes_on_about, text, texts):
        return [Lookup(kind="browser", query="", topic=text[:300], page_ids=list(pages), settled=True)]
    return []
