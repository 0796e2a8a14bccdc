import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from core.errors import InputError, StorageError
from memory.profile import Profile
from memory.schema import FactRow, KnowledgeRow, PreferenceRow, ReactionRow, ScheduleRow, ThoughtRow
from memory.stores import open_memory
from tools.web.urls import normalise

T = "'2026-03-01 10:00:00.000000'"
OLDEST = f"""
CREATE TABLE messagelog (content, id INTEGER PRIMARY KEY, direction, timestamp, sender);
INSERT INTO messagelog VALUES ('Hello', 1, 'incoming', {T}, '+1');
"""
LIVED_IN = f"""
CREATE TABLE messagelog (
    id INTEGER PRIMARY KEY, timestamp, direction, sender, content, parent_id, external_id, is_reaction, processed);
INSERT INTO messagelog VALUES
    (11, {T}, 'incoming', '+1', 'Best grinder?', NULL, NULL, 0, 1),
    (12, '2026-03-01T10:00:05+00:00', 'outgoing', 'penny',
     '<img src="data:image/png;base64,AA"><strong>Niche</strong> &amp; co<br><a href="https://a.example/">review</a>',
     11, '1', 0, 0),
    (13, {T}, 'incoming', '+1', '👍🏽', 12, NULL, 1, 1),
    (14, {T}, 'outgoing', '+2', 'Use <b>bold</b>', 999, '1772359200000', 0, 0),
    (15, {T}, 'incoming', '+1', '', NULL, NULL, 0, 0),
    (16, 'never', 'incoming', '+1', 'Lost', NULL, NULL, 0, 0),
    (17, {T}, 'incoming', '+1', '👎', 999, NULL, 1, 0);
CREATE TABLE preference (id INTEGER PRIMARY KEY, content, valence, created_at, mention_count, source);
INSERT INTO preference VALUES (5, 'coffee', 'positive', {T}, 3, 'manual'), (6, 'golf', 'negative', {T}, NULL, NULL);
CREATE TABLE thought (id INTEGER PRIMARY KEY, content, preference_id, created_at, notified_at, title, valence);
INSERT INTO thought VALUES (1, 'New beans', 5, {T}, {T}, 'Beans', 1), (2, 'An orphan', 99, {T}, NULL, NULL, NULL);
CREATE TABLE knowledge (id INTEGER PRIMARY KEY, url, title, summary, created_at, updated_at);
INSERT INTO knowledge VALUES
    (1, 'https://a.example/page', 'Page', 'Older', {T}, {T}),
    (2, 'https://A.example/page#a', 'Page', 'Newer', {T}, {T});
CREATE TABLE userinfo (id INTEGER PRIMARY KEY, sender, name, location, timezone, date_of_birth, created_at);
INSERT INTO userinfo VALUES (1, '+1', 'Ada', 'Leeds', 'Europe/London', '1990-01-01', {T});
CREATE TABLE mutestate (user PRIMARY KEY);
INSERT INTO mutestate VALUES ('+1');
CREATE TABLE runtime_config (key PRIMARY KEY, value);
INSERT INTO runtime_config VALUES ('CHAT_MAX_QUERIES', '5'), ('MESSAGE_MAX_STEPS', '-1'), ('RETIRED_KEY', '1');
CREATE TABLE schedule (id INTEGER PRIMARY KEY, user_timezone, cron_expression, prompt_text);
INSERT INTO schedule VALUES (1, 'Europe/London', '0 9 * * 0', 'The news'), (2, 'UTC', '0 25 * * *', 'Never');
CREATE TABLE _migrations (name PRIMARY KEY);
INSERT INTO _migrations VALUES ('0024_drop_searchlog');
"""


@pytest.fixture
def original(tmp_path):
    def make(script):
        folder = tmp_path / "the original #1?"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        with closing(sqlite3.connect(folder / "penny.db")) as connection:
            connection.executescript(f"PRAGMA synchronous = OFF; {script}")
        return folder / "penny.db"

    return make


def files_beside(path):
    return {file.name: (file.read_bytes(), file.stat().st_mtime_ns) for file in path.parent.iterdir()}


