"""Hands a message to whatever answers it: a command, the journal, the first-meeting questions, or the chat graph."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from core.errors import InputError
from core.journal import leaves
from core.markup import aside, escape
from core.messages import Answer, Event
from core.text import sentences
from memory.inbox import Result, Waiting
from memory.journal import ASKED
from memory.schema import ProfileRow
from nodes.planning.documents import points_at_it
from nodes.planning.intent import Intent, intent_of
from nodes.services import Services
from nodes.state import ChatInput
from penny.attachments import Intake
from penny.commands import interview, parse, run_command
from penny.commands.call import Call
from penny.commands.profile import introduce
from penny.commands.schedules import take_timing
from penny.messaging.line import Line
from penny.runner import Runner

_SCRIPTED_CHANNELS = {"api"}
"""Nobody is there to answer a question back."""

_ASK = "Before I answer: what should I call you, and where are you? Like `Ada, London`. Or say `skip`."
_NOTED = {"like": "Noted: more like that.", "dislike": "Noted: less of that."}
_VERDICT = re.compile(
    r"(?:(?:(?P<more>more)|less|no more) (?:of|like) (?:that|this)|not interested)(?:,? (?:please|thanks))?[.!]*", re.I
)
_DECLINED = re.compile(
    r"(?:skip|no|nope|no,? thanks|later|not now|pass|(?:i['’]d )?rather not(?: say)?)\W*", re.IGNORECASE
)


class Responder:
    def __init__(self, services: Services, graphs: Mapping[str, Runner], lines: Mapping[str, Line]) -> None:
        self._services = services
        self._profiles = services.memory.profile
        self._graphs = graphs
        self._lines = lines
        self._intake = Intake(services, lines)
        self._started = services.clock.now()

    async def respond(self, message: Waiting, emit: Callable[[Event], None]) -> Result:
        unpacked = await self._intake.unpack(message, emit)
        message = unpacked.message
        is_lost = unpacked.notes and not unpacked.has_content and message.kind != "command"
        if is_lost and points_at_it(_chat_input(message.text)["text"]):
            return unpacked.told(Result(Answer(text=""), "failed"))
        try:
            return unpacked.told(await self._respond(message, emit))
        except InputError as error:  # What she heard may be the very reason.
            return unpacked.told(Result(Answer(text=escape(str(error))), "failed"))

    async def _respond(self, message: Waiting, emit: Callable[[Event], None]) -> Result:
        if not (trace := await self._services.memory.journal.open_question(message.channel, message.id)):
            return await self._dispatch(message, emit)
        # "Remember that…" is a command at any other time.
        is_command = message.kind == "command" and (parse(message.text) or [""])[0] != "remember"
        if leaves(message.text) or (not is_command and interview.is_an_answer(message.text)):
            return await interview.take_answer(self._call(message, emit), interview.Place.model_validate(trace))
        result = await self._dispatch(message, emit)
        if result.outcome == ASKED:
            return result
        told = f"{result.answer.text}\n\n{aside(interview.CLOSED)}"
        return replace(result, answer=result.answer.reworded(told))

    async def _dispatch(self, message: Waiting, emit: Callable[[Event], None]) -> Result:
        if result := await take_timing(self._services, message) or await self._take_reaction(message):
            return result
        if message.kind != "command" and (given := _chat_input(message.text))["mode"] != "search":
            call = self._call(replace(message, text=given["text"]), emit)
            if result := await interview.take_request(call):
                return result
        memory, written = self._services.memory, set[str]()
        with memory.database.watched_by(written.update):
            result = await self._route(message, emit)
        if ProfileRow.__tablename__ in written:  # The zone may have changed, and repeats move with the owner.
            await memory.schedules.all(await self._services.now())
        return result

    async def _take_reaction(self, message: Waiting) -> Result | None:
        """A channel without reactions has only messages to carry a thumb."""
        valence = await self._services.memory.reactions.to_last_thought(_as_a_thumb(message.text))
        return Result(Answer(text=_NOTED[valence]), "reaction") if valence else None

    async def _route(self, message: Waiting, emit: Callable[[Event], None]) -> Result:
        in_conversation = message.channel not in _SCRIPTED_CHANNELS
        if in_conversation and message.kind != "command" and await self._profiles.put_off(message):
            return Result(Answer(text=_ASK), "asked for the profile")
        put_off = await self._profiles.question_put_off() if in_conversation else None

        if message.kind == "command":
            result = await run_command(self._call(message, emit))
            if put_off and (await self._profiles.get()).name:
                return await self._take_up(put_off, message, result.answer.text, emit)
            return result
        if put_off and not await self._services.memory.handles.crossed(message.id, put_off.run_id):
            return await self._meet(put_off, message, emit)
        return await self._converse(message, emit)

    def _call(self, message: Waiting, emit: Callable[[Event], None]) -> Call:
        return Call(
            self._services, message.text, message.id, emit, self._started, message.run_id, self._graphs, self._lines
        )

    async def _meet(self, put_off: Waiting, message: Waiting, emit: Callable[[Event], None]) -> Result:
        """`message` is the reply to her question, or else the owner has moved on."""
        if _DECLINED.fullmatch(message.text):
            return await self._take_up(put_off, message, "No problem. /profile is there if you change your mind.", emit)
        opening = sentences(message.text)[0]
        asks = intent_of(opening) not in (Intent.KEYWORDS, Intent.STATEMENT, Intent.SMALL_TALK)
        if asks or parse(message.text) or await self._services.memory.documents.carriers([message.id]):
            first, second = _chat_input(put_off.text), _chat_input(message.text)
            private = "private" in (put_off.kind, message.kind)
            both = f"{'/private ' * private}{first['text']}\n{second['text']}"
            joined = replace(message, text=both, kind="private" if private else "chat")
            result = await self._converse(joined, emit, put_off.id)
            await self._profiles.stop_waiting()
            return result
        try:
            said = await introduce(self._services, " ".join(s for s in sentences(message.text) if not s.endswith("?")))
        except InputError as error:
            return Result(Answer(text=f"{escape(str(error))} Or say `skip`."), "asked for the profile")
        return await self._take_up(put_off, message, said, emit)

    async def _take_up(self, put_off: Waiting, message: Waiting, said: str, emit: Callable[[Event], None]) -> Result:
        result = await self._converse(replace(put_off, run_id=message.run_id), emit)
        answer = result.answer.reworded(f"{said}\n\n{result.answer.text}")
        return replace(result, answer=answer, question_id=put_off.id)

    async def _converse(self, message: Waiting, emit: Callable[[Event], None], *joined_ids: int) -> Result:
        given: ChatInput = {**_chat_input(message.text), "message_id": message.id, "quoted_id": message.quoted_id}
        given["attached"] = await self._services.memory.documents.carriers([*joined_ids, message.id])
        state = await self._graphs["chat"].run(message.run_id, given, emit)
        # Even where the verb failed, the owner's words were meant for the journal.
        if is_personal := bool((wish := state.get("wish")) and wish.verb == "journal"):
            await self._services.memory.journal.keep_private(message.id)
        kind = "private" if is_personal or state.get("stays_private") else message.kind
        return Result(state["reply"], state["outcome"], kind, rests_on=state.get("rests_on", ()))


def _as_a_thumb(text: str) -> str:
    said = _VERDICT.fullmatch(text)
    return ("👍" if said["more"] else "👎") if said else text


def _chat_input(text: str) -> ChatInput:
    match parse(text):
        case ("private", rest):
            return {"text": rest, "mode": "private"}
        case ("search", rest):
            return {"text": rest, "mode": "search"}
    return {"text": text, "mode": "auto"}
