"""What every mailbox can do. Sending is not among it."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal, Protocol

from pydantic import BaseModel, field_validator

from core.errors import PennyError
from core.text import shorten
from tools.plain import MAX_TITLE_CHARS, one_line

Role = Literal["inbox", "sent", "drafts", "archive", "all", "junk", "trash", ""]

MAX_BODY_BYTES = 400_000

_MAX_WORDS = 6
_WORD = re.compile(r"\w(?:[\w.@+'\u0300-\u036f\u0900-\u0e7f-]{0,98}[\w\u0900-\u0e7f])?")
_MESSAGE_ID = re.compile(r"[!-;=?-~]{1,200}@[!-;=?-~]{1,200}")


class MailError(PennyError):
    """Its text is kept where later prompts see it, so it never quotes a mail or the server's own prose."""


class Folder(BaseModel, frozen=True):
    id: str
    name: str
    role: Role = ""


class Query(BaseModel, frozen=True):
    """All of it has to match."""

    text: str = ""
    sender: str = ""
    subject: str = ""
    after: datetime | None = None
    before: datetime | None = None
    unread: bool = False
    folder: Folder | None = None
    """Unset: all but those that are `skipped`."""
    incoming: bool = False

    @field_validator("text", "sender", "subject")
    @classmethod
    def _words_only(cls, text: str) -> str:
        """No sign is left that means something in a server's search syntax."""
        return " ".join(_WORD.findall(text)[:_MAX_WORDS])

    @property
    def words(self) -> str:
        """All that it looks for in a mail's text and headers."""
        return " ".join(filter(None, (self.text, self.sender, self.subject)))

    @property
    def skipped(self) -> tuple[Role, ...]:
        return ("drafts", "junk", "trash", "sent") if self.incoming else ("drafts", "junk", "trash")

    def covers(self, time: datetime) -> bool:
        return not (self.after and time < self.after) and not (self.before and time >= self.before)


class Mail(BaseModel, frozen=True):
    """A message without its body."""

    id: str
    folder_id: str = ""
    """Where an id is of use only together with its folder."""
    name: str
    address: str
    subject: str
    time: datetime
    message_id: str = ""

    @field_validator("name", "address", "subject", mode="before")
    @classmethod
    def _plain(cls, text: object) -> str:
        return shorten(one_line(text[:2000]), MAX_TITLE_CHARS) if isinstance(text, str) else ""

    @field_validator("message_id", mode="before")
    @classmethod
    def _bare(cls, text: object) -> str:
        return found[0] if isinstance(text, str) and (found := _MESSAGE_ID.search(text[:500])) else ""


class Letter(BaseModel, frozen=True):
    """A draft, in plain text."""

    to: list[str]
    cc: list[str] = []
    subject: str
    body: str
    in_reply_to: str = ""


class Mailbox(Protocol):
    """Every failure is a `MailError`. Only `save_draft` changes anything."""

    async def folders(self) -> list[Folder]: ...

    async def search(self, query: Query, limit: int) -> list[Mail]:
        """Newest first. A query with nothing but a folder lists that folder."""

    async def read(self, mails: Sequence[Mail]) -> list[str]:
        """The text that a reader would see in each, in the same order. Nothing, for one that is gone."""

    async def save_draft(self, letter: Letter) -> None: ...


def newest(mails: Iterable[Mail], limit: int) -> list[Mail]:
    once = {(mail.folder_id, mail.id): mail for mail in mails}
    return sorted(once.values(), key=lambda mail: mail.time, reverse=True)[:limit]


def folder_for(role: Role, folders: Iterable[Folder]) -> Folder:
    if found := next((folder for folder in folders if folder.role == role), None):
        return found
    raise MailError(f"This mailbox has no {role.title()} folder. Make one in your mail program.")
