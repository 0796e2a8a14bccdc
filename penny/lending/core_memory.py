"""What an agent should know of the owner before the first word."""

from collections.abc import Iterable

from pydantic import BaseModel

from core.text import shorten
from memory.schema import FactKind, Valence
from nodes.personas import persona
from nodes.services import Services

_ROWS = 40
_LINE_CHARS = 300


class CoreMemory(BaseModel):
    name: str | None
    location: str | None
    time_zone: str | None
    facts: list[str]
    """Newest first, as are the other lists."""
    style: list[str]
    """How the owner likes to be spoken to."""
    likes: list[str]
    dislikes: list[str]
    persona: str
    """Penny's active one."""

    def __str__(self) -> str:
        fields = {"Name": self.name, "Location": self.location, "Time zone": self.time_zone}
        fields |= {"Likes": ", ".join(self.likes), "Dislikes": ", ".join(self.dislikes)}
        lines = [f"{title}: {value}" for title, value in fields.items() if value]
        for title, items in (("Facts, in the owner's voice", self.facts), ("How to speak to them", self.style)):
            lines += [f"{title}:", *(f"- {item}" for item in items)] if items else []
        known = "\n".join(lines) or "Penny knows nothing about her owner yet."
        return f"{known}\nPenny's own persona, which is not yours: {self.persona}"


async def core_memory(services: Services) -> CoreMemory:
    """Under 6,000 characters. Notes are no part of it, or one agent could write into another's system prompt."""
    memory, mentions = services.memory, services.parameters.preference_mention_threshold

    async def facts(kind: FactKind, budget: int) -> list[str]:
        return _within(
            (row.text for row in await memory.facts.current(kinds=[kind], limit=_ROWS, private=False)), budget
        )

    async def tastes(valence: Valence) -> list[str]:
        rows = await memory.preferences.listed(valence, min_mentions=mentions, limit=_ROWS)
        return _within((row.topic for row in rows), 500)

    profile = await memory.profile.get()
    return CoreMemory(
        name=profile.name and shorten(profile.name, 100),
        location=profile.location and shorten(profile.location, 100),
        time_zone=profile.zone,
        facts=await facts("fact", 2600),
        style=await facts("insight", 600),
        likes=await tastes("like"),
        dislikes=await tastes("dislike"),
        persona=shorten(persona(services), 1000),
    )


def _within(texts: Iterable[str], budget: int) -> list[str]:
    lines = (shorten(" ".join(text.split()), _LINE_CHARS) for text in texts)
    return [line for line in lines if (budget := budget - len(line) - 3) >= 0]
