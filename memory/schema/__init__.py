"""All the tables. A change here needs a migration in `migrations/versions`; a test compares the two."""

from memory.schema.apps import AppClientRow, AppRow
from memory.schema.audit import AuditRow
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
from memory.schema.digest import DigestRow
from memory.schema.domains import DomainRow
from memory.schema.journal import JournalRow
from memory.schema.learned import (
    FactKind,
    FactRow,
    KnowledgeRow,
    MentionRow,
    PreferenceRow,
    ReadingRow,
    Valence,
)
from memory.schema.library import DocumentRow, PassageRow
from memory.schema.notes import NoteRow, QuestionRow
from memory.schema.notices import MuteRow, NoticeKind, NoticeRow, RecheckRow
from memory.schema.schedules import ScheduleKind, ScheduleRow
from memory.schema.thoughts import ImageRow, SeedingRow, SeedKind, ThoughtRow
from memory.schema.usage import UsageRow
from memory.schema.watches import WatchRow

__all__ = [
    "AppClientRow",
    "AppRow",
    "AttachmentRow",
    "AuditRow",
    "CitationRow",
    "DeliveryRow",
    "DeviceRow",
    "DigestRow",
    "DocumentRow",
    "DomainRow",
    "FactKind",
    "FactRow",
    "HandleRow",
    "ImageRow",
    "InboxRow",
    "JournalRow",
    "KnowledgeRow",
    "LedgerRow",
    "MarkRow",
    "MentionRow",
    "MessageKind",
    "MessageRow",
    "ModelCallRow",
    "MuteRow",
    "NoteRow",
    "NoticeKind",
    "NoticeRow",
    "Origin",
    "OutboxRow",
    "PageRow",
    "ParameterRow",
    "PassageRow",
    "PreferenceRow",
    "ProfileRow",
    "QuestionRow",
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
    "UsageRow",
    "Valence",
    "WatchRow",
]
