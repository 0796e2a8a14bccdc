"""Any IMAP server. Folders are opened read-only and bodies are peeked at, so no mail is marked as seen."""

import asyncio
import logging
import ssl
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, timedelta
from functools import partial
from typing import Any, TypeVar

from core.clock import Clock
from core.records import Ledger
from core.settings import Settings
from core.settings.mail import MAIL_ADDRESS
from tools.mail.mailbox import Folder, Letter, Mail, MailError, Query, Role, folder_for, newest
from tools.mail.mime import body_of, composed, mail_from
from tools.threads import detached

T = TypeVar("T")

MAX_MESSAGE_BYTES = 2_000_000
MAX_FOLDERS = 40

_DATED = 500
"""Of one folder's matches, the last to be filed. Their dates tell which are the newest."""
_HEAD = "BODY.PEEK[HEADER.FIELDS (FROM SUBJECT MESSAGE-ID CONTENT-TYPE)]<0.16000>"
_SPECIAL_USES: tuple[Role, ...] = ("sent", "drafts", "archive", "all", "junk", "trash")
_USUAL_NAMES: dict[Role, tuple[str, ...]] = {
    "inbox": ("inbox",),
    "sent": ("sent", "sent items", "sent messages"),
    "drafts": ("drafts", "draft"),
    "archive": ("archive",),
    "junk": ("junk", "spam", "junk email", "junk e-mail"),
    "trash": ("trash", "bin", "deleted items", "deleted messages"),
}

# At its debug level the library logs the whole exchange, with the password and the mail.
logging.getLogger("imapclient").setLevel(logging.WARNING)


class Imap:
    def __init__(self, settings: Settings, ledger: Ledger, clock: Clock, seconds: float) -> None:
        self._settings, self._ledger, self._clock, self._seconds = settings, ledger, clock, seconds
        self._security, self._port = settings.imap_transport
        self._server = f"{settings.imap_host}:{self._port}"

    async def folders(self) -> list[Folder]:
        return await self._do("folders", _folders)

    async def search(self, query: Query, limit: int) -> list[Mail]:
        return await self._do(query.words, partial(_search, query, limit))

    async def read(self, mails: Sequence[Mail]) -> list[str]:
        return await self._do("bodies", lambda client: [_read(mail, client) for mail in mails])

    async def save_draft(self, letter: Letter) -> None:
        sender, now = self._settings.mail_from or self._settings.imap_user or "", self._clock.now()
        message = composed(letter, sender if MAIL_ADDRESS.fullmatch(sender) else "", now)

        def append(client: Any) -> None:
            client.append(folder_for("drafts", _folders(client)).id, message, [rb"\Draft", rb"\Seen"], now)

        await self._do("a draft", append)

    async def _do(self, sent: str, work: Callable[[Any], T]) -> T:
        await self._ledger.record(self._server, "mail", sent)
        try:
            async with asyncio.timeout(self._seconds):
                return await detached(partial(self._connected, work))
        except TimeoutError:
            raise MailError(
                f"{self._server} took longer than {self._seconds:g} s. "
                "Check IMAP_PORT and IMAP_SECURITY, or raise JMAP_REQUEST_TIMEOUT with /config."
            ) from None

    def _connected(self, work: Callable[[Any], T]) -> T:
        """The library's own words are left out of each failure: they may quote the password."""
        from imapclient import IMAPClient, exceptions

        context, client = ssl.create_default_context(), None
        try:
            client = IMAPClient(
                self._settings.imap_host,
                self._port,
                ssl=self._security == "tls",
                ssl_context=context,
                timeout=self._seconds,
            )
            client.normalise_times = False
            if self._security == "starttls":
                client.starttls(context)
            self._log_in(client)
            result = work(client)
            with suppress(OSError, exceptions.IMAPClientError):
                client.logout()
            return result
        except TimeoutError:
            raise
        except ssl.SSLCertVerificationError:
            told = "has a certificate that I cannot trust. If it is your own, name its CA in SSL_CERT_FILE."
        except (ssl.SSLError, exceptions.CapabilityError):
            told = f"does not speak {self._security.upper()} there. Check IMAP_PORT and IMAP_SECURITY."
        except exceptions.LoginError:
            told = "refused the login. Check IMAP_USER and IMAP_PASSWORD: many providers want an app password."
        except (OSError, exceptions.IMAPClientAbortError):
            told = "cannot be reached, or hung up. Check IMAP_HOST, IMAP_PORT and IMAP_SECURITY."
        except (exceptions.IMAPClientError, ValueError):
            told = "refused the request. The mailbox may be full, or the server busy."
        finally:
            if client:
                with suppress(OSError):
                    client.shutdown()
        raise MailError(f"{self._server} {told}")

    def _log_in(self, client: Any) -> None:
        assert self._settings.imap_user and self._settings.imap_password
        user, password = self._settings.imap_user, self._settings.imap_password.get_secret_value()
        if client.has_capability("AUTH=PLAIN"):
            client.plain_login(user, password)
        elif (user + password).isascii() and (user + password).isprintable():
            client.login(user, password)
        else:
            raise MailError(f"{self._server} takes only ASCII in a login. Put an app password in IMAP_PASSWORD.")


