"""SearXNG, a metasearch engine that the owner runs or trusts."""

from core.evidence import Hit
from core.settings import Settings
from tools.plain import plain_line
from tools.search.backend import Backend, Outage, Recency, hits_from
from tools.web import ServiceError, host_of

_CURES = {
    401: "Put its user name and password in SEARXNG_URL.",
    403: 'Add "json" to search.formats in its settings.yml.',
    404: "Check SEARXNG_URL.",
    429: "Turn off server.limiter in its settings.yml, or add this machine to its pass_ip list.",
}


class SearXNG(Backend):
    name = "searxng"

    @classmethod
    def is_configured(cls, settings: Settings) -> bool:
        return bool(settings.searxng_url)

    @property
    def recipient(self) -> str:
        return f"the SearXNG at {host_of(str(self.settings.searxng_url))} and the engines that it asks"

    async def find(self, query: str, recency: Recency | None) -> list[Hit]:
        address = f"{str(self.settings.searxng_url).removesuffix('/search')}/search"
        params = {"q": query, "format": "json"} | ({"time_range": recency} if recency else {})
        try:
            reply = await self.web.ask(address, params, purpose="search", sent=query)
        except ServiceError as error:
            raise Outage(f"SearXNG (SEARXNG_URL): {error}") from None
        if 300 <= reply.status < 400:
            raise Outage("SearXNG answered with a redirect. Set SEARXNG_URL to its final address.")
        if reply.status != 200:
            raise Outage(f"SearXNG answered {reply.status}. {_CURES.get(reply.status, 'Look in its log.')}")
        found = reply.json_object()
        if found is None or not isinstance(found.get("results"), list):
            raise Outage("SearXNG's reply was no list of results. Check that SEARXNG_URL is a SearXNG.")
        hits = hits_from(found["results"], url="url", snippet="content", published="publishedDate")
        if not hits and (failed := found.get("unresponsive_engines")):
            raise Outage(f"SearXNG's engines did not answer{_listed(failed)}. Try later, or turn on other engines.")
        return hits


def _listed(failed: object) -> str:
    pairs = [pair for pair in failed if isinstance(pair, list)] if isinstance(failed, list) else []
    named = ", ".join(": ".join(plain_line(part, 40) for part in pair[:2]) for pair in pairs[:4])
    return f" ({named})" if named else ""
