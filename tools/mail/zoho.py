"""Zoho Mail's own API."""

import asyncio
import html
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote
from weakref import WeakKeyDictionary

from core.clock import Clock
from core.settings import Settings
from tools.mail.mailbox import Folder, Letter, Mail, MailError, Query, Role, newest
from tools.mail.mime import text_of
from tools.mail.service import Service, code_of
from tools.web import Web

_LONGEST_LIFE_SECONDS = 3600
_MARGIN_SECONDS = 60
_PAGE, _PAGES = 200, 5
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_ROLES: dict[str, Role] = {"inbox": "inbox", "sent": "sent", "drafts": "drafts", "spam": "junk", "trash": "trash"}
_SIGN_IN_CURES = {
    "invalid_client": "Check ZOHO_API_ID and ZOHO_API_SECRET, and that ZOHO_ACCOUNTS_URL is your data centre's.",
    "invalid_client_secret": "Check ZOHO_API_SECRET.",
    "invalid_code": "ZOHO_REFRESH_TOKEN is wrong or was revoked. Make a new one.",
}


@dataclass
class _Grant:
    token: str = field(default="", repr=False)
    until: float = 0
    account_id: str = ""
    address: str = ""
    renewing: asyncio.Lock = field(default_factory=asyncio.Lock)


_GRANTS: WeakKeyDictionary[Web, _Grant] = WeakKeyDictionary()
"""Zoho hands out ten tokens in ten minutes, so one is kept for as long as the door that it came through."""


class _GoneError(MailError):
    pass


