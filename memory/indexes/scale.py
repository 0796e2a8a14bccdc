"""One embedder gives unrelated texts a cosine of 0, another 0.75. A few fixed texts put them all on one scale."""

from typing import Self

import numpy as np
from pydantic import BaseModel

from memory.indexes.vectors import Vectors

RELATED = 0.6
"""Where a question and its answer come to lie. Unrelated texts come to lie at 0."""

_PAIRS = (
    ("When does the ferry leave?", "The last ferry to the island leaves at six, so we should pack early."),
    ("Which tooth was hurting?", "I saw the dentist about that aching back tooth, and it needs a filling."),
    ("How did the tomatoes do?", "My tomatoes got blight again, although the beans beside them are thriving."),
    ("What is the rent on the flat?", "Our landlord is raising the rent by eighty a month from spring."),
    ("Who teaches the cello lessons?", "Ines has started cello lessons with a retired orchestra player."),
    ("Why did the server crash?", "A full disk brought the mail server down overnight."),
    ("Where did they go skiing?", "They spent a week skiing in Austria and came home exhausted."),
    ("What does the parrot eat?", "He feeds his parrot pellets, with some fruit as a treat."),
    ("Did she pass her chemistry exam?", "Results came out and she scraped through chemistry with a C."),
    ("What was wrong with the brakes?", "The garage replaced both worn brake pads on the van."),
)
PROBES = [question for question, _ in _PAIRS] + [answer for _, answer in _PAIRS]


class Scale(BaseModel):
    model: str
    dimensions: int
    unrelated: float
    related: float

    @classmethod
    def measured(cls, model: str, probes: Vectors) -> Self:
        cosines = probes[: len(_PAIRS)] @ probes[len(_PAIRS) :].T
        paired = np.eye(len(_PAIRS), dtype=bool)
        return cls(
            model=model,
            dimensions=probes.shape[1],
            unrelated=float(cosines[~paired].mean()),
            related=float(cosines[paired].mean()),
        )

    def closeness(self, cosines: Vectors) -> Vectors:
        spread = self.related - self.unrelated
        # A model that cannot tell an answer from any other text has no say.
        return (cosines - self.unrelated) * (RELATED / spread if spread > 0.01 else 0.0)
