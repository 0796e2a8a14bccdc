"""`/council`."""

import re
from dataclasses import replace

from core.errors import InputError
from core.markup import aside, uncited
from core.parameters import MAX_COUNCIL_ROUNDS
from core.text import shorten
from memory.inbox import Result
from nodes.council.report import verdict_of
from nodes.council.state import CouncilInput, Verdict
from nodes.grounding.review import UNCONFIRMED
from penny.commands.call import Call, Command
from penny.commands.learned.notes import decide

_SAVE = re.compile(r"(?:--)?save(?: (?:it|that|this))?(?: as a decision)?( #[\w-]+)?[.!]?", re.IGNORECASE)
# A phone turns two hyphens into a dash.
_OPTION = re.compile(r"(?<!\S)(?:--|[—–])(?:(save)|rounds(?:[= ]+(\S+))?)(?!\S)", re.IGNORECASE)
_PRIVATE = re.compile(r"^/private\b|/private$", re.IGNORECASE)
_EXCHANGES_BACK = 50
_SAVED_QUESTION_CHARS = 300


async def _run(call: Call) -> str | Result:
    if asked := _SAVE.fullmatch(" ".join(call.text.split())):
        return await _save(call, await _latest(call), asked[1] or "")
    given, saves = _parsed(call.text)
    state = await call.graphs["council"].run(call.run_id, given, call.emit)
    answer, verdict = state["reply"], await verdict_of(call.services, call.run_id)
    concluded = verdict is not None and verdict.recommendation is not None
    if verdict and concluded:
        closing = await _save(call, verdict) if saves else aside("To keep this as your decision: /council save")
        answer = answer.reworded(f"{answer.text}\n\n{closing}")
    # The result joins the conversation, so that it can be asked about.
    return Result(answer, "done" if concluded else "no model", "chat", rests_on=state["rests_on"])


def _parsed(text: str) -> tuple[CouncilInput, bool]:
    """The graph's input, and whether its recommendation is to be saved."""
    given: CouncilInput = {"topic": _OPTION.sub("", text).strip()}
    if _PRIVATE.search(given["topic"]):
        raise InputError("A council searches the web, so it cannot be private. Nothing was sent. Use /private alone.")
    options = _OPTION.findall(text)
    for rounds in (rounds for save, rounds in options if not save):
        if not re.fullmatch("[0-9]{1,3}", rounds):
            raise InputError(f"--rounds takes a number from 1 to {MAX_COUNCIL_ROUNDS}.")
        given["rounds"] = int(rounds)
    return given, any(save for save, _ in options)


async def _latest(call: Call) -> Verdict:
    for exchange in reversed(await call.services.memory.messages.exchanges(_EXCHANGES_BACK, private=False)):
        if verdict := await verdict_of(call.services, exchange.answer.run_id or ""):
            return verdict
    raise InputError("No council has sat lately, so there is nothing to save. Ask one, or use /decide.")


async def _save(call: Call, verdict: Verdict, label: str = "") -> str:
    if not verdict.recommendation:
        raise InputError("The last council made no recommendation, so there is nothing to save.")
    # Only the owner files a decision under a project.
    advice = uncited(verdict.recommendation).replace(UNCONFIRMED, " (unconfirmed)").replace("#", "")
    question = shorten(verdict.question, _SAVED_QUESTION_CHARS)
    return await decide(replace(call, text=f"{label} On “{question}”, as the council advised: {advice}"))


COUNCIL = Command(
    "council",
    "[--rounds N] [--save] QUESTION",
    "Have a council debate a question. `/council save` keeps its recommendation as a decision.",
    _run,
)
