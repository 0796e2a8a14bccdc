"""Messages as `{id, time, role, text, speaker?}`, however their keys and roles are spelled."""

import re
from collections import Counter
from datetime import datetime, tzinfo
from typing import Any

from core.messages import Role
from core.text import fold
from memory.transfer.entries import Message
from memory.transfer.fields import storable
from memory.transfer.found import LeftOut, Unusable, said
from memory.transfer.times import Times

_KEYS = {
    "id": ("id", "messageid", "externalid", "uuid"),
    "time": ("time", "timestamp", "createdat", "createtime", "datetime", "date", "ts"),
    "role": ("role", "sender", "author", "from"),
    "text": ("text", "content", "message", "body"),
    "speaker": ("speaker",),
}
_OWNER: dict[str, Role] = dict.fromkeys(("user", "human", "owner", "me", "incoming"), "user")
_PENNY: dict[str, Role] = dict.fromkeys(
    ("assistant", "ai", "bot", "model", "penny", "gpt", "chatgpt", "claude", "outgoing"), "assistant"
)
_MACHINERY = {"system", "developer", "tool", "function"}
_SEPARATORS = re.compile(r"[\s_\ufeff-]")


def fields(value: dict[str, Any]) -> dict[str, Any]:
    """Those of `_KEYS` that it has, under their first names."""
    plain = {_SEPARATORS.sub("", key).lower(): member for key, member in value.items() if member is not None}
    return {name: plain[key] for name, keys in _KEYS.items() for key in reversed(keys) if key in plain}


def role_of(value: object) -> Role | None:
    """None for what neither side said, such as a tool's result."""
    spelled = fold(str(value or "")[:100]).strip().strip(".:")
    if not (role := _OWNER.get(spelled) or _PENNY.get(spelled)) and spelled not in _MACHINERY:
        raise Unusable(f"{'its role is unknown' if spelled else 'it has no role'}. Write user or assistant")
    return role


def text_of(content: object) -> str:
    """A text, or the texts among a list of parts."""
    if isinstance(content, list):
        parts = (part.get("text") if isinstance(part, dict) and _is_text(part) else part for part in content)
        return "\n\n".join(part for part in parts if isinstance(part, str) and part.strip())
    if isinstance(content, str | int | float) and not isinstance(content, bool):
        return str(content)
    raise Unusable("it has no text")


def _is_text(part: dict[str, Any]) -> bool:
    return (
        part.get("type") in ("text", "input_text", "output_text") or part.get("content_type") == "audio_transcription"
    )


def label(value: object, name: str) -> str | None:
    if isinstance(value, dict | list):
        raise Unusable(f"its {name} is neither a text nor a number")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if value is None else str(storable(str(value))).strip() or None


class Lines:
    def __init__(self, times: Times, zone: tzinfo) -> None:
        self._times = times
        self._zone = zone
        self._moment: datetime | None = None
        self._said_then: Counter[str | None] = Counter()

    def message(self, value: dict[str, Any]) -> Message | LeftOut:
        line = fields(value)
        if not (role := role_of(line.get("role"))):
            return LeftOut("system and tool messages")
        text = text_of(line.get("text"))
        time = self._times.read(line.get("time"))
        their_id, speaker = label(line.get("id"), "id"), label(line.get("speaker"), "speaker")
        message = said(their_id, time, role, text, speaker=speaker, zone=self._zone)
        if their_id is None and isinstance(message, Message) and (repeat := self._repeats(message)):
            return said(None, time, role, text, speaker=speaker, zone=self._zone, repeat=repeat)
        return message

    def _repeats(self, message: Message) -> int:
        """People do say "ok" twice in a minute. The same line after other times is a copy."""
        if message.time != self._moment:
            self._moment = message.time
            self._said_then.clear()
        self._said_then[message.external_id] += 1
        return self._said_then[message.external_id] - 1
