import json
import logging
import sqlite3
from contextlib import AsyncExitStack, closing

import pytest

from core.markup import aside
from core.messages import Answer
from memory.database import Database
from memory.file import copy_database
from memory.inbox import Inbox, Result
from memory.profile import Profile, Profiles
from tests.household import _migrated, task_of
from tests.standins.model import ModelServer, error

QUESTION = "When is my appointment with the cardiologist in Ravensworth?"
CUT_OFF = "Your cardiology appointment falls on the"
EXAMPLE = {"message": "How do I brew tea?", "faulty_reply": "Boil water, then pour", "good_reply": "Steep it briefly."}


class Desk:
    """Her database, open as while she runs, and a model that gives each reply the verdict that a test wants."""

    def __init__(self, office, model, database):
        self.office, self.model, self.database = office, model, database
        self.github, self.clock = office.github, office.clock
        self.verdicts, self.example = {}, EXAMPLE
        self.running, self._teams = AsyncExitStack(), {}
        model.script = self._script

    def _script(self, body):
        if "<reply>" not in (task := task_of(body)):
            return self.example
        verdict = next((verdict for reply, verdict in self.verdicts.items() if reply in task), "fine")
        return {"category": verdict} if isinstance(verdict, str) else verdict

    async def talk(self, reply, verdict=None, *, question=QUESTION, kind="chat", outcome="answered"):
        self.clock.advance(seconds=5)
        inbox = Inbox(self.database, self.clock)
        await inbox.receive("api", None, question, kind)
        [message] = await inbox.waiting()
        await inbox.begin(message)
        await inbox.answer(message, Result(Answer(text=reply), outcome, kind))
        if verdict:
            self.verdicts[reply] = verdict

    async def cycle(self, *, restart=False, **settings):
        """A team is kept for as long as the settings stay, since to start one is much of a cycle's cost."""
        own = {"OLLAMA_API_URL": self.model.url, "OLLAMA_BACKGROUND_MODEL": "qwen3:8b"}
        if (key := str(settings)) not in self._teams or restart:
            await self.running.aclose()
            self._teams = {key: await self.running.enter_async_context(self.office.team("quality", **own | settings))}
        report = (await self._teams[key].cycle())[-1]
        assert "broke on my side" not in report.text
        return report

    def judged(self):
        tasks = map(task_of, self.model.chats)
        return [task.partition("<reply>\n")[2].partition("\n</reply>")[0] for task in tasks if "<reply>" in task]

    def titles(self):
        return [issue["title"] for issue in self.github.issues()]

    def execute(self, statement):
        with closing(sqlite3.connect(self.database.path)) as connection, connection:
            connection.execute(statement)


@pytest.fixture(scope="module")
def empty_database():
    return _migrated()


@pytest.fixture
async def desk(office, home, empty_database):
    home.mkdir(exist_ok=True)
    (home / "penny.db").write_bytes(empty_database)
    with ModelServer("ollama", models=["qwen3:8b", "big:cloud"]) as model:
        desk = Desk(office, model, database := Database(home / "penny.db"))
        async with desk.running:
            yield desk
    await database.close()


async def test_faulty_reply_becomes_one_bug_and_the_conversation_goes_nowhere_else(desk, tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "team")
    caplog.set_level(logging.DEBUG, "core")
    await desk.talk("It is on Monday.")
    await desk.talk(CUT_OFF, "truncated")
    assert (await desk.cycle(dry_run=True)).text == "Would judge 2 replies."
    assert not desk.model.requests

    assert (await desk.cycle(LLM_API_URL="none")).text == "Judged 2 replies: 1 faulty. Filed #1."
    [issue] = desk.github.issues()
    assert issue["title"] == "A reply is cut off" and set(desk.github.labels(1)) == {"bug", "quality"}
    assert EXAMPLE["faulty_reply"] in issue["body"]
    notes = [path.read_text() for path in tmp_path.rglob("progress.json")]
    assert notes
    assert "cardiolog" not in json.dumps([issue["body"], desk.model.chats[-1], notes, caplog.text])

    desk.model.requests.clear()
    assert (await desk.cycle()).kind == "idle" and not desk.model.requests


async def test_only_what_a_model_wrote_in_the_last_two_days_is_judged(desk):
    await desk.talk("Long ago.")
    desk.clock.advance(hours=48)
    await desk.talk("Here are the commands.", question="/commands", kind="command", outcome="done")
    await desk.talk("Between us.", kind="private")
    await desk.talk("Search failed: SearXNG answered 403.", outcome="failed")
    await desk.talk(f"On Monday.\n\n{aside('Ollama cannot be reached.')}")
    await desk.cycle()
    assert desk.judged() == ["On Monday."]


@pytest.mark.slow
async def test_backlog_is_judged_twenty_at_a_time_and_filed_three_at_a_time(desk):
    for number, verdict in enumerate(["truncated", "malformed", "truncated", "off_topic", "leaked_error"]):
        await desk.talk(f"Faulty {number}", verdict)
    for number in range(16):
        await desk.talk(f"Fine {number}.")
    assert (await desk.cycle()).text == "Judged 20 replies: 5 faulty. Filed #1, #2, #3."
    assert (await desk.cycle()).text == "Filed #4."
    assert (await desk.cycle()).text == "Judged 1 reply: 0 faulty. Filed nothing."