async def test_messages_keep_their_links_reactions_and_times(here, original):
    await here.bring(original(LIVED_IN), zone=ZoneInfo("Asia/Tokyo"))

    question, answer, unprompted = await here.rows()
    assert (question.imported_id, question.kind, question.digested) == ("11", "imported", True)
    assert question.time == datetime(2026, 3, 1, 10, tzinfo=UTC)
    assert (answer.text, answer.reply_to) == ("Niche & co\nreview (https://a.example/)", question.id)
    assert (unprompted.text, unprompted.reply_to) == ("Use <b>bold</b>", None)
    assert [(row.message_id, row.emoji) for row in await here.rows(ReactionRow)] == [(answer.id, "👍🏽")]


async def test_what_she_learned_comes_along_once(here, original):
    path = original(LIVED_IN)
    imported = await here.bring(path, normalise=normalise)
    again = await here.bring(path, normalise=normalise)

    golf, coffee = await here.rows(PreferenceRow)
    assert (coffee.topic, coffee.valence, coffee.mentions, coffee.origin) == ("coffee", "like", 3, "owner")
    assert (golf.valence, golf.mentions, golf.origin) == ("dislike", 1, "penny")
    assert [(t.title, t.preference_id, t.valence, bool(t.shared)) for t in await here.rows(ThoughtRow)] == [
        ("Beans", coffee.id, "like", True),
        ("An orphan", None, None, False),
    ]
    assert [(k.url, k.summary) for k in await here.rows(KnowledgeRow)] == [("https://a.example/page", "Newer")]
    assert await here.memory.profile.get() == Profile("Ada", "Leeds", "Europe/London")
    assert [fact.text for fact in await here.rows(FactRow)] == ["my birthday is 1990-01-01"]
    assert here.memory.parameters.current.chat_max_queries == 5
    [news] = await here.rows(ScheduleRow)
    assert (news.task, news.next_run.isoformat()) == ("The news", "2026-08-09T08:00:00+00:00")
    for named in ("schedule, row 2", "/mute", "RETIRED_KEY", "MESSAGE_MAX_STEPS", "messagelog, row 16"):
        assert named in imported.report
    assert again.added == 0


async def test_what_the_owner_has_set_here_stays(here, original):
    await here.memory.profile.save(Profile("Grace"))
    await here.memory.parameters.set("CHAT_MAX_QUERIES", "2")
    await here.bring(original(LIVED_IN))

    assert await here.memory.profile.get() == Profile("Grace")
    assert here.memory.parameters.current.chat_max_queries == 2


@pytest.mark.parametrize("state", ["journal", "closed", "killed", "copied without its index", "running"])
async def test_the_file_is_read_whole_and_left_untouched(here, original, state):
    path = original(OLDEST)
    program = f"""
import sqlite3, sys
connection = sqlite3.connect(sys.argv[1], isolation_level=None)
connection.execute("PRAGMA journal_mode = {"DELETE" if state == "journal" else "WAL"}")
connection.execute("INSERT INTO messagelog VALUES ('Latest', 2, 'incoming', {T}, '+1')")
{"connection.close()" if state == "closed" else ""}
print(flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program, path], **pipes) as writer:  # noqa: ASYNC220
        try:
            writer.stdout.readline()
            if state != "running":
                writer.kill()
                writer.wait()
            if state == "copied without its index":
                path.with_name("penny.db-shm").unlink()
            before = files_beside(path)

            await here.bring(path)

            assert await here.texts() == ["Hello", "Latest"]
            assert files_beside(path) == before
        finally:
            writer.kill()


async def test_other_databases_are_refused_clearly(here, original):
    for script, cure in [
        (OLDEST + "CREATE TABLE memory (name)", "later design"),
        (LIVED_IN + "INSERT INTO _migrations VALUES ('0025_stores')", "later design"),
        ("CREATE TABLE moz_places (url)", "not the original Penny's"),
        ("CREATE TABLE messages (id); CREATE TABLE alembic_version (v)", "penny export"),
    ]:
        with pytest.raises(InputError, match=cure):
            await here.bring(original(script))
    with pytest.raises(InputError, match="a copy that is whole"):
        await here.bring(original(LIVED_IN).read_bytes()[:5000])
    assert await here.rows() == []


async def test_an_old_env_file_that_points_at_it_changes_no_byte(original, configure, clock):
    before = (path := original(OLDEST)).read_bytes()

    with pytest.raises(StorageError, match="penny import"):
        async with open_memory(configure(DB_PATH=path), {}, clock):
            pass

    assert path.read_bytes() == before
