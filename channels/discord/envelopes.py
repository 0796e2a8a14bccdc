"""The parts of Discord's events that she reads, and what they mean to her."""

import re
from collections.abc import Collection
from typing import Literal

from pydantic import BaseModel

from core.channels import Attachment, Incoming, Reaction, Ref

_WRITTEN, _REPLY = 0, 19
"""Every other type is Discord's own notice, such as of a pin, although it names a person as its author."""
_VOICE_MESSAGE = 1 << 13
_MENTION = re.compile(r"\s*<@[!&]?(\d{1,20})>[\s,:]*")


class _User(BaseModel):
    id: int
    bot: bool | None = None


class _Member(BaseModel):
    user: _User


class _File(BaseModel):
    filename: str
    url: str
    size: int | None = None
    content_type: str | None = None


class _Body(BaseModel):
    content: str | None = None
    attachments: list[_File] | None = None
    flags: int | None = None

    @property
    def files(self) -> list[Attachment]:
        kind: Literal["file", "voice"] = "voice" if (self.flags or 0) & _VOICE_MESSAGE else "file"
        return [
            Attachment(kind, file.filename, (file.content_type or "").partition(";")[0], file.size, file.url)
            for file in self.attachments or ()
        ]


class _Forwarded(BaseModel):
    message: _Body


class _Reference(BaseModel):
    message_id: int | None = None


class Placed(BaseModel):
    channel_id: int
    guild_id: int | None = None
    """Unset in a direct message, and in all history."""


class Message(Placed, _Body):
    id: int
    type: int
    author: _User
    edited_timestamp: str | None = None
    message_reference: _Reference | None = None
    message_snapshots: list[_Forwarded] | None = None

    def incoming(self, her_ids: Collection[int], *, edit: str | None = None) -> Incoming | None:
        """None unless a person wrote or attached something."""
        if self.author.bot or self.type not in (_WRITTEN, _REPLY):
            return None
        text, files = self.content or "", self.files
        if (mention := _MENTION.match(text)) and int(mention[1]) in her_ids:
            text = text[mention.end() :] or ("" if files else "@Penny")
        for forwarded in self.message_snapshots or ():
            # As a quotation, so that somebody else's words are never a command or a yes.
            text += "".join(f"\n> {line}" for line in (forwarded.message.content or "").splitlines())
            files += forwarded.message.files
        if not text.strip() and not files:
            return None
        quoted = self.message_reference.message_id if self.message_reference and self.type == _REPLY else None
        ref = Ref(str(self.channel_id), str(self.id))
        return Incoming([str(self.author.id)], ref, text.strip(), str(quoted) if quoted else None, files, edit)


class _Emoji(BaseModel):
    id: int | None = None
    """Set for a server's own picture."""
    name: str


class Reacted(Placed):
    user_id: int
    message_id: int
    emoji: _Emoji
    member: _Member | None = None

    def reaction(self, her_ids: Collection[int], *, removed: bool) -> Reaction | None:
        if self.user_id in her_ids or self.emoji.id or (self.member and self.member.user.bot):
            return None
        return Reaction([str(self.user_id)], str(self.message_id), self.emoji.name, removed)


class _Button(BaseModel):
    custom_id: str


class Press(BaseModel):
    id: int
    token: str
    data: _Button
    user: _User | None = None
    member: _Member | None = None
    """In a server, in place of `user`."""

    @property
    def sender(self) -> list[str]:
        user = self.member.user if self.member else self.user
        return [str(user.id)] if user else []
