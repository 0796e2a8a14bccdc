"""Gathers what she knows before she reads the message: the time, the owner, the conversation so far, and her memory."""

from collections.abc import Sequence
from datetime import timedelta

from core.evidence import Page, carrier_of
from core.messages import Message
from core.models import Prompt
from memory.recall import Recalled
from nodes.personas import Personas
from nodes.planning.intent import Intent, intent_of
from nodes.prompts import fill
from nodes.recalled import notes_on
from nodes.services import Services
from nodes.state import ChatState, Lookup, Situation, Trace
from nodes.window import MESSAGE_MAX_CHARS, alternating, as_turn, conversation
from tools.web import urls_in

FOLLOW_UP_WITHIN = timedelta(hours=12)
_SOURCE_TAG_TOKENS = 150


async def context(services: Services, state: ChatState) -> ChatState:
    private = state.get("mode") == "private"
    parameters = services.parameters
    profile = await services.memory.profile.get()
    now = services.local_time(profile)
    status = await services.model.status()
    exchanges, shown = await conversation(services, status.window, private=private)
    briefings: list[Message] = []
    if schedule_id := state.get("schedule_id"):
        exchanges, shown, briefings = [], [], await services.memory.schedules.briefings(schedule_id)

    problem = status.problem
    if private and not problem and not status.local:
        problem = f"A private message stays here, and your model is elsewhere ({status.server})."
    window = [message for each in shown for message in each.messages]
    sourced = next((each.answer for each in reversed(exchanges[-2:]) if each.answer.sources), None)
    if sourced and now - sourced.time > FOLLOW_UP_WITHIN:
        sourced = None
    quoted_ids: list[int] = []
    # A quote-reply takes up the thread that it points to, however old.
    if (quoted := state.get("quoted_id")) and (
        thread := await services.memory.messages.thread(quoted, parameters.message_context_limit, private=private)
    ):
        window, sourced = thread, next((message for message in reversed(thread) if message.sources), None)
        quoted_ids = [message.id for message in thread]
    history = alternating(window)
    cited = [carrier for source in (sourced.sources if sourced else []) if (carrier := carrier_of(source.url))]
    carriers = state.get("attached") or await services.memory.documents.carriers(quoted_ids[-1:]) or cited

    recalled = None
    if intent_of(state["text"]) not in (Intent.SMALL_TALK, Intent.OWN_PAST, Intent.SUMS):
        seen = [state.get("message_id", 0), *(message.id for message in window + briefings)]
        earlier = [turn.text for turn in history]
        recalled = await services.recall.gather(
            state["text"], now=now, conversation=earlier, exclude=seen, private=private, library=False
        )
    notes, beside_sources = await notes_on(services, recalled, now, status.window)
    voice, voice_problem = Personas(services.owners_home).active()
    task = fill("answer", sources=beside_sources, about="", text=state["text"], repair="")
    room = await services.model.room(Prompt(voice.prompt, history, task), parameters.answer_max_tokens)

    lookups = await _lookups(services, sourced)
    situation = Situation(
        now=now,
        profile=profile,
        history=history,
        history_from=shown[0].answer.id if shown else None,
        links=[url for message in window for url in _links(message)],
        last_answer=sourced.text if sourced else "",
        # What came from memory or a file must not become a query.
        last_lookups=[lookup for lookup in lookups if lookup.kind not in ("memory", "document", "library")],
        last_sources=sourced.sources if sourced else [],
        last_briefing=as_turn(briefings[-1]).text if briefings else "",
        last_recollected=next((lookup.topic for lookup in lookups if lookup.kind == "memory"), ""),
        last_consulted=next((lookup.topic for lookup in lookups if lookup.kind == "library"), ""),
        notes=notes,
        notes_beside_sources=beside_sources,
        in_view=_in_view(window, recalled),
        summary_ids=await services.memory.pages.add(_summaries(recalled)) if recalled and recalled.knowledge else [],
        carriers=carriers,
        from_files=_from_files(window if quoted_ids else [each.answer for each in exchanges]),
    )
    return {
        "situation": situation,
        "today": now.date(),
        "model_problem": problem,
        "evidence_tokens": max(room - _SOURCE_TAG_TOKENS, status.window // 4),
        "steps_left": parameters.message_max_steps - 1,
        "remarks": [voice_problem] if voice_problem else [],
        "told": [source for briefing in briefings for source in briefing.sources],
    }


def _from_files(window: Sequence[Message]) -> list[str]:
    """A later answer without sources, such as a translation, may repeat one that came from the library or a note."""
    hidden, after_library = [], False
    for answer in (message for message in window if message.role == "assistant"):
        cites_library = any(source.kind in ("library", "note") for source in answer.sources)
        after_library |= cites_library
        cites_file = any(carrier_of(source.url) for source in answer.sources)
        if cites_library or cites_file or (after_library and not answer.sources):
            hidden.append(as_turn(answer).text)
    return hidden


def _links(message: Message) -> list[str]:
    return urls_in(message.text) if message.role == "user" else [source.url for source in message.sources]


def _in_view(window: Sequence[Message], recalled: Recalled | None) -> dict[int, str]:
    texts = [(message.id, message.text) for message in window if message.role == "user"]
    if recalled:
        texts += [(message.id, message.text) for message in recalled.messages]
        texts += [(fact.message_id, fact.quote) for fact in recalled.facts if fact.message_id]
    return {message_id: text[:MESSAGE_MAX_CHARS] for message_id, text in texts}


def _summaries(recalled: Recalled) -> list[Page]:
    return [
        Page(url=known.url, title=known.title, text=known.summary, published=known.time.date(), kind="summary")
        for known in recalled.knowledge
    ]


async def _lookups(services: Services, answer: Message | None) -> list[Lookup]:
    if not answer or not answer.run_id:
        return []
    # A thought was researched by an earlier run than the one that sent it.
    thought = await services.memory.thoughts.carried_by(answer.id)
    run_id = (thought and thought.run_id) or answer.run_id
    return Trace.model_validate(await services.memory.runs.trace(run_id)).lookups
