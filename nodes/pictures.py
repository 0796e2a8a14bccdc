"""Fills the cache of pictures, through the door to the web."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta

from core.errors import FetchError
from core.messages import Source
from nodes.services import Services
from tools.reading.thumbnail import Thumbnail, thumbnail

_RETRY_AFTER = timedelta(hours=1)


def pictured_by(sources: Sequence[Source]) -> str | None:
    """The address of the first picture among the pages cited."""
    return next((source.image for source in sources if source.image and source.kind == "page"), None)


async def obtain(services: Services, url: str, *, seconds: float, message_id: int | None = None) -> bytes:
    """Empty if there is no picture to be had. That too is kept, so that a site is not asked again and again."""
    images = services.memory.images
    if (kept := await images.get(url)) and (kept.data or services.clock.now() - kept.time < _RETRY_AFTER):
        return kept.data
    try:
        async with asyncio.timeout(seconds):
            fetched = await services.web.fetch(url)
        picture = await asyncio.to_thread(thumbnail, fetched.body)
    except (FetchError, TimeoutError):
        picture = Thumbnail()
    await images.keep(url, picture.data, picture.width, message_id=message_id)
    return picture.data
