"""What the owner can see and set from the pages: settings, timings, the run log and the ledger."""

import asyncio
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from core.parameters import DECLARED
from memory.schema import LedgerRow
from penny.runner import Runner
from tests.household import plan


async def get(penny, path, **query):
    response = await penny.api.get(f"/api{path}", params=query)
    assert response.status_code == 200, response.text
    return response.json()


async def all_pages(penny, path, name, **query):
    page = await get(penny, path, **query)
    return page[name] + (
        await all_pages(penny, path, name, **query | {"before": page["older"]}) if page["older"] else []
    )


async def test_parameters_and_the_profile_are_checked_and_schedules_follow_the_zone(world):
    await world.start(PAGES_PER_QUERY=5, SEARCH_URL="https://ada:hunter2hunter2@find.example/?q=")
    api, path = world.api, "/api/parameters/PAGES_PER_QUERY"
    listed = {each["name"]: each for each in (await get(world, "/parameters"))["parameters"]}
    assert list(listed) == list(DECLARED) and "hunter2" not in str(listed)
    assert listed["SEND_PICTURES"]["choices"] == ["all", "thoughts", "none"]
    assert [listed["PAGES_PER_QUERY"][key] for key in ("value", "default", "origin")] == ["5", "3", "environment"]

    assert (await api.put(path, json={"value": 7})).json()["origin"] == "set here"
    assert "10" in (await api.put(path, json={"value": "11"})).json()["detail"]
    assert (await api.put("/api/parameters/LLM_API_KEY", json={"value": "x"})).status_code == 422
    for address in ("find.example/?q=", "https://find.example", "https://%s.example/", "http://[x/?q="):
        assert "up to the query" in (await api.put("/api/parameters/SEARCH_URL", json={"value": address})).text
    assert world.services.parameters.pages_per_query == 7
    assert (await api.delete(path)).json() == listed["PAGES_PER_QUERY"]

    timing = {"timing": "every day at 18:00"}
    understood = (await api.post("/api/schedules/preview", json=timing)).json()
    assert understood["next_run_in_words"] == "today, Wednesday 5 August 2026 at 18:00"
    assert not (await get(world, "/schedules"))["schedules"]
    await api.post("/api/schedules", json=timing | {"task": "the news"})
    ada = {"name": "Ada", "location": "Little Snoring"}
    for wrong in ({"zone": "Mars/Olympus"}, {"name": "<b>", "zone": "UTC"}, {"location": " "}):
        assert (await api.put("/api/profile", json=ada | wrong)).status_code == 422
    assert (await get(world, "/profile"))["name"] is None
    await api.put("/api/profile", json=ada | {"zone": "america/new york"})
    moved = await get(world, "/schedules")
    assert (moved["zone"], moved["schedules"][0]["next_run"]) == ("America/New_York", "2026-08-05T18:00:00-04:00")
    await world.stop()


async def test_a_run_shows_what_it_did_until_forgetting_blanks_its_calls(penny):
    url = penny.publish("Skerry", "The Skerry lighthouse is 48 metres tall.")
    penny.list_result(gone := f"{penny.site.url}/gone", "Skerry lighthouse height")
    penny.model.queue(plan("search", "Skerry lighthouse height"), "<think>Hm.</think>It is 48 metres tall [1].")
    asked = await penny.ask("How tall is the Skerry lighthouse?")
    await penny.say("/remember I own a zarquon")
    await penny.memory.runs.note("synthesize", {"duplicates": 0})

    runs = await all_pages(penny, "/runs", "runs", limit=1)
    assert [run["graph"] for run in runs] == ["synthesize", "command", "chat"], "all began in the same instant"
    assert (await get(penny, "/runs", graph="chat"))["runs"] == runs[2:]
    assert [runs[2][key] for key in ("about", "outcome", "calls")] == [
        "How tall is the Skerry lighthouse?",
        "answered",
        2,
    ]
    assert not (await get(penny, f"/runs/{runs[0]['id']}"))["pages"]
    inside = await get(penny, path := f"/runs/{asked['run_id']}")
    assert inside["queries"] == [{"host": penny.searxng.host, "sent": "Skerry lighthouse height"}]
    assert {page["url"]: bool(page["problem"]) for page in inside["pages"]}.items() >= {url: False, gone: True}.items()
    assert inside["calls"][1]["thinking"] == "Hm." and "48 metres" in inside["calls"][1]["messages"][-1]["content"]

    await penny.say("/forget zarquon")
    await penny.say("/forget yes")
    assert [call["messages"] for call in (await get(penny, path))["calls"]] == [[], []]
    assert (await penny.api.get(f"/api/runs/{runs[1]['id']}")).status_code == 404
    assert (await penny.api.get("/api/runs", params={"before": "9" * 30})).status_code == 422


