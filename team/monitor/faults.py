"""What may be told of a logged error. Nothing is scrubbed: a part passes only if the installed code holds it."""

import hashlib
import re

from pydantic import BaseModel

from core.log_entries import Entry, Frame
from team.monitor.installed import Installed, LogCall, is_ours, relative

_VALUE = re.compile(r"%[-#+0-9.]*[a-z]")
_OUR_FRAMES = 12
_LIBRARY_FRAMES = 3


class Place(BaseModel):
    file: str
    function: str
    line: int | None = None
    """None if the function is not at that line, as after an upgrade."""

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''} in {self.function}"


class Fault(BaseModel):
    """A part that the installed code does not bear out is empty."""

    logger: str = ""
    wording: str = ""
    """Of the call that logged it, from the source."""
    logged_at: Place | None = None
    exception: str = ""
    frames: list[Place] = []

    def __str__(self) -> str:
        return f"{self.exception or 'an error'} at {self.origin or self.logged_at or self.logger or 'no known place'}"

    @property
    def origin(self) -> Place | None:
        """The last named function of ours that it passed through."""
        named = (frame for frame in reversed(self.frames) if is_ours(frame.file) and frame.function.isidentifier())
        return next(named, None)

    @property
    def signature(self) -> str:
        """The same whatever the lines and values, and whichever caller caught it."""
        place = self.origin or self.logged_at or next(reversed(self.frames), None)
        parts = [self.exception, *((place.file, place.function) if place else ())]
        if not self.origin:
            parts += [self.logger, self.wording]
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]

    def is_named_in(self, text: str) -> bool:
        """Plainly so: to file a twin does less harm than to drop a bug."""
        if not (self.exception and (origin := self.origin)):
            phrase = max(_VALUE.split(self.wording), key=len).strip(" :.")
            return not self.exception and len(phrase.split()) >= 4 and phrase.lower() in text.lower()
        words = set(re.findall(r"\w+\.py\b|\w+", text))
        # A function called `run` or `search` is also a word.
        placed = "_" in origin.function or origin.file.rpartition("/")[2] in words
        return placed and {self.exception, origin.function} <= words


def fault_in(entry: Entry, code: Installed) -> Fault:
    frames = [place for frame in entry.frames if (place := _place(frame, code))]
    fault = Fault(frames=_telling(frames))
    files = [frame.file for frame in frames]
    if module := code.module(entry.logger):
        fault.logger, file = module
        files.append(file)
        if call := _call(entry.message, file, code):
            fault.wording, fault.logged_at = call.wording, Place(file=file, function=call.function, line=call.line)
    name = entry.exception.partition(":")[0].rpartition(".")[2]
    if code.has_exception(name, files):
        fault.exception = name
    return fault


def _place(frame: Frame, code: Installed) -> Place | None:
    file = relative(frame.path)
    if not ((source := code.source(file)) and (spans := source.functions.get(frame.function))):
        return None
    line = frame.line if any(frame.line in span for span in spans) else None
    return Place(file=file, function=frame.function, line=line)


def _telling(frames: list[Place]) -> list[Place]:
    """Our last ones, and the very last if a library raised it."""
    ours = [frame for frame in frames if is_ours(frame.file)][-_OUR_FRAMES:]
    beyond: list[Place] = []
    for frame in frames[-_LIBRARY_FRAMES:]:
        beyond = [] if is_ours(frame.file) else [*beyond, frame]
    return ours + beyond


def _call(message: str, file: str, code: Installed) -> LogCall | None:
    """The one in that file whose wording explains the most of the message."""
    source = code.source(file) if is_ours(file) else None
    fitting = [call for call in (source.log_calls if source else []) if _fits(call.wording, message)]
    return max(fitting, key=lambda call: len(call.wording), default=None)


def _fits(wording: str, message: str) -> bool:
    first, *others = (part.strip() for part in _VALUE.split(wording))
    return message.startswith(first) and all(part in message for part in others)
