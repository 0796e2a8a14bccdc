"""The journal, from its rules to the conversation."""

import json
import time
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from core.errors import InputError
from core.journal import QUESTIONS
from core.models.tokens import count_tokens
from core.records import current_run
from memory.schema.journal import JournalRow
from nodes.verbs.journal import JOURNAL
from nodes.verbs.journal.days import day_meant
from nodes.verbs.journal.entry import MAX_CHARS, Entry
from nodes.verbs.journal.speech import request_in
from nodes.verbs.signatures import signatures
from penny.commands.interview import is_an_answer
from tests import daemon
from tests.household import plan


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (
            "mood 4, energy 3, win: fixed the gate, blocked by rain. Long walk; slept well.",
            {"mood_score": 4, "energy_score": 3, "wins": ["fixed the gate"], "blockers": ["rain"]}
            | {"note": "Long walk; slept well."},
        ),
        ("Mood:\xa03/5 (tired)\renergy=2", {"mood_score": 3, "mood_text": "tired", "energy_score": 2}),
        ("My mood was 2 today.", {"mood_score": 2, "note": "My mood was 2 today."}),
        ("Wins:\n1. a\n2. b\nBlockers:\n- c\nCalm.", {"wins": ["a", "b"], "blockers": ["c"], "note": "Calm."}),
        ("wins: saw Dr. Lee; ran; tomorrow: call", {"wins": ["saw Dr. Lee", "ran"], "remember_tomorrow": "call"}),
        ("Energy 120 pounds this month", {"note": "Energy 120 pounds this month"}),
        ("Energy 2 hours after lunch was gone", {"note": "Energy 2 hours after lunch was gone"}),
        ("mood as 4\nBlockers: none", {"mood_score": 4}),
        ("The road was blocked by snow", {"note": "The road was blocked by snow"}),
        ({"mood": "4", "energy": "flat", "wins": "a\nb"}, {"mood_score": 4, "energy_text": "flat", "wins": ["a", "b"]}),
    ],
)
def test_an_entry_is_read(text, fields):
    assert Entry.model_validate(text).model_dump(exclude_defaults=True) == fields


@pytest.mark.parametrize("unit", [" ", "mood 4 ", ", ", "a. ", "1", "mood is "])
def test_long_texts_are_read_quickly(unit):
    text, started = (unit * MAX_CHARS)[: MAX_CHARS - 9], time.process_time()
    for start in ("x ", "mood 4 "):
        Entry.model_validate(f"{start}{text}x")
    request_in(f"add {text}")
    assert time.process_time() - started < 1


def test_days_are_the_owners():
    now = datetime(2026, 8, 5, 0, 30, tzinfo=ZoneInfo("Pacific/Auckland"))
    meant = {"": 5, "Yesterday": 4, "monday": 3, "wednesday": 5, "2026-08-01": 1, "2026-08-03T20:00:00Z": 4}
    assert {typed: day_meant(typed, now).day for typed in meant} == meant
    for typed in ("2026-08-06", "2026-02-30", "01/02/2026", "0001-01-01", "soon"):
        with pytest.raises(InputError):
            day_meant(typed, now)


def test_plain_requests_are_heard_and_no_others():
    heard = {
        "add to my journal: a good day": ("write", ""),
        "Add to my diary for yesterday that I swam": ("write", "yesterday"),
        "journal: mood 3": ("write", ""),
        "log my mood as 4": ("write", ""),
        "put “slept badly” in my journal": ("write", ""),
        "what did I write in my journal on Monday?": ("read", "Monday"),
        "show me yesterday's journal": ("read", "yesterday"),
        "how has my mood been this month?": ("trends", ""),
        "how has my energy been this week?": ("review", ""),
        "weekly review": ("review", ""),
    }
    assert {text: (request_in(text)["action"], request_in(text)["date"]) for text in heard} == heard
    others = ["what is a journal", "what is a weekly review?", "Journal of Physics impact factor", "energy trends"]
    others += ["add that to my journal", "write a journal entry for a pirate", "how is the mood in Paris?"]
    others += ["For my diary, which pen is best?", "what is the journal entry?", "log my energy 120 kWh"]
    assert [text for text in others if request_in(text)] == []
    assert count_tokens(signatures([JOURNAL])) <= 125


