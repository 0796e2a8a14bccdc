"""What holds on every chat service, with its real client library against its stand-in."""

import asyncio
import re
import sqlite3
import threading
from contextlib import ExitStack, closing

import pytest

from core.messages import Answer, Source
from memory.outbox import post
from memory.schema import ThoughtRow
from tests.channels.conftest import STAND_INS, connect, stand_in
from tests.household import is_plan, plan, task_of
from tests.standins.chat import File
from tests.standins.server import Response

pytestmark = pytest.mark.slow

PICTURE = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
    "0000000c4944415478da63f8cfc0000003010100f70341430000000049454e44ae426082"
)
TALL = "The Skerry lighthouse is 41 metres tall."
SUNDAYS = "On Sundays the Skerry lighthouse opens at 11:00."


def echo(body):
    """Answers `rewrite: X` with `Done: X`."""
    asked = re.findall(r"rewrite: ([^\n]*)", task_of(body))
    return plan("chat") if is_plan(body) else f"Done: {asked[-1]}" if asked else "Hello."


def lighthouse(penny):
    head = '<title>Skerry *light*</title><meta property="og:image" content="/skerry.png">'
    page = f"<html><head>{head}</head><body><article><p>{TALL}</p><p>{SUNDAYS}</p></article></body></html>"
    penny.list_result(url := penny.site.add("/~keeper/skerry_light", page), "Skerry")
    penny.site.add("/skerry.png", Response(PICTURE, content_type="image/png"))

    def script(body):
        sundays = "and on Sundays" in task_of(body)
        if is_plan(body):
            return plan("earlier" if sundays else "search", "Skerry lighthouse" + " Sundays" * sundays)
        return f"{SUNDAYS if sundays else TALL} [1]"

    penny.model.script = script
    return url


def answers(service):
    return [found[1] for sent in service.sent if (found := re.match(r"Done: (.*)", sent.text))]


def stored(home, query):
    with closing(sqlite3.connect(home / "penny.db")) as database:
        return database.execute(query).fetchall()


async def settled(service, home):
    await service.until(lambda: not stored(home, "SELECT 1 FROM inbox UNION SELECT 1 FROM outbox"))


async def share_a_thought(penny, channel):
    def share(session):
        now = penny.clock.now()
        session.add(thought := ThoughtRow(origin="penny", title="Tides", text="Tides turn [1].", time=now))
        session.flush()
        said = Answer(text=thought.text, sources=[Source(n=1, url="https://example.org/t", title="Tides", quotes=[])])
        post(session, said, channel=channel, run_id="a-thought", time=now, thought_id=thought.id)

    await penny.memory.database.run(share)
    penny.memory.outbox.bell.ring()


async def test_a_question_gets_progress_and_a_sourced_reply_that_can_be_followed_up(chatting, service, home):
    url = lighthouse(chatting)
    asked = service.say("How tall is the Skerry lighthouse?")

    reply = await service.sees("41 metres")
    assert url in reply.text and "Skerry *light*" in reply.text
    assert (reply.quoting, reply.file) == (asked, PICTURE)
    await service.until(lambda: service.progress[-1:] == [(asked, None)])
    assert service.typed and service.progress[0][1]

    service.say("/reset")
    await service.sees("Fresh start")
    service.say("hello")
    await service.until(lambda: len(chatting.model.chats) == 3)
    assert "Skerry" not in str(chatting.model.chats[-1]["messages"][:-1])

    service.say("and on Sundays?", quoting=reply.id)
    await service.sees("11:00")
    assert len(chatting.searxng.queries) == 1
    assert {message["channel"] for message in await chatting.history(limit=8)} == {service.name}
    assert "chat messages" in await chatting.say("/privacy")


async def test_a_burst_with_repeats_rubbish_and_faults_is_answered_once_and_in_order(chatting, service, home):
    chatting.model.script = echo
    service.faults.extend(["busy", "broken"])
    for number in range(8):
        said = service.say(f"rewrite: number {number}")
        if number % 3 == 0:
            service.repeat(said)
            service.babble()
    await service.sees("number 7")

    service.disconnect()
    await service.until(lambda: service.listening)
    service.say("rewrite: number 8")
    await service.sees("number 8")
    await settled(service, home)

    assert answers(service) == [f"number {number}" for number in range(9)]
    assert len(service.sent) == 9


async def test_a_stranger_gets_nothing_leaves_nothing_and_is_named_once(chatting, service, home):
    for _ in range(2):
        service.say("zarquon, who are you?", stranger=True, file=File("a.txt", "text/plain", b"zarquon"))
    service.say("/debug")
    reply = await service.sees("Uptime")
    service.react(reply.id, "👍", stranger=True)
    service.say("/like kites")
    await service.sees("kites")

    assert f"{service.name.title()}: connected" in reply.text
    assert len(service.sent) == 2 and not chatting.model.chats and not stored(home, "SELECT 1 FROM reactions")
    files = [file.read_bytes() for file in home.rglob("*") if file.is_file()]
    assert not any(b"zarquon" in file for file in files)
    assert not service.token or not any(service.token.encode() in file for file in files)
    assert (home / "logs" / "penny.log").read_text().count(service.stranger) == 1


async def test_a_long_reply_comes_whole_and_one_that_cannot_be_sent_blocks_no_other(chatting, service, home):
    words = [f"w{number}&" for number in range(1000)]
    chatting.model.script = echo
    chatting.model.queue(" ".join(words))
    await chatting.say("/config ANSWER_MAX_TOKENS 2000")
    service.say("rewrite: at length")
    await service.sees(words[-1])
    assert len(service.sent) > 1 and " ".join(sent.text for sent in service.sent).split() == words

    service.poison = "hemlock"
    service.say("rewrite: hemlock")
    service.say("rewrite: barley")
    await service.sees("barley")

    assert answers(service) == ["barley"] and "/debug" in service.sent[-2].text
    assert re.search(rf"Never delivered:\W+1 in .* for {service.name}", await chatting.say("/debug"))


