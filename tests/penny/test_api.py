"""The HTTP API: who gets in, what it refuses, and the queue behind it."""

import asyncio
from datetime import datetime

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.messages import checked_text
from tests.daemon import eventually
from tests.household import plan, task_of


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": ""}, 401),
        ({"Authorization": b"Bearer wr\xf6ng"}, 401),
        ({"Origin": "https://evil.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Host": "rebound.example"}, 403),
    ],
)
async def test_only_the_owner_gets_in(penny, headers, status):
    response = await penny.api.post("/api/chat", json={"text": "hello"}, headers=headers)

    assert response.status_code == status
    assert not await penny.history()


async def test_health_needs_no_token_and_a_listed_host_name_is_let_in(penny):
    await penny.start(API_ALLOW_HOSTS="penny.lan")
    assert (await penny.api.get("/health", headers={"Authorization": ""})).status_code == 200
    named = {"Host": "penny.lan", "Origin": "https://penny.lan"}
    assert (await penny.api.get("/api/messages", headers=named)).status_code == 200


@pytest.mark.parametrize(
    ("body", "status", "told"),
    [
        (b'{"text": " \\n "}', 422, "empty"),
        (b'{"text": "a\\u0000b"}', 422, "binary"),
        (b'{"text": "a\\ud800b"}', 422, ""),
        (b'{"text": "%s"}' % (b"x" * 100_001), 413, "100,000"),
        (b'{"text": "%s"}' % (b"x" * 17_000_000), 413, "16 MB"),
        (b'{"text": 5}', 422, "text"),
        (b"{}", 422, "text"),
        (b"{", 422, "JSON"),
        (b"\xff\xfe\xfa", 400, ""),
    ],
    ids=lambda value: str(value)[:24],
)
async def test_a_bad_message_is_refused_with_the_reason(penny, body, status, told):
    response = await penny.api.post("/api/chat", content=body, headers={"Content-Type": "application/json"})

    assert response.status_code == status and told in response.json()["detail"]
    assert not await penny.history()


@given(st.text(st.characters(codec=None, exclude_categories=())))
def test_any_text_is_either_refused_or_fit_to_store(text):
    try:
        stored = checked_text(text)
    except InputError:
        return
    assert stored.encode() and "\x00" not in stored


async def test_the_same_id_gives_the_same_reply_even_at_once_or_after_a_restart(penny):
    penny.model.queue("First.", "Second.")

    replies = await asyncio.gather(penny.ask("hello", id="a"), penny.ask("hello", id="a"))
    await penny.start()

    assert replies[0] == replies[1] == await penny.ask("hello", id="a")
    assert set(replies[0]) == {"text", "sources", "files", "run_id"}
    assert len(await penny.history()) == 2


async def test_the_history_is_paged_newest_first_in_the_owners_zone(penny):
    await penny.say("/profile Ada, Tokyo")
    await penny.say("hello")

    first = (await penny.api.get("/api/messages", params={"limit": 3})).json()
    last = (await penny.api.get("/api/messages", params={"before": first["next"]})).json()

    assert [(m["role"], m["text"]) for m in first["messages"][:2]] == [("assistant", "Hello."), ("user", "hello")]
    assert [m["text"] for m in last["messages"]] == ["/profile Ada, Tokyo"] and last["next"] is None
    time = first["messages"][0]["time"]
    assert time.endswith("+09:00") and datetime.fromisoformat(time) == penny.clock.now()


async def test_the_stream_tells_status_then_drafts_then_the_checked_reply(penny):
    penny.publish("Otters", "Sea otters hold hands while they sleep.")
    penny.model.queue(plan("search", "sea otters sleep"), "Sea otters hold hands while they sleep [7].")

    async with penny.stream("How do sea otters sleep?") as stream:
        events = [event async for event in stream]

    assert events[0] == {"type": "accepted", "run_id": events[-1]["run_id"]}
    assert {"type": "status", "text": "Reading 127.0.0.1…", "stage": "reading"} in events
    drafts = [event["text"] for event in events if event["type"] == "draft"]
    assert len(drafts) > 1 and drafts[-1].endswith("[7].")
    assert events[-1]["type"] == "reply" and events[-1]["text"].endswith("[1].")


async def test_a_cancel_skips_the_queue_and_closes_the_model_request(penny):
    penny.model.queue(penny.model.endless(pause=0.05))
    async with penny.stream("hello") as first, penny.stream("hi") as second, penny.stream("hey") as third:
        running, queued = (await anext(first))["run_id"], (await anext(second))["run_id"]
        await asyncio.to_thread(eventually, lambda: penny.model.chats)

        for run_id in (queued, running):
            assert (await penny.api.post(f"/api/chat/{run_id}/cancel")).json() == {"cancelled": True}

        endings = [[event async for event in stream][-1]["text"] for stream in (first, second, third)]
    assert endings == ["Cancelled.", "Cancelled.", "Hello."]
    assert await asyncio.to_thread(penny.model.hung_up.wait, 30)
    assert (await penny.api.post(f"/api/chat/{running}/cancel")).json() == {"cancelled": False}
    assert (await penny.api.post("/api/chat/nothing/cancel")).status_code == 404


async def test_messages_are_answered_in_order_even_when_their_senders_hang_up(penny):
    penny.model.script = lambda body: f"Got {task_of(body).split()[0]}."
    for text in ("hello", "thanks", "bye"):
        async with penny.stream(text) as stream:
            await anext(stream)
    await penny.say("/debug")

    replies = [message["text"] for message in await penny.history(role="assistant")]
    assert replies[:0:-1] == ["Got hello.", "Got thanks.", "Got bye."]


async def test_a_turn_that_was_stopped_goes_on_from_its_checkpoint(penny):
    await penny.say("/profile Ada, London")
    penny.publish("Otters", "Sea otters hold hands while they sleep.")
    penny.model.queue(plan("search", "sea otters sleep"), penny.model.endless(), "Sea otters hold hands [1].")
    async with penny.stream("How do sea otters sleep?", channel="terminal"):
        await asyncio.to_thread(eventually, lambda: len(penny.model.chats) == 2)

    await penny.start()
    outbox = await penny.api.get("/api/outbox", params={"channel": "terminal", "wait": 30})

    [message] = outbox.json()["messages"]
    assert message["text"] == "Sea otters hold hands [1]."
    assert len(penny.searxng.queries) == len(penny.site.requests) == 1
    await penny.api.post(f"/api/outbox/{message['run_id']}/confirm")
    assert not await penny.memory.outbox.unconfirmed("terminal")


async def test_read_gives_a_pages_text_and_refuses_a_private_address(penny):
    url = penny.site.article("/otters", "Otters", "Sea otters hold hands while they sleep.")

    page = (await penny.api.post("/api/read", json={"url": url})).json()
    refused = await penny.api.post("/api/read", json={"url": penny.searxng.url})
    missing = await penny.api.post("/api/read", json={"url": f"{penny.site.url}/missing"})

    assert (page["url"], page["title"]) == (url, "Otters") and "hold hands" in page["text"]
    assert refused.status_code == httpx.codes.FORBIDDEN and not penny.searxng.requests
    assert missing.status_code == 422 and "404" in missing.json()["detail"]


async def test_verify_scores_a_true_claim_above_a_false_one(penny):
    evidence = "The kettle costs 1.299,00 euros and holds two litres."

    true, false = [
        (await penny.api.post("/api/verify", json={"claim": claim, "evidence": evidence})).json()
        for claim in ("The kettle costs 1,299 euros.", "The kettle costs 1,399 euros.")
    ]

    assert true["supported"] and not false["supported"] and true["score"] > false["score"]
