"""The picture that goes with a message: the preview image of a page that it cites."""

from core.channels import Enclosure
from core.messages import Message
from core.records import current_run
from nodes.pictures import obtain, pictured_by
from nodes.services import Services
from tools.reading import image_type

_WAIT_SECONDS = 3


async def picture_for(services: Services, message: Message, *, is_thought: bool) -> Enclosure | None:
    """She fetches it herself, so that neither the service nor the owner's phone is sent to the site."""
    wanted, url = services.parameters.send_pictures, pictured_by(message.sources)
    if not url or wanted == "none" or (wanted == "thoughts" and not is_thought):
        return None
    run = current_run.set(message.run_id)
    try:
        data = await obtain(services, url, seconds=_WAIT_SECONDS, message_id=message.id)
    finally:
        current_run.reset(run)
    return Enclosure(data, mime) if (mime := image_type(data)) else None
