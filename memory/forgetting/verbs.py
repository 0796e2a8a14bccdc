"""What the verbs stored that goes with a doomed row."""

from collections import defaultdict
from typing import Any

from sqlalchemy import ColumnElement, Select, String, cast, select, union
from sqlalchemy.orm import Session

from core.evidence import NOTE_ADDRESS, library_address
from core.messages import MadeFile
from memory.forgetting.doomed import Doomed, among
from memory.forgetting.needle import Phrases
from memory.schema import (
    AuditRow,
    DigestRow,
    DocumentRow,
    JournalRow,
    LedgerRow,
    MessageRow,
    NoteRow,
    PassageRow,
    RunRow,
    WatchRow,
)
from memory.schema.digest import NOTICE_RUN


def dictated_in(session: Session, doomed: Doomed) -> set[int]:
    """A journal entry or a notice is its message's words over again, so each goes with the other."""
    said = (select(table.message_id).where(among(table.id, doomed.rows[table])) for table in (JournalRow, DigestRow))
    return set(filter(None, session.scalars(union(*said))))


def citing_notes(session: Session, doomed: Doomed) -> set[int]:
    gone = {f"{NOTE_ADDRESS}{note_id}" for note_id in doomed.rows[NoteRow]}
    replies = session.execute(select(MessageRow.id, MessageRow.sources).where(_cites("note"))) if gone else ()
    return {reply for reply, sources in replies if any(one["url"] in gone for one in sources)}


def add_results(session: Session, doomed: Doomed) -> None:
    """Once it is known which of the owner's messages go."""
    rows = doomed.rows
    for table in (JournalRow, DigestRow, DocumentRow, WatchRow):
        rows[table].update(session.scalars(select(table.id).where(among(table.message_id, rows[MessageRow]))))
    _add_library(session, doomed)
    _add_watch_news(session, doomed)

    runs = union(
        *(select(table.run_id).where(among(table.id, rows[table])) for table in (MessageRow, JournalRow, DigestRow))
    )
    rows[AuditRow].update(session.scalars(select(AuditRow.id).where(AuditRow.run_id.in_(runs))))
    notices = select(NOTICE_RUN + AuditRow.run_id).filter_by(verb="notify").where(among(AuditRow.id, rows[AuditRow]))
    rows[MessageRow].update(session.scalars(select(MessageRow.id).where(MessageRow.run_id.in_(notices))))
    _add_files(session, doomed)


def direct_calls(doomed: Doomed) -> Select[Any]:
    """The runs of the doomed calls that a program made. No message leads to those."""
    audited = select(AuditRow.run_id).where(among(AuditRow.id, doomed.rows[AuditRow]))
    return select(RunRow.id).where(RunRow.graph == "verb", RunRow.id.in_(audited))


def is_listing() -> ColumnElement[bool]:
    """Whether a reply lists her memory, the journal or the watches. Only a call that read leaves no result."""
    read = select(AuditRow.run_id).where(AuditRow.ending == "success", AuditRow.result.is_(None))
    return MessageRow.run_id.in_(read) & ~_cites("mail")


def _add_library(session: Session, doomed: Doomed) -> None:
    """A document loses the passages that match, and goes when it has no other."""
    documents, passages, messages = (doomed.rows[table] for table in (DocumentRow, PassageRow, MessageRow))
    if not (documents or passages):
        return
    touched = select(PassageRow.document_id).where(among(PassageRow.id, passages))
    spared = select(PassageRow.document_id).where(~among(PassageRow.id, passages))
    documents.update(session.scalars(touched.except_(spared)))

    whole = select(DocumentRow.id, DocumentRow.source).where(among(DocumentRow.id, documents))
    gone = {library_address(*row) for row in session.execute(whole)}
    cut: dict[str, list[str]] = defaultdict(list)
    parts = select(DocumentRow.id, DocumentRow.source, PassageRow.text).join(PassageRow)
    for number, source, text in session.execute(parts.where(among(PassageRow.id, passages))):
        cut[library_address(number, source)].append(text)
    for reply, sources in session.execute(select(MessageRow.id, MessageRow.sources).where(_cites("library"))):
        if any(one["url"] in gone or any(map(Phrases(*one["quotes"]).is_in, cut[one["url"]])) for one in sources):
            messages.add(reply)
    passages.update(session.scalars(select(PassageRow.id).where(among(PassageRow.document_id, documents))))


def _add_watch_news(session: Session, doomed: Doomed) -> None:
    doomed.sightings -= doomed.rows[WatchRow]
    if not (scopes := set(session.scalars(select(WatchRow.scope).where(among(WatchRow.id, doomed.rows[WatchRow]))))):
        return
    doomed.rows[LedgerRow].update(session.scalars(select(LedgerRow.id).where(among(LedgerRow.sent, scopes))))
    news = session.execute(select(MessageRow.id, MessageRow.sources).filter_by(kind="unprompted"))
    doomed.rows[MessageRow].update(told for told, sources in news if any(one["url"] in scopes for one in sources))


def _add_files(session: Session, doomed: Doomed) -> None:
    calls = select(AuditRow.run_id, AuditRow.result["answer"]["files"]).filter_by(verb="produce")
    replies = select(MessageRow.run_id, MessageRow.files)
    for table, made in ((AuditRow, calls), (MessageRow, replies)):
        for run_id, files in session.execute(made.where(among(table.id, doomed.rows[table]))).all():
            for file in files or ():
                request = session.scalar(select(MessageRow.text).filter_by(run_id=run_id, role="user"))
                doomed.files[MadeFile.model_validate(file)] = request


def _cites(kind: str) -> ColumnElement[bool]:
    return cast(MessageRow.sources, String).regexp_match(f'"kind": ?"{kind}"')