@pytest.mark.slow
async def test_fault_is_filed_again_only_for_a_reply_after_the_fix(desk, tmp_path):
    await desk.talk(CUT_OFF, "truncated")
    await desk.cycle()
    await desk.talk(CUT_OFF)
    assert (await desk.cycle()).text == "Judged 1 reply: 1 faulty. Filed nothing."
    desk.github.close(1)
    next(tmp_path.rglob("progress.json")).unlink()
    assert (await desk.cycle()).text == "Judged 2 replies: 2 faulty. Filed nothing."
    await desk.talk(CUT_OFF)
    desk.clock.advance(minutes=1)
    desk.github.relabel(1, "bug", "fixed")
    assert (await desk.cycle()).text.endswith("Filed #2.")
    desk.github.close(2, "not_planned")
    await desk.talk(CUT_OFF)
    assert (await desk.cycle()).text == "Judged 1 reply: 1 faulty. Filed nothing."


@pytest.mark.slow
async def test_reported_fault_impossible_verdict_and_failing_pair_file_nothing_and_block_nothing(desk):
    desk.github.open_issue("Long answers get truncated", labels=["bug"])
    await desk.talk(CUT_OFF, "truncated")
    await desk.talk("It is on Monday [1].", "exposed_function_call")
    await desk.talk("Poison.", error(500, "cannot tokenize: Poison."))
    await desk.talk("Mozart was born in Salzburg.", "off_topic")
    assert (await desk.cycle()).text == "Judged 4 replies: 2 faulty. The model failed on 1 of them. Filed #2."
    assert desk.titles() == ["Long answers get truncated", "A reply is off topic"]


@pytest.mark.slow
async def test_finding_outlasts_an_outage_a_lost_reply_and_a_crash_as_one_bug(desk, tmp_path):
    await desk.talk(CUT_OFF, "truncated")
    desk.github.fail("POST /repos")
    assert (await desk.cycle()).kind == "failed"
    before_the_crash = (notes := next(tmp_path.rglob("progress.json"))).read_bytes()
    desk.github.lose_reply()
    await desk.cycle(restart=True)
    notes.write_bytes(before_the_crash)
    assert (await desk.cycle(restart=True)).text == "Filed nothing."
    assert desk.titles() == ["A reply is cut off"] and desk.judged() == [CUT_OFF]


@pytest.mark.slow
async def test_example_that_names_the_owner_is_left_out(desk):
    await Profiles(desk.database, desk.clock).save(Profile("Ada Quill", "London"))
    desk.example = EXAMPLE | {"good_reply": "Steep it, Ada."}
    await desk.talk(CUT_OFF, "truncated")
    await desk.cycle()
    [issue] = desk.github.issues()
    assert "`truncated`" in issue["body"] and "Steep" not in issue["body"]


async def test_example_that_quotes_the_conversation_is_left_out(desk):
    desk.example = EXAMPLE | {"message": "Move my appointment with the dentist."}
    await desk.talk(CUT_OFF, "truncated")
    await desk.cycle()
    assert "appointment" not in desk.github.issue(1)["body"]


@pytest.mark.slow
async def test_outage_of_the_model_skips_no_reply_and_quotes_none(desk, caplog):
    await desk.talk(CUT_OFF, "truncated")
    desk.model.queue(*[error(500, f"out of memory at: {CUT_OFF}")] * 2)
    report = await desk.cycle()
    assert report.kind == "failed" and "failed (500)" in report.text and "cardiolog" not in report.text + caplog.text
    desk.clock.advance(hours=1)
    assert (await desk.cycle()).text.endswith("Filed #1.")


@pytest.mark.slow
async def test_cloud_model_is_refused_even_under_another_name(desk):
    await desk.talk(CUT_OFF)
    assert "in its cloud" in (await desk.cycle(OLLAMA_BACKGROUND_MODEL="big:cloud")).text
    desk.model.models.append("copy:ofcloud")
    assert "in its cloud" in (await desk.cycle(OLLAMA_BACKGROUND_MODEL="copy:ofcloud")).text
    assert not desk.model.chats


@pytest.mark.slow
async def test_replies_after_a_restore_are_judged_although_their_ids_are_lower(desk, tmp_path):
    copy_database(desk.database.path, backup := tmp_path / "backup.db")
    await desk.talk("One.")
    await desk.talk("Two.")
    await desk.cycle()
    desk.database = Database(backup)
    await desk.talk("Three.")
    await desk.database.close()
    await desk.cycle(DB_PATH=str(backup))
    assert desk.judged() == ["One.", "Two.", "Three."]


@pytest.mark.slow
async def test_clock_that_was_a_year_ahead_hides_no_reply(desk):
    desk.clock.advance(days=365)
    await desk.talk("Ahead.")
    await desk.cycle()
    desk.clock.advance(days=-365)
    await desk.talk("Now.")
    await desk.cycle()
    assert desk.judged() == ["Ahead.", "Now."]


async def test_database_of_a_newer_release_is_refused(desk):
    await desk.talk(CUT_OFF)
    desk.execute("UPDATE alembic_version SET version_num = 'later'")
    assert "newer Penny" in (await desk.cycle()).text and not desk.model.requests
