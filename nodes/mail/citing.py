"""A mail as a source, and a search in the owner's words."""

from datetime import datetime, timedelta, tzinfo
from urllib.parse import quote

from core.evidence import Page
from core.settings.mail import Account
from core.text import shorten
from tools.mail import Mail, Query

_ADDRESS = "penny:mail/"


def prefix(account: Account) -> str:
    return f"{_ADDRESS}{account}/"


def address_of(mail: Mail, account: Account) -> str:
    return prefix(account) + "/".join(quote(part, safe="") for part in (mail.folder_id, mail.id) if part)


def sender_of(mail: Mail) -> str:
    """With the address, since anybody can take any name."""
    if mail.name and mail.address and mail.name != mail.address:
        return f"{shorten(mail.name, 60)} ({mail.address})"
    return mail.address or mail.name or "An unknown sender"


def as_page(mail: Mail, body: str, account: Account, zone: tzinfo | None) -> Page:
    time, subject = mail.time.astimezone(zone), mail.subject or "no subject"
    title = f"{sender_of(mail)}: {subject}, {_day(time)}"
    head = f"Mail from {sender_of(mail)} on {time:%A} {_day(time)} at {time:%H:%M}, with the subject “{subject}”."
    text = f"{head}\n\n{body}".strip()
    return Page(url=address_of(mail, account), title=title, text=text, published=time.date(), kind="mail")


def described(query: Query) -> str:
    """Like "unread mail from “bank” in Inbox"."""
    last = query.before and query.before - timedelta(seconds=1)
    one_day = query.after and last and query.after.date() == last.date()
    parts = (
        "unread mail" if query.unread else "mail",
        query.sender and f"from “{query.sender}”",
        query.subject and f"with “{query.subject}” in its subject",
        query.text and f"that mentions “{query.text}”",
        query.folder and f"in {query.folder.name}",
        query.after and f"{'on' if one_day else 'since'} {_day(query.after)}",
        last and not one_day and f"up to {_day(last)}",
    )
    return " ".join(part for part in parts if part)


def _day(time: datetime) -> str:
    return f"{time.day} {time:%B %Y}"
