"""What she has learned: to browse, correct and forget."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Path, Query
from pydantic import BaseModel

from core.errors import InputError
from core.messages import Time
from core.text import shorten
from memory.schema import FactRow, KnowledgeRow, PreferenceRow, Valence
from memory.schema.notes import NoteRow
from memory.shelves import Kind, Learned, Shelves, Traced
from penny.api.dependencies import ThePenny
from penny.api.thoughts import TheFeed
from penny.corrections import correct_fact, correct_summary, state_preference
from penny.forgetting.loss import Loss

router = APIRouter(prefix="/api/learned")

_QUOTED_CHARS = 300


async def _shelves(penny: ThePenny) -> Shelves:
    return Shelves(penny.services.memory.database, penny.services.clock)


TheShelves = Annotated[Shelves, Depends(_shelves)]


async def _row(shelves: TheShelves, kind: Kind, row_id: Annotated[int, Path(ge=0, lt=2**63)]) -> Learned:
    return await shelves.get(kind, row_id)


TheRow = Annotated[Learned, Depends(_row)]


class Provenance(BaseModel):
    how: Literal["said", "reacted", "asked"]
    """The owner said it, reacted to an answer, or asked the question for which the page was read."""
    quote: str
    channel: str
    time: Time


class Entry(BaseModel):
    id: int
    text: str
    time: Time
    by_owner: bool
    """Stated or corrected by the owner, and not drawn from their words."""
    provenance: Provenance | None
    valence: Valence | None = None
    mentions: int | None = None
    thumbs: dict[Valence, int] = {}
    """On the thoughts that grew from a like."""
    reason: str | None = None
    project: str | None = None
    ended: Time | None = None
    replaced_by: str | None = None
    title: str | None = None
    url: str | None = None
    author: str | None = None
    """The client that saved a note."""
    tags: list[str] = []
    confidence: float | None = None
    questions: list[str] = []


class Entries(BaseModel):
    entries: list[Entry]
    counts: dict[Kind, int]
    """How many of each kind match."""


class Correction(BaseModel):
    text: str
    reason: str = ""
    valence: Valence | None = None


class Preference(BaseModel):
    text: str
    valence: Valence


class Closing(BaseModel):
    closed: bool


class Forget(BaseModel):
    confirm: bool = False


@router.get("/{kind}")
async def entries(
    penny: ThePenny,
    shelves: TheShelves,
    feed: TheFeed,
    kind: Kind,
    q: Annotated[str, Query(max_length=200)] = "",
    ended: bool = False,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    offset: Annotated[int, Query(ge=0, lt=2**63)] = 0,
) -> Entries:
    """Newest first. `ended` adds what was replaced or closed."""
    page = list(map(_entry, await shelves.page(kind, limit, offset, words=q, ended=ended)))
    if kind == "preference":
        thumbs = await feed.thumbs([entry.id for entry in page])
        for entry in page:
            entry.thumbs = thumbs.get(entry.id, {})
    if kind == "note":
        questions = await penny.services.memory.notes.questions([entry.id for entry in page])
        for entry in page:
            entry.questions = questions[entry.id]
    return Entries(entries=page, counts=await shelves.counts(words=q, ended=ended))


@router.post("/preference", status_code=204)
async def add(penny: ThePenny, preference: Preference) -> None:
    await state_preference(penny.services, preference.text, preference.valence)
    penny.scheduler.heard()


@router.put("/{kind}/{row_id}", status_code=204)
async def correct(penny: ThePenny, row: TheRow, correction: Correction) -> None:
    match row:
        case PreferenceRow():
            await state_preference(penny.services, correction.text, correction.valence or row.valence, replacing=row.id)
        case FactRow():
            await correct_fact(penny.services, row, correction.text, correction.reason)
        case KnowledgeRow():
            await correct_summary(penny.services, row, correction.text)
        case NoteRow():
            raise InputError("A note is another agent's words. Forget it, or tell me what holds with /remember.")


@router.put("/{kind}/{row_id}/closed", status_code=204)
async def close(penny: ThePenny, row: TheRow, closing: Closing) -> None:
    if not isinstance(row, FactRow) or row.kind != "thread" or row.superseded_by:
        raise InputError("Only a thread that nothing has replaced can be closed or reopened.")
    await penny.services.memory.facts.close(row.id, closed=closing.closed)


@router.post("/{kind}/{row_id}/forget")
async def forget(penny: ThePenny, row: TheRow, request: Forget) -> Loss:
    """All that goes with it. With `confirm`, that is erased."""
    return await penny.forgetter.forget_learned(row, erase=request.confirm)


def _entry(traced: Traced) -> Entry:
    row = traced.row
    own: dict[str, object]
    match row:
        case PreferenceRow():
            own = {"text": row.topic, "valence": row.valence, "mentions": row.mentions}
        case FactRow():
            own = {"text": row.text, "reason": row.reason, "project": row.project, "ended": row.ended}
            own["replaced_by"] = traced.successor and traced.successor.text
        case KnowledgeRow():
            own = {"text": row.summary, "title": row.title, "url": row.url}
        case NoteRow():
            own = {"text": row.text, "author": row.author, "tags": row.tags, "confidence": row.confidence}
    common = {"id": row.id, "time": row.time, "by_owner": row.origin == "owner", "provenance": _provenance(traced)}
    return Entry.model_validate(common | own)


def _provenance(traced: Traced) -> Provenance | None:
    row, message = traced.row, traced.message
    if not message:
        return None
    return Provenance(
        how="asked" if isinstance(row, KnowledgeRow) else "said" if message.role == "user" else "reacted",
        quote=shorten(row.quote if isinstance(row, FactRow) else message.text, _QUOTED_CHARS),
        channel="import" if message.kind == "imported" else message.channel,
        time=message.time,
    )
