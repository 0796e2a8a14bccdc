"""`/council`."""

import re
from dataclasses import replace

from core.errors import InputError
from core.markup import aside, uncited
from core.parameters import MAX_COUNCIL_ROUNDS
from core.text import sentences, shorten, words
from memory.inbox import Result
from nodes.council.report import verdict_of
from nodes.council.state import CouncilInput, Verdict
from nodes.grounding.review import UNCONFIRMED
from nodes.history.statements import with_reason
from penny.commands.call import Call, Command
from penny.commands.learned.notes import decide

_SAVE = re.compile(r"(?:--)?save(?: (?:it|that|this))?(?: as a decision)?( #[\w-]+)?[.!]?", re.IGNORECASE)
# A phone turns two hyphens into a dash.
_OPTION = re.compile(r"(?<!\S)(?:--|[—–])(?:(save)|rounds(?:[= ]+(\S+))?)(?!\S)", re.IGNORECASE)
_AT_AN_END = re.compile(rf"^(?:{_OPTION.pattern}\s*)+|(?:{_OPTION.pattern}\s*){{1,2}}$", re.IGNORECASE)
"""Inside the question, as in "is npm's --save needed?", it is no option."""
_PRIVATE = re.compile(r"^/private\b|/private$", re.IGNORECASE)
_EXCHANGES_BACK = 50
_SAVED_QUESTION_CHARS = 300
_SHORTEST_DECISION = 3
"""In words. A bare "Yes." says nothing without the next sentence."""


async def _run(call: Call) -> str | Result:
    if asked := _SAVE.fullmatch(" ".join(call.text.split())):
        return await _save(call, await _latest(call), asked[1] or "")
    given, saves = _parsed(call.text.strip())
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
    given: CouncilInput = {"topic": _AT_AN_END.sub("", text).strip()}
    if _PRIVATE.search(given["topic"]):
        raise InputError("A council searches the web, so it cannot be private. Nothing was sent. Use /private alone.")
    options = [option for found in _AT_AN_END.finditer(text) for option in _OPTION.findall(found[0])]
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
    return await decide(replace(call, text=f"{label} {as_decision(verdict.question, verdict.recommendation)}"))


def as_decision(question: str, recommendation: str) -> str:
    """Only the advice is the decision: an "instead of" in the question would end the earlier one that it names."""
    advice = re.sub(rf"([.!?]?){re.escape(UNCONFIRMED)}", r" (unconfirmed)\1", uncited(recommendation))
    first, *rest = sentences(re.sub(r"(?<!\S)#+", "", advice)) or [advice]  # Only the owner names a project.
    while rest and len(words(first)) < _SHORTEST_DECISION:
        first += f" {rest.pop(0)}"
    decision, reason = with_reason(first)
    asked = f"because the council advised it on “{shorten(question, _SAVED_QUESTION_CHARS)}”"
    grounds = " ".join(filter(None, [reason, *rest]))
    return f"{decision.rstrip('.!')} {asked}" + f": {grounds}" * bool(grounds)


COUNCIL = Command(
    "council",
    "[--rounds N] [--save] QUESTION",
    "Have a council debate a question. `/council save` keeps its recommendation as a decision.",
    _run,
)
