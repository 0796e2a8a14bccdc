"""Her thoughts, and the owner's verdicts on them."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel, Field

from channels.browser.prose import Node, plain, prose
from core.markup import uncited
from core.messages import Source, Time
from core.text import shorten
from memory.feed import Feed, Item, Shelf
from memory.schema import SeedKind, Valence
from nodes.notify.sending import as_answer
from penny.api.dependencies import ThePenny
from penny.corrections import state_preference
from tools.web import host_of, is_web_url

router = APIRouter(prefix="/api")

_EXCERPT_CHARS = 360
_Id = Annotated[int, Field(ge=0, lt=2**63)]


async def _feed(penny: ThePenny) -> Feed:
    return Feed(penny.services.memory.database, penny.services.clock)


TheFeed = Annotated[Feed, Depends(_feed)]


class Thought(BaseModel, from_attributes=True):
    id: int
    title: str
    text: str
    sources: list[Source]
    image: str | None
    time: Time
    seed: str
    seed_kind: SeedKind
    shared: Time | None
    withdrawn: str | None
    valence: Valence | None


class Thoughts(BaseModel):
    thoughts: list[Thought]
    next: int | None = None
    """The `before` that gives the next page."""


class Rating(BaseModel):
    valence: Valence | None


class Card(BaseModel):
    id: int
    title: str
    excerpt: str
    hosts: list[str]
    time: Time
    seed: str
    seed_kind: SeedKind
    valence: Valence | None
    is_new: bool
    pictured: bool

    @staticmethod
    def of(item: Item) -> "Card":
        thought = item.thought
        opening = " ".join(map(plain, prose(uncited(thought.text[: 4 * _EXCERPT_CHARS]))))
        urls = (source["url"] for source in thought.sources)
        return Card(
            **{name: getattr(thought, name) for name in ("id", "title", "time", "seed", "seed_kind", "valence")},
            excerpt=shorten(" ".join(opening.split()), _EXCERPT_CHARS),
            hosts=list(dict.fromkeys(host_of(url).removeprefix("www.") for url in urls if is_web_url(url))),
            is_new=thought.is_new,
            pictured=item.pictured,
        )


class Cards(BaseModel):
    cards: list[Card]
    next: int | None
    """The `before` that gives the next page."""


class Whole(Card):
    prose: list[Node]
    sources: list[Source]
    shared: Time | None
    set_aside: str | None
    """Why she chose not to send it."""


class Seen(BaseModel):
    up_to: _Id
    """The highest id that the page has shown."""


class Unread(BaseModel):
    unread: int


class Talk(BaseModel):
    message_id: int
    title: str


@router.get("/thoughts")
async def thoughts(
    penny: ThePenny,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    before: Annotated[int | None, Query(ge=0, lt=2**63)] = None,
    offset: Annotated[int, Query(ge=0, lt=2**63)] = 0,
) -> Thoughts:
    """Newest first, with times in the owner's zone."""
    memory = penny.services.memory
    zone = (await penny.services.now()).tzinfo
    found = await memory.thoughts.page(limit + 1, before=before, offset=offset)
    page = [Thought.model_validate(row) for row in found[:limit]]
    for thought in page:
        thought.time, thought.shared = thought.time.astimezone(zone), thought.shared and thought.shared.astimezone(zone)
    return Thoughts(thoughts=page, next=page[-1].id if len(found) > limit else None)


@router.post("/thoughts/{thought_id}/reaction", status_code=204)
async def rate(penny: ThePenny, thought_id: int, rating: Rating) -> None:
    """`null` takes the rating back. A subject that she explored has no weight of its own, so it becomes a like."""
    store = penny.services.memory.thoughts
    thought = await store.get(thought_id)
    await store.rate(thought_id, rating.valence)
    penny.scheduler.heard()
    if rating.valence == "like" != thought.valence and thought.seed_kind == "free" and thought.seed:
        await state_preference(penny.services, thought.seed, "like")


@router.get("/thoughts/unread")
async def unread(feed: TheFeed) -> Unread:
    """Counted up to 100."""
    return Unread(unread=await feed.unread())


@router.get("/thoughts/feed")
async def cards(
    feed: TheFeed,
    shelf: Shelf = "new",
    q: Annotated[str, Query(max_length=200)] = "",
    limit: Annotated[int, Query(ge=1, le=200)] = 24,
    before: Annotated[int | None, Query(ge=0, lt=2**63)] = None,
) -> Cards:
    """Newest first."""
    found = await feed.page(shelf, limit + 1, before=before, words=q)
    page = await asyncio.to_thread(lambda: [Card.of(item) for item in found[:limit]])
    return Cards(cards=page, next=page[-1].id if len(found) > limit else None)


@router.get("/thoughts/cards")
async def named_cards(feed: TheFeed, ids: Annotated[list[_Id], Query(alias="id", max_length=200)]) -> Cards:
    """Those of them that still exist."""
    found = await feed.items(ids)
    return Cards(cards=await asyncio.to_thread(lambda: list(map(Card.of, found))), next=None)


@router.post("/thoughts/read", status_code=204)
async def read_all(feed: TheFeed, seen: Seen) -> None:
    await feed.read_all(seen.up_to)


@router.get("/thoughts/{thought_id}")
async def whole(feed: TheFeed, thought_id: int) -> Whole:
    item = await feed.item(thought_id)
    thought = item.thought
    return Whole(
        **dict(Card.of(item)),
        prose=prose(thought.text),
        sources=[Source.model_validate(source) for source in thought.sources],
        shared=thought.shared,
        set_aside=None if thought.read else thought.withdrawn,
    )


@router.post("/thoughts/{thought_id}/read", status_code=204)
async def read(feed: TheFeed, thought_id: int) -> None:
    await feed.read(thought_id)


@router.post("/thoughts/{thought_id}/talk")
async def talk(penny: ThePenny, feed: TheFeed, thought_id: int) -> Talk:
    """The message to reply to. It is posted to the browsers if none carries the thought yet."""
    thought = await penny.services.memory.thoughts.get(thought_id)
    return Talk(message_id=await feed.carrier(thought_id, as_answer(thought)), title=thought.title)
