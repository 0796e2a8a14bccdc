"""The database and the indexes. Local Chroma is never opened, since it bears only one process."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path

import httpx
from sqlalchemy import StaticPool, create_engine, func, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from core.errors import StorageError
from core.models.connection import open_client
from core.models.endpoint import host_of
from core.settings import Settings
from core.text import shorten
from memory.database import revisions, schema_of
from memory.file import database_path, reading, storage_error
from memory.indexes import vectors
from memory.indexes.agreement import faults
from memory.indexes.tables import SOURCES, sql
from memory.schema import DeliveryRow, InboxRow, MessageRow, OutboxRow
from penny.operations.backups.shelf import backups_in
from penny.operations.backups.swap import is_unfinished
from penny.operations.probes import Finding, Outings

STUCK_AFTER = timedelta(hours=1)
LOSSES_COUNT_FOR = timedelta(days=30)

_RECOVER = "Run: penny recover"
_RESTORE = "Stop her, keep a copy of the file, and use `penny restore` with the newest backup."


@contextmanager
def _reading(path: Path) -> Iterator[Session]:
    """One snapshot, whatever she writes meanwhile."""
    with reading(path, at_rest=True) as connection:
        try:
            with Session(create_engine("sqlite://", creator=lambda: connection, poolclass=StaticPool)) as session:
                sql(session, "BEGIN")
                yield session
        except DBAPIError as error:
            raise storage_error(path, error.orig) from error


def first_use(settings: Settings) -> datetime | None:
    """When she first answered here. Imported messages are older, and have no run."""
    first = select(MessageRow.time).where(MessageRow.run_id.is_not(None)).order_by(MessageRow.id).limit(1)
    with suppress(StorageError):  # The database's own check tells of that.
        if database_path(settings).is_file():
            with _reading(database_path(settings)) as session:
                return session.scalar(first)
    return None


def examine(settings: Settings, now: datetime) -> list[Finding]:
    path = database_path(settings)
    if is_unfinished(settings.penny_home):
        return [Finding("database", "fail", "A restore is half done.", "Let it end, or start her to undo it.")]
    if not path.exists() or not path.stat().st_size:
        if backups_in(settings):
            cure = "Check DB_PATH, or use `penny restore`. Otherwise she starts with an empty memory."
            return [Finding("database", "fail", f"There are backups, but no database at {path}.", cure)]
        return [Finding("database", "ok", "There is none yet. She makes it at her first start.")]
    with _reading(path) as session:
        if damage := _damage(session):
            return [Finding("database", "fail", f"{path} is damaged: {shorten(damage, 150)}.", _RESTORE)]
        if schema_of(path) != revisions()[0]:
            cure = "Start her. She backs it up, and then migrates it."
            return [Finding("database", "warn", "It is intact, but in an older format.", cure)]
        sound = Finding("database", "ok", f"Intact and up to date, {path.stat().st_size / 1e6:,.1f} MB.")
        return [sound, _indexes(session, settings), _messages(session, now)]


def _damage(session: Session) -> str | None:
    """A newer SQLite also looks into the keyword index, which can be rebuilt and has a check of its own."""
    try:
        complaints = sql(session, "PRAGMA integrity_check(20)")
    except DBAPIError as error:
        if "vtable" not in str(error.orig) and "fts5" not in str(error.orig):
            return str(error.orig)
        tables = sql(session, "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage")
        complaints = [row for (name,) in tables for row in sql(session, f'PRAGMA integrity_check("{name}")')]
    if found := [text for (text,) in complaints if text != "ok" and "fts5" not in text.lower()]:
        return " ".join(found[0].removeprefix("*** in database main ***").split())
    orphans = sql(session, "PRAGMA foreign_key_check")
    return f"a row of {orphans[0][0]} points to one that is gone" if orphans else None


def _indexes(session: Session, settings: Settings) -> Finding:
    if found := faults(session):
        return Finding("indexes", "fail", str(found), _RECOVER)
    published = any(vectors.stages(session, kind).get("published") for kind in SOURCES)
    if published and not settings.chroma_url and not (settings.penny_home / "chroma" / "chroma.sqlite3").is_file():
        return Finding("indexes", "warn", "Chroma's files are gone, and have to be filled again.", _RECOVER)
    entries, embedded = vectors.totals(session)
    [(behind,)] = sql(session, "SELECT count(*) FROM index_changes")
    detail = f"They agree with the database: {entries:,} by keyword, {embedded:,} by meaning"
    return Finding("indexes", "ok", detail + f", {behind:,} yet to be taken in" * bool(behind) + ".")


def _messages(session: Session, now: datetime) -> Finding:
    old = select(func.count()).select_from(MessageRow).where(MessageRow.time < now - STUCK_AFTER)
    counts = {
        "unanswered for over an hour": old.join(InboxRow),
        # The terminal's messages wait until it is next opened.
        "unsent for over an hour": old.join(OutboxRow).where(MessageRow.channel != "terminal"),
        "given up on": select(func.count()).where(DeliveryRow.given_up >= now - LOSSES_COUNT_FOR),
    }
    if stuck := [f"{count:,} {what}" for what, query in counts.items() if (count := session.scalar(query))]:
        return Finding("messages", "warn", f"{', '.join(stuck)}.", _RECOVER)
    return Finding("messages", "ok", "None is stuck.")


async def chroma_server(settings: Settings, outings: Outings) -> list[Finding]:
    if not (url := settings.chroma_url):
        return []
    await outings.record(host := host_of(url), "index")
    with suppress(httpx.HTTPError):
        async with open_client(httpx.AsyncClient, url, timeout=10) as client:
            if "heartbeat" in (await client.get(f"{url}/api/v2/heartbeat")).raise_for_status().text:
                return [Finding("chroma", "ok", f"The server at {host} answers.")]
    return [Finding("chroma", "fail", f"No Chroma server answers at {host}.", "Start it, or unset CHROMA_URL.")]
