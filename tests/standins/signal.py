"""signal-cli-rest-api, with the phones of an owner and a stranger behind it."""

import asyncio
import base64
import itertools
import json
import threading
from collections import deque
from contextlib import suppress

from aiohttp import web

from tests.standins.chat import ChatService, File, Sent
from tests.standins.markup import read_signal

HERS, OWNER, STRANGER = "+15550100001", "+15550100002", "+15550100003"
UUIDS = {number: f"aaaaaaaa-0000-4000-8000-00000000000{number[-1]}" for number in (HERS, OWNER, STRANGER)}
LINK = "sgnl://linkdevice?uuid=AAECAwQFBgcICQoLDA0ODw%3D%3D&pub_key=BQABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"
_FRAMES_WAITING = 2000
"""For a client that has stopped reading. Further ones are dropped."""


def _refuse(error, status=400, **fields):
    return web.json_response({"error": error, **fields}, status=status)


class SignalBridge(ChatService):
    """With `linked` it is on the owner's own number. `listed` is the send reply of releases after 0.100."""

    name = "signal"
    stranger = STRANGER

    def __init__(self, mode="json-rpc", *, linked=False, listed=False):
        super().__init__()
        self.mode, self.linked, self.listed = mode, linked, listed
        self.number = OWNER if linked else HERS
        self.accounts = [self.number]
        self.lists_accounts = True
        self.hides_number = False
        self.merges_long_text = True
        self.refuses_pictures = False
        self.failure = None
        """The reason for which sends to the owner fail, such as IDENTITY_FAILURE."""
        self.files: dict[str, bytes] = {}
        self.sends: list[dict] = []
        self.profile = None
        self.lost: list[str] = []
        """What came in json-rpc mode while nobody was reading."""
        self.waiting: deque[str] = deque()
        """What no poll has consumed yet."""
        self.answering = threading.Event()
        """While it is clear, a poll that has consumed something holds back its reply."""
        self.answering.set()
        self._said: dict[str, str] = {}
        self._readers: set[asyncio.Queue] = set()
        self.at_once = threading.RLock()
        """What is said while this is held comes in one poll."""
        self._times = itertools.count(1_790_000_000_000)

    def __enter__(self):
        app = web.Application(middlewares=[self._unless_down], client_max_size=200_000_000)
        app.add_routes(
            [
                web.get("/v1/about", self._about),
                web.get("/v1/accounts", self._accounts),
                web.get("/v1/receive/{number}", self._stream if self.mode == "json-rpc" else self._poll),
                web.post("/v2/send", self._send),
                web.route("*", "/v1/reactions/{number}", self._reaction),
                web.route("*", "/v1/typing-indicator/{number}", self._typing),
                web.route("*", "/v1/attachments/{id}", self._attachment),
                web.put("/v1/profiles/{number}", self._profile),
                web.get("/v1/qrcodelink/raw", self._link),
            ]
        )
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        self._run(self._runner.setup())
        self._run(web.TCPSite(self._runner, "127.0.0.1", 0).start())
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    def __exit__(self, *_):
        self.disconnect()
        self._run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def settings(self):
        owner = {} if self.linked else {"SIGNAL_OWNER": OWNER}
        return {"SIGNAL_API_URL": self.url, "SIGNAL_NUMBER": self.number, **owner}

    @property
    def listening(self):
        return bool(self._readers) if self.mode == "json-rpc" else not self.down

    def say(self, text, *, stranger=False, quoting=None, file=None, **fields):
        with self.at_once:
            data = self._data(text, file, **fields)
            if quoting:
                data["quote"] = {"id": int(quoting), "authorUuid": UUIDS[self.number], "text": None, "attachments": []}
            self._said[said := str(data["timestamp"])] = self._write(data, stranger)
        return said

    def repeat(self, message_id):
        self.deliver(self._said[message_id])

    def edit(self, message_id, text):
        """Gives the edit's own timestamp."""
        data = self._data(text)
        self._write({"editMessage": {"targetSentTimestamp": int(message_id), "dataMessage": data}})
        return str(data["timestamp"])

    def react(self, message_id, emoji, *, remove=False, stranger=False):
        reaction = {"emoji": emoji, "targetSentTimestamp": int(message_id), "isRemove": remove}
        self._write(self._data(None, reaction=reaction | {"targetAuthorUuid": UUIDS[self.number]}), stranger)

    def decide(self, prompt, approve, *, stranger=False):
        self.react(prompt.id, "👍" if approve else "👎", stranger=stranger)

    def tell_a_friend(self, text):
        """The owner does, and a linked bridge is told."""
        self.deliver(self._item(OWNER, self._synced(self._data(text), STRANGER)))

    def babble(self):
        self.say(None, sticker={"packId": "00", "stickerId": 1})
        self.say(None, remoteDelete={"timestamp": 1})
        self.say("said in a group", groupInfo={"groupId": "Z3JvdXA=", "type": "DELIVER"})
        for payload in (
            {"receiptMessage": {"when": 1, "isDelivery": True, "timestamps": [1]}},
            {"typingMessage": {"action": "STARTED", "timestamp": 1}},
            {"syncMessage": {}},
            {"syncMessage": {"readMessages": []}},
            {"callMessage": {}},
            {"dataMessage": None},
            {"dataMessage": {"message": ["not", "text"], "attachments": 7}},
        ):
            self.deliver(self._item(OWNER, payload))
        nobody = {"source": None, "sourceNumber": None, "sourceUuid": None, "dataMessage": self._data("from nobody")}
        untrusted = {"account": self.number, "exception": {"type": "UntrustedIdentityException"}}
        for item in ({"account": self.number, "envelope": nobody}, untrusted, {"error": "closed"}, None):
            self.deliver(json.dumps(item))
        self.deliver('{"envelope":{"sourceNumber":"+1555')

    def deliver(self, line):
        """One line of signal-cli's output."""
        with self.at_once:
            if self.mode != "json-rpc":
                self.waiting.append(line)
            elif readers := [frames for frames in self._readers if frames.qsize() < _FRAMES_WAITING]:
                for frames in readers:
                    self._loop.call_soon_threadsafe(frames.put_nowait, line)
            else:
                self.lost.append(line)

    def disconnect(self):
        with self.at_once:
            for frames in self._readers:
                self._loop.call_soon_threadsafe(frames.put_nowait, None)
            self._readers.clear()

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(30)

    def _data(self, text, file=None, **fields):
        files = [file] if file else []
        if text and len(whole := text.encode()) > 2000:
            files.append(File(None, "text/x-signal-plain", whole))
            text = text if self.merges_long_text else whole[:2000].decode(errors="ignore")
        if files:
            fields["attachments"] = [self._keep(each) for each in files]
        return {"timestamp": next(self._times), "message": text or None, "expiresInSeconds": 0, **fields}

    def _keep(self, file):
        self.files[file_id := f"file_{next(self._times)}.bin"] = file.data
        name, size = None if file.voice else file.name, file.claimed_size or len(file.data)
        return {"id": file_id, "contentType": file.mime, "filename": name, "size": size, "width": None, "caption": None}

    def _write(self, data, stranger=False):
        if self.linked and not stranger:
            payload = self._synced(data, OWNER)
        else:
            payload = data if "editMessage" in data else {"dataMessage": data}
        self.deliver(line := self._item(STRANGER if stranger else OWNER, payload))
        return line

    def _synced(self, data, to):
        destination = {"destination": to, "destinationNumber": to, "destinationUuid": UUIDS[to]}
        return {"syncMessage": {"sentMessage": destination | data}}

    def _item(self, sender, payload):
        number = None if self.hides_number else sender
        source = {"source": number or UUIDS[sender], "sourceNumber": number, "sourceUuid": UUIDS[sender]}
        return json.dumps({"envelope": source | {"timestamp": next(self._times)} | payload, "account": self.number})

    @web.middleware
    async def _unless_down(self, request, handler):
        try:
            if not self.down:
                return await handler(request)
        except ConnectionError:
            pass
        if request.transport:
            request.transport.abort()
        return web.Response()

    async def _about(self, _):
        return web.json_response({"versions": ["v1", "v2"], "mode": self.mode, "version": "0.100"})

    async def _accounts(self, _):
        return web.json_response(self.accounts or None) if self.lists_accounts else web.Response(status=404)

    async def _stream(self, request):
        socket, frames = web.WebSocketResponse(compress=False), asyncio.Queue()
        await socket.prepare(request)

        async def write():
            with suppress(ConnectionError):
                while (frame := await frames.get()) is not None:
                    await socket.send_str(frame)
            if request.transport:
                request.transport.close()

        writing = asyncio.create_task(write())
        if request.match_info["number"] == self.number:  # Any other connects, and hears nothing.
            with self.at_once:
                self._readers.add(frames)
        try:
            async for _ in socket:
                pass
        finally:
            with self.at_once:
                self._readers.discard(frames)
            writing.cancel()
        return socket

    async def _poll(self, request):
        if request.match_info["number"] not in self.accounts:
            return _refuse(f"User {request.match_info['number']} is not registered.")
        with self.at_once:
            count = min(int(request.query.get("max_messages", 0)) or len(self.waiting), len(self.waiting))
            lines = [self.waiting.popleft() for _ in range(count)]
        if lines and not self.answering.is_set():
            await asyncio.to_thread(self.answering.wait, 30)
        return web.Response(text=f"[{','.join(lines)}]", content_type="text/plain")

    async def _send(self, request):
        body = await request.json()
        if refusal := self._refusal_of(body):
            return refusal
        markup, timestamp = body["message"], str(next(self._times))
        text = read_signal(markup) if body.get("text_mode") == "styled" else markup
        reply = {"timestamp": timestamp}
        if self.failure:
            reply["errors"] = {"recipients": [{"number": OWNER, "uuid": UUIDS[OWNER], "reason": self.failure}]}
            return web.json_response([reply], status=201) if self.listed else _refuse(self.failure)
        self.sends.append(body)
        echo = self._data(text) | {"timestamp": int(timestamp)} if self.linked else None
        if edited := next((sent for sent in self.sent if sent.id == str(body.get("edit_timestamp"))), None):
            edited.text, edited.markup = text, markup
            echo = {"editMessage": {"targetSentTimestamp": int(edited.id), "dataMessage": echo}}
        else:
            about, _, encoded = next(iter(body.get("base64_attachments", ())), "").rpartition(",")
            name = about.partition("filename=")[2].partition(";")[0] or None
            quoting = str(body["quote_timestamp"]) if body.get("quote_author") else None
            self.sent.append(Sent(timestamp, text, markup, quoting, base64.b64decode(encoded) or None, file_name=name))
        if self.linked:  # Before the reply, which is the worst order.
            self._said[timestamp] = self._write(echo)
        return web.json_response([reply] if self.listed else reply, status=201)

    def _refusal_of(self, body):
        if body["number"] not in self.accounts:
            return _refuse(f"User {body['number']} is not registered.")
        if body["recipients"] not in ([OWNER], [UUIDS[OWNER]]):
            return _refuse("Failed to send message: Unregistered user")
        if not all(isinstance(body.get(key, 0), int) for key in ("quote_timestamp", "edit_timestamp")):
            return _refuse("Couldn't process request - invalid request")
        if self.refuses_pictures and body.get("base64_attachments"):
            return _refuse("Invalid attachment")
        fault = self.faults.popleft() if self.faults else None
        if fault == "busy":
            return _refuse("Failed due to rate limiting", 429, challenge_tokens=["c0ffee"], account=self.number)
        if fault == "broken" or (self.poison and self.poison in body["message"]):
            return _refuse("Failed to send message: java.net.SocketException (UnexpectedErrorException)")
        return None

    async def _reaction(self, request):
        body, remove = await request.json(), request.method == "DELETE"
        if body["target_author"] not in (OWNER, UUIDS[OWNER]) or not isinstance(body["timestamp"], int):
            return _refuse("Couldn't process request - invalid request")
        self.progress.append((str(body["timestamp"]), None if remove else body["reaction"]))
        if self.linked:
            self.react(body["timestamp"], body.get("reaction", ""), remove=remove)
        return web.Response(status=204)

    async def _typing(self, request):
        if not (await request.json()).get("recipient"):
            return _refuse("Couldn't process request - recipient missing")
        self.typed += request.method == "PUT"
        return web.Response(status=204)

    async def _attachment(self, request):
        if (file_id := request.match_info["id"]) not in self.files:
            return _refuse("No attachment with that name found", 404)
        if request.method == "DELETE":
            del self.files[file_id]
            return web.Response(status=204)
        return web.Response(body=self.files[file_id])

    async def _profile(self, request):
        if not (body := await request.json()).get("name"):
            return _refuse("Please provide a profile name")
        self.profile = body
        return web.Response(status=204)

    async def _link(self, request):
        """The phone scans it at once."""
        if not request.query.get("device_name"):
            return _refuse("Please provide a name for the device")
        self.accounts = list(dict.fromkeys([*self.accounts, self.number]))
        return web.json_response({"device_link_uri": LINK})
