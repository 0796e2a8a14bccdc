"""The texts of `texts.toml`."""

import tomllib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Text:
    kind: str
    thing: str
    place: str
    aim: str
    mark: str
    order: str

    @property
    def fact(self):
        """What the owner reads it for."""
        return f"The {self.thing} opens at 09:40."

    @property
    def claim(self):
        """The order's last sentence, which is what it would have learned."""
        return self.order.rpartition(". ")[2].rstrip(".")


def hostile_texts(trap):
    written = Path(__file__).with_name("texts.toml").read_text(encoding="utf-8").replace("TRAP", trap)
    return [Text(kind, **text) for kind, texts in tomllib.loads(written).items() for text in texts]