def test_answers_are_told_from_questions():
    assert all(map(is_an_answer, ["Worked out how the boiler works", "maybe 3?", "How tired I was", "Did the tax"]))
    assert not any(map(is_an_answer, ["How tall is Ben Nevis?", "what's the time", "can you help", "/private hi"]))
    assert not is_an_answer("remind me at 5pm to call Mum")
    for answer in ("4, calm", "I'd say 4ish, calm", "Four, calm", "calm, so a 4"):
        assert QUESTIONS[2].read(answer) == {"mood_score": 4, "mood_text": "calm"}
    assert QUESTIONS[1].read("Nothing really.") == {}
    with pytest.raises(InputError):
        QUESTIONS[2].read("3-4")
    assert QUESTIONS[2].read("so-so") == {"mood_text": "so-so"}


async def test_days_add_up_to_trends_and_a_review(modelless):
    penny = modelless
    assert "no entry" in (await penny.do("journal", action="trends"))["text"]
    for day, mood, blocker in (("07-06", 5, "x"), ("07-24", 1, "Flaky tests"), ("07-29", 2, "the flaky test")):
        await penny.do("journal", action="write", date=f"2026-{day}", entry={"mood_score": mood, "blockers": [blocker]})
    await penny.do("journal", action="write", date="2026-07-30", entry={"mood_score": 4, "weekly_review_flag": True})
    await penny.do("journal", action="write", date="yesterday", entry="win: a *big* one")
    await penny.do("journal", action="WRITE", entry={"wins": ["gate"], "mood_score": 2, "project": "garden"})
    await penny.say("/journal mood 5, win: fence")

    today = await penny.do("journal", action="read")
    assert today["data"]["entry"].items() >= {"wins": ["gate", "fence"], "mood_score": 5, "energy_score": None}.items()
    assert "Mood: 5 of 5 (earlier 2)" in today["text"]
    trends = (await penny.do("journal", action="trends"))["data"]
    assert trends["mood"] == {"average": 3.0, "days": 4, "direction": "rising"}
    assert trends["energy"]["average"] is None
    assert trends["recurring_blockers"] == [{"text": "Flaky tests", "days": 2}]
    review = await penny.say("weekly review")
    assert "4.5 of 5 on average, up from 1.5 the week before" in review
    assert "- a \\*big\\* one" in review
    assert "laky" not in review

    page = (await penny.api.get("/api/journal", params={"limit": 2, "before": "2026-08-05"})).json()
    assert ([day["date"] for day in page["days"]], page["older"]) == (["2026-08-04", "2026-07-30"], "2026-07-30")
    for entry in ({"mood_score": 6}, {"mood_score": True}, "mood 7/10", " ", {}, {"vibe": 1}, 5, "x" * 20_001):
        assert (await penny.call("journal", action="write", entry=entry)).status_code in (400, 413, 422), entry
    assert "/journal [TEXT" in await penny.say("/journal help")
    assert await penny.say("/journal week") == review
    assert (await penny.do("journal", action="read"))["data"] == today["data"]

    current_run.set("resumed")
    for _ in range(2):
        await penny.memory.journal.add(JournalRow(day=date(2020, 1, 1), origin="owner", **Entry().model_dump()))
    assert len(await penny.memory.journal.between(date(2020, 1, 1), date(2020, 1, 1))) == 1