async def test_an_outage_and_a_restart_lose_no_reply(chatting, service, home):
    release = threading.Event()
    chatting.model.script = lambda body: release.wait(30) and echo(body)
    service.say("rewrite: first")
    service.say("rewrite: second")
    await service.until(lambda: len(stored(home, "SELECT 1 FROM inbox")) == 2)
    service.down = True
    service.disconnect()
    release.set()
    await service.until(lambda: len(stored(home, "SELECT 1 FROM outbox")) == 2)

    await chatting.start(**service.settings, CHANNEL_RETRY_SECONDS=0.01)
    await service.until(lambda: chatting.penny.lines[service.name].problem)
    assert "down, and retrying" in await chatting.say("/debug")
    service.down = False

    await service.sees("second")
    assert answers(service) == ["first", "second"]


async def test_an_edit_is_answered_anew_but_never_runs_a_command_twice(chatting, service, home):
    chatting.model.script = echo
    said = service.say("rewrite: Fridya")
    await service.sees("Fridya")
    service.edit(said, "rewrite: Friday")
    await service.sees("Friday")

    command = service.say("/remind in 2 hours stretch")
    await service.sees("stretch")
    service.edit(command, "/remind in 3 hours stretch")
    await service.sees("carried out already")
    assert answers(service) == ["Fridya", "Friday"] and len(stored(home, "SELECT 1 FROM schedules")) == 1

    await chatting.wait(hours=2)
    await service.until(lambda: sum("stretch" in sent.text for sent in service.sent) == 2)


async def test_a_thumb_on_a_thought_counts_until_it_is_taken_back(chatting, service, home):
    await share_a_thought(chatting, service.name)
    thought = await service.sees("Tides turn")
    await service.until(lambda: stored(home, "SELECT 1 FROM thoughts WHERE shared IS NOT NULL"))

    service.react(thought.id, "👎")
    await service.until(lambda: stored(home, "SELECT valence FROM thoughts") == [("dislike",)])
    service.react(thought.id, "👎", remove=True)
    await service.until(lambda: stored(home, "SELECT valence FROM thoughts") == [(None,)])


async def test_an_approval_is_the_owners_alone_and_the_first_answer_counts(chatting, service):
    async def request(text):
        asking = asyncio.create_task(chatting.services.approver.ask(text))
        return asking, await service.sees(text)

    asking, first = await request("Delete *.log in ~/old <now>")
    service.decide(first, True, stranger=True)
    service.decide(first, False)
    service.decide(first, True)
    assert await asking is False

    asking, second = await request("Open example.org")
    service.decide(first, True)
    service.say("/commands reset")
    await service.sees("fresh conversation")
    assert not asking.done()
    service.decide(second, True)
    assert await asking is True
    await service.until(lambda: not second.buttons and any("Approved" in sent.text for sent in service.sent))

    asking, _ = await request("Open example.net")
    service.say("No.")
    assert await asking is False and not chatting.model.chats


async def test_what_is_forgotten_is_not_stored_even_when_the_service_delivers_it_again(chatting, service, home):
    said = service.say("/remember I collect zarquonite")
    await service.sees("Remembered")
    service.say("/forget zarquonite")
    service.say("/forget yes")
    await service.sees("Erased")
    service.repeat(said)
    service.say("/like kites")
    await service.sees("kites")

    assert not any(b"zarquon" in file.read_bytes() for file in home.rglob("*") if file.is_file())


async def test_files_are_read_and_a_photo_needs_a_vision_model(chatting, service):
    chatting.model.script = lambda body: plan("search", "ferry") if is_plan(body) else "The ferry leaves at 07:40 [1]."
    service.say("When does the ferry leave?", file=File("trip.txt", "text/plain", b"The ferry leaves at 07:40."))
    assert "trip.txt" in (await service.sees("07:40")).text

    service.say("", file=File("cat.png", "image/png", PICTURE))
    await service.sees("LLM_VISION_MODEL")
    service.say("", file=File("huge.pdf", "application/pdf", b"%PDF-", claimed_size=900_000_000))
    await service.sees("20 MB")
    assert not chatting.searxng.queries


async def test_ask_on_signal_follow_up_on_discord_react_on_telegram(world, home):
    with ExitStack() as stack:
        signal, discord, telegram = (stack.enter_context(stand_in(name)) for name in STAND_INS)
        await connect(world, signal, discord, telegram)
        await world.say("/profile Ada, London")
        lighthouse(world)

        signal.say("How tall is the Skerry lighthouse?")
        await signal.sees("41 metres")
        signal.down = True
        signal.disconnect()
        discord.say("and on Sundays?")
        await discord.sees("11:00")
        telegram.say("How tall is the Skerry lighthouse, again?")
        telegram.react((await telegram.sees("41 metres")).id, "👍")
        await telegram.until(lambda: stored(home, "SELECT 1 FROM reactions"))

        history = await world.history(role="assistant", limit=3)
        assert [message["channel"] for message in history] == ["telegram", "discord", "signal"]
        assert stored(home, "SELECT message_id, emoji FROM reactions") == [(history[0]["id"], "👍")]
        assert len(world.searxng.queries) == 2
        assert await world.memory.outbox.destination("last") == "telegram"

        await connect(world, discord, **telegram.settings, CHANNEL_TYPE="discord")
        assert list(world.penny.lines) == ["discord"]
        assert await world.memory.outbox.destination("telegram") == "discord"
        await world.stop()
