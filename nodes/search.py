"""Asks the search engine, or the weather service, about every part that is still open."""

import asyncio

from core.errors import SearchError, WeatherError
from core.text import shorten
from nodes.progress import announce
from nodes.services import Services
from nodes.state import Lookup, ResearchState, is_attended
from tools.browsing import owner_waits, time_limit


async def search(services: Services, state: ResearchState) -> ResearchState:
    owner_waits.set(is_attended(state))
    lookups = await asyncio.gather(*(_look_up(services, lookup) for lookup in state["lookups"]))
    is_second_search = any(lookup.sent for lookup in state["lookups"])
    return {"lookups": lookups, "steps_left": state["steps_left"] - is_second_search}


async def _look_up(services: Services, lookup: Lookup) -> Lookup:
    if lookup.settled or lookup.kind in ("link", "browser"):
        return lookup
    try:
        async with time_limit(services.settings.tool_timeout):
            return await (_forecast if lookup.kind == "weather" else _find)(services, lookup)
    except (SearchError, WeatherError) as error:
        problem = str(error)
    except TimeoutError:
        problem = f"Search failed: no answer in {services.settings.tool_timeout:g} s. Try again, or raise TOOL_TIMEOUT."
    return lookup.but(problem=problem, settled=True)


async def _find(services: Services, lookup: Lookup) -> Lookup:
    # A second search casts wider: other words, and results of any age, since many engines date their pages poorly.
    query, recency = (lookup.fallback or lookup.query, None) if lookup.sent else (lookup.query, lookup.recency)
    if query in lookup.sent and not lookup.recency:
        return lookup.but(sent=[*lookup.sent, query])  # The same words would find the same: read further down.
    announce(f"Searching for “{shorten(query, 80)}”…", "searching")
    found = await services.search.find(query, recency=recency)
    return lookup.but(sent=[*lookup.sent, query], hits=found.hits, maybe_blocked=found.maybe_blocked)


async def _forecast(services: Services, lookup: Lookup) -> Lookup:
    if not lookup.query or not lookup.period:
        raise WeatherError("I don't know where you are. Name a place, or tell me once with /profile NAME, TOWN.")
    announce(f"Getting the forecast for {lookup.query}…", "searching")
    page = await services.weather.forecast(lookup.query, lookup.period.first, lookup.period.last)
    page_ids = await services.memory.pages.add([page])
    return lookup.but(sent=[lookup.query], visits={page.url: ""}, page_ids=page_ids, settled=True)
