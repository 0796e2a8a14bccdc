"""`/draw`, `/speak`, `/video` and `/save`."""

from core.errors import InputError
from memory.inbox import Result
from nodes.verbs.produce.arguments import LAST_ANSWER
from penny.commands.call import Call, Command
from tools.making.drawing import drawing_lacks


async def _draw(call: Call) -> Result:
    if not call.text:
        raise InputError("Say what to draw: /draw a lighthouse at dusk, in watercolour")
    return await call.perform("produce", kind="image", prompt=call.text)


async def _speak(call: Call) -> Result:
    return await call.perform("produce", kind="audio", **({"prompt": call.text} if call.text else LAST_ANSWER))


async def _video(call: Call) -> Result:
    if not call.text:
        raise InputError("Say what it should be about: /video how tides work")
    return await call.perform("produce", kind="video", prompt=call.text)


async def _save(call: Call) -> Result:
    return await call.perform("produce", kind="text", output_path=call.text.strip("\"'“”`"), **LAST_ANSWER)


MAKING = (
    Command("draw", "DESCRIPTION", "Draw a picture.", _draw, drawing_lacks),
    Command("save", "[FILE]", "Save her last answer, with its sources.", _save),
    Command("speak", "[TEXT]", "Read this aloud, or else her last answer.", _speak),
    Command("video", "SUBJECT", "Make a short video of narrated slides.", _video),
)