def _folders(client: Any) -> list[Folder]:
    """A folder's name tells its use only where the server marks no other for that."""
    listed = [({flag.decode().lower() for flag in flags}, str(name)) for flags, _, name in client.list_folders()]
    listed = [(flags, name) for flags, name in listed if flags.isdisjoint(("\\noselect", "\\nonexistent"))]
    roles = {name: use for flags, name in listed for use in _SPECIAL_USES if f"\\{use}" in flags}
    for role, names in _USUAL_NAMES.items():
        if role not in roles.values():
            bare = {name: name.lower().removeprefix("inbox.").removeprefix("inbox/") for _, name in listed}
            roles = {name: role for name in bare if bare[name] in names} | roles
    return [Folder(id=name, name=name, role=roles.get(name, "")) for _, name in listed]


def _searched(query: Query, folders: list[Folder]) -> list[Folder]:
    if everything := [folder for folder in folders if folder.role == "all"]:
        return everything[:1]
    kept = [folder for folder in folders if folder.role not in query.skipped]
    return sorted(kept, key=lambda folder: not folder.role)[:MAX_FOLDERS]


def _search(query: Query, limit: int, client: Any) -> list[Mail]:
    criteria = _criteria(query)
    charset = None if query.words.isascii() else "UTF-8"
    found: list[Mail] = []
    for folder in [query.folder] if query.folder else _searched(query, _folders(client)):
        client.select_folder(folder.id, readonly=True)
        dated = client.fetch(sorted(client.search(criteria, charset))[-_DATED:], ["INTERNALDATE"])
        times = {uid: data[b"INTERNALDATE"].astimezone(UTC) for uid, data in dated.items() if data.get(b"INTERNALDATE")}
        latest = sorted((uid for uid in times if query.covers(times[uid])), key=lambda uid: (times[uid], uid))[-limit:]
        heads = client.fetch(latest, [_HEAD])
        found += (
            mail_from(_section(heads[uid]), str(uid), folder.id, times[uid]) for uid in latest[::-1] if uid in heads
        )
    return newest(found, limit)


def _criteria(query: Query) -> list[object]:
    criteria: list[object] = ["UNDELETED", *["UNSEEN"] * query.unread]
    for key, words in (("TEXT", query.text), ("FROM", query.sender), ("SUBJECT", query.subject)):
        criteria += (part for word in words.split() for part in (key, word))
    # The server's days are not the owner's.
    if query.after:
        criteria += ["SINCE", query.after.date() - timedelta(days=1)]
    if query.before:
        criteria += ["BEFORE", query.before.date() + timedelta(days=2)]
    return criteria


def _read(mail: Mail, client: Any) -> str:
    client.select_folder(mail.folder_id, readonly=True)
    fetched = client.fetch([int(mail.id)], [f"BODY.PEEK[]<0.{MAX_MESSAGE_BYTES}>"])
    return body_of(_section(fetched.get(int(mail.id), {})))


def _section(fetched: dict[bytes, Any]) -> bytes:
    """Servers differ in how they echo a section's name."""
    return next((value or b"" for name, value in fetched.items() if name.startswith(b"BODY[")), b"")
