"""What reading a file comes upon: an entry, a problem, or something to leave out."""

import hashlib
import json
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any

from pydantic import ValidationError

from core.messages import Role
from core.settings import explain
from memory.transfer.entries import Entry, Message
from memory.transfer.fields import storable


class Unusable(ValueError):
    """Why one part of a file cannot be used. It never quotes that part, since reports are shown and copied."""


@dataclass(frozen=True)
class Problem:
    place: str
    reason: str


@dataclass(frozen=True)
class LeftOut:
    """Something that is in order, but has no place here."""

    what: str
    count: int = 1


Found = Entry | Problem | LeftOut


def problem(place: str, error: Unusable | ValidationError) -> Problem:
    if isinstance(error, Unusable):
        return Problem(place, str(error))
    first = error.errors()[0]
    return Problem(place, f"its {first['loc'][0]} cannot be used: {explain(first['msg'])}")


def fingerprint(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).hexdigest()


def said(
    their_id: str | None,
    time: datetime,
    role: Role,
    text: str,
    *,
    speaker: str | None = None,
    zone: tzinfo = UTC,
    repeat: int = 0,
    **links: Any,
) -> Message | LeftOut:
    """A message from elsewhere. `repeat` tells apart equal messages that have no id."""
    text = str(storable(text)).replace("\r\n", "\n").strip()
    if not text:
        return LeftOut("messages without text")
    # A time without an offset counts as it is written, so that the file is still known after a move to another zone.
    written = time.astimezone(UTC) if time.tzinfo else time
    return Message(
        time=time if time.tzinfo else time.replace(tzinfo=zone),
        role=role,
        text=text,
        speaker=speaker,
        origin="owner" if role == "user" else "penny",
        external_id=fingerprint(their_id, written.isoformat(), role, speaker, text, repeat),
        imported_id=their_id,
        **links,
    )
