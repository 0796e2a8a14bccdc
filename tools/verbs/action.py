"""A call of a verb, worked out before anything is done, and the rule for when the owner is asked."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from core.messages import Answer
from memory.schema.audit import Chooser

Effect = Literal["reads", "changes", "acts"]
"""`changes` alters her own stores or workspace, or sends a query out. `acts` does something in the owner's name."""


class Outcome(BaseModel, frozen=True):
    """Written by code from what was done. Every part is JSON as it stands."""

    answer: Answer
    data: dict[str, Any] = {}
    """The same for a program."""
    private: bool = False
    """Whether it must stay out of sight of every later prompt that may lead to a search."""

    def followed_by(self, *paragraphs: str) -> "Outcome":
        text = "\n\n".join([self.answer.text, *paragraphs])
        return self.model_copy(update={"answer": self.answer.reworded(text)})


@dataclass(frozen=True)
class Action:
    text: str
    """Exactly what `run` will do, in plain text. The owner is shown this, and the audit log keeps it."""
    effect: Effect
    run: Callable[[], Awaitable[Outcome]]
    reaches: tuple[str, ...] = ()
    """The addresses and paths that it will open, as they were given."""


@dataclass(frozen=True)
class Route:
    name: str
    prepare: Callable[[], Awaitable[Action]]
    """Applies the guards, and changes nothing."""


@dataclass(frozen=True)
class Caller:
    chooser: Chooser = "owner"
    """`owner` where code took the call from the owner's own words."""
    said: str = ""
    """For a model's choice: the owner's message."""
    exposed: bool = False
    """Whether anyone else's words may have shaped the call: they were in the model's prompt, or pasted."""

    def must_ask(self, action: Action) -> bool:
        if action.effect == "acts":
            return True
        if self.exposed:
            return action.effect != "reads" or bool(action.reaches)
        return self.chooser != "owner" and not all(map(self._named, action.reaches))

    def _named(self, target: str) -> bool:
        """As a whole: a folder is not named by naming a file in it."""
        bare = re.escape(re.sub(r"^https?://", "", target).rstrip("/"))
        return bool(bare and re.search(rf"(?:^|[\s\"'“‘(<]|https?://){bare}/?[.,;:!?\"'”’)>]*(?:\s|$)", self.said))
