"""What memory gives for a message, written out for the model. Each section has its own budget, and its dates."""

from collections.abc import Iterable
from datetime import datetime

from core.text import shorten
from memory.recall import Recalled
from nodes.services import Services

BUDGETS = {
    "How they like you to be": 200,
    "They like": 160,
    "Topics to avoid": 160,
    "What you know of them": 500,
    "Said before": 800,
    "Your own recent thoughts": 300,
}
"""In characters, at a window of 4,096 tokens. They grow with the window, up to fourfold."""
_STANDING = 12


async def notes_on(services: Services, recalled: Recalled | None, now: datetime, window: int) -> tuple[str, str]:
    """All of it, and the same without her own earlier words: beside sources, those would pass for one more."""
    memory = services.memory
    mentions = services.parameters.preference_mention_threshold

    def dated(time: datetime, text: str) -> str:
        return f"{time.astimezone(now.tzinfo):%d %b %Y}: {text}"

    standing = [
        [row.text for row in await memory.facts.current(kinds=["insight"], limit=_STANDING)],
        [row.topic for row in await memory.preferences.listed("like", min_mentions=mentions, limit=_STANDING)],
        [row.topic for row in await memory.preferences.listed("dislike", min_mentions=mentions, limit=_STANDING)],
    ]
    if not recalled:
        return (notes := _written(standing, window)), notes
    facts = [dated(fact.time, fact.text) for fact in recalled.facts if fact.kind != "insight"]
    said = [(one.role, dated(one.time, f"{_who(one.role, one.speaker)} said: {one.text}")) for one in recalled.messages]
    thoughts = [dated(thought.time, f"{thought.title}. {thought.text}") for thought in recalled.thoughts]
    return (
        _written([*standing, facts, [line for _, line in said], thoughts], window),
        _written([*standing, facts, [line for role, line in said if role != "assistant"], thoughts], window),
    )


def _written(sections: list[list[str]], window: int) -> str:
    scale = min(window / 4096, 4)
    blocks = [
        f"{title}:\n{lines}"
        for (title, budget), section in zip(BUDGETS.items(), sections, strict=False)
        if (lines := _within(section, int(budget * scale)))
    ]
    return "<memory>\n" + "\n".join(blocks) + "\n</memory>" if blocks else ""


def _who(role: str, speaker: str) -> str:
    """Her own words are marked as hers, so that an old guess is never taken for something that she was told."""
    return "You, unchecked," if role == "assistant" else "They" if speaker == "owner" else speaker


def _within(lines: Iterable[str], budget: int) -> str:
    kept = []
    longest = budget * 2 // 3
    for line in lines:
        text = shorten(" ".join(line.replace("<", "‹").split()), longest)
        if (budget := budget - len(text) - 3) < 0:
            break
        kept.append(f"- {text}")
    return "\n".join(kept)
