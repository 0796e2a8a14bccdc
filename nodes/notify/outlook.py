"""What code alone can say about sending now: no model, no embedder, and no write."""

from dataclasses import dataclass
from datetime import datetime

from memory.notices import Standing
from memory.schema import ThoughtRow
from nodes.notify.pacing import check_in_is_due, hold
from nodes.notify.rotation import Rotation
from nodes.notify.vetting import flaw, pages_of
from nodes.services import Services
from tools.web import is_web_url, normalise


@dataclass(frozen=True)
class Moment:
    now: datetime
    channel: str
    standing: Standing
    hold: str | None
    check_in_is_due: bool


@dataclass(frozen=True)
class Stock:
    fit: list[ThoughtRow]
    """Newest first."""
    flawed: dict[int, str]
    dislikes: list[str]
    rotation: Rotation

    def among(self, ids: list[int]) -> list[ThoughtRow]:
        """Those that are still fit, in the order given."""
        by_id = {thought.id: thought for thought in self.fit}
        return [by_id[thought_id] for thought_id in ids if thought_id in by_id]


async def the_moment(services: Services) -> Moment:
    memory, parameters = services.memory, services.parameters
    now = await services.now()
    channel = await memory.outbox.destination(parameters.notify_channel)
    standing = await memory.notices.standing(channel, now.replace(hour=0, minute=0, second=0, microsecond=0, fold=0))
    return Moment(now, channel, standing, hold(standing, parameters, now), check_in_is_due(standing, parameters, now))


async def take_stock(services: Services) -> Stock:
    memory, now = services.memory, services.clock.now()
    waiting, shared = await memory.notices.waiting(), await memory.notices.shared()
    dislikes = [row.topic for row in await memory.preferences.listed("dislike")]
    told = {page for thought in shared for page in pages_of(thought)}
    if waiting:  # An answer or a briefing may have brought the same page while the thought waited.
        cited = await memory.thoughts.cited_since(min(thought.time for thought in waiting))
        told |= {normalise(url) for url in cited if is_web_url(url)}
    private_allowed = services.parameters.think_about_private_matters
    flawed = {
        thought.id: reason
        for thought in waiting
        if (reason := flaw(thought, now=now, dislikes=dislikes, told=told, private_allowed=private_allowed))
    }
    return Stock([thought for thought in waiting if thought.id not in flawed], flawed, dislikes, Rotation(shared, now))


async def has_work(services: Services) -> bool:
    """Withdrawing counts, because unsent thoughts that pile up stop her from thinking."""
    moment = await the_moment(services)
    if moment.hold:
        return False
    stock = await take_stock(services)
    return bool(stock.flawed or stock.rotation.shortlist(stock.fit, 1)) or moment.check_in_is_due
