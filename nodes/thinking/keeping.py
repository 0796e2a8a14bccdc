"""The two ways in which a run ends."""

from memory.schema import ThoughtRow
from nodes.pictures import obtain, pictured_by
from nodes.services import Services
from nodes.state import Trace
from nodes.thinking.state import ThinkingState

_PICTURE_SECONDS = 8


async def store(services: Services, state: ThinkingState) -> ThinkingState:
    seed, write_up, thoughts = state["seed"], state["write_up"], services.memory.thoughts
    assert state["seeding_id"] is not None
    await _save_trace(services, state)
    zone = (await services.now()).tzinfo
    # Code says this, because no source could bear it out.
    lead = f"New since {seed.since.astimezone(zone):%d %B}: " if seed.known and seed.since else ""
    # Now, while the site has just seen her, and not when the owner looks.
    if image := pictured_by(write_up.sources):
        await obtain(services, image, seconds=_PICTURE_SECONDS)
    row = ThoughtRow(
        origin="penny",
        title=state["title"],
        text=lead + write_up.text,
        sources=[source.model_dump(mode="json") for source in write_up.sources],
        image=image,
        reflection=state["reflection"],
        seed=seed.topic,
    )
    if (thought_id := await thoughts.add(state["seeding_id"], row)) is None:
        return {"thought_id": None, "report": "I dropped a thought, because its topic was removed meanwhile."}
    if seed.displaces:
        await thoughts.withdraw([seed.displaces], "It made room for a topic that you like more.")
    services.indexes.nudge()
    return {
        "thought_id": thought_id,
        "report": f"I looked into “{seed.topic}”, and kept thought {thought_id}: {row.title}.",
    }


async def give_up(services: Services, state: ThinkingState) -> ThinkingState:
    ending = state["ending"]
    assert ending
    if seeding_id := state["seeding_id"]:
        await _save_trace(services, state)
        if not ending.outage:
            await services.memory.thoughts.give_up(seeding_id)
    return {"thought_id": None, "report": ending.reason}


async def _save_trace(services: Services, state: ThinkingState) -> None:
    """In the form of a chat turn's, so that `/why` and follow-up questions find the pages."""
    trace = Trace(
        route="search",
        lookups=[lookup.but(hits=[]) for lookup in state.get("lookups", [])],
        failures=state["checked"].failures if "checked" in state else [],
    )
    await services.memory.runs.save_trace(trace.model_dump(mode="json", exclude_defaults=True))
