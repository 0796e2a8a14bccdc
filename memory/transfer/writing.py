"""Puts entries into the tables. What is there already wins, so that an import can always be run again."""

import re
import time
from collections import deque
from collections.abc import Callable
from typing import assert_never
from zoneinfo import ZoneInfo

from sqlalchemy import bindparam, func, select, update
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.orm import Session

from core.clock import Clock
from core.errors import InputError
from core.parameters import DECLARED, Parameters
from core.recurrence import is_over, next_after
from memory.domains import MAX_RULES, has_room
from memory.schedules import MAX_SCHEDULES, free_number
from memory.schema import (
    CitationRow,
    DomainRow,
    FactRow,
    KnowledgeRow,
    MentionRow,
    MessageRow,
    ParameterRow,
    PreferenceRow,
    ProfileRow,
    ReactionRow,
    ReadingRow,
    ScheduleRow,
    ThoughtRow,
)
from memory.schema.journal import JournalRow
from memory.schema.library import DocumentRow, PassageRow
from memory.schema.notes import NoteRow, QuestionRow
from memory.schema.watches import WatchRow
from memory.transfer import entries
from memory.transfer.entries import Entry
from memory.transfer.found import Found, LeftOut, Problem, fingerprint
from memory.transfer.outcome import Imported
from memory.transfer.rows import Rows
from memory.watches import MAX_WATCHES

_TRANSACTION_SECONDS = 0.04
_MAX_NAMED = 40

# Built once, since building a statement costs more than running it.
_ADD_MESSAGE = insert(MessageRow).returning(MessageRow.id)
_KEYED = select(MessageRow.id, MessageRow.time, MessageRow.run_id).filter_by(
    channel=bindparam("channel"), external_id=bindparam("key")
)


