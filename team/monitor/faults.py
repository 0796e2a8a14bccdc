"""What may be told of a logged error. Nothing is scrubbed: a word passes only if the installed code holds it."""

import hashlib
import re
from collections.abc import Iterable

from pydantic import BaseModel

from core.log_entries import Entry, Frame
from team.monitor.installed import Installed, LogCall, is_ours, relative

_VALUE = re.compile(r"%[-#+0-9.]*[a-z]")
_FIRST_VALUE = re.compile(r"""[:=({\d]|\s['"\[]""")
_EXCEPTION = re.compile(r"\w*(?:Error|Exception|Timeout)")
_OPENING_WORDS = 4
_OUR_FRAMES = 12
_LIBRARY_FRAMES = 3


class Place(BaseModel):
    file: str
    function: str
    line: int | None = None
    """None if the installed code does not have the function at that line, as after an upgrade."""

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''} in {self.function}"


class Fault(BaseModel):
    """A part that the installed code does not bear out is masked, or empty."""

    signature: str = ""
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
        return _origin(self.frames)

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
    frames = _telling([_place(frame, code) for frame in entry.frames if frame.path.endswith(".py")])
    module, file = code.module(entry.logger) or ("", "")
    fault = Fault(
        logger=module if module == entry.logger else code.masked(entry.logger),
        frames=[_told(frame, code) for frame in frames],
    )
    if call := _call(entry.message, file, code):
        fault.wording, fault.logged_at = call.wording, Place(file=file, function=call.function, line=call.line)
    name = entry.exception.partition(":")[0].rpartition(".")[2]
    if code.has_exception(name, [each for each in (*(frame.file for frame in frames), file) if code.source(each)]):
        fault.exception = name
    elif _EXCEPTION.fullmatch(name):
        fault.exception = code.masked(name)

    # The same whatever the lines and values and, if it arose in her code, whichever caller caught it.
    parts = [name if name.isidentifier() else ""]
    if place := _origin(frames) or next(reversed(frames), None):
        parts += [place.file, place.function]
    if not _origin(frames):
        parts += [entry.logger, fault.wording if _VALUE.sub("", fault.wording) else _opening(entry.message, code)]
    fault.signature = hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]
    return fault


def _origin(frames: Iterable[Place]) -> Place | None:
    """The last named function of ours that it passed through."""
    named = [frame for frame in frames if is_ours(frame.file) and not frame.function.startswith("<")]
    return named[-1] if named else None


def _opening(message: str, code: Installed) -> str:
    """Stands for a wording that the source lacks. It tells errors apart, and is itself never told."""
    words = re.findall(r"\w+", _FIRST_VALUE.split(message)[0])
    return " ".join(map(code.masked, words[:_OPENING_WORDS]))


def _place(frame: Frame, code: Installed) -> Place:
    source = code.source(file := relative(frame.path))
    spans = source.functions.get(frame.function, []) if source else []
    return Place(file=file, function=frame.function, line=frame.line if any(frame.line in s for s in spans) else None)


def _told(place: Place, code: Installed) -> Place:
    if not (source := code.source(place.file)):
        return Place(file=code.masked(place.file), function=code.masked(place.function))
    return place if place.function in source.functions else Place(file=place.file, function=code.masked(place.function))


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
