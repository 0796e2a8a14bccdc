"""The tables. A change here needs a migration in `migrations/versions`; a test compares the two."""

from memory.schema.apps import AppClientRow, AppRow
from memory.schema.base import Origin, Row
from memory.schema.channels import AttachmentRow, DeliveryRow, HandleRow, MarkRow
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
    SandboxedRow,
    SandboxStep,
)
from memory.schema.devices import DeviceRow
from memory.schema.domains import DomainRow
from memory.schema.learned import (
    FactKind,
    FactRow,
    KnowledgeRow,
    MentionRow,
    PreferenceRow,
    ReadingRow,
    Valence,
)
from memory.schema.notices import MuteRow, NoticeKind, NoticeRow, RecheckRow
from memory.schema.schedules import ScheduleKind, ScheduleRow
from memory.schema.thoughts import SeedingRow, SeedKind, ThoughtRow

__all__ = [
    "AppClientRow",
    "AppRow",
    "AttachmentRow",
    "CitationRow",
    "DeliveryRow",
    "DeviceRow",
    "DomainRow",
    "FactKind",
    "FactRow",
    "HandleRow",
    "InboxRow",
    "KnowledgeRow",
    "LedgerRow",
    "MarkRow",
    "MentionRow",
    "MessageKind",
    "MessageRow",
    "ModelCallRow",
    "MuteRow",
    "NoticeKind",
    "NoticeRow",
    "Origin",
    "OutboxRow",
    "PageRow",
    "ParameterRow",
    "PreferenceRow",
    "ProfileRow",
    "ReactionRow",
    "ReadingRow",
    "RecheckRow",
    "Row",
    "RunRow",
    "SandboxStep",
    "SandboxedRow",
    "ScheduleKind",
    "ScheduleRow",
    "SeedKind",
    "SeedingRow",
    "ThoughtRow",
    "Valence",
]
