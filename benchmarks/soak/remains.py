"""What is in the data folder, read without her help."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import chromadb
from chromadb.config import Settings
from filelock import FileLock

from benchmarks.report import Figure
from memory.indexes.tables import SOURCES

BACKGROUND = ("history", "thinking", "notify")


def rows(home: Path, query: str, file: str = "penny.db") -> list[Any]:
    """Read-only, so that recovering from a kill is left to her."""
    with closing(sqlite3.connect(f"{(home / file).as_uri()}?mode=ro", uri=True)) as database:
        return database.execute(query).fetchall()


def count(home: Path, what: str, file: str = "penny.db") -> int:
    return int(rows(home, f"SELECT count(*) FROM {what}", file)[0][0])


def sizes(home: Path) -> Counter[str]:
    """Bytes, by the first part of each name in the folder."""
    found: Counter[str] = Counter()
    for path in home.rglob("*"):
        if path.is_file():
            found[path.relative_to(home).parts[0].split("-")[0]] += path.stat().st_size
    return found


def messages(home: Path, acknowledged: Mapping[str, str]) -> Iterator[Figure]:
    """`acknowledged` has the text for each id."""
    stored = rows(
        home,
        "SELECT external_id, text, (SELECT count(*) FROM messages AS reply WHERE reply.reply_to = said.id) "
        "FROM messages AS said WHERE role = 'user'",
    )
    replies = {id: replies for id, text, replies in stored if acknowledged.get(id) == text}
    yield Figure("acknowledged messages lost", len(acknowledged) - len(replies), at_most=0)
    yield Figure("messages stored besides those", len(stored) - len(replies), at_most=0)
    yield Figure("messages not answered exactly once", sum(each != 1 for each in replies.values()), at_most=0)
    yield Figure("replies that tell of a bug", count(home, "messages WHERE text LIKE 'Something broke%'"), at_most=0)


def work(home: Path) -> Iterator[Figure]:
    yield Figure("replies with sources", count(home, "messages WHERE reply_to AND sources != '[]'"), at_least=1)
    yield Figure("unprompted messages", count(home, "messages WHERE role != 'user' AND reply_to IS NULL"), at_least=1)
    for graph in BACKGROUND:
        yield Figure(
            f"{graph} runs done", count(home, f"runs WHERE graph = '{graph}' AND outcome = 'done'"), at_least=1
        )
    for table in ("facts", "knowledge", "thoughts"):
        yield Figure(f"rows of {table}", count(home, table), at_least=1)


def integrity(home: Path) -> Iterator[Figure]:
    checks = [rows(home, "PRAGMA integrity_check", file) for file in ("penny.db", "checkpoints.db")]
    yield Figure("faults found by integrity_check", sum(row != ("ok",) for each in checks for row in each), at_most=0)
    yield Figure("faults found by foreign_key_check", len(rows(home, "PRAGMA foreign_key_check")), at_most=0)

    vectors, words_astray, vectors_astray = _in_chroma(home / "chroma"), 0, 0
    for kind, source in SOURCES.items():
        wanted = {id for (id,) in rows(home, f"SELECT id FROM {kind} WHERE {source.wanted}")}
        words_astray += len(wanted ^ {id for (id,) in rows(home, f"SELECT rowid FROM index_{kind}_words")})
        vectors_astray += len(wanted ^ vectors.get(kind, set()))
    yield Figure("vectors in Chroma", sum(map(len, vectors.values())), at_least=1)
    yield Figure("rows on which the keyword index and SQLite disagree", words_astray, at_most=0)
    yield Figure("rows on which Chroma and SQLite disagree", vectors_astray, at_most=0)

    left = sum(count(home, table, "checkpoints.db") for table in ("checkpoints", "writes"))
    yield Figure("runs left unfinished", count(home, "runs WHERE finished IS NULL"), at_most=0)
    yield Figure("checkpoints left behind", left, at_most=0)


def _in_chroma(folder: Path) -> dict[str, set[int]]:
    with FileLock(folder / "lock"):  # Her Chroma process may outlive her by a moment.
        collections = chromadb.PersistentClient(folder, Settings(anonymized_telemetry=False)).list_collections()
        return {each.name.rpartition("-")[2]: set(map(int, each.get(include=[])["ids"])) for each in collections}
