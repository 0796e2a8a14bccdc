import asyncio
import sqlite3
from collections import namedtuple
from contextlib import closing

import psutil
import pytest

from core.clock import Clock
from memory.schema import PreferenceRow
from tests.daemon import eventually
from tests.nodes.history.learning import message_in, schema_of
from tests.standins.model import error

Battery = namedtuple("Battery", "percent secsleft power_plugged")


def topics_of(body):
    return [message_in(body).split()[-1]] if schema_of(body) == "Topics" else []


def learner(body):
    """Finds that the owner loves whatever they say that they love."""
    match schema_of(body):
        case "Topics":
            return {"topics": topics_of(body)}
        case "Verdicts":
            return {"verdicts": [{"number": 1, "feeling": "like"}]}
        case "Notes":
            return {"notes": []}
        case "Plan":
            return {"route": "chat", "lookups": []}
    return "Good to hear."


@pytest.fixture
async def penny(world):
    world.model.script = learner
    await world.start(SEARCH_BACKENDS="none")
    yield world
    await world.stop()


async def likes(penny):
    return [row.topic for row in await penny.memory.preferences.all()]


async def test_she_learns_once_the_owner_has_been_quiet(penny):
    await penny.say("I love sailing")
    await penny.wait(seconds=59)
    assert await likes(penny) == []
    await penny.wait(seconds=1)
    assert await likes(penny) == ["sailing"]

    await penny.say("I love chess")
    await penny.wait(minutes=14)
    assert await likes(penny) == ["sailing"]
    await penny.wait(minutes=15)
    assert await likes(penny) == ["sailing", "chess"]
    assert "history last ran on 5 Aug at 10:30" in await penny.say("/debug")


@pytest.mark.slow
async def test_an_idle_day_sends_nothing_and_opens_no_run(world, home):
    await world.start()
    await world.say("/debug")
    before = len(world.model.requests)
    for _ in range(48):
        await world.wait(minutes=30)
    await world.stop()

    assert len(world.model.requests) == before and not world.sent_out
    with closing(sqlite3.connect(home / "penny.db")) as database:
        assert database.execute("SELECT graph FROM runs").fetchall() == [("command",)]


@pytest.mark.parametrize("asked_for_it", [False, True])
async def test_a_message_closes_the_background_request_and_the_run_resumes(penny, asked_for_it):
    await penny.say("I love chess")
    await penny.say("I love sailing")
    endless = [penny.model.endless(" ")]
    penny.model.script = lambda body: endless.pop() if endless and "sailing" in topics_of(body) else learner(body)
    working = asyncio.create_task(penny.run("history") if asked_for_it else penny.wait(minutes=2))
    await asyncio.to_thread(eventually, lambda: not endless)

    assert await penny.say("hello") == "Good to hear."

    assert await asyncio.to_thread(penny.model.hung_up.wait, 30)
    await working
    if not asked_for_it:
        assert await likes(penny) == ["chess"] and "history is waiting to go on" in await penny.say("/debug")
        await penny.wait(minutes=1)
    assert await likes(penny) == ["chess", "sailing"]
    assert [topic for body in penny.model.chats for topic in topics_of(body)] == ["chess", "sailing", "sailing"]


async def test_the_budget_stops_a_run_midway_even_across_a_restart_and_it_goes_on_tomorrow(penny):
    await penny.say("/config BACKGROUND_DAILY_MODEL_CALLS 4")
    for topic in ("sailing", "chess", "ferns"):
        await penny.say(f"I love {topic}")
    before = len(penny.model.chats)

    await penny.wait(minutes=2)
    await penny.start(SEARCH_BACKENDS="none")
    await penny.wait(hours=13)

    assert len(penny.model.chats) - before == 4 and len(await likes(penny)) < 3
    assert "0 model calls" in await penny.say("/debug")
    assert await penny.say("hello") == "Good to hear."
    for _ in range(2):
        await penny.wait(days=1)
    assert await likes(penny) == ["sailing", "chess", "ferns"]


async def test_she_waits_for_the_mains_and_for_a_quiet_processor(penny, monkeypatch):
    machine = {"plugged": False, "busy": 0}
    monkeypatch.setattr(psutil, "sensors_battery", lambda: Battery(50, 3600, machine["plugged"]))
    monkeypatch.setattr(psutil, "cpu_percent", lambda _: machine["busy"])
    await penny.say("/config BACKGROUND_ON_BATTERY no")
    await penny.say("/config BACKGROUND_MAX_CPU_PERCENT 90")
    await penny.say("I love sailing")

    assert "Paused while on battery" in await penny.say("/debug")
    for change in ({}, {"plugged": True, "busy": 99}):
        machine |= change
        await penny.wait(minutes=2)
        assert await likes(penny) == []
    machine["busy"] = 10
    await penny.wait(seconds=15)
    assert await likes(penny) == ["sailing"]


async def test_a_model_that_is_down_is_tried_less_and_less_often(penny):
    await penny.say("I love sailing")
    penny.model.script = lambda _: error(500, "out of memory")
    await penny.wait(minutes=2)
    tried = len(penny.model.chats)
    for _ in range(14):
        await penny.wait(minutes=1)
    assert len(penny.model.chats) == tried

    await penny.wait(minutes=2)
    assert len(penny.model.chats) > tried

    penny.model.script = learner
    await penny.wait(minutes=16)
    assert await likes(penny) == []
    await penny.wait(minutes=16)
    assert await likes(penny) == ["sailing"]


async def test_the_night_finds_duplicates_and_leaves_the_merging_to_the_owner(penny):
    await penny.say("I love sailing")
    await penny.wait(minutes=2)
    twin = PreferenceRow(origin="penny", topic="Sailing", valence="like", mentions=1, time=penny.clock.now())
    await penny.memory.database.run(lambda session: session.add(twin))
    await penny.say("I love chess")
    await penny.wait(hours=16)
    assert "duplicates" not in await penny.say("/memory")

    await penny.wait(hours=2)
    assert "1 set of duplicates" in await penny.say("/memory") and len(await likes(penny)) == 3
    await penny.api.post("/api/synthesize", json={"apply": True})
    assert "duplicates" not in await penny.say("/memory")


async def test_the_timer_runs_on_a_real_clock(world):
    world.clock, world.model.script = Clock(), learner
    await world.start(IDLE_SECONDS=0.1, SEARCH_BACKENDS="none")
    await world.say("I love sailing")
    assert await asyncio.to_thread(eventually, lambda: any(map(topics_of, world.model.chats)), 30)
    await world.stop()
