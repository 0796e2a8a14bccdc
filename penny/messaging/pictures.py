"""The picture that goes with a message: the preview image of a page that it cites."""

import asyncio
from contextlib import suppress

from core.channels import Picture
from core.errors import FetchError
from core.messages import Message
from core.records import current_run
from nodes.services import Services
from tools.reading import image_type

MAX_PICTURE_BYTES = 5_000_000
_WAIT_SECONDS = 3


async def picture_for(services: Services, message: Message, *, is_thought: bool) -> Picture | None:
    """She fetches it herself, so that neither the service nor the owner's phone is sent to the site."""
    wanted = services.parameters.send_pictures
    url = next((source.image for source in message.sources if source.image and source.kind == "page"), None)
    if not url or wanted == "none" or (wanted == "thoughts" and not is_thought):
        return None
    run = current_run.set(message.run_id)
    try:
        with suppress(FetchError, TimeoutError):
            async with asyncio.timeout(_WAIT_SECONDS):
                data = (await services.web.fetch(url)).body
            if (mime := image_type(data)) and len(data) <= MAX_PICTURE_BYTES:
                return Picture(data, mime)
        return None
    finally:
        current_run.reset(run)
