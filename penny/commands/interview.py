"""The journal in conversation: its questions one by one, and plain requests, which pass no model and no embedder."""

import re
from dataclasses import replace
from datetime import date

from pydantic import BaseModel

from core.errors import InputError
from core.evidence import NO_WORDS
from core.journal import HOW_TO_ANSWER, QUESTIONS, leaves
from core.markup import escape
from core.messages import Answer
from memory.inbox import Result
from memory.journal import ASKED
from nodes.planning.intent import without_preamble
from nodes.verbs.journal import days_up_to
from nodes.verbs.journal.speech import request_in, wants_the_questions
from nodes.verbs.journal.wording import of_day
from penny.commands.call import Call

CLOSED = "I've stopped the journal's questions. What you answered is saved, and /journal adds more."

# Strict, because whatever is taken for a question may be searched for.
_ASKS = re.compile(
    r"(?:wh(?:at|o|en|ere|ich|y)|how|is|are|was|were|do|does|did|can|could|will|would|should|has|have)\b[^\n]*\?"
    r"|(?:what(?:['’]s| is| are) the|what time is|how (?:do|many|much)|tell me|look up|search for"
    r"|remind me (?:at|in)|draw me) [^\n.]*",
    re.IGNORECASE,
)
_TO_HER = re.compile(r"(?:(?:hey|penny),? )*(?:can|could|would) you ", re.IGNORECASE)


class Place(BaseModel):
    """Kept as the asking turn's trace, and so it survives a restart."""

    day: date
    """When the questions began, which may be before midnight."""
    question: int = 0
    answered: bool = False

    @property
    def is_last(self) -> bool:
        return self.question == len(QUESTIONS) - 1


def is_an_answer(text: str) -> bool:
    request = without_preamble(text)
    is_other = text.startswith("/") or NO_WORDS in text or _TO_HER.match(text)
    return not (is_other or _ASKS.fullmatch(request) or request_in(request))


async def begin(call: Call) -> Result:
    place = Place(day=(await call.services.now()).date())
    return await _ask(call, place, f"{len(QUESTIONS)} short questions for today's journal. {HOW_TO_ANSWER}")


async def take_answer(call: Call, place: Place) -> Result:
    """Each answer is written at once, so none is lost if the rest never come."""
    await _keep_private(call)
    if leaves(call.text):
        return await _finish(call, place)
    try:
        if entry := QUESTIONS[place.question].read(call.text):
            await call.perform("journal", action="write", date=place.day.isoformat(), entry=entry)
            place.answered = True
    except InputError as error:
        return await _ask(call, place, escape(str(error)))
    if place.is_last:
        return await _finish(call, place)
    place.question += 1
    return await _ask(call, place)


async def take_request(call: Call) -> Result | None:
    """None unless `call.text` is plainly meant for the journal."""
    text = without_preamble(call.text)
    if wants_the_questions(text):
        await _keep_private(call)
        return await begin(call)
    if not (arguments := request_in(text)):
        return None
    await _keep_private(call)
    return replace(await call.perform("journal", **arguments), kind="private")


async def _ask(call: Call, place: Place, opening: str = "") -> Result:
    await call.services.memory.runs.save_trace(place.model_dump(mode="json"))
    question = f"**{place.question + 1}/{len(QUESTIONS)}** {QUESTIONS[place.question].text}"
    return Result(Answer(text=f"{opening}\n\n{question}".strip()), ASKED)


async def _finish(call: Call, place: Place) -> Result:
    if not place.answered:
        return Result(Answer(text="All right, nothing was written."), "done")
    days, now = await days_up_to(call.services.memory.journal, place.day, 1), await call.services.now()
    return Result(Answer(text="\n\n".join(["Saved.", *(of_day(day, now.date()) for day in days)])), "done")


async def _keep_private(call: Call) -> None:
    if call.message_id:
        await call.services.memory.journal.keep_private(call.message_id)
