"""Her thoughts, and the owner's verdicts on them."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from core.messages import Source, Time
from memory.schema import SeedKind, Valence
from penny.api.dependencies import ThePenny

router = APIRouter()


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


@router.get("/thoughts")
async def thoughts(
    penny: ThePenny,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    before: Annotated[int | None, Query(ge=0, lt=2**63)] = None,
    offset: Annotated[int, Query(ge=0, lt=2**63)] = 0,
) -> Thoughts:
    """Newest first, with times in the owner's zone."""
    memory = penny.services.memory
    zone = penny.services.local_time(await memory.profile.get()).tzinfo
    found = await memory.thoughts.page(limit + 1, before=before, offset=offset)
    page = [Thought.model_validate(row) for row in found[:limit]]
    for thought in page:
        thought.time, thought.shared = thought.time.astimezone(zone), thought.shared and thought.shared.astimezone(zone)
    return Thoughts(thoughts=page, next=page[-1].id if len(found) > limit else None)


@router.post("/thoughts/{thought_id}/reaction", status_code=204)
async def rate(penny: ThePenny, thought_id: int, rating: Rating) -> None:
    """`null` takes the rating back."""
    await penny.services.memory.thoughts.rate(thought_id, rating.valence)
    penny.scheduler.heard()
