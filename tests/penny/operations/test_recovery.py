import json
from functools import partial

import pytest

from core.messages import Answer
from memory.indexes.tables import sql
from memory.outbox import post
from tests.channels.conftest import stand_in
from tests.daemon import run

NOTHING = ["Inbox: nothing waits.", "Outbox: nothing waits.", "Timed jobs: none was missed."]


async def recover(penny):
    last = json.loads((await penny.api.post("/api/recover")).text.rpartition("data:")[2])
    return last["text"].splitlines()


async def test_indexes_are_rebuilt_and_missed_jobs_run_once(penny):
    await penny.say("/profile Ada, London")
    await penny.say("We adopted a greyhound called Biscuit.")
    await penny.say("/remind in 10 minutes move the car")
    for table in ("index_messages_words", "index_entries"):
        await penny.services.indexes.catch_up()
        await penny.memory.database.run(partial(sql, statement=f"DELETE FROM {table}"))
        assert (await recover(penny))[0].startswith("Indexes: rebuilt")
        assert "Biscuit" in (await penny.api.get("/api/recall", params={"q": "greyhound"})).text

    await penny.say("I love sailing.")
    penny.clock.advance(hours=3)
    report = await recover(penny)
    assert "1 of 1 due schedules done." in report[3] and "history ran." in report[4]
    again = await recover(penny)
    assert again[0].startswith("Indexes: in agreement") and again[1:] == [*NOTHING, "Background: nothing was missed."]
    [reminder] = await penny.unprompted()
    assert "move the car" in reminder["text"]


async def test_what_was_given_up_or_put_off_is_sent_once(world):
    async def queue(text, *, lost=False):
        def put(session):
            return post(
                session, Answer(text=text), channel="telegram", run_id=text, time=world.clock.now(), deliver=not lost
            ).id

        message_id = await world.memory.database.run(put)
        if lost:
            row = "INSERT INTO deliveries SELECT id, 0, time, 'Refused.' FROM messages WHERE id = ?"
            await world.memory.database.run(lambda session: sql(session, row, message_id))
        world.memory.outbox.bell.ring()

    with stand_in("telegram") as service:
        await world.start(**service.settings, CHANNEL_RETRY_SECONDS=60, LLM_API_URL="none")
        line = world.penny.lines["telegram"]
        await line.up.wait()
        service.poison = "cursed"
        await queue("cursed news", lost=True)
        for _ in range(2):
            assert "1 requeued. 1 refused again." in (await recover(world))[2]
        assert not service.sent

        service.poison = None
        assert (await recover(world))[2] == "Outbox: 1 requeued. 1 sent."
        service.faults.append("broken")
        await queue("later news")
        await service.until(lambda: line.stuck)
        assert (await recover(world))[2] == "Outbox: 1 sent."
        assert (await recover(world))[1:4] == NOTHING
        assert [sent.text for sent in service.sent] == ["cursed news", "later news"]
        await world.stop()


@pytest.mark.slow
async def test_a_backup_that_failed_is_reported_and_then_made_once(world, tmp_path):
    (shelf := tmp_path / "shelf").touch()
    await world.start(LLM_API_URL="none", BACKUP_TIME="02:30", BACKUP_FOLDER=shelf)
    await world.say("/profile Ada, London")
    failed = await recover(world)
    assert "The backup failed" in failed[3] and failed[4].startswith("Background")
    shelf.unlink()
    assert "Made the backup" in (await recover(world))[3]
    assert (await recover(world))[3] == NOTHING[2] and len(list(shelf.glob("penny-*"))) == 1
    await world.stop()


@pytest.mark.slow
async def test_with_no_penny_running_the_command_answers_what_waits(modelless, configure):
    await modelless.memory.inbox.receive("api", "a", "/help", "command")
    await modelless.stop()
    configure(LLM_API_URL="none")
    assert run("recover").returncode == 0
    await modelless.start(LLM_API_URL="none")
    assert [message["role"] for message in await modelless.history()] == ["assistant", "user"]
