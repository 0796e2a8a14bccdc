"""Finds what she may think about, by code alone."""

from datetime import datetime, timedelta

from core.budget import allowance
from core.errors import InputError
from core.markup import uncited
from core.text import fold, terms
from memory.schema import SeedingRow
from nodes.history.likeness import topic_terms
from nodes.outages import backs_off
from nodes.planning.scrub import scrub
from nodes.services import Services
from nodes.thinking.following import FOLLOWED_FOR, due, worth_following
from nodes.thinking.rotation import Rotation, is_stale
from nodes.thinking.state import Ending, Seed, ThinkingState

TOPIC_MAX_CHARS = 200
_TRIES_COUNTED = timedelta(days=180)
_INTERESTS_SHOWN = 6


async def has_work(services: Services) -> bool:
    outages, usual = await services.memory.thoughts.outages(), services.parameters.inner_monologue_interval
    if outages and backs_off(len(outages), services.clock.now() - outages[-1], usual):
        return False
    return isinstance(await _choose(services, eager=False), Seed) and not await _hindrance(services)


async def pick_seed(services: Services, state: ThinkingState) -> ThinkingState:
    thoughts = services.memory.thoughts
    if topic := " ".join(state.get("topic", "").split()):
        seed: Seed | Ending = await _asked(services, topic, state.get("message_id"))
    else:
        stale = [thought.id for thought in await thoughts.history() if is_stale(thought, services.clock.now())]
        await thoughts.withdraw(stale, "It waited too long.")
        # No allowance is set when the owner asked for the run.
        seed = await _choose(services, eager=allowance.get() is None)
    if isinstance(seed, Ending):
        return {"ending": seed, "seeding_id": None}
    if hindrance := await _hindrance(services):
        return {"ending": hindrance, "seeding_id": None}
    seeding = SeedingRow(kind=seed.kind, preference_id=seed.preference_id, message_id=seed.message_id)
    return {
        "seed": seed,
        "seeding_id": await thoughts.begin(seeding),
        "today": (await services.now()).date(),
        "steps_left": services.parameters.inner_monologue_max_steps - 1,
        "ending": None,
    }


async def _hindrance(services: Services) -> Ending | None:
    if not services.search.names:
        return Ending(reason="I can't look into anything while search is off. Set SEARCH_BACKENDS.")
    problem = (await services.model.status()).problem
    return Ending(reason=f"I need a model to think. {problem}") if problem else None


async def _asked(services: Services, topic: str, message_id: int | None) -> Seed:
    if len(topic) > TOPIC_MAX_CHARS:
        raise InputError(f"A topic has at most {TOPIC_MAX_CHARS} characters. Give it in a few words.")
    topic = services.settings.redact(topic)
    if not terms(scrub(topic, topic, await services.memory.profile.get())):
        raise InputError("That leaves no words that I may search for. Name a subject, like /think tide pools.")
    likes = await services.memory.preferences.listed("like")
    like = next((row.id for row in likes if topic_terms(row.topic) == topic_terms(topic)), None)
    return Seed(kind="asked", topic=topic, preference_id=like, message_id=message_id)


async def _choose(services: Services, *, eager: bool) -> Seed | Ending:
    now, parameters = services.clock.now(), services.parameters
    settled = await services.memory.rechecks.settled()
    likes, questions, threads = (
        [seed for seed in seeds if (seed.preference_id, seed.message_id) not in settled]
        for seeds in (await _likes(services), await _questions(services, now), await _threads(services))
    )
    if not (likes or questions or threads):
        return Ending(reason="I have nothing to think about yet. Tell me what you like with /like TOPIC.")
    thoughts, tries = (
        await services.memory.thoughts.history(),
        await services.memory.thoughts.tries(now - _TRIES_COUNTED),
    )
    followed = [ripe for seed in questions + threads if (ripe := due(seed, thoughts, tries, now, eager=eager))]
    interests = "; ".join(seed.topic for seed in (likes + questions)[:_INTERESTS_SHOWN])
    rotation = Rotation(thoughts, tries, now, parameters)
    if seed := rotation.next(likes + followed, Seed(kind="free", topic=interests) if interests else None):
        return seed
    if rotation.is_full:
        return Ending(reason="As many thoughts are waiting as MAX_UNNOTIFIED_THOUGHTS allows. /thoughts lists them.")
    return Ending(reason="Every topic is resting, or has thoughts waiting already. /think TOPIC starts one anyway.")


async def _likes(services: Services) -> list[Seed]:
    memory, parameters = services.memory, services.parameters
    likes = await memory.preferences.listed("like", min_mentions=parameters.preference_mention_threshold)
    closed = set() if parameters.think_about_private_matters else await memory.thoughts.only_imported()
    return [
        Seed(kind="like", topic=row.topic, preference_id=row.id)
        for row in likes
        if row.origin == "owner" or row.id not in closed
    ]


async def _questions(services: Services, now: datetime) -> list[Seed]:
    """Of a question that was asked twice, the later one."""
    seeds: dict[str, Seed] = {}
    for turn in await services.memory.thoughts.searched(now - FOLLOWED_FOR):
        if query := worth_following(turn):
            known = uncited(turn.answer)
            seed = Seed(kind="question", topic=query, message_id=turn.message_id, since=turn.time, known=known)
            seeds.setdefault(fold(query), seed)
    return list(seeds.values())


async def _threads(services: Services) -> list[Seed]:
    if not services.parameters.think_about_private_matters:
        return []
    return [
        Seed(kind="private", topic=fact.text, message_id=fact.message_id, since=fact.time)
        for fact in await services.memory.thoughts.open_threads()
    ]
