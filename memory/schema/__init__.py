"""The tables. A change here needs a migration in `migrations/versions`; a test compares the two."""

from memory.schema.base import Origin, Row
from memory.schema.conversation import (
    CitationRow,
    InboxRow,
    LedgerRow,
    MessageKind,
    MessageRow,
    ModelCallRow,
    OutboxRow,
    PageRow,
    ParameterRow,
    ProfileRow,
    ReactionRow,
    RunRow,
)
from memory.schema.learned import (
    FactKind,
    FactRow,
    KnowledgeRow,
    MentionRow,
    PreferenceRow,
    ReadingRow,
    ThoughtRow,
    Valence,
)

__all__ = [
    "CitationRow",
    "FactKind",
    "FactRow",
    "InboxRow",
    "KnowledgeRow",
    "LedgerRow",
    "MentionRow",
    "MessageKind",
    "MessageRow",
    "ModelCallRow",
    "Origin",
    "OutboxRow",
    "PageRow",
    "ParameterRow",
    "PreferenceRow",
    "ProfileRow",
    "ReactionRow",
    "ReadingRow",
    "Row",
    "RunRow",
    "ThoughtRow",
    "Valence",
]
