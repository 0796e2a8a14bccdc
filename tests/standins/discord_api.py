"""The REST half of the Discord stand-in."""

import json
import time
from collections import defaultdict

from aiohttp import web

from tests.standins.chat import Sent
from tests.standins.markup import read_discord

TOKEN = "MTAwMDAwMDAwMDAwMDAwMDAx.stand-in.not-a-real-discord-token"
BOT, OWNER, STRANGER, ROLE, SERVER, CHANNEL, OTHER_CHANNEL, TEAM = (str(10**17 + n) for n in range(1, 9))
PERMISSIONS = {
    "Add Reactions": 1 << 6,
    "View Channel": 1 << 10,
    "Send Messages": 1 << 11,
    "Attach Files": 1 << 15,
    "Read Message History": 1 << 16,
}


def user(user_id):
    return {"id": user_id, "username": "someone", "discriminator": "0", "avatar": None, "bot": user_id == BOT}


def _json(body, status=200, **headers):
    """With a charset in the content type, the library would not parse it."""
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers, content_type="application/json")


class Refusal(Exception):
    """A status, and Discord's own code."""


class Api:
    def __init__(self, service):
        self.service = service
        self.denied = set()
        """The names of the permissions that the channel withholds from her."""
        self.team = self.direct_messages_closed = False
        self.sessions_left = 1000
        self.upload_limit = 10 << 20
        self.pinged, self.previewed, self.downloads = [], [], []
        self.answers = {}
        """What she answered to each press, by its id."""
        self.buttons, self.files, self.reactions = {}, {}, defaultdict(set)
        self._nonces = {}

    @property
    def routes(self):
        chat = "/api/v10/channels/{chat}"
        return [
            web.get("/api/v10/users/@me", self._me),
            web.get("/api/v10/oauth2/applications/@me", self._application),
            web.get("/api/v10/gateway/bot", self._gateway),
            web.post("/api/v10/users/@me/channels", self._open_direct),
            web.get(f"/api/v10/guilds/{SERVER}", self._server),
            web.get(f"/api/v10/guilds/{SERVER}/members/{BOT}", self._member),
            web.get(chat, self._channel),
            web.get(chat + "/messages", self._history),
            web.post(chat + "/messages", self._send),
            web.patch(chat + "/messages/{id}", self._edit),
            web.post(chat + "/typing", self._typing),
            web.route("*", chat + "/messages/{id}/reactions/{emoji}/@me", self._react),
            web.post("/api/v10/interactions/{id}/press-token/callback", self._callback),
            web.get("/attachments/{id}", self._download),
        ]

    @web.middleware
    async def guard(self, request, handler):
        if self.service.down:
            return web.Response(status=503, text="upstream connect error")
        try:
            if request.path.startswith("/api") and request.headers.get("Authorization") != f"Bot {TOKEN}":
                raise Refusal(401, 0)
            if chat := request.match_info.get("chat"):
                if chat not in (CHANNEL, self.direct_chat(OWNER), self.direct_chat(STRANGER)):
                    raise Refusal(404, 10003)
                self._need(request, "View Channel", 50001)
            return await handler(request) or web.Response(status=204)
        except Refusal as refusal:
            return _json({"code": refusal.args[1], "message": "Refused"}, refusal.args[0])
        except ConnectionError:
            return web.Response(status=400)

    def direct_chat(self, user_id):
        return str(int(user_id) + 1000)

    def upload(self, file):
        self.files[file_id := self.service.new_id()] = file.data
        url = f"http://{self.service.host}/attachments/{file_id}?ex=1&is=2&hm=signed"
        size = file.claimed_size or len(file.data)
        return {"id": file_id, "size": size, "filename": file.name, "content_type": file.mime, "url": url}

    def _lacks(self, request, permission):
        return request.match_info["chat"] == CHANNEL and permission in self.denied

    def _need(self, request, permission, code=50013):
        if self._lacks(request, permission):
            raise Refusal(403, code)

    async def _me(self, _):
        return _json(user(BOT))

    async def _application(self, _):
        application = {"id": BOT, "name": "Penny", "description": "", "icon": None, "verify_key": ""}
        application |= {"bot_public": False, "bot_require_code_grant": False, "owner": user(OWNER)}
        team = {"id": TEAM, "name": "Team", "icon": None, "owner_user_id": OWNER, "members": []}
        return _json(application | ({"owner": user(TEAM), "team": team} if self.team else {}))

    async def _gateway(self, _):
        limit = {"total": 1000, "remaining": self.sessions_left, "reset_after": 3_600_000, "max_concurrency": 1}
        return _json({"url": f"ws://{self.service.host}/", "shards": 1, "session_start_limit": limit})

    async def _open_direct(self, request):
        if (recipient := str((await request.json())["recipient_id"])) not in (OWNER, STRANGER):
            raise Refusal(400, 50033)
        return _json({"id": self.direct_chat(recipient), "type": 1, "recipients": [user(recipient)]})

    async def _server(self, _):
        hers = {"id": ROLE, "name": "Penny", "permissions": str(sum(PERMISSIONS.values())), "tags": {"bot_id": BOT}}
        return _json({"id": SERVER, "name": "Home", "owner_id": OWNER, "roles": [{"id": SERVER, "name": "all"}, hers]})

    async def _member(self, _):
        return _json({"user": user(BOT), "roles": [ROLE], "flags": 0})

    async def _channel(self, request):
        if (chat := request.match_info["chat"]) != CHANNEL:
            return _json({"id": chat, "type": 1, "recipients": [user(OWNER)]})
        overwrite = {"id": ROLE, "type": 0, "allow": "0", "deny": str(sum(map(PERMISSIONS.get, self.denied)))}
        channel = {"id": CHANNEL, "guild_id": SERVER, "type": 0, "name": "penny", "position": 0}
        return _json(channel | {"permission_overwrites": [overwrite]})

    async def _history(self, request):
        """Newest first, even after an id. Without the permission it is empty, and no error."""
        if (limit := int(request.query["limit"])) > 100:
            raise Refusal(400, 50035)
        with self.service.lock:
            said = [each for each in self.service.messages.values() if each["channel_id"] == request.match_info["chat"]]
        if "after" in request.query:
            said = [each for each in said if int(each["id"]) > int(request.query["after"])][:limit]
        return _json([] if self._lacks(request, "Read Message History") else said[::-1][:limit])

    async def _send(self, request):
        service, chat, upload, name = self.service, request.match_info["chat"], None, None
        if request.content_type == "multipart/form-data":
            form = await request.post()
            with form["files[0]"].file as file:
                body, upload, name = json.loads(form["payload_json"]), file.read(), form["files[0]"].filename
            self._need(request, "Attach Files")
            if len(upload) > self.upload_limit:
                raise Refusal(413, 40005)
        else:
            body = await request.json()
        self._need(request, "Send Messages")
        if chat != CHANNEL and self.direct_messages_closed:
            raise Refusal(403, 50007)
        text, quoting = self._read(body), self._quoted(request, body)
        fault = service.faults.popleft() if service.faults else None
        if fault == "busy":
            return _json({"retry_after": 0.02, "global": False}, 429, Via="1.1 google", **{"Retry-After": "1"})
        if fault or (service.poison and service.poison in text):
            raise Refusal(500, 0)
        if body.get("enforce_nonce") and body["nonce"] in self._nonces:
            return _json(self._nonces[body["nonce"]])
        buttons = {each["label"]: each["custom_id"] for row in body.get("components", ()) for each in row["components"]}
        if len(body.get("nonce", "")) > 25 or any(len(custom_id) > 100 for custom_id in buttons.values()):
            raise Refusal(400, 50035)
        with service.lock:
            message = service.post({"channel_id": chat, "author": user(BOT), "content": body["content"]})
            self._nonces[body.get("nonce")], self.buttons[message["id"]] = message, buttons
            mentions = body.get("allowed_mentions", {"parse": ["everyone"], "replied_user": True})
            if (mentions.get("parse") and "@" in text) or (quoting and mentions.get("replied_user")):
                self.pinged.append(message["id"])
            if "http" in text and not body.get("flags", 0) & 1 << 2:
                self.previewed.append(message["id"])
            service.sent.append(Sent(message["id"], text, body["content"], quoting, upload, tuple(buttons), name))
        return _json(message)

    def _read(self, body):
        if not (markup := body.get("content") or "").strip():
            raise Refusal(400, 50006)
        if len(markup.encode("utf-16-le")) > 4000:
            raise Refusal(400, 50035)
        try:
            return read_discord(markup)
        except ValueError as error:
            raise Refusal(400, 50035) from error

    def _quoted(self, request, body):
        if not (reference := body.get("message_reference")):
            return None
        self._need(request, "Read Message History", 160002)
        if (quoted := str(reference["message_id"])) in self.service.messages:
            return quoted
        if reference.get("fail_if_not_exists", True):
            raise Refusal(400, 50035)
        return None

    async def _edit(self, request):
        body = await request.json()
        if not (sent := next((each for each in self.service.sent if each.id == request.match_info["id"]), None)):
            raise Refusal(404, 10008)
        sent.buttons = () if body.get("components") == [] else sent.buttons
        sent.text, sent.markup = self._read(body), body["content"]
        self.service.edit(sent.id, sent.markup)
        return _json(self.service.messages[sent.id])

    async def _typing(self, _):
        self.service.typed += 1

    async def _react(self, request):
        message_id, emoji = request.match_info["id"], request.match_info["emoji"]
        if message_id not in self.service.messages:
            raise Refusal(404, 10008)
        hers = self.reactions[message_id]
        if request.method == "PUT":
            self._need(request, "Add Reactions")
            hers.add(emoji)
            self.service.progress.append((message_id, emoji))
        elif emoji in hers:
            hers.remove(emoji)
            if not hers:
                self.service.progress.append((message_id, None))
        self.service.react(message_id, emoji, remove=request.method != "PUT", by=BOT)

    async def _callback(self, request):
        if (press := request.match_info["id"]) in self.answers:
            raise Refusal(400, 40060)
        if time.monotonic() - self.service.presses[press] > 3:
            raise Refusal(404, 10062)
        self.answers[press] = await request.json()

    async def _download(self, request):
        self.downloads.append(request.match_info["id"])
        if request.query.get("hm") != "signed" or request.match_info["id"] not in self.files:
            return web.Response(status=404, text="This content is no longer available.")
        return web.Response(body=self.files[request.match_info["id"]])
