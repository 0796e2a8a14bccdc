"""Discord's API and gateway, as far as a bot in one server needs them, with the traps that they set for one."""

import asyncio
import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from aiohttp import web

from tests.standins.chat import ChatService
from tests.standins.discord_api import BOT, CHANNEL, OTHER_CHANNEL, OWNER, SERVER, STRANGER, TOKEN, Api, user

_EPOCH = 1_420_070_400_000
_CONTENT_INTENT = 1 << 15
_INTENTS = {"MESSAGE": (1 << 12, 1 << 9), "REACTION": (1 << 13, 1 << 10)}
"""For direct messages, and for a server."""


@dataclass
class _Session:
    id: str
    intents: int
    frames: list = field(default_factory=list)
    """All that it was sent, for a replay."""
    link: "_Link | None" = None


class _Link:
    """One socket. Any thread may write to it, and the order holds."""

    def __init__(self, request):
        self.transport, self.outbox, self.loop = request.transport, asyncio.Queue(), asyncio.get_running_loop()

    def put(self, frame):
        """A text, a close code, or None to cut the cable."""
        self.loop.call_soon_threadsafe(self.outbox.put_nowait, json.dumps(frame) if isinstance(frame, dict) else frame)

    async def pump(self, socket):
        with suppress(ConnectionError):
            while isinstance(frame := await self.outbox.get(), str):
                await socket.send_str(frame)
            await socket.close(code=frame) if frame else self.transport.close()


