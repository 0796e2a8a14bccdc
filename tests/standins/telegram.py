"""Telegram's Bot API, with one owner who has a private chat with the bot, and a group that both are in."""

import html
import itertools
import json
import re
import threading
from dataclasses import dataclass
from urllib.parse import unquote

from telegram.constants import ReactionEmoji

from tests.standins.chat import ChatService, Sent
from tests.standins.markup import read_telegram
from tests.standins.server import Response, StandIn
from tests.standins.telegram_updates import BOT, OWNER, STRANGER, babble, chat, described, person
from tests.standins.telegram_wire import Refusal, bad, fields_of

DEFAULT_UPDATES = ("message", "edited_message", "channel_post", "callback_query")
LARGEST_DOWNLOAD = 20 * 2**20
_CUT_OFF = Response(b"{", headers={"Content-Length": "100"})


@dataclass
class Posted(Sent):
    chat: int = OWNER
    topic: int | None = None
    previewed: bool = False


class TelegramService(ChatService, StandIn):
    name = "telegram"
    token = f"{BOT['id']}:AAH-stand_in-0123456789abcdefghijklmno"
    stranger = str(STRANGER)

    def __init__(self):
        ChatService.__init__(self)
        StandIn.__init__(self)
        self.pending = []
        """The updates that she has not confirmed."""
        self.allowed = DEFAULT_UPDATES
        self.webhook = False
        self.longest_poll = 50
        self.started = True
        """Whether the owner has ever opened the chat."""
        self.blocked = self.refuses_pictures = False
        self.menus = {}
        """By chat. None is everyone's."""
        self.answers = {}
        """What each press was answered with. None until it is."""
        self.stale = False
        """Whether presses are too old to be answered."""
        self.files = {}
        self._changed = threading.Condition()
        self._numbers, self._update_ids = itertools.count(1), itertools.count(700_000)
        self._said, self._reactions, self._keyboards, self._buttons_ever = {}, {}, {}, {}
        self._poll = None
        self._endings = {}

    @property
    def settings(self):
        return {"TELEGRAM_BOT_TOKEN": self.token, "TELEGRAM_ALLOWED_PEERS": str(OWNER), "TELEGRAM_API_URL": self.url}

    @property
    def listening(self):
        return self._poll is not None

    def close(self):
        self.disconnect()
        super().close()

    # What people do.

    def say(self, text, *, stranger=False, quoting=None, file=None, where=None, **fields):
        """`fields` go into the message as they are."""
        user = STRANGER if stranger else OWNER
        with self._changed:
            self.started |= not stranger
            message = self._message(next(self._numbers), where or user, person(user)) | fields
            if text:
                message["caption" if file else "text"] = text
            if file:
                self.files[file_id := f"file-{message['message_id']}"] = file
                message |= described(file, file_id)
            if quoting:
                message["reply_to_message"] = self._message(int(quoting), where or user, BOT)
            self._said[str(message["message_id"])] = message
            self.push(message=message)
        return str(message["message_id"])

    def repeat(self, message_id):
        self.push(message=self._said[message_id])

    def edit(self, message_id, text):
        old = self._said[message_id]
        self.push(edited_message=old | {"text" if "text" in old else "caption": text, "edit_date": old["date"] + 1})

    def react(self, message_id, emoji, *, remove=False, stranger=False):
        user = STRANGER if stranger else OWNER
        old = self._reactions.get((message_id, user), [])
        new = self._reactions[message_id, user] = [] if remove else [{"type": "emoji", "emoji": emoji}]
        change = {"chat": chat(user), "message_id": int(message_id), "user": person(user), "date": 1}
        self.push(message_reaction=change | {"old_reaction": old, "new_reaction": new})

    def decide(self, prompt, approve, *, stranger=False):
        return self.press(prompt, "Approve" if approve else "Deny", stranger=stranger)

    def press(self, sent, label, *, stranger=False):
        """Gives the key of its answer in `answers`."""
        with self._changed:
            self.answers[press := str(len(self.answers) + 1)] = None
            query = {"id": press, "from": person(STRANGER if stranger else OWNER), "chat_instance": "1"}
            message = self._message(int(sent.id), sent.chat, BOT)
            self.push(callback_query=query | {"message": message, "data": self._buttons_ever[sent.id][label]})
        return press

    def babble(self):
        with self._changed:
            for update in babble(lambda where, user: self._message(next(self._numbers), where, user)):
                self.pending.append({"update_id": next(self._update_ids), **update})
            self._changed.notify_all()

    def push(self, **update):
        with self._changed:
            if set(update) <= set(self.allowed):
                self.pending.append({"update_id": next(self._update_ids), **update})
                self._changed.notify_all()

    def disconnect(self):
        self._end_poll(_CUT_OFF)

    def rival_polls(self):
        words = "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running"
        self._end_poll(Refusal(409, words).response)

    # What the bot does.

    def respond(self, request):
        if len(request.body) < int(request.headers.get("Content-Length", 0)):
            return _CUT_OFF
        if self.down:
            return Response(f"<html><h1>502 Bad Gateway</h1>No answer for {request.path}</html>", 502)
        path = unquote(request.path)
        if path.startswith(prefix := f"/file/bot{self.token}/files/"):
            return Response(self.files[path.removeprefix(prefix)].data, content_type="application/octet-stream")
        try:
            if not path.startswith(f"/bot{self.token}/"):
                raise Refusal(401, "Unauthorized") if ":" in path else Refusal(404, "Not Found")
            if not (method := getattr(self, f"_do_{path.rpartition('/')[2]}", None)):
                raise Refusal(404, "Not Found")
            with self._changed:
                result = method(**fields_of(request))
                return result if isinstance(result, Response) else Response.json({"ok": True, "result": result})
        except Refusal as refusal:
            return refusal.response

    def _do_getMe(self):
        return BOT

    def _do_deleteWebhook(self, drop_pending_updates="false"):
        self.webhook = False
        if drop_pending_updates == "true":
            self.pending.clear()
        return True

    def _do_getUpdates(self, offset=0, limit=100, timeout=0, allowed_updates=None):
        if self.webhook:
            raise Refusal(409, "Conflict: can't use getUpdates method while webhook is active; use deleteWebhook")
        if allowed_updates is not None:
            self.allowed = allowed_updates or DEFAULT_UPDATES
        self.rival_polls()
        self.pending = [update for update in self.pending if update["update_id"] >= int(offset)]
        self._poll = poll = object()
        self._changed.wait_for(lambda: self.pending or poll in self._endings, min(float(timeout), self.longest_poll))
        if poll in self._endings:
            return self._endings.pop(poll)
        self._poll = None
        return _CUT_OFF if self.down else self.pending[: int(limit)]

    def _do_sendMessage(self, text="", link_preview_options=None, **fields):
        if not text.strip():
            raise bad("message text is empty")
        return self._post(text, None, not (link_preview_options or {}).get("is_disabled"), **fields)

    def _do_sendPhoto(self, photo, caption="", **fields):
        if self.refuses_pictures or len(photo) > 10 * 2**20:
            raise bad("IMAGE_PROCESS_FAILED")
        return self._post(caption, photo, False, **fields)

    def _do_sendDocument(self, document, caption="", **fields):
        if len(document) > 50 * 2**20:
            raise Refusal(413, "Request Entity Too Large")
        return self._post(caption, document, False, **fields)

    def _do_sendAudio(self, audio, **fields):
        return self._do_sendDocument(audio, **fields)

    def _do_sendVideo(self, video, **fields):
        return self._do_sendDocument(video, **fields)

    def _do_editMessageText(self, chat_id, message_id, text, parse_mode=None, reply_markup=None, **_):
        sent, shown = self._own(chat_id, message_id), self._read(text, parse_mode)
        if (text, reply_markup) == (sent.markup, self._keyboards[sent.id]):
            raise bad("message is not modified")
        self._set_keyboard(sent, reply_markup)
        sent.text, sent.markup = shown, text
        return self._message(int(message_id), sent.chat, BOT)

    def _do_editMessageReplyMarkup(self, chat_id, message_id, reply_markup=None):
        sent = self._own(chat_id, message_id)
        if reply_markup == self._keyboards[sent.id]:
            raise bad("message is not modified")
        self._set_keyboard(sent, reply_markup)
        return self._message(int(message_id), sent.chat, BOT)

    def _do_sendChatAction(self, chat_id, action, message_thread_id=None):
        self._enter(chat_id)
        self.typed += action == "typing"
        return True

    def _do_setMessageReaction(self, chat_id, message_id, reaction=()):
        self._enter(chat_id)
        if len(reaction) > 1 or any(each.get("emoji") not in list(ReactionEmoji) for each in reaction):
            raise bad("REACTION_INVALID")
        self.progress.append((message_id, reaction[0]["emoji"] if reaction else None))
        return True

    def _do_answerCallbackQuery(self, callback_query_id, text=""):
        if self.stale or self.answers.get(callback_query_id, "") is not None:
            raise bad("query is too old and response timeout expired or query ID is invalid")
        if len(text) > 200:
            raise bad("MESSAGE_TOO_LONG")
        self.answers[callback_query_id] = text
        return True

    def _do_setMyCommands(self, commands, scope="{}"):
        if chat_id := json.loads(scope).get("chat_id"):
            self._enter(chat_id)
        menu = {each["command"]: each["description"] for each in commands}
        if not all(name.isidentifier() and name.islower() and 0 < len(menu[name]) <= 256 for name in menu):
            raise bad("BOT_COMMAND_INVALID")
        self.menus[chat_id] = menu
        return True

    def _do_getFile(self, file_id):
        if not (file := self.files.get(file_id)):
            raise bad("invalid file_id")
        if (file.claimed_size or len(file.data)) > LARGEST_DOWNLOAD:
            raise bad("file is too big")
        return {"file_id": file_id, "file_unique_id": file_id, "file_path": f"files/{file_id}"}

    def _post(self, markup, upload, previewed, chat_id, parse_mode=None, reply_markup=None, **fields):
        self._enter(chat_id)
        text = self._read(markup, parse_mode, is_caption=bool(upload))
        fault = self.faults.popleft() if self.faults else None
        if fault == "busy":
            raise Refusal(429, "Too Many Requests: retry after 1", retry_after=1)
        if fault or (self.poison and self.poison in text):
            raise Refusal(500, "Internal Server Error")
        quote = fields.get("reply_parameters", {})
        quoting = str(quote["message_id"]) if str(quote.get("message_id")) in self._said else None
        if quote and not quoting and not quote.get("allow_sending_without_reply"):
            raise bad("message to be replied not found")
        sent = Posted(str(next(self._numbers)), text, markup, quoting, upload, chat=int(chat_id), previewed=previewed)
        sent.file_name = upload and upload.name
        sent.topic = int(fields.get("message_thread_id", 0)) or None
        self._set_keyboard(sent, reply_markup)
        self.sent.append(sent)
        return self._message(int(sent.id), sent.chat, BOT)

    def _read(self, markup, parse_mode, is_caption=False):
        """Only what shows counts towards the limit."""
        try:
            text = read_telegram(markup) if parse_mode == "HTML" and markup else markup
        except ValueError as error:
            raise bad(str(error).removeprefix("Bad Request: ")) from None
        if is_caption and len(html.unescape(re.sub("<[^>]*>", "", markup))) > 1024:
            raise bad("message caption is too long")
        if not parse_mode and len(markup) > 4096:
            raise bad("message is too long")
        return text

    def _set_keyboard(self, sent, keyboard):
        rows = (keyboard or {}).get("inline_keyboard", [])
        buttons = {button["text"]: button["callback_data"] for row in rows for button in row}
        if not all(0 < len(data.encode()) <= 64 for data in buttons.values()):
            raise bad("BUTTON_DATA_INVALID")
        self._buttons_ever.setdefault(sent.id, {}).update(buttons)
        self._keyboards[sent.id], sent.buttons = keyboard, tuple(buttons)

    def _enter(self, chat_id):
        if int(chat_id) == OWNER and self.blocked:
            raise Refusal(403, "Forbidden: bot was blocked by the user")
        if not (self.started if int(chat_id) == OWNER else int(chat_id) < 0 or int(chat_id) == STRANGER):
            raise bad("chat not found")

    def _own(self, chat_id, message_id):
        if not (sent := next((each for each in self.sent if (each.chat, each.id) == (int(chat_id), message_id)), None)):
            raise bad("message to edit not found")
        return sent

    def _end_poll(self, response):
        with self._changed:
            if self._poll:
                self._endings[self._poll], self._poll = response, None
                self._changed.notify_all()

    def _message(self, number, where, user):
        return {"message_id": number, "date": 1_790_000_000 + number, "chat": chat(where), "from": user}
