"""Fastmail, or any other JMAP server."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, get_args
from urllib.parse import urljoin, urlsplit

from core.settings import Settings
from core.settings.mail import MAIL_ADDRESS
from tools.mail.mailbox import MAX_BODY_BYTES, Folder, Letter, Mail, MailError, Query, Role, folder_for, newest
from tools.mail.mime import text_of
from tools.mail.service import Service, code_of
from tools.web import Fetched, Web

_CORE, _MAIL = "urn:ietf:params:jmap:core", "urn:ietf:params:jmap:mail"
_HEADERS = ["from", "subject", "receivedAt", "messageId"]
_REDIRECTS = 3
_PAGES = 20
_RETRY_SECONDS = 0.5
_READ_ONLY = "The token may only read. Make one that may write, and put it in FASTMAIL_API_TOKEN."
_CURES = {
    "accountReadOnly": _READ_ONLY,
    "forbidden": "Check what FASTMAIL_API_TOKEN is allowed to do.",
    "accountNotFound": "Check FASTMAIL_API_TOKEN.",
    "overQuota": "The mailbox is full.",
    "unsupportedFilter": "Ask in other words.",
    "requestTooLarge": "Lower EMAIL_SEARCH_LIMIT and EMAIL_LIST_LIMIT with /config.",
}


@dataclass(frozen=True)
class _Session:
    api_url: str
    account_id: str
    username: str
    most_objects: int


class Jmap:
    def __init__(self, settings: Settings, web: Web, seconds: float) -> None:
        assert settings.fastmail_api_token
        self._settings = settings
        self._service = Service("The JMAP server", "JMAP_SESSION_URL", web, seconds)
        self._headers = {"Authorization": f"Bearer {settings.fastmail_api_token.get_secret_value()}"}
        self._session: _Session | None = None

    async def folders(self) -> list[Folder]:
        with self._service.understood():
            found = await self._call("Mailbox/get", "folders", ids=None, properties=["name", "role"])
            return [
                Folder(
                    id=each["id"], name=each["name"], role=each["role"] if each.get("role") in get_args(Role) else ""
                )
                for each in found["list"]
            ]

    async def search(self, query: Query, limit: int) -> list[Mail]:
        wanted = _filter(query, [] if query.folder else await self.folders())
        order = [{"property": "receivedAt", "isAscending": False}]
        ids: list[str] = []
        with self._service.understood():
            for _ in range(_PAGES):
                left = limit - len(ids)
                page = await self._call(
                    "Email/query", query.words, filter=wanted, sort=order, position=len(ids), limit=left
                )
                ids += page["ids"]
                # A server that lowers the limit says so. Any other short page is the last.
                if len(ids) >= limit or len(page["ids"]) < (page.get("limit") or left):
                    break
            return newest(map(_mail, await self._get(ids[:limit], "headers", properties=_HEADERS)), limit)

    async def read(self, mails: Sequence[Mail]) -> list[str]:
        with self._service.understood():
            found = await self._get(
                [mail.id for mail in mails],
                "bodies",
                properties=["htmlBody", "bodyValues"],
                fetchHTMLBodyValues=True,
                maxBodyValueBytes=MAX_BODY_BYTES,
            )
            bodies = {each["id"]: await asyncio.to_thread(_body, each) for each in found}
        return [bodies.get(mail.id, "") for mail in mails]

    async def save_draft(self, letter: Letter) -> None:
        drafts = folder_for("drafts", await self.folders())
        sender = self._settings.mail_from or (await self._opened()).username
        answered = [letter.in_reply_to] if letter.in_reply_to else None
        draft = {
            "mailboxIds": {drafts.id: True},
            "keywords": {"$draft": True, "$seen": True},
            "from": [{"email": sender}] if MAIL_ADDRESS.fullmatch(sender) else None,
            "to": [{"email": address} for address in letter.to],
            "cc": [{"email": address} for address in letter.cc],
            "subject": letter.subject,
            "inReplyTo": answered,
            "references": answered,
            "textBody": [{"partId": "text", "type": "text/plain"}],
            "bodyValues": {"text": {"value": letter.body}},
        }
        with self._service.understood():
            result = await self._call("Email/set", "a draft", create={"draft": {k: v for k, v in draft.items() if v}})
            if "draft" not in (result.get("created") or {}):
                raise _refusal("the draft", result["notCreated"]["draft"])

    async def _get(self, ids: list[str], sent: str, **arguments: object) -> list[dict[str, Any]]:
        """In any order."""
        size = (await self._opened()).most_objects
        batches = (ids[start : start + size] for start in range(0, len(ids), size))
        pages = [await self._call("Email/get", sent, ids=batch, **arguments) for batch in batches]
        return [each for page in pages for each in page["list"]]

    async def _call(self, method: str, sent: str, **arguments: object) -> Any:
        session = await self._opened()
        body = {"using": [_CORE, _MAIL], "methodCalls": [[method, {"accountId": session.account_id, **arguments}, "0"]]}
        for may_retry in (True, False):
            reply = await self._service.ask(session.api_url, sent, headers=self._headers, method="POST", json=body)
            name, result, _ = self._content(reply)["methodResponses"][0]
            if name != "error":
                return result
            if not (may_retry and result.get("type") == "serverUnavailable"):
                break
            await asyncio.sleep(_RETRY_SECONDS)
        raise _refusal("the request", result)

    async def _opened(self) -> _Session:
        if self._session:
            return self._session
        address = self._settings.jmap_session_url
        with self._service.understood():
            for _ in range(_REDIRECTS):
                reply = await self._service.ask(address, "sign-in", headers=self._headers)
                if reply.status not in (301, 302, 307, 308):
                    break
                address = self._own(urljoin(address, reply.headers["location"]))
            session = self._content(reply)
            if not (account_id := session["primaryAccounts"].get(_MAIL)):
                raise MailError("FASTMAIL_API_TOKEN gives no access to mail. Make a token with the Email scope.")
            most = max(int(session["capabilities"][_CORE].get("maxObjectsInGet", 50)), 1)
            api_url = self._own(urljoin(address, session["apiUrl"]))
            self._session = _Session(api_url, account_id, session.get("username") or "", most)
        return self._session

    def _own(self, address: str) -> str:
        """The token goes to the configured host, or to one below it, such as a region's."""
        given, home = urlsplit(address), urlsplit(self._settings.jmap_session_url)
        here, there = ((each.scheme, each.port or {"https": 443}.get(each.scheme, 80)) for each in (home, given))
        if here != there or "@" in given.netloc or not f".{given.hostname}".endswith(f".{home.hostname}"):
            raise MailError(
                "The JMAP server points to another host, and I keep your token from it. "
                "Set JMAP_SESSION_URL to the session's address on the host that serves the API."
            )
        return address

    def _content(self, reply: Fetched) -> dict[str, Any]:
        if reply.status in (401, 403):
            raise MailError(f"The JMAP server refused the token ({reply.status}). Check FASTMAIL_API_TOKEN.")
        content = reply.json_object() or {}
        if reply.status != 200 and content.get("type") == "urn:ietf:params:jmap:error:limit":
            raise MailError("The JMAP server says that the request is over one of its limits. Try again in a moment.")
        if reply.status != 200:
            raise self._service.failure(reply.status)
        return content


