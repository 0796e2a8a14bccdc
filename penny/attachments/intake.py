"""Takes in a message's attachments one by one. What fails costs only itself, and what is stored is not read twice."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from core.channels import Attachment
from core.errors import ChannelError, InputError, ModelError, OutageError
from core.evidence import NO_WORDS, Page, attachment_address
from core.markup import escape
from core.messages import Event, Status
from core.text import shorten
from core.uploads import Upload
from memory.inbox import Result, Waiting
from nodes.services import Services
from penny.attachments.opening import File, check_size, open_file
from penny.commands import kind_of, parse
from penny.messaging.line import CALL_SECONDS, LONGEST_PAUSE, Line
from tools.plain import one_line

MAX_ATTACHMENTS = 10
DOWNLOAD_TRIES = 4

_NAME_CHARS = 80
_HEARD_CHARS = 1500
_SPOKEN_FORGET = (
    "It sounded like a request to forget, and a misheard word could erase the wrong thing. Type /forget TEXT."
)


def with_placeholder(text: str) -> str:
    """The text of a message that has attachments, which may have none, or only say how they are to be treated."""
    words = text.strip("\u200b\u200c\u200d\u2060\ufeff \t\r\n")
    return f"{words} {NO_WORDS}".strip() if not words or parse(words) in (("private", ""), ("test", "")) else text


@dataclass
class Unpacked:
    message: Waiting
    """With what was spoken as its text."""
    notes: list[str] = field(default_factory=list)
    """What she heard, and what she could not read."""
    has_content: bool = False

    def told(self, result: Result) -> Result:
        text = "\n\n".join(filter(None, [*map(escape, self.notes), result.answer.text]))
        return replace(result, answer=result.answer.reworded(text)) if self.notes else result


class Intake:
    def __init__(self, services: Services, lines: Mapping[str, Line]) -> None:
        self._services = services
        self._documents = services.memory.documents
        self._lines = lines

    async def unpack(self, message: Waiting, emit: Callable[[Event], None]) -> Unpacked:
        unpacked = Unpacked(message)
        if not (attachments := await self._services.memory.handles.attachments(message.id)):
            return unpacked
        kept = {page.url: page for page in (await self._documents.of([message.id])).values()}
        # What is spoken comes first, since it may be the question about the rest.
        in_order = sorted(attachments, key=lambda attachment: attachment.kind != "voice")
        for number, attachment in enumerate(in_order[:MAX_ATTACHMENTS], 1):
            address = attachment_address(message.id, number, _taken_from(attachment))
            try:
                page = kept.get(address) or await self._take(unpacked, attachment, address, emit)
            except (InputError, ModelError, ChannelError) as error:
                unpacked.notes.append(f"I couldn't use {_called(attachment)}. {error}")
                continue
            unpacked.has_content = True
            if page.kind == "transcript":
                unpacked.notes.append(f"🎤 “{shorten(page.text, _HEARD_CHARS)}”")
        if (extra := len(attachments) - MAX_ATTACHMENTS) > 0:
            unpacked.notes.append(f"I take {MAX_ATTACHMENTS} attachments at a time, so send the last {extra} again.")
        return unpacked

    async def _take(
        self, unpacked: Unpacked, attachment: Attachment, address: str, emit: Callable[[Event], None]
    ) -> Page:
        message, redact = unpacked.message, self._services.settings.redact
        command, words = parse(message.text) or ("", message.text)
        if command not in ("", "private"):
            raise InputError("It came with a command. Send it by itself, or with a question.")
        check_size(attachment.size or 0)
        content = await self._download(message.channel, attachment)
        opened = await open_file(
            self._services,
            File(content, attachment.name, attachment.mime, attachment.kind == "voice", _taken_from(attachment)),
            question=words.replace(NO_WORDS, "").strip(),
            private=message.kind == "private",
            announce=lambda text: emit(Status(text=text, stage="reading")),
        )
        title = _name(attachment) or f"Your {'photo' if opened.kind == 'photo' else 'file'}"
        page = Page(url=address, title=redact(title), text=redact(opened.text), kind=opened.kind)
        if page.kind == "transcript":
            message = with_speech(message, page.text)
        await self._documents.keep(message, page)
        unpacked.message = message
        if not opened.is_whole:
            unpacked.notes.append(f"I read only the start of {_called(attachment)}. Send the rest as another file.")
        return page

    async def _download(self, channel: str, attachment: Attachment) -> bytes:
        if isinstance(attachment, Upload):
            return attachment.content
        if not (line := self._lines.get(channel)):
            raise ChannelError(f"I can't fetch files from {channel.title()} now. Send it again once that is set up.")
        failures = 0
        while True:
            try:
                async with asyncio.timeout(CALL_SECONDS):
                    return await line.download(attachment)
            except TimeoutError:
                raise ChannelError("Its download took too long. Send it again.") from None
            except ChannelError as error:
                pause = line.pause(failures := failures + 1, error)
                if not isinstance(error, OutageError) or failures == DOWNLOAD_TRIES or pause > LONGEST_PAUSE:
                    raise ChannelError(f"Its download failed, so send it again. {line.told(error)}") from error
            await asyncio.sleep(pause)


def with_speech(message: Waiting, said: str) -> Waiting:
    """Refuses a request to forget, which must not be stored with the very words that are to go."""
    command, typed = parse(message.text) or ("", message.text)
    words = f"{typed.replace(NO_WORDS, '')}\n{said}".strip().lstrip("/")
    if any((parse(text) or [""])[0] == "forget" for text in (said, words)):
        raise InputError(_SPOKEN_FORGET)
    text = f"/private {words}" if command else words
    return replace(message, text=text, kind=kind_of(text))


def _taken_from(attachment: Attachment) -> str:
    return attachment.reference if isinstance(attachment, Upload) else ""


def _name(attachment: Attachment) -> str:
    return shorten(one_line(attachment.name), _NAME_CHARS)


def _called(attachment: Attachment) -> str:
    if attachment.kind == "voice":
        return "your voice note"
    return f"“{name}”" if (name := _name(attachment)) else "your attachment"
