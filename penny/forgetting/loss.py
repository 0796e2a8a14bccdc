"""What forgetting takes, as the owner is shown it before and after."""

import os
from collections.abc import Sequence
from datetime import tzinfo
from pathlib import Path

from pydantic import BaseModel

from core.messages import Time
from core.text import shorten
from memory.forgetting import Doomed, Eraser, Files
from memory.schema import (
    AuditRow,
    DigestRow,
    DocumentRow,
    DomainRow,
    FactRow,
    JournalRow,
    KnowledgeRow,
    MessageRow,
    NoteRow,
    PassageRow,
    PreferenceRow,
    ProfileRow,
    Row,
    ScheduleRow,
    ThoughtRow,
    WatchRow,
)
from nodes.timing.wording import short_day

_SHOWN = 8
_FILES_NAMED = 100
_KINDS: dict[type[Row], str] = {
    MessageRow: "Messages",
    FactRow: "Facts and decisions",
    PreferenceRow: "Likes and dislikes",
    KnowledgeRow: "Page summaries",
    ThoughtRow: "Thoughts",
    ScheduleRow: "Schedules and reminders",
    JournalRow: "Journal entries",
    DocumentRow: "Documents in the library",
    PassageRow: "Passages of documents",
    NoteRow: "Notes that other agents saved",
    WatchRow: "Watches",
    DigestRow: "Notices that wait for the digest",
    AuditRow: "Entries in the audit log",
    DomainRow: "Allowed and blocked sites",
    ProfileRow: "Your profile",
}
LEFT = "Files that are yours to delete, which I leave"


class Example(BaseModel):
    time: Time | None
    text: str


class Group(BaseModel):
    title: str
    count: int
    examples: list[Example] = []

    def listed(self, zone: tzinfo | None) -> str:
        if not self.examples:
            return f"{self.title}: {self.count:,}"
        lines = [f"{self.title} ({self.count:,}):"]
        for each in self.examples:
            day = f"{short_day(each.time.astimezone(zone))}: " if each.time else ""
            lines.append(f"- {day}{each.text}")
        if (more := self.count - len(self.examples)) > 0:
            lines.append(f"- and {more:,} more")
        return "\n".join(lines)


class Loss(BaseModel):
    """All that goes, kind by kind, and last the owner's files, which stay."""

    groups: list[Group]


async def loss_of(eraser: Eraser, doomed: Doomed, files: Files, in_test: int) -> Loss:
    """The rows must still be there. `in_test` is the number of matches in test mode."""
    groups = []
    kinds = [(title, table, doomed.rows[table]) for table, title in _KINDS.items()]
    kinds.append(("What a watch last saw; the watch stays", WatchRow, doomed.sightings))
    for title, table, ids in kinds:
        if count := len(ids):
            newest = await eraser.shown(table, ids, _SHOWN)
            examples = [Example(time=time, text=shorten(" ".join(text.split()), 140)) for time, text in newest]
            groups.append(Group(title=title, count=count, examples=examples))
    if files.hers:
        groups.append(_named("Files that I made to send you", files.hers[:_SHOWN], len(files.hers)))
    if records := sum(len(rows) for table, rows in doomed.rows.items() if table not in _KINDS):
        groups.append(Group(title="Entries in the run log and the ledger", count=records))
    if in_test:
        groups.append(Group(title="Entries in test mode, whose whole memory goes", count=in_test))
    if files.owners:
        groups.append(_named(LEFT, files.owners[:_FILES_NAMED], len(files.owners)))
    return Loss(groups=groups)


def _named(title: str, paths: Sequence[Path], count: int) -> Group:
    names = [os.fsencode(path).decode(errors="replace") for path in paths]
    return Group(title=title, count=count, examples=[Example(time=None, text=name) for name in names])
