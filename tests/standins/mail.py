"""A JMAP server and Zoho Mail, each over a list of `Stored` mails."""

import html
import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parseaddr
from urllib.parse import parse_qsl

from tests.standins.server import Response, StandIn

FOLDERS = {"Inbox": "inbox", "Drafts": "drafts", "Spam": "junk", "Trash": "trash", "Reçus": None}
CORE, MAIL = "urn:ietf:params:jmap:core", "urn:ietf:params:jmap:mail"
OWNER = "owner@home.example"


@dataclass
class Stored:
    sender: str
    subject: str
    body: str
    time: datetime = datetime(2026, 8, 4, 9, 0, tzinfo=UTC)
    folder: str = "Inbox"
    seen: bool = False
    mime: str = "text/plain"

    def holds(self, field, words):
        text = f"{self.sender} {self.subject} {self.body}" if field == "text" else getattr(self, field)
        return all(word in (text or "").lower() for word in words.lower().split())


class MailService(StandIn):
    def __init__(self, mails=()):
        super().__init__()
        self.mails = list(mails)
        self.drafts = []
        self.sent = []
        """What the real service would have sent on its way."""
        self.faults = []
        """Responses that the next requests to the API get instead."""

    def newest(self):
        return sorted(enumerate(self.mails), key=lambda each: each[1].time, reverse=True)

    def __exit__(self, *_):
        super().__exit__()
        assert not self.sent, "a mail was sent"


class JmapServer(MailService):
    token = "fmu1-stand-in-token"

    def __init__(self, mails=()):
        super().__init__(mails)
        self.api_url = f"{self.url}/jmap/api/"
        self.page_size = self.most_objects = 50
        self.not_created = None

    @property
    def settings(self):
        return {"FASTMAIL_API_TOKEN": self.token, "JMAP_SESSION_URL": f"{self.url}/jmap/session"}

    @staticmethod
    def error(kind):
        return Response.json({"methodResponses": [["error", {"type": kind, "description": "Prose."}, "0"]]})

    def respond(self, request):
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            return Response("Authorization header not a valid format", 401, "text/plain")
        if request.path == "/.well-known/jmap":
            return Response("", 302, headers={"Location": "/jmap/session"})
        if request.path == "/jmap/session":
            offered = {CORE: {"maxObjectsInGet": self.most_objects}, MAIL: {}}
            session = {"capabilities": offered, "primaryAccounts": {MAIL: "u7"}, "username": OWNER}
            return Response.json(session | {"apiUrl": self.api_url})
        if self.faults:
            return self.faults.pop(0)
        if set(request.json()["using"]) - {CORE, MAIL}:
            return Response.json({"type": "urn:ietf:params:jmap:error:unknownCapability"}, 400)
        [(method, given, call_id)] = request.json()["methodCalls"]
        if given["accountId"] != "u7":
            return self.error("accountNotFound")
        if len(given.get("ids") or []) > self.most_objects:
            return self.error("requestTooLarge")
        if method == "EmailSubmission/set":
            self.sent.append(given)
        methods = {"Mailbox/get": self._folders, "Email/query": self._query, "Email/get": self._get}
        if not (run := (methods | {"Email/set": self._set}).get(method)):
            return self.error("unknownMethod")
        return Response.json({"methodResponses": [[method, run(given), call_id]], "sessionState": "1"})

    def _folders(self, _):
        return {"list": [{"id": f"F{name}", "name": name, "role": role} for name, role in FOLDERS.items()]}

    def _query(self, given):
        tests = {
            "text": lambda mail, words: mail.holds("text", words),
            "from": lambda mail, words: mail.holds("sender", words),
            "subject": lambda mail, words: mail.holds("subject", words),
            "after": lambda mail, time: mail.time >= datetime.fromisoformat(time),
            "before": lambda mail, time: mail.time < datetime.fromisoformat(time),
            "notKeyword": lambda mail, _: not mail.seen,
            "inMailbox": lambda mail, folder: f"F{mail.folder}" == folder,
            "inMailboxOtherThan": lambda mail, folders: f"F{mail.folder}" not in folders,
        }
        ids = [f"M{n}" for n, mail in self.newest() if all(tests[k](mail, v) for k, v in given["filter"].items())]
        lowered = {"limit": self.page_size} if given["limit"] > self.page_size else {}
        return {"ids": ids[given["position"] :][: min(given["limit"], self.page_size)]} | lowered

    def _get(self, given):
        found = []
        for mail_id in reversed(given["ids"]):
            mail = self.mails[int(mail_id[1:])]
            name, address = parseaddr(mail.sender or "")
            values = {"1": {"value": mail.body[: given.get("maxBodyValueBytes")]}}
            whole = {
                "from": [{"name": name or None, "email": address}] if address else None,
                "subject": mail.subject,
                "receivedAt": f"{mail.time:%Y-%m-%dT%H:%M:%SZ}",
                "messageId": [f"{mail_id}@mail.example"],
                "htmlBody": [{"partId": "1", "type": mail.mime}, {"partId": "2", "type": "image/png"}],
                "bodyValues": values if given.get("fetchHTMLBodyValues") else {},
            }
            found.append({"id": mail_id} | {name: whole[name] for name in given["properties"]})
        return {"list": found, "notFound": []}

    def _set(self, given):
        [(key, draft)] = given["create"].items()
        proper = draft["mailboxIds"] == {"FDrafts": True} and draft["keywords"].get("$draft")
        if self.not_created or not proper:
            return {"created": None, "notCreated": {key: {"type": self.not_created or "invalidProperties"}}}
        self.drafts.append(draft)
        return {"created": {key: {"id": "D1"}}, "notCreated": None}


