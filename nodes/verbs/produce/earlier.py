"""What "that" is, in "save that" and "read that aloud"."""

import asyncio
import re

from markdown_it import MarkdownIt

from core.errors import InputError
from core.markup import escape, uncited
from core.messages import MadeFile, Message, Source
from nodes.verbs.verb import Request
from tools.plain import one_line

_LOOK_BACK = 10
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")


async def last_answer(request: Request) -> Message:
    """The message that the owner quotes, or else the last of hers that they can see where they are."""
    memory, channel = request.services.memory, None
    if request.message_id and (thread := await memory.messages.thread(request.message_id, 2, private=True)):
        if len(thread) > 1:
            return thread[0]
        channel = None if thread[0].channel == "browser" else thread[0].channel
    for message in await memory.messages.page(_LOOK_BACK, role="assistant", channel=channel):
        # A try at saving that failed is not what a second try means.
        if message.files or not await memory.audit.last_of(message.run_id or "", "produce"):
            return message
    raise InputError("I have said nothing here yet that I could use. Ask me something first.")


async def content_of(file: MadeFile) -> bytes:
    if (content := await asyncio.to_thread(file.read)) is None:
        raise InputError(f"{file.name} has been moved or changed since I made it.")
    return content


async def words_of(message: Message) -> str:
    """Those of the text that she saved with it, if she did."""
    if not message.files:
        return message.text
    if not (file := message.files[0]).type.startswith("text/"):
        raise InputError(f"That was {file.name}, which is no text. Quote the message that you mean, or give the words.")
    return (await content_of(file)).decode()


def with_sources(message: Message) -> str:
    sources = ["## Sources", *map(_listed, message.sources)] if message.sources else []
    return "\n\n".join([message.text, *sources])


def _listed(source: Source) -> str:
    address = f"<{source.url}>" if re.fullmatch(r"https?://[^\s<>]+", source.url) else None
    dated = source.date.isoformat() if source.date else None
    details = (escape(one_line(source.title)), address, dated, source.label)
    return f"[{source.n}] {' · '.join(filter(None, details))}"


def paragraphs(markdown: str) -> list[str]:
    """As a person would read them out: without markup, source numbers or addresses."""
    found = []
    for block in _PARSER.parse(uncited(markdown)):
        pieces = [" " if "break" in token.type else token.content for token in block.children or [block]]
        found.append(one_line(re.sub(r"https?://\S+", "", "".join(pieces))))
    return [text for text in found if re.search(r"[^\W_]", text)]
