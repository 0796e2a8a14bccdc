"""Turns a seed into queries, and keeps the reading to pages that are new to the owner."""

import asyncio
from collections.abc import Sequence
from typing import cast

from pydantic import BaseModel

from core.errors import ModelError
from core.models import Prompt
from core.text import fold, shorten, terms
from memory.profile import Profile
from nodes.outages import decided
from nodes.planning.scrub import scrub
from nodes.progress import announce
from nodes.prompts import fill
from nodes.search import search as search_the_web
from nodes.services import Services
from nodes.state import Lookup
from nodes.thinking.state import Ending, Seed, ThinkingState
from tools.web import normalise

_TITLES_SHOWN = 10
_DISLIKES_SHOWN = 12
_SUBJECT_CHARS = 80
_QUERY_CHARS = 120
_TOKENS_BESIDE_EVIDENCE = 1000
"""Her monologue, the write-up, the sources' tags and a request for repair."""
_SHARED_BEFORE = "You have had it already."


class Angle(BaseModel):
    subject: str = ""
    queries: list[str] = []


async def plan(services: Services, state: ThinkingState) -> ThinkingState:
    seed, parameters = state["seed"], services.parameters
    announce("Thinking…", "thinking")
    task = fill(
        "think_plan",
        aim=fill(f"think_aim_{'like' if seed.kind == 'asked' else seed.kind}", topic=seed.topic),
        today=f"{state['today']:%d %B %Y}",
        covered=await covered(services, seed),
        dislikes="; ".join((await dislikes(services))[:_DISLIKES_SHOWN]) or "nothing",
        count=parameters.inner_monologue_max_queries,
    )
    try:
        angle = await decided(services.model, Prompt(fill("think"), (), task), Angle, "think: plan") or Angle()
    except ModelError as error:
        return {"ending": Ending(reason=str(error), outage=True)}
    if seed.kind == "free":
        seed = seed.but(topic=shorten(" ".join(angle.subject.split()), _SUBJECT_CHARS))
    lookups = lookups_for(seed, angle.queries, await services.memory.profile.get())
    if not lookups:
        return {"ending": Ending(reason="The model came up with nothing that I could search for.")}
    window = (await services.model.status()).window
    room = await services.model.room(Prompt(fill("think"), (), task), _TOKENS_BESIDE_EVIDENCE)
    return {
        "seed": seed,
        "lookups": lookups[: parameters.inner_monologue_max_queries],
        "evidence_tokens": max(room, window // 4),
    }


def lookups_for(seed: Seed, proposed: Sequence[str], profile: Profile) -> list[Lookup]:
    """A query that strays is tied back to the topic. The words of a private matter are never sent as they stand."""
    topic, private = scrub(seed.topic, seed.topic, profile), seed.kind == "private"
    if not (wanted := set(terms(topic))):
        return []
    queries = {}
    for written in proposed:
        query = scrub(shorten(written, _QUERY_CHARS), f"{seed.topic}\n{written}", profile)
        if not wanted.isdisjoint(terms(query)):
            queries[fold(query)] = query
        elif terms(query) and not private:
            queries[fold(query)] = f"{topic} {query}"
    return [
        Lookup(
            query=query,
            topic=query,
            crux=query if private else topic,
            fallback="" if private or place else topic,
            recency="month" if seed.kind == "question" else None,
        )
        for place, query in enumerate(list(queries.values()) or [topic] * (not private))
    ]


async def search(services: Services, state: ThinkingState) -> ThinkingState:
    """The message that interrupted this run may be the one that closed private matters to her."""
    if state["seed"].kind == "private" and not services.parameters.think_about_private_matters:
        problem = "I left a private matter alone, because THINK_ABOUT_PRIVATE_MATTERS is off now."
        return {"lookups": [lookup.but(problem=problem, settled=True) for lookup in state["lookups"]]}
    return cast("ThinkingState", await search_the_web(services, state))


async def sift(services: Services, state: ThinkingState) -> ThinkingState:
    """Snippets are dropped too, so that a thought can only rest on pages that were read."""
    shared = await shared_pages(services, state["seed"])
    lookups = []
    for lookup in state["lookups"]:
        old = {hit.url: _SHARED_BEFORE for hit in lookup.hits if normalise(hit.url) in shared}
        hits = [hit.model_copy(update={"snippet": ""}) for hit in lookup.hits if hit.url not in old]
        lookups.append(lookup.but(hits=hits, visits=lookup.visits | old))
    return {"lookups": lookups}


def why_no_evidence(seed: Seed, lookups: Sequence[Lookup]) -> Ending:
    if problem := next((lookup.problem for lookup in lookups if lookup.problem), None):
        return Ending(reason=problem, outage=True)
    visits = {problem for lookup in lookups for problem in lookup.visits.values()}
    if not visits:
        return Ending(reason=f"I found nothing on “{seed.topic}”.", outage=any(each.maybe_blocked for each in lookups))
    if visits == {_SHARED_BEFORE}:
        return Ending(reason=f"On “{seed.topic}” I found only pages that I had brought you before.")
    return Ending(reason=f"I could read no new page on “{seed.topic}”.")


async def shared_pages(services: Services, seed: Seed) -> set[str]:
    """Someone who has had an answer may well ask her to think about the same page."""
    urls = await services.memory.thoughts.cited(in_answers_too=seed.kind != "asked")
    return await asyncio.to_thread(lambda: set(map(normalise, urls)))


async def covered(services: Services, seed: Seed) -> str:
    """Titles alone: earlier texts in the prompt would steer the search back to them."""
    titles = [
        thought.title
        for thought in await services.memory.thoughts.history()
        if fold(thought.seed) == fold(seed.topic)
        or (seed.preference_id and thought.preference_id == seed.preference_id)
        or seed.kind == thought.seed_kind == "free"
    ]
    return "; ".join(shorten(title.replace("<", "‹"), 80) for title in titles[-_TITLES_SHOWN:]) or "nothing yet"


async def dislikes(services: Services) -> list[str]:
    mentions = services.parameters.preference_mention_threshold
    return [row.topic for row in await services.memory.preferences.listed("dislike", min_mentions=mentions)]
