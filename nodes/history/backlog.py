"""The steps that take work from the backlog, put its results away, and say what is left."""

from collections.abc import Sequence

from core.text import counted
from memory.preferences import Opinion
from memory.schema import PreferenceRow, Valence
from nodes.history.likeness import same_topics
from nodes.history.pages import waiting_pages
from nodes.history.state import Findings, HistoryState, Tally
from nodes.outages import backs_off
from nodes.services import Services

MAX_ITEMS = 2000
"""An item takes four steps, and LangGraph ends a run at 10,000."""
_QUEUED = 20


async def has_work(services: Services) -> bool:
    if not (await services.memory.backlog.next(1) or await waiting_pages(services)):
        return False
    if (last := await services.memory.runs.latest("history")) and last.finished:
        waited = services.clock.now() - last.finished
        if backs_off(last.trace.get("outages", 0), waited, services.parameters.history_interval):
            return False
    return not (await services.model.status()).problem


async def collect(services: Services, state: HistoryState) -> HistoryState:
    allowance = min(services.parameters.history_message_limit, MAX_ITEMS)
    return {
        "pages": (await waiting_pages(services))[: services.parameters.knowledge_extraction_batch_limit],
        "queue": await services.memory.backlog.next(min(allowance, _QUEUED)),
        "allowance": allowance,
        "tally": Tally(),
        "problem": None,
    }


async def merge(services: Services, state: HistoryState) -> HistoryState:
    """Stores the findings, and moves on to the next item."""
    if state["problem"] or "findings" not in state:
        return {}
    backlog, tally = services.memory.backlog, state["tally"]
    if found := state["findings"]:
        heeded = await backlog.digest(found.said, await _opinions(services, found), found.entries, found.consulted)
        if heeded is not None:
            reaction = found.said.item.reaction
            tally = tally.plus(
                messages=not reaction,
                reactions=reaction,
                opinions=heeded,
                facts=len(found.entries),
                ended=len({ended for entry in found.entries for ended in entry.ends}),
                choked=found.choked,
            )
            if found.entries:
                services.indexes.nudge()
    allowance = state["allowance"] - 1
    queue = state["queue"][1:] or await backlog.next(min(allowance, _QUEUED))
    return {"queue": queue, "allowance": allowance, "tally": tally, "findings": None}


async def _opinions(services: Services, found: Findings) -> list[Opinion]:
    if not found.opinions:
        return []
    said, known = found.said, await services.memory.preferences.all()
    matched = await same_topics(services.embedder, services.parameters, found.opinions, known)
    return [
        Opinion(topic, valence, "penny", said.time, said.item.message_id, [row.id for row in matches])
        for (topic, valence), matches in zip(found.opinions, matched, strict=True)
        # A thumb down may be meant for the answer, so it does not outweigh a /like.
        if not (said.item.reaction and _commanded_otherwise(valence, matches))
    ]


def _commanded_otherwise(valence: Valence, matches: Sequence[PreferenceRow]) -> bool:
    return any(row.origin == "owner" and row.valence != valence for row in matches)


async def report(services: Services, state: HistoryState) -> HistoryState:
    tally, lines = state["tally"], []
    if read := _listed({"page": tally.pages, "message": tally.messages, "reaction": tally.reactions}):
        lines.append(f"Went through {read}.")
    if learned := _listed({"fact": tally.facts, "opinion": tally.opinions}):
        lines.append(f"Learned {learned}.")
    if tally.ended:
        lines.append(f"Replaced or closed {counted(tally.ended, 'fact')}.")
    if tally.choked:
        lines.append(f"The model kept failing on {counted(tally.choked, 'item')}, so I did without it there.")
    if state["problem"]:
        lines.append(f"Stopped early: {state['problem']}")
        await _count_outage(services, tally)
    pages, messages = len(await waiting_pages(services)), await services.memory.backlog.count()
    if left := _listed({"page": pages, "message": messages}):
        lines.append(f"Left for the next run: {left}.")
    return {"report": " ".join(lines) or "There was nothing new to learn from."}


async def _count_outage(services: Services, tally: Tally) -> None:
    """A run that got something done starts the count afresh."""
    last = await services.memory.runs.latest("history")
    before = last.trace.get("outages", 0) if last and tally == Tally() else 0
    await services.memory.runs.save_trace({"outages": before + 1})


def _listed(counts: dict[str, int]) -> str:
    *others, last = [counted(number, noun) for noun, number in counts.items() if number] or [""]
    return f"{', '.join(others)} and {last}" if others else last