class Zoho:
    def __init__(self, settings: Settings, web: Web, clock: Clock, seconds: float) -> None:
        self._settings, self._clock = settings, clock
        self._service = Service("Zoho", "ZOHO_MAIL_URL and ZOHO_ACCOUNTS_URL", web, seconds)
        self._grant = _GRANTS.setdefault(web, _Grant())

    async def folders(self) -> list[Folder]:
        with self._service.understood():
            return [_folder(each) for each in await self._ask(f"{await self._account()}/folders", "folders")]

    async def search(self, query: Query, limit: int) -> list[Mail]:
        """Zoho's dates are whole days, and its search knows no folders, so both are also checked here."""
        skipped = [] if query.folder else [each.id for each in await self.folders() if each.role in query.skipped]
        if key := _search_key(query):
            # Left out, `receivedTime` hides the last two minutes.
            path, params = "search", {"searchKey": key, "receivedTime": str(int(self._clock.now().timestamp() * 1000))}
        else:
            path, params = "view", {"status": "unread" if query.unread else "all"}
            params |= {"folderId": query.folder.id} if query.folder else {}

        def wanted(each: dict[str, Any]) -> bool:
            folder_id, is_read = str(each["folderId"]), str(each.get("status")) == "1"
            in_place = folder_id == query.folder.id if query.folder else folder_id not in skipped
            return in_place and not (query.unread and is_read) and query.covers(_time(each))

        found: list[Mail] = []
        with self._service.understood():
            for start in range(1, _PAGE * _PAGES, _PAGE):
                paging = {"start": str(start), "limit": str(_PAGE)}
                page = await self._ask(f"{await self._account()}/messages/{path}", key, params | paging) or []
                found += map(_mail, filter(wanted, page))
                if len(found) >= limit or len(page) < _PAGE or (query.after and _time(page[-1]) < query.after):
                    break
        return newest(found, limit)

    async def read(self, mails: Sequence[Mail]) -> list[str]:
        return [await self._body(mail) for mail in mails]

    async def save_draft(self, letter: Letter) -> None:
        path = f"{await self._account()}/messages"
        answered = letter.in_reply_to and f"<{letter.in_reply_to}>"
        optional = {"ccAddress": ",".join(letter.cc), "inReplyTo": answered, "refHeader": answered}
        draft = {
            "mode": "draft",  # Without this, the very same request sends the mail.
            "fromAddress": self._settings.mail_from or self._grant.address,
            "toAddress": ",".join(letter.to),
            "subject": letter.subject,
            "content": letter.body,
            "mailFormat": "plaintext",
        } | {name: value for name, value in optional.items() if value}
        with self._service.understood():
            await self._ask(path, "a draft", method="POST", json=draft)

    async def _body(self, mail: Mail) -> str:
        path = f"{await self._account()}/folders/{quote(mail.folder_id, '')}/messages/{quote(mail.id, '')}/content"
        with self._service.understood():
            try:
                return await asyncio.to_thread(text_of, (await self._ask(path, "a body"))["content"] or "", "text/html")
            except _GoneError:
                return ""

    async def _account(self) -> str:
        grant = self._grant
        if not grant.account_id:
            with self._service.understood():
                # Mailboxes that Zoho only collects from are listed too.
                own = min(await self._ask("accounts", "account"), key=lambda each: each.get("type") != "ZOHO_ACCOUNT")
                grant.account_id, grant.address = str(own["accountId"]), own["primaryEmailAddress"]
        return f"accounts/{quote(grant.account_id, '')}"

    async def _ask(self, path: str, sent: str, params: dict[str, str] | None = None, **request: Any) -> Any:
        address = f"{self._settings.zoho_mail_url.removesuffix('/api')}/api/{path}"
        for may_renew in (True, False):
            headers = {"Authorization": f"Zoho-oauthtoken {await self._token()}"}
            reply = await self._service.ask(address, sent, params, headers=headers, **request)
            content = reply.json_object() or {}
            data = content.get("data")
            code = data.get("errorCode") if isinstance(data, dict) else None
            status = int(content["status"]["code"]) if reply.status == 200 else reply.status
            if status in (200, 201) and not code:
                return data
            if not (may_renew and (code == "INVALID_OAUTHTOKEN" or (status == 401 and not code))):
                break
            self._grant.token = ""
        if status in (401, 403) or code in ("INVALID_OAUTHTOKEN", "INVALID_OAUTHSCOPE"):
            raise MailError(
                "Zoho refused access. Check that ZOHO_MAIL_URL is your data centre's, and that ZOHO_REFRESH_TOKEN has "
                "the scopes ZohoMail.accounts.READ, folders.READ, messages.READ and messages.CREATE."
            )
        if status == 404:
            raise _GoneError(str(self._service.failure(status)))
        raise MailError(f"Zoho refused the request ({code_of(code)}).") if code else self._service.failure(status)

    async def _token(self) -> str:
        grant, settings = self._grant, self._settings
        assert settings.zoho_api_secret and settings.zoho_refresh_token
        async with grant.renewing:
            if grant.token and self._clock.now().timestamp() < grant.until:
                return grant.token
            form = {
                "grant_type": "refresh_token",
                "refresh_token": settings.zoho_refresh_token.get_secret_value(),
                "client_id": settings.zoho_api_id,
                "client_secret": settings.zoho_api_secret.get_secret_value(),
            }
            address = f"{settings.zoho_accounts_url}/oauth/v2/token"
            reply = await self._service.ask(address, "sign-in", method="POST", form=form)
            content = reply.json_object() or {}
            if "error" in content:
                code = code_of(str(content["error"]).replace(" ", "_"))
                raise MailError(f"Zoho refused to sign in ({code}). {_SIGN_IN_CURES.get(code, 'Try in ten minutes.')}")
            if reply.status != 200:
                raise self._service.failure(reply.status)
            life = min(int(content.get("expires_in", _LONGEST_LIFE_SECONDS)), _LONGEST_LIFE_SECONDS)
            grant.token = str(content["access_token"])
            grant.until = self._clock.now().timestamp() + life - _MARGIN_SECONDS
            return grant.token


def _search_key(query: Query) -> str:
    named = (("entire", query.text), ("sender", query.sender), ("subject", query.subject))
    terms = [f"{name}:{word}" for name, words in named for word in words.split()]
    for name, time, margin in (("fromDate", query.after, -1), ("toDate", query.before, 1)):
        if time:
            day = time + timedelta(days=margin)
            terms.append(f"{name}:{day.day:02}-{_MONTHS[day.month - 1]}-{day.year}")
    return "::".join(terms)


def _folder(found: dict[str, Any]) -> Folder:
    """A folder of the owner's own making has the type Inbox too."""
    name = found.get("path", "").strip("/") or found["folderName"]
    role = _ROLES.get(found.get("folderType", "").lower(), "")
    return Folder(id=str(found["folderId"]), name=name, role="" if role == "inbox" != name.lower() else role)


def _time(found: dict[str, Any]) -> datetime:
    milliseconds = found.get("receivedTime") or found.get("receivedtime") or found["sentDateInGMT"]
    return datetime.fromtimestamp(int(milliseconds) / 1000, UTC)


def _mail(found: dict[str, Any]) -> Mail:
    name, address, subject = (html.unescape(found.get(key) or "") for key in ("sender", "fromAddress", "subject"))
    return Mail(
        id=str(found["messageId"]),
        folder_id=str(found["folderId"]),
        name=name,
        address=address,
        subject=subject,
        time=_time(found),
    )
