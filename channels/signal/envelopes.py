"""Reads what the bridge hands over. Any key may be absent or null, and unknown ones are ignored."""

import json
import mimetypes
from collections.abc import Iterator
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, OnErrorOmit
from pydantic.alias_generators import to_camel

from core.channels import Attachment, Incoming, Reaction, Ref

LONG_TEXT = "text/x-signal-plain"
"""The type of the attachment that holds the whole of a message over 2,000 bytes."""

Timestamp = Annotated[int, Field(gt=0, lt=2**63)]


class _Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _Quote(_Shape):
    id: int | None = None


class _Reaction(_Shape):
    emoji: str | dict[str, str]
    """Some bridges wrap it as `{"value": …}`."""
    target_sent_timestamp: Timestamp
    is_remove: bool | None = None


class _File(_Shape):
    id: Annotated[str, Field(pattern=r"[^.]")]
    content_type: str | None = None
    filename: str | None = None
    size: int | None = None
    is_voice_note: bool | None = None

    def attachment(self) -> Attachment:
        mime = self.content_type or "application/octet-stream"
        is_voice = self.is_voice_note or (mime.startswith("audio/") and not self.filename)
        name = self.filename or f"attachment{mimetypes.guess_extension(mime) or ''}"
        return Attachment("voice" if is_voice else "file", name, mime, self.size, self.id)


class _Data(_Shape):
    timestamp: Timestamp | None = None
    message: str | None = None
    quote: _Quote | None = None
    reaction: _Reaction | None = None
    attachments: list[OnErrorOmit[_File]] | None = None
    group_info: object = None


class _Edit(_Shape):
    target_sent_timestamp: Timestamp
    data_message: _Data


class _Sent(_Data):
    destination_number: str | None = None
    destination_uuid: str | None = None
    edit_message: _Edit | None = None


class _Sync(_Shape):
    sent_message: _Sent | None = None


class _Envelope(_Shape):
    source: str | None = None
    source_number: str | None = None
    source_uuid: str | None = None
    timestamp: Timestamp | None = None
    data_message: _Data | None = None
    edit_message: _Edit | None = None
    sync_message: _Sync | None = None


Heard = Incoming | Reaction


def objects_in(text: str) -> Iterator[dict[str, object]]:
    """The bridge joins lines of output into an array unchecked, and one broken line must not cost the others."""
    decoder, end = json.JSONDecoder(), 0
    while (start := text.find("{", end)) >= 0:
        try:
            found, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            end = start + 1
        else:
            yield found


def heard_in(raw: object, account: str) -> Heard | None:
    """None for all that is not said to `account` in private. Raises `ValueError` if it is no envelope."""
    envelope = _Envelope.model_validate(raw)
    sender = tuple(dict.fromkeys(filter(None, (envelope.source_uuid, envelope.source_number, envelope.source))))
    data, edit = envelope.data_message, envelope.edit_message
    if sent := envelope.sync_message and envelope.sync_message.sent_message:
        if sent.destination_number not in sender and sent.destination_uuid not in sender:
            return None
        data, edit = sent, sent.edit_message
    elif account in sender:  # A phone's notes come as sync messages, so this is one of hers.
        return None
    data = edit.data_message if edit else data
    if not sender or not data or data.group_info is not None:
        return None
    if reaction := data.reaction:
        emoji = reaction.emoji if isinstance(reaction.emoji, str) else reaction.emoji.get("value", "")
        return Reaction(sender, str(reaction.target_sent_timestamp), emoji, bool(reaction.is_remove))
    time = data.timestamp or envelope.timestamp
    if not time or not (data.message or data.attachments):
        return None
    return Incoming(
        sender,
        Ref(account if account in sender else sender[0], str(edit.target_sent_timestamp if edit else time)),
        data.message or "",
        quoted=str(data.quote.id) if data.quote and data.quote.id else None,
        attachments=[file.attachment() for file in data.attachments or ()],
        edit=str(time) if edit else None,
    )
