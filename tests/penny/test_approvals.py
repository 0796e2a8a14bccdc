import asyncio
import json
import sys
import threading

import pexpect
import pytest

from core.errors import TooLargeError
from tests.daemon import eventually


async def test_with_nobody_to_ask_the_answer_is_no_at_once(penny):
    assert await penny.services.approver.ask("Open example.org") is False
    with pytest.raises(TooLargeError, match="1,500"):
        await penny.services.approver.ask("x" * 1501)


async def test_a_stream_carries_the_exact_request_and_the_first_answer_counts(penny):
    done = threading.Event()
    penny.model.script = lambda _: done.wait(30) and "Hello."
    async with penny.stream("hello") as events:
        await anext(events)
        asking = asyncio.create_task(penny.services.approver.ask("Run gpj.\u202eexe"))
        request = await anext(event async for event in events if event["type"] == "approval")
        assert request["text"] == "Run gpj.\\u202eexe"
        assert (await penny.api.get("/api/approvals")).json() == {"approvals": [request]}

        answers = [("guess", True), (request["id"], "yes"), (request["id"], True), (request["id"], False)]
        replies = [await penny.api.post(f"/api/approvals/{id_}", json={"approve": said}) for id_, said in answers]
        done.set()

        assert [reply.status_code for reply in replies] == [409, 422, 204, 409] and await asking
        assert [event["outcome"] async for event in events if event["type"] == "settled"] == ["approved"]


async def test_silence_is_a_no_and_so_is_a_yes_after_the_machine_slept(penny):
    async with penny.api.stream("GET", "/api/approvals/stream") as response:
        events = (json.loads(line[5:]) async for line in response.aiter_lines() if line.startswith("data:"))
        asking = asyncio.create_task(penny.services.approver.ask("Open example.org"))
        request = await anext(events)
        penny.clock.advance(seconds=61)
        assert (await penny.api.post(f"/api/approvals/{request['id']}", json={"approve": True})).status_code == 409
        asking.cancel()
        assert (await anext(events))["outcome"] == "withdrawn"

        await penny.say("/config APPROVAL_SECONDS 0.01")
        assert await penny.services.approver.ask("Open example.org") is False
        assert [(await anext(events)).get("outcome") for _ in range(2)] == [None, "expired"]


@pytest.mark.slow
async def test_the_terminal_asks_at_its_prompt_and_during_a_turn(penny):
    await penny.say("/profile Ada, London")
    done = threading.Event()
    penny.model.script = lambda _: done.wait(60) and "Good morning."
    chat = pexpect.spawn(sys.executable, ["-m", "penny"], encoding="utf-8", timeout=60)

    async def sees(text):
        await asyncio.to_thread(chat.expect_exact, text)

    async def answered(request, keys):
        asking = asyncio.create_task(penny.services.approver.ask(request))
        await sees(request)
        await sees("Allow it?")
        chat.send(keys)
        return await asking

    try:
        await sees("›")
        chat.send("/comm")
        await sees("commands")
        chat.send("\x15hel")
        assert await answered("Open [b]example.org", "y\r") is True
        await sees("Approved.")
        await sees("hel")

        chat.send("lo\r")
        await asyncio.to_thread(eventually, lambda: penny.model.chats)
        chat.send("y\r")
        assert await answered("Open example.net", "\r") is False
        assert await answered("Open example.com", "\x03") is False
        done.set()
        await sees("Good morning.")
    finally:
        done.set()
        chat.close(force=True)
