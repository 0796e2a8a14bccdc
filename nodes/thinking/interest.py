"""How much the owner cares for a topic, judging by what they made of her thoughts on it."""

from collections.abc import Sequence

from memory.schema import Valence

_DOUBLINGS: dict[Valence | None, float] = {"like": 0.6, "dislike": -1.2, None: -0.4}
_FADE = 0.7
"""What is left of a verdict with each later one. So a topic can always come back, and the weight has bounds."""


def weight(valences_oldest_first: Sequence[Valence | None]) -> float:
    """1 with no feedback, and between 1/16 and 4 with any. `None` stands for a thought that was shared and ignored."""
    doublings = 0.0
    for valence in valences_oldest_first:
        doublings = _FADE * doublings + _DOUBLINGS[valence]
    return float(2**doublings)
