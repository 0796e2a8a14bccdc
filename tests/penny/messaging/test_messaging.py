"""What penny/messaging does alike for every service, so one service stands for all."""

import asyncio
import threading

import pytest
from sqlalchemy import event

from memory.deliveries import Deliveries
from penny.cli.notices import report_on
from tests.channels.conftest import connect
from tests.channels.test_contract import echo, stored
from tests.standins.chat import File


def on(name):
    return pytest.mark.parametrize("service", [name], indirect=True)


@on("signal")
async def test_what_was_written_before_she_asked_for_the_profile_is_not_taken_for_it(world, service):
    await connect(world, service)
    world.model.script = echo
    for text in ("rewrite: first", "Good morning", "rewrite: third"):
        service.say(text)
    await service.sees("third")
    service.say("Ada, London")

    assert "Done: first" in (await service.sees("Nice to meet you")).text
    assert "what should I call you" in service.sent[0].text and "couldn't make out" not in service.sent[1].text
    await world.stop()


@on("telegram")
async def test_an_edit_brings_back_nothing_that_was_erased_and_repeats_no_file(chatting, service, home):
    chatting.model.script = echo
    file = service.say("", file=File("huge.pdf", "application/pdf", b"%PDF-", claimed_size=900_000_000))
    forgotten = service.say("rewrite: zarquon")
    await service.sees("zarquon")
    await chatting.say("/forget zarquon --yes")
    service.say("/test")
    tested = service.say("rewrite: zaphod")
    service.say("/test")
    await service.sees("Test mode is off")
    before = len(service.sent)

    for said, text in ((file, ""), (forgotten, "rewrite: zarquon"), (tested, "rewrite: zaphod")):
        service.edit(said, text)
    await service.until(lambda: len(service.sent) >= before + 2)

    assert ["don't keep that message" in sent.text for sent in service.sent[before:]] == [True, True]
    assert not stored(home, "SELECT 1 FROM messages WHERE text LIKE 'rewrite%'")


@on("signal")
async def test_she_stops_typing_once_the_message_is_forgotten(chatting, service):
    release = threading.Event()
    chatting.model.script = lambda body: release.wait(30) and echo(body)
    said = service.say("rewrite: zarquon")
    await service.until(lambda: service.progress)

    await chatting.say("/forget zarquon --yes")
    release.set()

    await service.until(lambda: service.progress[-1] == (said, None))
    assert not service.sent


@on("discord")
async def test_refusals_of_one_part_are_not_held_against_the_next(chatting, service, home):
    chatting.model.script = echo
    chatting.model.queue(" ".join(f"word{number}" for number in range(400)))
    await chatting.say("/config ANSWER_MAX_TOKENS 2000")
    service.faults.extend(["broken"] * 3 + [None] + ["broken"] * 2)
    service.say("rewrite: at length")

    await service.sees("word399")
    assert not service.faults and not any("trouble" in sent.text for sent in service.sent)


@on("signal")
async def test_a_request_that_ended_while_the_channel_was_down_says_so_afterwards(chatting, service):
    asking = asyncio.create_task(chatting.services.approver.ask("Open example.org"))
    prompt = await service.sees("Open example.org")
    service.say("/like kites")
    await service.sees("kites")
    service.down = True
    service.disconnect()
    await service.until(lambda: chatting.penny.lines["signal"].problem)

    chatting.penny.approvals.answer(chatting.penny.approvals.open[0].id, True)
    assert await asking
    service.down = False

    await service.until(lambda: prompt.text.endswith("Approved."))


@on("signal")
async def test_signal_is_found_again_soon_after_an_outage_which_is_told_and_recorded_once(world, service, home, capsys):
    service.down, service.lists_accounts = True, False
    await world.start(**service.settings, CHANNEL_RETRY_SECONDS=50)
    line = world.penny.lines["signal"]
    reporting = asyncio.create_task(report_on(line))
    await service.until(lambda: line.problem)
    service.down = False

    await service.until(line.up.is_set)
    reporting.cancel()
    await world.stop()

    down, up = capsys.readouterr().err.splitlines()
    assert "SIGNAL_API_URL" in down and up == "Signal: connected."
    assert stored(home, "SELECT count(*) FROM ledger") == [(1,)]


@on("telegram")
async def test_an_empty_owner_list_is_named_and_polls_that_return_at_once_are_paced(world, service):
    service.longest_poll = 0
    await world.start(**service.settings | {"TELEGRAM_ALLOWED_PEERS": ""})
    await service.until(world.penny.lines["telegram"].up.is_set)

    def polls():
        return sum(request.path.endswith("getUpdates") for request in service.requests)

    now, before = asyncio.get_running_loop().time, polls()
    began = now()
    await service.until(lambda: polls() >= before + 3)
    assert now() - began > 0.4
    assert "TELEGRAM_ALLOWED_PEERS is empty" in (await world.say("/debug")).replace("\\", "")
    await world.stop()


async def test_the_courier_does_not_go_through_the_history(penny):
    def plan(session):
        asked = []
        event.listen(session.connection(), "before_cursor_execute", lambda *call: asked.append(call[2:4]))
        Deliveries.next.__wrapped__(penny.memory.deliveries, session, "signal")
        query, values = asked[0]
        return [row[3] for row in session.connection().exec_driver_sql(f"EXPLAIN QUERY PLAN {query}", values)]

    assert "INTEGER PRIMARY KEY" in (steps := await penny.memory.database.run(plan))[0], steps