class Count(TypedDict):
    count: int


@pytest.mark.parametrize("killed", [False, True])
async def test_a_resumed_run_lists_the_steps_of_both_tries(penny, killed):
    reached = asyncio.Event()

    async def second(state):
        if not reached.is_set():
            reached.set()
            await asyncio.Future()
        return state

    steps = (
        StateGraph(Count)
        .add_sequence([("first", lambda state: state), second, ("third", lambda state: state)])
        .add_edge(START, "first")
    )
    graph, runs = steps.compile(InMemorySaver()), penny.memory.runs
    run_id = await runs.open("history")
    # A kill leaves the checkpoints, and nothing in the run log.
    bare = partial(graph.ainvoke, {"count": 1}, {"configurable": {"thread_id": run_id}}, durability="sync")
    first_try = asyncio.create_task(bare() if killed else Runner(lambda: graph, runs).run(run_id, {"count": 1}, print))
    await reached.wait()
    await asyncio.sleep(0.01)
    first_try.cancel()
    await asyncio.wait([first_try])
    await Runner(lambda: graph, runs).run(run_id, None, print)

    noted = [
        (s["name"], s["seconds"] is not None, s["finished"]) for s in (await get(penny, f"/runs/{run_id}"))["steps"]
    ]
    before = [("first", False, True)] if killed else [("first", True, True), ("second", True, False)]
    assert noted == [*before, ("second", True, True), ("third", True, True)]


async def test_the_ledger_counts_the_owners_days_across_a_clock_change(world):
    world.clock.time = datetime(2026, 10, 26, 12, tzinfo=UTC)
    await world.start(TZ="Europe/London", LLM_API_URL="none")
    midnight = datetime(2026, 10, 24, 23, tzinfo=UTC)  # It begins a day of 25 hours.
    sent = [(-0.5, "a.example", "page"), (0, "a.example", "page"), (24.5, "a.example", "page")]
    sent += [(25, "find.example", "search"), (25, "[::1]:8080", "model"), (-200, "old.example", "page")]
    rows = [
        LedgerRow(time=midnight + timedelta(hours=hours), host=host, purpose=purpose, sent=f"at {hours}")
        for hours, host, purpose in sent
    ]
    await world.memory.database.run(lambda session: session.add_all(rows))

    ledger = await get(world, "/ledger", days=3)
    days = [tuple(day.values()) for day in ledger["days"]]
    assert days == [("2026-10-24", 1, 0), ("2026-10-25", 2, 0), ("2026-10-26", 1, 1)]
    hosts = [(host["host"], host["here"], host["requests"]) for host in ledger["hosts"]]
    assert hosts == [("[::1]:8080", True, 1), ("find.example", False, 1), ("a.example", False, 3)]
    entries = await all_pages(
        world, "/ledger/entries", "entries", host="a.example", days=1, until="2026-10-25", limit=1
    )
    assert [entry["time"] for entry in entries] == ["2026-10-25T23:30:00+00:00", "2026-10-25T00:00:00+01:00"]
    assert (await world.api.get("/api/ledger", params={"days": 367})).status_code == 422
    await world.stop()
