"""Pictures, from her own cache. A browser is never sent to the site that one came from."""

import asyncio
from base64 import b64decode
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Response

from core.errors import InputError
from memory.messages import as_message
from nodes.pictures import pictured_by
from nodes.services import Services
from penny.api.dependencies import ThePenny
from penny.messaging.pictures import picture_for
from tools.reading import image_type
from tools.reading.thumbnail import thumbnail

router = APIRouter(prefix="/api")

_JUST_READ = timedelta(minutes=10)


@router.get("/thoughts/{thought_id}/image", response_class=Response)
async def thought_image(penny: ThePenny, thought_id: int) -> Response:
    """Nothing is fetched for it."""
    try:
        address = (await penny.services.memory.thoughts.get(thought_id)).image or ""
    except InputError:
        address = ""
    if address.startswith("data:"):
        return _served(await asyncio.to_thread(_embedded, address))
    return _served(await _cached(penny.services, address))


@router.get("/messages/{message_id}/image", response_class=Response)
async def message_image(penny: ThePenny, message_id: Annotated[int, Path(ge=0, lt=2**63)]) -> Response:
    """It is fetched only for a fresh answer, whose site has just seen her. Reading the history tells no site."""
    services, memory = penny.services, penny.services.memory
    if not (row := await memory.images.message(message_id)):
        return _served(b"")
    message = as_message(row)
    may_fetch = services.clock.now() - message.time < _JUST_READ and not await memory.thoughts.carried_by(message_id)
    picture = await picture_for(services, message, is_thought=False) if may_fetch else None
    return _served(picture.data if picture else await _cached(services, pictured_by(message.sources)))


async def _cached(services: Services, url: str | None) -> bytes:
    kept = await services.memory.images.get(url) if url else None
    return kept.data if kept else b""


def _embedded(address: str) -> bytes:
    """An imported thought may hold its picture in a `data:` address."""
    try:
        return thumbnail(b64decode(address.partition(",")[2])).data
    except ValueError:
        return b""


def _served(data: bytes) -> Response:
    if not (mime := image_type(data)):
        raise HTTPException(404, "I have no picture for that.")
    return Response(data, media_type=mime)
