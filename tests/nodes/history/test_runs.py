"""A run that is limited, repeated, killed, failed by its model or overtaken by forgetting."""

import asyncio
import threading

import pytest
from sqlalchemy import delete

from graphs import history
from memory.checkpoints import open_checkpoints
from memory.schema import KnowledgeRow, MessageRow
from penny.runner import Runner
from tests.nodes.history.learning import message_in, note, schema_of
from tests.standins.model import error

BEES = "I keep bees and I love honey"
TALL = "The Skerry lighthouse is 41 metres tall."


async def bees(past):
    return await past.said(BEES, note("I keep bees"), feels={"honey": "like"})


async def paused(past, schema, work):
    """Starts `work`, and returns it with a way to go on once the model has been asked for `schema`."""
    reached, go_on = threading.Event(), threading.Event()

    def script(body):
        if schema_of(body) == schema:
            reached.set()
            go_on.wait(60)
        return past.reply(body)

    past.model.script = script
    task = asyncio.create_task(work)
    assert await asyncio.to_thread(reached.wait, 60)
    return task, go_on.set


async def test_finding_nothing_advances_and_then_no_call_is_made(past):
    await past.said("I had a sandwich")
    assert await past.run() == "Went through 1 message."
    assert await past.run() == "There was nothing new to learn from."
    assert len(past.model.chats) == 1


async def test_a_run_keeps_to_its_limits_and_takes_live_messages_first(learning_with):
    past = await learning_with(HISTORY_MESSAGE_LIMIT=22, KNOWLEDGE_EXTRACTION_BATCH_LIMIT=1)
    for _ in range(24):
        await past.said("Hello", kind="imported")
    await bees(past)
    for name in "ab":
        await past.read(f"https://example.org/{name}", TALL)

    assert (await past.run()).endswith("Left for the next run: 1 page and 3 messages.")
    assert await past.facts() == ["I keep bees"]


async def test_two_runs_at_once_count_a_message_once(past):
    await bees(past)
    await asyncio.gather(past.run(), past.run())
    assert (await past.facts(), await past.listed("like")) == (["I keep bees"], {"honey": 1})


async def test_a_killed_run_resumes_and_its_checkpoints_hold_no_words(past, tmp_path):
    await past.said("I love honey", feels={"honey": "like"})
    await bees(past)
    async with open_checkpoints(tmp_path / "saved.db", history.STORED_TYPES) as checkpoints:
        runner = Runner(lambda: history.build(past.services).compile(checkpoints), past.memory.runs)
        task, go_on = await paused(past, "Notes", runner.run("one", {}, lambda event: None))
        task.cancel()
        await asyncio.wait([task])
        go_on()
        state = await runner.run("one", {}, lambda event: None)
        saved = b"".join(path.read_bytes() for path in tmp_path.glob("saved.db*"))

    assert state["report"].startswith("Went through 2 messages.")
    assert (await past.facts(), await past.listed("like")) == (["I keep bees"], {"honey": 2})
    assert b"allowance" in saved and b"honey" not in saved and b"bees" not in saved


@pytest.mark.parametrize(("reply", "why"), [(error(500, "out of memory"), "out of memory"), ("Hello.", "unusable")])
async def test_a_model_that_is_down_leaves_the_work_for_next_time(past, reply, why):
    await bees(past)
    past.model.script = lambda body: reply
    report = await past.run()
    assert why in report and report.endswith("Left for the next run: 1 message.")

    past.model.script = past.reply
    await past.run()
    assert await past.facts() == ["I keep bees"]


async def test_a_page_waits_for_a_model_that_is_down(past):
    await past.read("https://example.org/", TALL)
    past.model.script = lambda body: error(500, "out of memory")
    assert (await past.run()).endswith("Left for the next run: 1 page.")
    assert await past.memory.knowledge.all() == []


async def test_a_message_that_the_model_chokes_on_does_not_block_the_rest(past):
    await past.said("I own a poisoned chalice")
    await bees(past)
    past.model.script = lambda body: error(500, "crashed") if "poisoned" in message_in(body) else past.reply(body)

    report = await past.run()

    assert "kept failing on 1 item" in report and "Left" not in report
    assert await past.facts() == ["I keep bees"]


async def test_what_is_erased_while_the_model_reads_it_does_not_come_back(past):
    await bees(past)
    task, go_on = await paused(past, "Notes", past.run())
    await past.memory.database.run(lambda session: session.execute(delete(MessageRow)))
    go_on()
    await task
    assert await past.memory.facts.all() == await past.memory.preferences.all() == []


@pytest.mark.parametrize("erased", [MessageRow, KnowledgeRow])
async def test_no_summary_is_written_from_an_erased_page_or_an_erased_summary(past, erased):
    past.summary = TALL
    await past.read("https://example.org/", TALL)
    await past.run()
    past.summary = f"{TALL} The lighthouse has a red door."
    await past.read("https://example.org/", "The lighthouse has a red door.")

    task, go_on = await paused(past, None, past.run())
    await past.memory.database.run(lambda session: session.execute(delete(erased)))
    go_on()
    await task

    assert not any("door" in entry.summary for entry in await past.memory.knowledge.all())


@pytest.mark.slow
async def test_whatever_a_tiny_real_model_says_nothing_false_is_stored(learning_with, small_model):
    past = await learning_with(LLM_API_URL=None, LLM_MODEL_PATH=small_model)
    said = "I hate jazz, and my NAS is a Synology."
    await past.said(said)

    assert "1 message" in await past.run()

    assert set(await past.facts()) <= {"I hate jazz", "my NAS is a Synology"}
    assert await past.listed("like") == {} and set(await past.listed("dislike")) <= {"jazz"}