def _refusal(what: str, error: dict[str, Any]) -> MailError:
    code = code_of(error.get("type"))
    return MailError(f"The JMAP server refused {what} ({code}). {_CURES.get(code, 'Try again later.')}")


def _filter(query: Query, folders: list[Folder]) -> dict[str, Any]:
    wanted = {
        "text": query.text,
        "from": query.sender,
        "subject": query.subject,
        "after": query.after and f"{query.after.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "before": query.before and f"{query.before.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "notKeyword": query.unread and "$seen",
        "inMailbox": query.folder and query.folder.id,
        "inMailboxOtherThan": [folder.id for folder in folders if folder.role in query.skipped],
    }
    return {name: value for name, value in wanted.items() if value}


def _mail(found: dict[str, Any]) -> Mail:
    sender = (found.get("from") or [{}])[0]
    return Mail(
        id=found["id"],
        name=sender.get("name"),
        address=sender.get("email"),
        subject=found.get("subject") or "",
        time=datetime.fromisoformat(found["receivedAt"]).astimezone(UTC),
        message_id=(found.get("messageId") or [""])[0],
    )


def _body(found: dict[str, Any]) -> str:
    """`htmlBody` lists what a mail program shows, which may also be plain text or pictures."""
    values = found.get("bodyValues") or {}
    parts = (part for part in found.get("htmlBody") or [] if part.get("partId") in values)
    return "\n\n".join(filter(None, (text_of(values[part["partId"]]["value"], part["type"]) for part in parts)))
