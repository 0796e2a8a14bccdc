"""One recall: read the query, ask the indexes, and rank what they propose."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

import numpy as np
from sqlalchemy.orm import Session

from core.models import Embedder
from core.parameters import Parameters
from memory.indexes import Indexes, words
from memory.indexes.tables import Kind, sql
from memory.recall import candidates, notes
from memory.recall.candidates import PROPOSED, Scope
from memory.recall.learned import Lookup, drift
from memory.recall.messages import Owner, Ranking
from memory.recall.passages import recall_passages
from memory.recall.prompts import Part, parts_of
from memory.recall.query import Query, read_query
from memory.recall.results import Explanation, Recalled, RecalledFact, RecalledNote, RecalledPassage
from memory.recall.signals import Meaning
from memory.stores import Memory

MAX_PROPOSED = 400
_CHARS_A_CANDIDATE = 80
MAX_PROMPT_CHARS = 4000
_NEAREST_A_PART = 2
_TURNS = 4
_TURN_CHARS = 500


@dataclass(frozen=True)
class _Nearby:
    """What the vectors have to say."""

    meaning: Meaning | None = None
    conversation: Meaning | None = None
    ids: dict[Kind, list[int]] = field(default_factory=dict)


class Recall:
    def __init__(self, memory: Memory, indexes: Indexes, embedder: Embedder) -> None:
        self._memory, self._indexes, self._embedder = memory, indexes, embedder

    async def gather(
        self,
        query: str,
        *,
        now: datetime,
        conversation: Sequence[str] = (),
        budget: int | None = None,
        exclude: Collection[int] = (),
        private: bool = False,
        owner_only: bool = False,
        project: str | None = None,
        library: bool = True,
        parameters: Parameters | None = None,
    ) -> Recalled:
        """`budget` caps the messages' text in characters, in place of their count. `project` narrows facts,
        passages and notes. Without `library`, neither documents nor notes come."""
        parameters = parameters or self._memory.parameters.current
        asked, sizes = await self._read(query, now)
        if owner_only or not library:
            sizes = {kind: size for kind, size in sizes.items() if kind not in ("passages", *notes.KINDS)}
        # "And why?" has no topic of its own, but unlike "Thanks!" it goes on with the conversation's.
        goes_on = bool(conversation and sizes.get("knowledge") and not asked.terms and query.rstrip().endswith("?"))
        if asked.small_talk and not goes_on:
            return Recalled()
        scope = Scope(exclude, private, owner_only)
        ranking, nearby = await self._rank(asked, sizes, conversation, scope, budget, parameters)
        recalled = Recalled(messages=await asyncio.to_thread(ranking.chosen, budget))
        lookup, near = Lookup(asked, nearby.meaning, parameters), nearby.ids

        def look_up(session: Session) -> None:
            if "knowledge" in sizes:
                recalled.knowledge = lookup.pages(session, near.get("knowledge", []), nearby.conversation)
            if "facts" in sizes:
                recalled.facts = lookup.facts(session, near.get("facts", []), private, project)
            if "thoughts" in sizes:
                recalled.thoughts = lookup.thoughts(session, near.get("thoughts", []))
            if "passages" in sizes:
                recalled.passages = recall_passages(session, asked, nearby.meaning, near.get("passages", []), project)
            if "notes" in sizes:
                recalled.notes = notes.recall_notes(
                    session, [Part(asked, nearby.meaning, near)], parameters, tag=project
                )

        await self._indexes.read(look_up)
        return recalled

    async def passages(
        self, query: str, *, now: datetime, personal: bool, private: bool = False, bookmarks: bool = False
    ) -> list[RecalledPassage]:
        """From the library's documents alone, or from its bookmarks. `personal` overrules the query's wording."""
        asked, sizes = await self._read(query, now)
        if "passages" not in sizes or not asked.topic:
            return []
        asked = replace(asked, personal=personal)
        nearby = await self._nearby(asked, {"passages": sizes["passages"]}, (), private, PROPOSED)
        nearest = nearby.ids.get("passages", [])
        found = partial(recall_passages, query=asked, meaning=nearby.meaning, nearest=nearest, bookmarks=bookmarks)
        return await self._indexes.read(found)

    async def notes(self, query: str, *, now: datetime, private: bool = False) -> list[RecalledNote]:
        """From other agents' notes alone."""
        _, sizes = await self._read("", now)
        if "notes" not in sizes:
            return []
        queries = await asyncio.to_thread(parts_of, query[:MAX_PROMPT_CHARS], now)
        parts = await self._parts(queries, {kind: sizes.get(kind, 0) for kind in notes.KINDS}, private)
        return await self._indexes.read(
            partial(notes.recall_notes, parts=parts, parameters=self._memory.parameters.current)
        )

    async def for_prompt(self, prompt: str, *, now: datetime, limit: int) -> Recalled:
        """The notes and facts that bear on any part of it. What was said in private is left out."""
        _, sizes = await self._read("", now)
        sizes = {kind: size for kind, size in sizes.items() if kind in ("facts", *notes.KINDS)}
        parts = await self._parts(await asyncio.to_thread(parts_of, prompt, now), sizes, private=False)
        parameters = self._memory.parameters.current.model_copy(update={"related_facts_limit": limit})
        facts: list[RecalledFact] = []
        for part in parts if "facts" in sizes else ():
            lookup, nearest = Lookup(part.query, part.meaning, parameters), list(part.nearest.get("facts", ()))
            facts += await self._indexes.read(partial(lookup.facts, nearest=nearest, private=False, project=None))
        best = {fact.id: fact for fact in sorted(facts, key=lambda fact: fact.score)}
        return Recalled(
            facts=sorted(best.values(), key=lambda fact: -fact.score)[:limit],
            notes=await self._indexes.read(
                partial(notes.recall_notes, parts=parts, parameters=parameters, limit=limit)
            ),
        )

    async def _parts(self, queries: Sequence[Query], sizes: dict[Kind, int], private: bool) -> list[Part]:
        """All are embedded at once, and share the rows that lie near any of them."""
        scale, sizes = self._indexes.scale, {kind: size for kind, size in sizes.items() if size}
        usable = queries and scale and sizes and (not private or await self._embedder.is_local())
        embedded = await self._embedder.embed([query.text for query in queries]) if usable else None
        if embedded is None or scale is None or not self._indexes.fits(embedded):
            return [Part(query) for query in queries]
        count = max(PROPOSED // len(queries), _NEAREST_A_PART)
        nearest = {
            kind: await self._indexes.graph.nearest(kind, embedded, count, among=size, private=private)
            for kind, size in sizes.items()
        }
        return [Part(query, Meaning(vector, scale), nearest) for query, vector in zip(queries, embedded, strict=True)]

    async def explain(
        self, query: str, *, now: datetime, budget: int | None = None, parameters: Parameters | None = None
    ) -> Explanation:
        """Every candidate message with its signals. `parameters` are tried without being stored."""
        asked, sizes = await self._read(query, now)
        ranking, _ = await self._rank(asked, sizes, (), Scope(), budget, parameters or self._memory.parameters.current)
        return ranking.explained(budget)

    async def _read(self, query: str, now: datetime) -> tuple[Query, dict[Kind, int]]:
        """The query, and the number of vectors of each kind that has any entries."""
        await self._indexes.settle()
        sizes = "SELECT kind, vectors FROM index_totals WHERE entries > 0"
        return await self._indexes.read(
            lambda session: (read_query(query, now, words.speakers(session)), dict(sql(session, sizes)))
        )

    async def _rank(
        self,
        query: Query,
        sizes: dict[Kind, int],
        conversation: Sequence[str],
        scope: Scope,
        budget: int | None,
        parameters: Parameters,
    ) -> tuple[Ranking, _Nearby]:
        wanted = parameters.related_messages_limit if budget is None else budget // _CHARS_A_CANDIDATE
        count = min(max(wanted, PROPOSED), MAX_PROPOSED)
        proposal, nearby = await asyncio.gather(
            self._indexes.read(partial(candidates.propose, query=query, scope=scope, count=count)),
            self._nearby(query, sizes, conversation, scope.private, count),
        )
        owner = Owner((await self._memory.profile.get()).name) if scope.owner_only else None
        nearest = nearby.ids.get("messages", [])
        pool = await self._indexes.read(partial(candidates.pool, proposal=proposal, nearest=nearest, scope=scope))
        return await asyncio.to_thread(Ranking, query, pool, nearby.meaning, parameters, owner), nearby

    async def _nearby(
        self, query: Query, sizes: dict[Kind, int], conversation: Sequence[str], private: bool, count: int
    ) -> _Nearby:
        scale = self._indexes.scale
        if scale is None or not any(sizes.values()) or (private and not await self._embedder.is_local()):
            return _Nearby()
        earlier = [turn[:_TURN_CHARS] for turn in conversation[-_TURNS:]] if sizes.get("knowledge") else []
        embedded = await self._embedder.embed([*earlier, query.text])
        if embedded is None or not self._indexes.fits(embedded):
            return _Nearby()
        own, drifted = embedded[-1], drift(embedded[:-1] if earlier and not query.terms else embedded)
        ids = {}
        for kind, size in sizes.items():
            vectors = np.stack([own, drifted] if kind == "knowledge" and earlier else [own])
            ids[kind] = await self._indexes.graph.nearest(kind, vectors, count, among=size, private=private)
        if self._indexes.graph.lost:
            self._indexes.nudge()
        return _Nearby(Meaning(own, scale), Meaning(drifted, scale), ids)