class ZohoServer(MailService):
    """Both hosts in one. `clock` tells it which mail is under two minutes old."""

    secret, refresh_token = "stand-in-client-secret", "1000.stand-in-refresh"
    _ACCOUNT = 4_000_000_000_000_002_001

    def __init__(self, clock, mails=()):
        super().__init__(mails)
        self.clock = clock
        self.issued = 0
        self.token = None

    @property
    def settings(self):
        keys = {"ZOHO_API_ID": "1000.ID", "ZOHO_API_SECRET": self.secret, "ZOHO_REFRESH_TOKEN": self.refresh_token}
        return keys | {"ZOHO_ACCOUNTS_URL": self.url, "ZOHO_MAIL_URL": self.url}

    @staticmethod
    def reply(data, code=200, status=200):
        return Response.json({"status": {"code": code, "description": "Prose."}, "data": data}, status)

    def respond(self, request):
        if request.path == "/oauth/v2/token":
            return self._sign_in(dict(parse_qsl(request.body.decode())))
        if request.headers.get("Authorization") != f"Zoho-oauthtoken {self.token}":
            return self.reply({"errorCode": "INVALID_OAUTHTOKEN"}, 404, 404)
        if self.faults:
            return self.faults.pop(0)
        match request.method, request.path.removeprefix(f"/api/accounts/{self._ACCOUNT}/").split("/"):
            case "GET", ["", "api", "accounts"]:
                own = {"accountId": self._ACCOUNT, "primaryEmailAddress": OWNER, "type": "ZOHO_ACCOUNT"}
                return self.reply([{"accountId": "9", "type": "IMAP_ACCOUNT"}, own])
            case "GET", ["folders"]:
                return self.reply([self._folder(number, name) for number, name in enumerate(FOLDERS)][::-1])
            case "GET", ["messages", "search" | "view"]:
                return self._list(request.query)
            case "GET", ["folders", folder, "messages", number, "content"] if int(number) < len(self.mails):
                mail = self.mails[int(number)]
                assert list(FOLDERS)[int(folder)] == mail.folder
                return self.reply({"content": mail.body if mail.mime == "text/html" else html.escape(mail.body)})
            case "POST", ["messages"]:
                body = json.loads(request.body)
                (self.drafts if body.get("mode") == "draft" else self.sent).append(body)
                return self.reply({"messageId": "77"})
        return self.reply({"errorCode": "URL_RULE_NOT_CONFIGURED"}, 404, 404)

    def _sign_in(self, form):
        if form["client_secret"] != self.secret:
            return Response.json({"error": "invalid_client"})
        if form["refresh_token"] != self.refresh_token:
            return Response.json({"error": "invalid_code"})
        self.issued += 1
        self.token = f"1000.access-{self.issued}"
        return Response.json({"access_token": self.token, "api_domain": "https://api.example", "expires_in": 3_600_000})

    def _folder(self, number, name):
        kind = name if FOLDERS[name] else "Inbox"
        return {"folderId": str(number), "folderName": name, "folderType": kind, "path": f"/{name}"}

    def _list(self, query):
        start, limit = int(query["start"]), int(query["limit"])
        if start < 1 or not 1 <= limit <= 200:
            return self.reply({"errorCode": "PATTERN_NOT_MATCHED"}, 400, 400)
        found = [self._item(number, mail) for number, mail in self.newest() if self._matches(mail, query)]
        return self.reply(found[start - 1 :][:limit])

    def _matches(self, mail, query):
        if "searchKey" not in query:
            in_folder = query.get("folderId") in (None, str(list(FOLDERS).index(mail.folder)))
            return in_folder and not (query["status"] == "unread" and mail.seen)
        lately = (self.clock.now() - timedelta(minutes=2)).timestamp() * 1000
        fits = [mail.time.timestamp() * 1000 <= int(query.get("receivedTime", lately))]
        for name, value in (term.split(":") for term in query["searchKey"].split("::")):
            if name.endswith("Date"):
                day = datetime.strptime(f"{value}Z", "%d-%b-%Y%z").date()
                fits.append(mail.time.date() >= day if name == "fromDate" else mail.time.date() <= day)
            else:
                fits.append(mail.holds("text" if name == "entire" else name, value))
        return all(fits)

    def _item(self, number, mail):
        name, address = parseaddr(mail.sender or "")
        return {
            "messageId": number,
            "folderId": list(FOLDERS).index(mail.folder),
            "subject": html.escape(mail.subject or ""),
            "sender": name,
            "fromAddress": address,
            "status": str(int(mail.seen)),
            "receivedtime": int(mail.time.timestamp() * 1000),
        }
