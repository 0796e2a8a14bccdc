"""What the owner puts right on the Memory page. It stands as their own word, like a `/remember` or a `/like`."""

from core.errors import InputError, TooLargeError
from core.messages import checked_text
from core.text import words
from memory.preferences import Opinion
from memory.schema import FactRow, KnowledgeRow, Valence
from nodes.history.corrections import subject_of
from nodes.history.likeness import same_topics
from nodes.services import Services
from penny.commands.learned.likes import MAX_TOPIC_CHARS
from penny.commands.learned.notes import MAX_NOTE_CHARS


async def state_preference(services: Services, text: str, valence: Valence, *, replacing: int | None = None) -> None:
    store, topic = services.memory.preferences, _line(services, text, MAX_TOPIC_CHARS)
    others = [row for row in await store.all() if row.id != replacing]
    [matches] = await same_topics(services.embedder, services.parameters, [(topic, valence)], others)
    opinion = Opinion(topic, valence, "owner", services.clock.now(), None, [row.id for row in matches])
    if not await (store.correct(replacing, opinion) if replacing else store.add(opinion)):
        raise InputError("That was not saved, because a later message says otherwise. Correct that one instead.")


async def correct_fact(services: Services, old: FactRow, text: str, reason: str) -> None:
    text = _line(services, text, MAX_NOTE_CHARS)
    because = _line(services, reason, MAX_NOTE_CHARS) if reason.strip() else None
    if (text, because) == (old.text, old.reason):
        return
    fact = FactRow(
        kind=old.kind,
        origin="owner",
        subject=subject_of(text),
        text=text,
        reason=because,
        quote=f"{text}, because {because.removeprefix('because ')}" if because else text,
        project=old.project,
        time=max(services.clock.now(), old.time),
    )
    await services.memory.facts.supersede(old.id, fact)
    services.indexes.nudge()


async def correct_summary(services: Services, page: KnowledgeRow, text: str) -> None:
    await services.memory.knowledge.correct(page.id, _line(services, text, MAX_NOTE_CHARS))
    services.indexes.nudge()


def _line(services: Services, text: str, limit: int) -> str:
    line = " ".join(text.split())
    if len(line) > limit:
        raise TooLargeError(f"That has {len(line):,} characters, and the limit is {limit:,}. Shorten it.")
    if not words(line):
        raise InputError("That has no words in it. Write what holds, or forget the entry instead.")
    return services.settings.redact(checked_text(line))
