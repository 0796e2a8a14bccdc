"""The files that go with a message to a chat service."""

import asyncio

from core.channels import Enclosure
from core.markup import aside
from core.messages import Answer, MadeFile, Message
from penny.messaging.line import Line


async def parts_with_files(line: Line, message: Message) -> list[tuple[str, MadeFile | None]]:
    """The first file goes with the first part, and each further one under its name. The same on every try."""
    limit = line.channel.max_file_bytes
    fitting = [file for file in message.files if file.size <= limit]
    notes = [
        aside(f"{line.name.title()} takes no file over {limit // 10**6} MB, so you will find this one at {file.path}")
        for file in message.files
        if file.size > limit
    ]
    parts = await line.parts(Answer(text="\n\n".join([message.text, *notes]), sources=message.sources))
    first = fitting.pop(0) if fitting and parts else None
    names = [(await line.parts(Answer(text=aside(file.name))))[0] for file in fitting]
    return [*((part, None if n else first) for n, part in enumerate(parts)), *zip(names, fitting, strict=True)]


async def enclosed(file: MadeFile) -> Enclosure | None:
    """None if it is no longer what she made."""
    content = await asyncio.to_thread(file.read)
    return None if content is None else Enclosure(content, file.type, file.name)
