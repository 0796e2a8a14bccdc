"""What her memory has to say to a query. docs/recall.md tells how it is ranked, and when it keeps silent."""

from memory.recall.gathering import Recall
from memory.recall.results import (
    Explanation,
    Recalled,
    RecalledFact,
    RecalledMessage,
    RecalledNote,
    RecalledPage,
    RecalledPassage,
    RecalledThought,
    Weighed,
)

__all__ = [
    "Explanation",
    "Recall",
    "Recalled",
    "RecalledFact",
    "RecalledMessage",
    "RecalledNote",
    "RecalledPage",
    "RecalledPassage",
    "RecalledThought",
    "Weighed",
]