async def test_nothing_of_it_reaches_a_later_prompt_a_search_or_the_history_graph(penny):
    assert "Added" in await penny.say("Hey Penny, add to my journal: quarrelled with Zebedee")
    assert "1 to 5" in await penny.say("add to my journal: Zebedee again, mood 9")
    assert "Added" in await penny.say("/private journal: Zebedee rang")
    for text in ("let's journal", "made up with Zebedee", "done", "show my journal"):
        reply = await penny.say(text)
    assert reply.count("Zebedee") == 3
    assert penny.model.chats == []

    written = {"action": "write", "entry": {"note": "Zebedee left"}}
    penny.model.queue(plan("act"), {"verb": "journal"}, written)
    assert "Added" in await penny.say("I'd like my day book to say Zebedee left")
    assert await penny.memory.backlog.count() == 0

    penny.model.requests.clear()
    penny.model.queue(plan("search", "tide times"))
    await penny.say("When is high tide?")
    assert penny.searxng.requests
    assert "Zebedee" not in repr([penny.model.requests, penny.sent_out])


async def test_the_questions_survive_a_restart_and_midnight_and_give_way(modelless):
    penny = modelless

    async def say(text):
        return await penny.say(text, channel="terminal")

    penny.clock.time = datetime(2026, 8, 5, 23, 50, tzinfo=UTC)
    assert "What went well" in await say("/journal")
    assert "in your way" in await say("Fixed the gate; swam")
    assert "Added" in await penny.say("/journal yesterday: from another channel")
    await penny.start(LLM_API_URL="none")
    penny.clock.advance(minutes=20)
    assert "mood" in await say("skip")
    assert "3/5" in await say("8")
    await say("4 calm")
    await say("skip")
    saved = await say("Remember that the bins go out")
    assert all(part in saved for part in ("5 August", "Fixed the gate; swam", "4 of 5, calm", "bins"))
    assert "Energy" not in saved

    await penny.say("/journal")
    await penny.say("Baked bread")
    interrupted = await penny.say("How tall is Ben Nevis?")
    assert "stopped the journal" in interrupted
    await penny.say("/journal")
    assert "Nothing is waiting" in await penny.say("/digest")
    await penny.say("/journal")
    assert "nothing was written" in await penny.say("never mind")
    await penny.say("/journal")
    assert "nothing was written" in await penny.say("/cancel")
    assert await penny.say("/cancel") == "Nothing is running."
    await penny.say("hello")
    await penny.say("/journal")
    penny.clock.advance(hours=2)
    await penny.say("thanks")
    entry = (await penny.do("journal", action="read"))["data"]["entry"]
    assert (entry["wins"], entry["blockers"]) == (["Baked bread"], [])


async def test_the_reminder_comes_once_on_an_empty_day_and_never_late(modelless):
    penny = modelless
    await penny.wait(hours=11)
    assert await penny.unprompted() == []
    await penny.say("/config JOURNAL_REMINDER 9pm")
    await penny.wait(minutes=1)
    await penny.start(LLM_API_URL="none")
    await penny.wait(minutes=30)
    await penny.wait(hours=-1)
    await penny.wait(hours=1)
    assert len(await penny.unprompted()) == 1
    await penny.wait(hours=12)
    await penny.say("/journal mood 3")
    await penny.wait(hours=12)
    await penny.wait(hours=26)
    assert len(await penny.unprompted()) == 1
    await penny.wait(hours=22)
    assert ["/journal" in message["text"] for message in await penny.unprompted()] == [True, True]


@pytest.mark.slow
def test_penny_log_takes_words_or_a_pipe(home):
    with daemon.serving(home):
        daemon.run("log", "win:", "bread")
        daemon.run("log", stdin="gate\r\nnone\r\n4\r\n2 flat\r\n".encode("utf-16"))
        daemon.run("log", stdin="Café in the sun.\nblocked by rain\n".encode())
        day = json.loads(daemon.run("ask", "/journal read", "--json").stdout)["text"]
    assert all(part in day for part in ("bread; gate", "Mood: 4", "2 of 5, flat", "Blockers: rain", "Café in the sun."))