class DiscordService(ChatService):
    name, token, stranger = "discord", TOKEN, STRANGER

    def __init__(self):
        super().__init__()
        self.lock = threading.RLock()
        self.api = Api(self)
        self.messages = {}
        """By id, oldest first."""
        self.content_intent = True
        """The switch in the Developer Portal."""
        self.identified = self.resumed = 0
        self.presses = {}
        """When each was made, by its id."""
        self._session, self._last_id, self._links = None, 0, set()

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def settings(self):
        return {
            "DISCORD_BOT_TOKEN": TOKEN,
            "DISCORD_CHANNEL_ID": CHANNEL,
            "DISCORD_API_URL": f"http://{self.host}/api/v10",
            "DISCORD_GATEWAY_URL": f"ws://{self.host}/",
        }

    @property
    def listening(self):
        session = self._session
        return bool(session and session.link)

    def say(self, text, *, stranger=False, quoting=None, file=None, direct=False, **fields):
        author = STRANGER if stranger else OWNER
        message = {"channel_id": self.api.direct_chat(author) if direct else CHANNEL, "author": user(author)}
        if quoting:
            message |= {"type": 19, "message_reference": {"message_id": quoting}, "referenced_message": None}
        if file:
            message |= {"attachments": [self.api.upload(file)], "flags": file.voice << 13}
        return self.post(message | {"content": text} | fields)["id"]

    def repeat(self, message_id):
        self.dispatch("MESSAGE_CREATE", self.messages[message_id])

    def edit(self, message_id, text):
        self.update(message_id, content=text, edited_timestamp=datetime.now(UTC).isoformat())

    def update(self, message_id, **fields):
        with self.lock:
            self.messages[message_id] = self.messages[message_id] | fields
            self.dispatch("MESSAGE_UPDATE", self.messages[message_id])

    def react(self, message_id, emoji, *, remove=False, stranger=False, by=OWNER):
        reaction = {"user_id": STRANGER if stranger else by, "message_id": message_id, "type": 0}
        reaction |= {"channel_id": self.messages[message_id]["channel_id"], "emoji": {"id": None, "name": emoji}}
        self.dispatch("MESSAGE_REACTION_REMOVE" if remove else "MESSAGE_REACTION_ADD", reaction)

    def decide(self, prompt, approve, *, stranger=False):
        message, who = self.messages[prompt.id], {"user": user(STRANGER if stranger else OWNER)}
        press = {"id": self.new_id(), "application_id": BOT, "type": 3, "token": "press-token", "version": 1}
        press |= {"channel_id": message["channel_id"], "message": message, "attachment_size_limit": 10 << 20}
        press["data"] = {
            "custom_id": self.api.buttons[prompt.id]["Approve" if approve else "Deny"],
            "component_type": 2,
        }
        self.presses[press["id"]] = time.monotonic()
        self.dispatch("INTERACTION_CREATE", press | ({"member": who} if message["channel_id"] == CHANNEL else who))

    def babble(self):
        self.say("", sticker_items=[{"id": "7", "name": "wave", "format_type": 1}])
        self.say("a thread's name", type=18)
        self.say("said in another channel", channel_id=OTHER_CHANNEL)
        self.say("said by another bot", author=user("77") | {"bot": True})
        self.say(None, author=None)
        self.dispatch("TYPING_START", {"channel_id": CHANNEL, "user_id": OWNER})
        self.dispatch("SOMETHING_NEW", {})
        for event in ("MESSAGE_CREATE", "MESSAGE_UPDATE", "MESSAGE_REACTION_ADD", "INTERACTION_CREATE"):
            for data in (None, [], {}, {"id": "x", "channel_id": CHANNEL, "emoji": {"id": "5", "name": None}}):
                self.dispatch(event, data)
        for link in list(self._links):
            for frame in ("not json", "null", "[]", {"op": 99}, {"op": 0, "t": None, "d": None}):
                link.put(frame)

    def disconnect(self, *, resumable=True, politely=False):
        with self.lock:
            for link in list(self._links):
                link.put({"op": 7, "d": None} if politely else None)
            if self._session:
                self._session.link = None
            if not resumable:
                self._session = None

    def new_id(self):
        with self.lock:
            self._last_id = max(self._last_id + 1, (int(time.time() * 1000) - _EPOCH) << 22)
            return str(self._last_id)

    def post(self, fields):
        with self.lock:
            message = {"id": self.new_id(), "type": 0, "attachments": [], "edited_timestamp": None} | fields
            self.messages[message["id"]] = message
            self.dispatch("MESSAGE_CREATE", message)
            return message

    def dispatch(self, event, data):
        """With no session, the event is gone. Only history still has the message."""
        with self.lock:
            if not (session := self._session):
                return
            in_server = isinstance(data, dict) and data.get("channel_id") in (CHANNEL, OTHER_CHANNEL)
            if event.startswith("MESSAGE"):
                if not session.intents & _INTENTS["REACTION" if "REACTION" in event else "MESSAGE"][in_server]:
                    return
                if in_server and "content" in data and not session.intents & _CONTENT_INTENT:
                    data = data | {"content": "", "attachments": []}
            data = data | {"guild_id": SERVER} if in_server else data
            session.frames.append(frame := json.dumps({"op": 0, "t": event, "s": len(session.frames) + 1, "d": data}))
            if session.link:
                session.link.put(frame)

    async def _start(self):
        app = web.Application(middlewares=[self.api.guard], client_max_size=30 << 20)
        app.add_routes([web.get("/", self._connect), web.get("/resume", self._connect), *self.api.routes])
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.host = f"127.0.0.1:{self._runner.addresses[0][1]}"

    async def _stop(self):
        for link in self._links:
            link.transport.abort()
        await self._runner.cleanup()

    async def _connect(self, request):
        socket, link = web.WebSocketResponse(), _Link(request)
        try:
            await socket.prepare(request)
        except ConnectionError:
            return web.Response()
        pump = asyncio.create_task(link.pump(socket))
        self._links.add(link)
        link.put({"op": 10, "d": {"heartbeat_interval": 41250}})
        try:
            async for frame in socket:
                if frame.type is web.WSMsgType.TEXT:
                    with self.lock:
                        self._obey(link, request.path, **frame.json())
        finally:
            pump.cancel()
            with self.lock:
                self._links.discard(link)
                if self._session and self._session.link is link:
                    self._session.link = None
        return socket

    def _obey(self, link, path, op, d):
        if op == 1:
            link.put({"op": 11})
        elif d["token"] != TOKEN:
            link.put(4004)
        elif op == 2 and d["intents"] & _CONTENT_INTENT and not self.content_intent:
            link.put(4014)
        elif op == 2:
            self.identified += 1
            self._session = _Session(self.new_id(), d["intents"], link=link)
            ready = {"user": user(BOT), "session_id": self._session.id, "guilds": [{"id": SERVER, "unavailable": True}]}
            self.dispatch("READY", ready | {"resume_gateway_url": f"ws://{self.host}/resume"})
            self.dispatch("GUILD_CREATE", {"id": SERVER, "name": "Home", "unavailable": False, "channels": []})
        elif self._session and self._session.id == d["session_id"] and path == "/resume":
            self.resumed += 1
            self._session.link = link
            for frame in self._session.frames[d["seq"] :]:
                link.put(frame)
            self.dispatch("RESUMED", {})
        else:
            link.put({"op": 9, "d": False})
