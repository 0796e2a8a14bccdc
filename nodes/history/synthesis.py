"""Finds what she holds twice, gathers her insights, and merges on request. It needs no chat model."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

from core.text import counted, words
from memory.schema import FactRow, PreferenceRow
from nodes.history.corrections import gist, repeats
from nodes.history.likeness import paraphrases, same_topics
from nodes.history.wording import shown
from nodes.services import Services

T = TypeVar("T")

LISTED = 50
"""Lines in each part of the report. A merge takes in all that was found."""


async def synthesize(services: Services, *, apply: bool, project: str | None) -> str:
    """A report in Markdown. Preferences belong to no project."""
    memory = services.memory
    facts = await memory.facts.current(project=project)
    fact_groups = await _repeated_facts(services, facts)
    preference_groups = [] if project else await _repeated_preferences(services)
    if apply:
        for kept, *others in fact_groups:
            await memory.facts.merge(kept.id, [fact.id for fact in others])
        for strongest, *weaker in preference_groups:
            await memory.preferences.merge(strongest.id, [row.id for row in weaker])
        services.indexes.nudge()

    duplicates = [_line(group[0].kind, [fact.text for fact in group]) for group in fact_groups]
    duplicates += [_line(group[0].valence, [row.topic for row in group]) for group in preference_groups]
    spare = {fact.id for _, *others in fact_groups for fact in others}
    parts = ["No duplicates."]
    if duplicates:
        sets = counted(len(duplicates), "set")
        outcome = f"Merged {sets}." if apply else f"Nothing has changed. `penny synthesize --apply` merges {sets}."
        parts = [_section("Duplicates", duplicates), outcome]
    if insights := _gathered([fact for fact in facts if fact.kind == "insight" and fact.id not in spare]):
        parts.append(_section("Insights", insights))
    if not project:
        await memory.runs.note("synthesize", {"duplicates": 0 if apply else len(duplicates), "insights": len(insights)})
    return "\n\n".join(parts)


async def last_findings(services: Services) -> str:
    """What the latest report left for the owner to decide. Only counts are kept, so that forgetting misses nothing."""
    run = await services.memory.runs.latest("synthesize")
    if not run or not (duplicates := run.trace["duplicates"]):
        return ""
    return f"When I last looked, I held {counted(duplicates, 'set')} of duplicates. `penny synthesize` shows them."


async def _repeated_facts(services: Services, facts: list[FactRow]) -> list[list[FactRow]]:
    """Each group is led by the one to keep: one with a reason, else one from a command, else the newest."""
    facts = sorted(facts, key=lambda fact: (not fact.reason, fact.origin != "owner"))
    texts = [fact.text for fact in facts]
    threshold = services.parameters.preference_dedup_embedding_threshold
    reworded = await paraphrases(services.embedder, threshold, texts, texts)

    def grouped() -> list[list[FactRow]]:
        gists = [frozenset(gist(text)) for text in texts]
        alike = defaultdict(list)
        for place, key in enumerate(gists):
            alike[key].append(place)
        candidates = [
            [other for other in alike[gists[place]] if repeats(text, texts[other])]
            + [other for other in reworded[place] if _names(text) == _names(texts[other])]
            for place, text in enumerate(texts)
        ]
        return _groups(facts, candidates, _interchangeable)

    return await asyncio.to_thread(grouped)


def _names(text: str) -> set[str]:
    """Embeddings put Jon close to John."""
    return {name for word in text.split()[1:] if word[0].isupper() for name in words(word)}


def _interchangeable(kept: FactRow, other: FactRow) -> bool:
    same_reason = not other.reason or repeats(other.reason, kept.reason or "")
    return (kept.kind, kept.project) == (other.kind, other.project) and same_reason


async def _repeated_preferences(services: Services) -> list[list[PreferenceRow]]:
    store = services.memory.preferences
    rows = await store.listed("like") + await store.listed("dislike")
    matched = await same_topics(services.embedder, services.parameters, [(r.topic, r.valence) for r in rows], rows)
    places = {row.id: place for place, row in enumerate(rows)}
    candidates = [[places[row.id] for row in matches] for matches in matched]
    return _groups(rows, candidates, lambda kept, other: kept.valence == other.valence)


def _groups(rows: Sequence[T], candidates: list[list[int]], fits: Callable[[T, T], bool]) -> list[list[T]]:
    """Every member matches its group's first, so likeness does not creep along a chain."""
    groups: list[list[T]] = []
    taken: set[int] = set()
    for place, row in enumerate(rows):
        others = [o for o in sorted(set(candidates[place]) - taken) if o > place and fits(row, rows[o])]
        if others and place not in taken:
            groups.append([row, *(rows[other] for other in others)])
            taken.update(others)
    return groups


def _gathered(insights: list[FactRow]) -> list[str]:
    by_subject = defaultdict(list)
    for fact in insights:
        by_subject[fact.subject.lower()].append(fact.text)
    return [f"{shown(subject)}: {_quoted(texts)}" for subject, texts in by_subject.items()]


def _line(kind: str, texts: list[str]) -> str:
    return f"{kind.capitalize()}: {_quoted(texts[:1])} stands for {_quoted(texts[1:])}"


def _quoted(texts: list[str]) -> str:
    more = f" and {len(texts) - 5:,} more" if len(texts) > 5 else ""
    return ", ".join(f"“{shown(text)}”" for text in texts[:5]) + more


def _section(title: str, lines: list[str]) -> str:
    more = [f"And {len(lines) - LISTED:,} more."] * (len(lines) > LISTED)
    return f"**{title}**\n\n" + "\n".join(f"- {line}" for line in lines[:LISTED] + more)
