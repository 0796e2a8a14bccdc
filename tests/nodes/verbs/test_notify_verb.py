"""Notices: at once, after the quiet, or in the digest."""

from functools import partial

import pytest

from core.errors import TooLargeError
from core.messages import Answer
from core.models.tokens import count_tokens
from memory.digest import MAX_WAITING
from memory.schema.digest import DigestRow
from nodes.verbs.notify import NOTIFY, PER_HOUR
from nodes.verbs.notify.digest import MAX_DIGEST_CHARS, compose
from nodes.verbs.notify.speech import request_in
from nodes.verbs.signatures import signatures


async def texts(penny):
    return [message["text"] for message in await penny.unprompted()]


def test_plain_requests_are_heard_and_no_others():
    assert request_in("put in my digest: buy stamps") == {"message": "buy stamps", "channel": "digest"}
    assert request_in("add “buy stamps” to my digest") == {"message": "buy stamps", "channel": "digest"}
    at_once = {"message": "tea is ready", "severity": "high", "channel": "Telegram"}
    assert request_in("send me a notification on Telegram saying tea is ready") == at_once
    others = ["notify me when the price drops", "remind me to call", "what is a digest", "put that in my digest"]
    others += ["notify me: when the price drops", "send me a message: in 10 minutes check the oven"]
    assert request_in("send me a test notification on Signal")["channel"] == "Signal"
    assert [text for text in others if request_in(text)] == []
    assert count_tokens(signatures([NOTIFY])) <= 55


async def test_severity_decides_when_a_notice_goes(modelless):
    penny = modelless
    assert (await penny.do("notify", message="disk *full*", severity="HIGH"))["data"]["status"] == "sent"
    assert "Sent" in await penny.say("send me a notification saying tea")
    await penny.do("notify", message="by day", severity="medium")
    assert await texts(penny) == ["**Important:** disk \\*full\\*", "**Important:** tea", "**Notice:** by day"]
    queued = await penny.do("notify", message="hello", channel="terminal", severity="high")
    assert queued["data"] == {"status": "queued", "channel": "terminal"}
    assert len(await penny.memory.outbox.unconfirmed("terminal")) == 1
    assert "No channel “telegram”" in (await penny.call("notify", message="x", channel="telegram")).text
    for bad in ({}, {"message": " "}, {"message": "x", "severity": "loud"}, {"message": "x" * 4001}):
        assert (await penny.call("notify", **bad)).status_code in (400, 413, 422)

    await penny.wait(hours=13)
    assert "08:00" in (await penny.do("notify", message="by night", severity="medium"))["text"]
    await penny.do("notify", message="fire", severity="critical")
    await penny.wait(hours=8)
    assert (await texts(penny))[4:] == ["**Critical:** fire"]
    await penny.wait(hours=1)
    assert "by night" in (await texts(penny))[5]

    await penny.say("/mute")
    assert "/unmute" in (await penny.do("notify", message="while muted", severity="medium"))["text"]
    await penny.wait(hours=1)
    assert len(await texts(penny)) == 6
    await penny.say("/unmute")
    await penny.wait(minutes=1)
    assert "while muted" in (await texts(penny))[6]


async def test_the_digest_is_sent_once_even_if_its_time_was_missed(modelless):
    penny = modelless
    for _ in range(3):
        waiting = await penny.do("notify", message="backup done")
    assert waiting["data"] == {
        "status": "waiting",
        "awaits": "digest",
        "until": "2026-08-05T18:00:00+00:00",
        "count": 3,
    }
    assert "until 18:00" in await penny.say("put in my digest: buy stamps")
    await penny.wait(hours=7, minutes=59)
    assert await texts(penny) == []
    await penny.wait(minutes=1)
    await penny.do("notify", message="too late for today", severity="low")
    await penny.wait(hours=1)
    assert await texts(penny) == ["**Your digest**\n\n- backup done (3 times)\n- buy stamps"]

    await penny.stop()
    penny.clock.advance(days=3, hours=8)
    await penny.start(LLM_API_URL="none")
    await penny.wait(minutes=1)
    assert len(await texts(penny)) == 1  # It is three in the morning.
    await penny.wait(hours=5)
    await penny.do("notify", message="seen early")
    await penny.memory.digest.show("a run that was killed", partial(compose, "", ""))
    assert "seen early" in await penny.say("/digest")
    await penny.wait(hours=11)
    assert (await texts(penny))[1:] == ["**Your digest**\n\n- too late for today"]


async def test_a_flood_is_refused_and_what_was_taken_arrives(modelless):
    penny = modelless
    send = partial(penny.memory.digest.send, Answer(text="x"), channel="api", hourly=PER_HOUR)
    for number in (0, *range(PER_HOUR)):  # The first run is resumed.
        await send(run_id=str(number))
    with pytest.raises(TooLargeError, match="60 notices an hour"):
        await send(run_id="one more")
    assert (await penny.call("notify", message="x", severity="high")).status_code == 413
    await penny.do("notify", message="fire", severity="critical")

    kept = {
        "time": penny.clock.now(),
        "origin": "owner",
        "run_id": "",
        "severity": "low",
        "awaits": "digest",
        "count": 1,
    }
    rows = [DigestRow(text=f"job {number:03} ended without a fault", **kept) for number in range(MAX_WAITING)]
    await penny.memory.database.run(lambda session: session.add_all(rows))
    assert "at most 500" in (await penny.call("notify", message="one more")).text
    for minutes in (8 * 60, 1, 1):
        await penny.wait(minutes=minutes)
    digests = (await texts(penny))[PER_HOUR + 1 :]
    assert len(digests) == 2
    assert max(map(len, digests)) < MAX_DIGEST_CHARS * 1.1
    assert [line[2:] for text in digests for line in text.splitlines() if line[:2] == "- "] == [
        row.text for row in rows
    ]
