import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from alembic import command
from sqlalchemy import create_engine

from core.errors import ModelError, SettingsError, StorageError
from memory.database import _alembic, revisions
from team.quality.conversation import Conversation, Position
from team.quality.faults import facts_of
from team.quality.nearby import require_nearby
from team.quality.report import Example, gives_away

SAID = ["Did the Zürich clinic call about my results?", "Divorce lawyer", "Mail jo@example.org, ref AB-48213.", "hi"]


@pytest.mark.parametrize(
    ("text", "blocked"),
    [
        ("Hi! Did the shop call about the bike?", False),
        ("THE ZURICH CLINIC, CALL them", True),
        ("Find me a divorce lawyer.", True),
        ("Write to jo@example.org", True),
        ("Where is ab-48213?", True),
        ("Hello, quill!", True),
        ("The key is hunter2hunter2", True),
    ],
)
def test_example_may_hold_no_excerpt_name_or_secret(configure, text, blocked):
    example = Example(message="What is tea?", faulty_reply=text, good_reply="A drink.")
    assert gives_away(configure(BRAVE_API_KEY="hunter2hunter2"), example, SAID, ["Ada Quill"]) is blocked


@pytest.mark.parametrize(
    ("category", "possible", "impossible"),
    [
        ("truncated", "Run this:\n```\nprint('Done.", 'She said "yes." [1]'),
        ("empty_response", "---", "Bees live in hives. " * 5),
        ("exposed_function_call", 'search(query="tea")', "I searched for tea."),
    ],
)
def test_code_overrules_only_a_verdict_that_cannot_be_true(category, possible, impossible):
    assert facts_of("Hm?", possible, cites_sources=False).bear_out(category)
    assert not facts_of("Hm?", impossible, cites_sources=False).bear_out(category)


async def check(*addresses):
    """Nothing is looked up or dialled."""

    async def resolve(host):
        return addresses

    await require_nearby("http://models.test:11434", resolve)


async def test_server_has_to_be_on_a_private_network_with_no_proxy_between(monkeypatch):
    monkeypatch.setenv("no_proxy", "models.test")
    monkeypatch.setenv("http_proxy", "http://proxy.test:3128")
    await check("192.168.1.20", "172.17.0.1", "100.101.1.2", "fd00::2")
    with pytest.raises(SettingsError, match="neither this machine nor on a private network"):
        await check("192.168.1.20", "203.0.113.7")
    with pytest.raises(ModelError, match="cannot be found"):
        await check()
    monkeypatch.setenv("no_proxy", "localhost")
    with pytest.raises(SettingsError, match="NO_PROXY"):
        await check("192.168.1.20")


@pytest.fixture
def read(configure, clock, tmp_path):
    conversation = Conversation(configure(DB_PATH=tmp_path / "her.db"))
    return lambda: conversation.pairs(Position(time=clock.now() - timedelta(days=1)), clock.now(), 20)


def test_database_that_is_missing_or_new_has_nothing_to_judge(read, tmp_path):
    assert read() == [] and not (tmp_path / "her.db").exists()
    (tmp_path / "her.db").touch()
    assert read() == []


def test_damaged_or_foreign_database_is_named_with_its_cure(read, tmp_path):
    with closing(sqlite3.connect(tmp_path / "her.db")) as other:
        other.execute("CREATE TABLE recipes (name)")
    with pytest.raises(StorageError, match="not Penny's database"):
        read()
    (tmp_path / "her.db").write_bytes(b"rubbish" * 1000)
    with pytest.raises(StorageError, match="penny restore"):
        read()


def test_database_of_the_first_schema_is_read_and_left_as_it_was(read, tmp_path):
    engine = create_engine(f"sqlite:///{tmp_path / 'her.db'}")
    with engine.begin() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        command.upgrade(_alembic(connection), revisions()[-1])
        connection.exec_driver_sql(
            "INSERT INTO messages (channel, role, origin, kind, text, time, sources, reply_to) VALUES "
            "('api', 'user', 'owner', 'chat', 'Tea?', '2026-08-05 09:00:00.000000', '[]', NULL), "
            "('api', 'assistant', 'penny', 'chat', 'Yes.', '2026-08-05 09:00:01.000000', '[]', 1)"
        )
    engine.dispose()
    before = {path: path.read_bytes() for path in tmp_path.glob("her.db*")}
    assert [(pair.question, pair.reply) for pair in read()] == [("Tea?", "Yes.")]
    assert {path: path.read_bytes() for path in tmp_path.glob("her.db*")} == before
