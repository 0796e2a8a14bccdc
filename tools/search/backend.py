"""What a search backend is, and what all of them do to their results."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal

from core.evidence import Hit
from core.records import Ledger
from core.settings import Settings
from tools.plain import MAX_TITLE_CHARS, iso_date, plain_line
from tools.web import Web, host_of, is_web_url, normalise

MAX_HITS = 20
MAX_SNIPPET_CHARS = 500

_MAX_ENTRIES = 200

Recency = Literal["day", "week", "month", "year"]


class Outage(Exception):
    """The backend could not be asked. The text names it, the cause and the cure."""


@dataclass
class Backend(ABC):
    settings: Settings
    web: Web
    ledger: Ledger

    name: ClassVar[str]
    """As written in `SEARCH_BACKENDS`."""
    hides_blocks: ClassVar[bool] = False
    """Whether being blocked can look like finding nothing."""

    @classmethod
    def is_configured(cls, settings: Settings) -> bool:
        """Whether the owner set it up, and so wants it even without `SEARCH_BACKENDS`."""
        return False

    @property
    @abstractmethod
    def recipient(self) -> str:
        """Who gets the queries, as the end of "Searches go to …"."""

    @abstractmethod
    async def find(self, query: str, recency: Recency | None) -> list[Hit]:
        """Raises `Outage`."""


def hits_from(entries: object, *, url: str, snippet: str, published: str = "") -> list[Hit]:
    """The usable ones of a backend's results. The keywords give its names for those fields."""
    hits: dict[str, Hit] = {}
    for entry in entries[:_MAX_ENTRIES] if isinstance(entries, list) else ():
        if not isinstance(entry, Mapping) or not isinstance(address := entry.get(url), str):
            continue
        address = address.strip().replace(" ", "%20")
        if is_web_url(address):
            hit = Hit(
                url=address,
                title=plain_line(entry.get("title"), MAX_TITLE_CHARS) or host_of(address),
                snippet=plain_line(entry.get(snippet), MAX_SNIPPET_CHARS),
                published=iso_date(entry.get(published)),
            )
            hits.setdefault(normalise(address), hit)
    return list(hits.values())[:MAX_HITS]
