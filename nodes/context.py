"""Gathers what she knows before she reads the message: the time, the owner, the conversation so far, and her memory."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise

from core.evidence import Page, carrier_of
from core.markup import uncited
from core.messages import Message
from core.models import Prompt, Turn, count_tokens
from core.text import shorten
from memory.messages import Exchange
from memory.recall import Recalled
from nodes.personas import Personas
from nodes.planning.intent import Intent, intent_of
from nodes.prompts import fill
from nodes.recalled import notes_on
from nodes.services import Services
from nodes.state import ChatState, Lookup, Situation, Trace
from tools.web import urls_in

HISTORY_SHARE = 0.25
"""Of the model's window."""
MESSAGE_MAX_CHARS = 2000
FOLLOW_UP_WITHIN = timedelta(hours=12)
_STRIDE = 8
_UNASKED = 2
_SOURCE_TAG_TOKENS = 150


async def context(services: Services, state: ChatState) -> ChatState:
    private = state.get("mode") == "private"
    parameters = services.parameters
    profile = await services.memory.profile.get()
    now = services.local_time(profile)
    exchanges = await services.memory.messages.exchanges(-(-parameters.message_context_limit // 2), private=private)
    briefings: list[Message] = []
    if schedule_id := state.get("schedule_id"):
        exchanges, briefings = [], await services.memory.schedules.briefings(schedule_id)
    status = await services.model.status()

    problem = status.problem
    if private and not problem and not status.local:
        problem = f"A private message stays here, and your model is elsewhere ({status.server})."
    window = recent(exchanges, int(status.window * HISTORY_SHARE))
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
    history = _alternating(window)
    cited = [carrier for source in (sourced.sources if sourced else []) if (carrier := carrier_of(source.url))]
    carriers = state.get("attached") or await services.memory.documents.carriers(quoted_ids[-1:]) or cited

    recalled = None
    if intent_of(state["text"]) not in (Intent.SMALL_TALK, Intent.OWN_PAST, Intent.SUMS):
        seen = [state.get("message_id", 0), *(message.id for message in window + briefings)]
        earlier = [turn.text for turn in history]
        recalled = await services.recall.gather(
            state["text"], now=now, conversation=earlier, exclude=seen, private=private, library=False
        )
    notes = await notes_on(services, recalled, now, status.window)
    voice, voice_problem = Personas(services.owners_home).active()
    task = fill("answer", sources=notes, about="", text=state["text"], repair="")
    room = await services.model.room(Prompt(voice.prompt, history, task), parameters.answer_max_tokens)

    lookups = await _lookups(services, sourced)
    situation = Situation(
        now=now,
        profile=profile,
        history=history,
        links=[url for message in window for url in _links(message)],
        last_answer=sourced.text if sourced else "",
        # What came from memory or a file must not become a query.
        last_lookups=[lookup for lookup in lookups if lookup.kind not in ("memory", "document", "library")],
        last_sources=sourced.sources if sourced else [],
        last_briefing=_turn(briefings[-1]).text if briefings else "",
        last_recollected=next((lookup.topic for lookup in lookups if lookup.kind == "memory"), ""),
        last_consulted=next((lookup.topic for lookup in lookups if lookup.kind == "library"), ""),
        notes=notes,
        in_view=_in_view(window, recalled),
        summary_ids=await services.memory.pages.add(_summaries(recalled)) if recalled and recalled.knowledge else [],
        carriers=carriers,
        from_files=_from_files(window),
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


def recent(exchanges: Sequence[Exchange], tokens: int) -> list[Message]:
    """The latest whole exchanges that fit.

    Dropping the oldest on every turn would change the prompt's start on every turn, and a local model would read it
    all again. So the start moves in strides, and stays put in between.
    """
    kept: list[Exchange] = []
    # Of what she said unasked, only the latest may still be taken up. A day of it would crowd out the conversation.
    exchanges = [each for each in exchanges[:-_UNASKED] if each.question] + list(exchanges[-_UNASKED:])
    for exchange in reversed(exchanges):
        tokens -= sum(count_tokens(_turn(message).text) for message in exchange.messages)
        if tokens < 0 and kept:
            break
        kept.insert(0, exchange)
    if len(kept) < len(exchanges) or len(kept) >= _STRIDE:
        strides = [exchange.answer.id // _STRIDE for exchange in kept[: len(kept) // 2 + 1]]
        start = next((index for index, (a, b) in enumerate(pairwise(strides), 1) if a != b), 0)
        kept = kept[start:]
    return [message for exchange in kept for message in exchange.messages]


def _alternating(window: Sequence[Message]) -> list[Turn]:
    """Many chat templates refuse a turn of hers that follows none of the owner's."""
    turns: list[Turn] = []
    for message in window:
        if message.role == "assistant" and (not turns or turns[-1].role == "assistant"):
            turns.append(Turn("user", "…"))
        turns.append(_turn(message))
    return turns


def _turn(message: Message) -> Turn:
    # An earlier answer's source numbers would be mistaken for this turn's.
    text = uncited(message.text) if message.sources else message.text
    return Turn(message.role, shorten(text, MESSAGE_MAX_CHARS))


def _from_files(window: Sequence[Message]) -> list[str]:
    """A later answer without sources, such as a translation, may repeat one that came from the library or a note."""
    hidden, after_library = [], False
    for answer in (message for message in window if message.role == "assistant"):
        cites_library = any(source.kind in ("library", "note") for source in answer.sources)
        after_library |= cites_library
        cites_file = any(carrier_of(source.url) for source in answer.sources)
        if cites_library or cites_file or (after_library and not answer.sources):
            hidden.append(_turn(answer).text)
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
