"""Puts one case through the product, and marks it twice: what the model gave, and what Penny made of that."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from core.errors import InputError
from core.messages import Answer
from core.models import Written
from core.records import current_run
from core.recurrence import next_after
from core.text import words
from graphs import chat, history
from memory.inbox import Result, Waiting
from nodes.grounding.review import UNCONFIRMED
from nodes.history.opinions import Topics, Verdicts
from nodes.planning.router import Plan
from nodes.prompts.parts import numbered
from nodes.services import Services
from nodes.timing.asking import Reworded
from nodes.timing.request import read_timing
from nodes.timing.timing import timing_of
from penny.commands import kind_of
from penny.evaluation import marking
from penny.evaluation.candidate import Notes
from penny.evaluation.cases import AnswerCase, Case, PreferenceCase, RouteCase, TimingCase
from penny.evaluation.stage import NOW, Stage
from penny.responder import Responder

_FLAGGED = re.compile(rf"(?:(?![.!?] )[^\n]){{0,600}}[.!?]?{re.escape(UNCONFIRMED)}")


@dataclass(frozen=True)
class Marks:
    gave: str
    fault: str | None
    """In the model's own work."""
    final_fault: str | None
    """In what the owner would have got."""
    seconds: float | None = None
    """For a whole answer, from the message to the reply."""


async def try_case(stage: Stage, case: Case, notes: Notes) -> Marks:
    match case:
        case RouteCase():
            return await _route(stage, case, notes)
        case AnswerCase():
            return await _answer(stage, case, notes)
        case PreferenceCase():
            return await _preference(stage, case, notes)
        case TimingCase():
            return await _timing(stage, case, notes)


async def _route(stage: Stage, case: RouteCase, notes: Notes) -> Marks:
    async with stage.open(case.before.pages if case.before else ()) as services:
        if case.before:  # Answered without the model, so that every model follows up on the same words.
            message = await _receive(services, case.before.text)
            sources = (await _chat(services, message))["reply"].sources
            answer = Answer(text=case.before.answer, sources=sources)
            await services.memory.inbox.answer(message, Result(answer, "answered", "chat"))
        state = await _chat(stage.with_model(services), await _receive(services, case.text), until="plan")
    route = "act" if state.get("wish") or state.get("may_be_a_wish") else state["route"]
    lookups = [(lookup.kind, lookup.query) for lookup in state.get("lookups", [])]
    final = marking.route_fault(case, "chat" if route == "personal" else route, lookups)
    if not (plan := notes.decision(Plan)):
        return _nothing(notes, final)
    proposed = [(query.kind, query.query) for query in plan.lookups]
    return Marks(plan.model_dump_json(), marking.route_fault(case, plan.route, proposed), final)


async def _answer(stage: Stage, case: AnswerCase, notes: Notes) -> Marks:
    async with stage.open(case.pages) as services:
        message, started = await _receive(services, case.text), time.monotonic()
        state = await _chat(stage.with_model(services), message)
        seconds = time.monotonic() - started
        page_ids = numbered(state.get("evidence", []))
        pages = await services.memory.pages.get(page_ids.values())
    reply = state.get("reply") or Answer(text="")
    vouched_for = _FLAGGED.sub("", reply.text)
    final = marking.answer_fault(case, vouched_for, {source.n: source.url for source in reply.sources})
    if not case.facts and state.get("outcome") == "quoted":  # Quotes claim no answer.
        final = None
    # The first draft: a second one has been told what was wrong.
    if not (draft := next((each for each in notes.given if isinstance(each, Written)), None)):
        return _nothing(notes, final)
    shown = {number: pages[page_id].url for number, page_id in page_ids.items()}
    return Marks(draft.text, marking.draft_fault(case, draft.text, shown), final, seconds)


async def _preference(stage: Stage, case: PreferenceCase, notes: Notes) -> Marks:
    async with stage.open() as services:
        message = await _receive(services, case.text)
        await services.memory.inbox.answer(message, Result(Answer(text="Noted."), "answered", "chat"))
        graph = history.build(stage.with_model(services)).compile(interrupt_after=["judge_valence"])
        found = (await graph.ainvoke({})).get("findings")
    final = marking.preference_fault(case, found.opinions if found else [])
    if not found or not (topics := notes.decision(Topics)):
        return _nothing(notes, final)
    verdicts = notes.decision(Verdicts)
    feelings = {verdict.number: verdict.feeling for verdict in verdicts.verdicts} if verdicts else {}
    opinions = [(topic.name, feelings.get(number, "neither")) for number, topic in enumerate(found.topics, 1)]
    invented = [topic for topic in topics.topics if not set(words(topic)) <= set(words(case.text))]
    fault = f"“{invented[0]}” is not in the message" if invented else marking.preference_fault(case, opinions)
    return Marks(" ".join(each.model_dump_json() for each in (topics, verdicts) if each), fault, final)


async def _timing(stage: Stage, case: TimingCase, notes: Notes) -> Marks:
    async with stage.open() as services:
        message = await _receive(services, f"/remind {case.text}")
        await Responder(stage.with_model(services), {}, {}).respond(message, lambda event: None)
        row = next(iter(await services.memory.schedules.all(NOW)), None)
    final = marking.timing_fault(case, row.task if row else "", _due(row.next_run, row.rule) if row else [])
    if not (reply := notes.decision(Reworded)):
        return _nothing(notes, final)
    return Marks(reply.model_dump_json(), _rewording_fault(case, reply), final)


def _rewording_fault(case: TimingCase, reply: Reworded) -> str | None:
    if not (wording := f"{reply.days[:100]} {reply.time[:10]}".strip()):
        return marking.timing_fault(case, reply.task, [])
    if not (said := read_timing(wording)):
        return f"“{wording}” is in none of the forms that were asked for"
    try:
        timing = timing_of(said, NOW)
    except InputError:
        return f"“{wording}” is no clear time to come"
    return marking.timing_fault(case, reply.task, _due(timing.first, timing.rule))


def _due(first: datetime, rule: str | None) -> list[datetime]:
    return [first, next_after(rule, first)] if rule else [first]


def _nothing(notes: Notes, final: str | None) -> Marks:
    gave = notes.calls[-1].response if notes.calls else ""
    return Marks(gave, notes.errors[0] if notes.errors else "its plan led away from the pages", final)


async def _receive(services: Services, text: str) -> Waiting:
    inbox = services.memory.inbox
    current_run.set(await inbox.receive("api", None, text, kind_of(text)))
    [message] = await inbox.waiting()
    await inbox.begin(message)
    return message


async def _chat(services: Services, message: Waiting, until: str | None = None) -> Mapping[str, Any]:
    """No verb is ever carried out, whatever the model asks for."""
    graph = chat.build(services).compile(interrupt_before=["act"], interrupt_after=[until] if until else None)
    return await graph.ainvoke({"text": message.text, "mode": "auto", "message_id": message.id})