class Writer(Rows):
    """Only the database's thread may use it."""

    def __init__(
        self, outcome: Imported, redact: Callable[[str], str], normalise: Callable[[str], str], clock: Clock
    ) -> None:
        super().__init__(outcome, redact)
        self._clock = clock
        self._normalise = normalise

    def write(self, waiting: deque[Found], session: Session) -> None:
        """As many as fit into a short transaction, so that she can go on chatting."""
        self._connection = session.connection()
        deadline = time.monotonic() + _TRANSACTION_SECONDS
        while waiting:
            found = waiting.popleft()
            if isinstance(found, Problem | LeftOut):
                self._outcome.note(found)
            elif isinstance(result := self._entry(found), LeftOut):
                self._outcome.note(result)
            else:
                self._outcome.count(found.penny, new=result)
            if time.monotonic() > deadline:
                return

    def _entry(self, entry: Entry) -> bool | LeftOut:
        """Whether it is new."""
        match entry:
            case entries.Message():
                return self._message(entry)
            case entries.Reaction():
                return self._reaction(entry)
            case entries.Profile():
                return self._profile(entry)
            case entries.Parameter():
                return self._parameter(entry)
            case entries.Fact():
                return self._fact(entry)
            case entries.Succession():
                return self._succession(entry)
            case entries.Preference():
                return self._preference(entry)
            case entries.Knowledge():
                return self._knowledge(entry)
            case entries.Thought():
                return self._thought(entry)
            case entries.Schedule():
                return self._schedule(entry)
            case entries.Domain():
                return self._domain(entry)
            case entries.Journal():
                return self._journal(entry)
            case entries.Document():
                return self._document(entry)
            case entries.Watch():
                return self._watch(entry)
            case entries.Note():
                return self._note(entry)
            case _:
                assert_never(entry)

    def _message(self, message: entries.Message) -> bool:
        there, key = self._find(message)
        if there is not None:
            self._remember(MessageRow, message.number, there)
            return False
        values = self._values(message, MessageRow) | {
            "external_id": key,
            "reply_to": self._row(MessageRow, message.reply_to),
            "quoted_id": self._row(MessageRow, message.quoted_id),
        }
        row = self._connection.execute(_ADD_MESSAGE, values).scalar_one()
        self._link(CitationRow, message.cites, reply_id=row)
        self._remember(MessageRow, message.number, row)
        return True

    def _find(self, message: entries.Message) -> tuple[int | None, str | None]:
        """The row that holds it already, and the `external_id` that is free for it."""
        key = message.external_id
        if key is None:
            texts = (message.text, self._clean(message.text))
            same = {"time": message.time, "run_id": message.run_id, "role": message.role, "channel": message.channel}
            query = select(MessageRow.id).filter_by(**same).where(MessageRow.text.in_(texts))
            return self._connection.scalar(query), None
        while row := self._connection.execute(_KEYED, {"channel": message.channel, "key": key}).first():
            if message.channel == entries.CHANNEL or (row.time, row.run_id) == (message.time, message.run_id):
                return row.id, key
            key = fingerprint(key, message.time.timestamp(), message.run_id)  # Two homes gave out the same id.
        return None, key

    def _reaction(self, reaction: entries.Reaction) -> bool | LeftOut:
        if (message := self._row(MessageRow, reaction.message_id)) is None:
            return LeftOut("reactions whose message is missing")
        values = self._values(reaction, ReactionRow) | {"message_id": message}
        newer = ReactionRow.time < reaction.time
        statement = insert(ReactionRow).values(values).on_conflict_do_update(["message_id"], set_=values, where=newer)
        return bool(self._connection.execute(statement).rowcount)

    def _profile(self, profile: entries.Profile) -> bool:
        values = self._values(profile, ProfileRow)
        if profile.zone and not _is_zone(profile.zone):
            values["zone"] = None
            self._outcome.note(LeftOut("unknown time zones"))
        empty = func.coalesce(ProfileRow.name, ProfileRow.location, ProfileRow.zone).is_(None)
        statement = insert(ProfileRow).values(id=1, **values).on_conflict_do_update(["id"], set_=values, where=empty)
        return any(values.values()) and bool(self._connection.execute(statement).rowcount)

    def _parameter(self, parameter: entries.Parameter) -> bool | LeftOut:
        if (name := parameter.name.upper()) not in DECLARED:
            return LeftOut(f"the parameter {name}" if self._may_name(name) else "other parameters")
        try:
            value = Parameters.parse({name: parameter.value}).value(name)
        except InputError:
            return LeftOut(f"a value of {name} that is not valid here")
        statement = insert(ParameterRow).values(name=name, value=value).on_conflict_do_nothing()
        return bool(self._connection.execute(statement).rowcount)

    def _may_name(self, name: str) -> bool:
        return bool(re.fullmatch("[A-Z_]{1,50}", name)) and len(self._outcome.left_out) < _MAX_NAMED

    def _fact(self, fact: entries.Fact) -> bool | LeftOut:
        message = self._row(MessageRow, fact.message_id)
        if message is None and fact.message_id is not None:
            return LeftOut("facts whose message is missing")
        same = select(FactRow.id).filter_by(message_id=message, kind=fact.kind, time=fact.time, project=fact.project)
        same = same.where(FactRow.text.in_((fact.text, self._clean(fact.text))))
        there = self._connection.scalar(same)
        self._remember(FactRow, fact.number, there or self._add(FactRow, fact, message_id=message))
        return there is None

    def _succession(self, succession: entries.Succession) -> bool | LeftOut:
        old, new = self._row(FactRow, succession.number), self._row(FactRow, succession.superseded_by)
        if old is None or new is None:
            return LeftOut("links to facts that are missing")
        ended = func.coalesce(FactRow.ended, self._connection.scalar(select(FactRow.time).filter_by(id=new)))
        statement = update(FactRow).filter_by(id=old, superseded_by=None).values(superseded_by=new, ended=ended)
        return old != new and bool(self._connection.execute(statement).rowcount)

    def _preference(self, preference: entries.Preference) -> bool:
        topics = [func.lower(topic) for topic in (preference.topic, self._clean(preference.topic))]
        there = self._connection.scalar(select(PreferenceRow.id).where(func.lower(PreferenceRow.topic).in_(topics)))
        row = there or self._add(PreferenceRow, preference)
        if there is None:
            self._link(MentionRow, preference.messages, preference_id=row)
        self._remember(PreferenceRow, preference.number, row)
        return there is None

    def _knowledge(self, page: entries.Knowledge) -> bool:
        url = self._normalise(self._clean(page.url))
        there = self._connection.scalar(select(KnowledgeRow.id).where(KnowledgeRow.url.in_((page.url, url))))
        self._link(ReadingRow, page.messages, knowledge_id=there or self._add(KnowledgeRow, page, url=url))
        return there is None

    def _thought(self, thought: entries.Thought) -> bool:
        texts = (thought.text, self._clean(thought.text))
        if self._connection.scalar(
            select(ThoughtRow.id).filter_by(time=thought.time).where(ThoughtRow.text.in_(texts))
        ):
            return False
        links = {name: self._row(MessageRow, getattr(thought, name)) for name in ("message_id", "shared_in")}
        self._add(ThoughtRow, thought, preference_id=self._row(PreferenceRow, thought.preference_id), **links)
        return True

    def _schedule(self, schedule: entries.Schedule) -> bool | LeftOut:
        """Nothing is due on arrival: what fell due since the export was sent by the Penny that it came from."""
        same = select(ScheduleRow.id).filter_by(kind=schedule.kind, task=self._clean(schedule.task), rule=schedule.rule)
        if self._connection.scalar(same if schedule.rule else same.filter_by(next_run=schedule.next_run)):
            return False
        zone = schedule.zone if _is_zone(schedule.zone) else "UTC"
        now, next_run = self._clock.now().astimezone(ZoneInfo(zone)), schedule.next_run
        if not next_run or next_run <= now:
            if schedule.rule:
                next_run = next_after(schedule.rule, now, next_run)
            if not (schedule.rule and next_run) or is_over(schedule.rule, next_run, now.tzinfo):
                return LeftOut("reminders and tasks whose time has passed")
        if (number := free_number(self._connection)) is None:
            return LeftOut(f"schedules past the limit of {MAX_SCHEDULES}")
        message = self._row(MessageRow, schedule.message_id)
        self._add(ScheduleRow, schedule, number=number, zone=zone, next_run=next_run, message_id=message)
        return True

    def _domain(self, rule: entries.Domain) -> bool | LeftOut:
        if self._connection.scalar(select(DomainRow.id).filter_by(domain=rule.domain)):
            return False
        if not has_room(self._connection):
            return LeftOut(f"site rules past the limit of {MAX_RULES:,}")
        return bool(self._add(DomainRow, rule))

    def _journal(self, entry: entries.Journal) -> bool:
        same = select(JournalRow.id).filter_by(day=entry.day, time=entry.time, run_id=entry.run_id)
        if not entry.run_id:  # Written by hand, so two may well share their time.
            same = same.filter_by(**self._values(entry, JournalRow) | {"message_id": self._said_in(entry)})
        if self._connection.scalar(same):
            return False
        return bool(self._add(JournalRow, entry, message_id=self._said_in(entry)))

    def _document(self, document: entries.Document) -> bool:
        if self._connection.scalar(select(DocumentRow.id).filter_by(source=document.source)):
            return False
        row = self._add(DocumentRow, document, message_id=self._said_in(document))
        if passages := [{"document_id": row, "place": place, "text": text} for place, text in document.passages]:
            self._connection.execute(insert(PassageRow), self._clean(passages))
        return True

    def _watch(self, watch: entries.Watch) -> bool | LeftOut:
        same = select(WatchRow.id).filter_by(target=watch.target, scope=watch.scope, look_for=watch.look_for)
        if self._connection.scalar(same):
            return False
        if not (free := set(range(1, MAX_WATCHES + 1)).difference(self._connection.scalars(select(WatchRow.number)))):
            return LeftOut(f"watches past the limit of {MAX_WATCHES:,}")
        number = watch.number if watch.number in free else min(free)
        return bool(self._add(WatchRow, watch, number=number, message_id=self._said_in(watch)))

    def _note(self, note: entries.Note) -> bool:
        texts = (note.text, self._clean(note.text))
        if self._connection.scalar(select(NoteRow.id).filter_by(author=note.author).where(NoteRow.text.in_(texts))):
            return False
        row = self._add(NoteRow, note)
        if questions := [{"note_id": row, "text": text} for text in note.questions]:
            self._connection.execute(insert(QuestionRow), self._clean(questions))
        return True

    def _said_in(self, entry: entries.Journal | entries.Document | entries.Watch) -> int | None:
        return self._row(MessageRow, entry.message_id)


def _is_zone(name: str) -> bool:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return False
    return True
