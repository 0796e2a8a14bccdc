"""Brave's search API, which needs a key."""

import asyncio
import re
from dataclasses import dataclass, field

from core.evidence import Hit
from core.settings import Settings
from tools.search.backend import MAX_HITS, Backend, Outage, Recency, hits_from
from tools.web import Fetched, ServiceError, host_of

_LONGEST_WAIT_SECONDS = 2


@dataclass
class Brave(Backend):
    name = "brave"
    # The parts of a question are searched at once, and the smallest plan allows one request a second.
    _retrying: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)

    @classmethod
    def is_configured(cls, settings: Settings) -> bool:
        return bool(settings.brave_api_key)

    @property
    def recipient(self) -> str:
        return f"Brave ({host_of(self.settings.brave_api_url)})"

    async def find(self, query: str, recency: Recency | None) -> list[Hit]:
        reply = await self._ask(query, recency)
        if reply.status == 429 and (wait := _seconds_to_wait(reply)) <= _LONGEST_WAIT_SECONDS:
            async with self._retrying:
                await asyncio.sleep(wait)
                reply = await self._ask(query, recency)
        if reply.status != 200:
            raise Outage(f"Brave answered {reply.status}. {_cure(reply)}")
        if (found := reply.json_object()) is None:
            raise Outage("Brave's reply was not JSON. Check BRAVE_API_URL.")
        section = found.get("web")
        entries = section.get("results") if isinstance(section, dict) else None
        return hits_from(entries, url="url", snippet="description", published="page_age")

    async def _ask(self, query: str, recency: Recency | None) -> Fetched:
        assert self.settings.brave_api_key
        params = {"q": query, "count": str(MAX_HITS), "text_decorations": "false", "result_filter": "web"}
        try:
            return await self.web.ask(
                f"{self.settings.brave_api_url}/res/v1/web/search",
                params | ({"freshness": f"p{recency[0]}"} if recency else {}),
                purpose="search",
                sent=query,
                headers={"X-Subscription-Token": self.settings.brave_api_key.get_secret_value()},
            )
        except ServiceError as error:
            raise Outage(f"Brave: {error}") from None


def _seconds_to_wait(reply: Fetched) -> int:
    """Each header has a number for the second and one for the month. A limit of 0 means that there is none."""
    limits, remaining, resets = (
        map(int, re.findall(r"\d{1,12}", reply.headers.get(f"x-ratelimit-{name}", "")))
        for name in ("limit", "remaining", "reset")
    )
    windows = zip(limits, remaining, resets, strict=False)
    return max((reset for limit, left, reset in windows if limit and not left), default=1)


def _cure(reply: Fetched) -> str:
    if reply.status == 429 and _seconds_to_wait(reply) > 60:
        return "This month's quota is used up. Raise the plan, or add another backend to SEARCH_BACKENDS."
    if reply.status == 429:
        return "It has had too many requests. Try again in a moment."
    if reply.status in (401, 402, 403, 422):
        return "Check BRAVE_API_KEY, and that its plan covers web search."
    return "Try again later." if reply.status >= 500 else "Check BRAVE_API_URL."
