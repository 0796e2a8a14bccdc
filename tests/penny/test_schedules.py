"""Reminders and scheduled tasks, on a clock that is moved by hand."""

import asyncio
import threading

import pytest

from core.messages import Answer
from memory.outbox import post
from memory.schema import ThoughtRow
from penny.timetable.errands import PAUSES
from tests.household import is_plan, plan, task_of
from tests.standins.model import error

FERRY = "The Skerry ferry gets a new timetable in September."
PIER = "The Skerry north pier reopens after 14 months of repairs."
SEALS = "Volunteers counted 312 seals on Skerry this summer."
NEWS = plan("search", "Skerry news")


async def texts(penny):
    return [message["text"] for message in await penny.unprompted()]


async def next_runs(penny):
    return [each["next_run"] for each in (await penny.api.get("/api/schedules")).json()["schedules"]]


def cited(sentence, number):
    return f"{sentence[:-1]} [{number}]."


async def test_a_reminder_is_asked_about_and_sent_as_written_with_no_model(penny):
    await penny.say("/mute")
    await penny.say("/config BACKGROUND_DAILY_MODEL_CALLS 0")
    assert "When?" in await penny.say("Remind me to drink *water*")
    assert "5am or 5pm" in await penny.say("at 5")
    assert await next_runs(penny) == []
    assert "Today, Wednesday 5 August 2026 at 17:00" in await penny.say("pm")
    assert await penny.say("Which day is 8 August 2026?") == "8 August 2026 is a Saturday."

    await penny.wait(hours=6, minutes=59, seconds=59)
    assert await texts(penny) == []
    await penny.wait(seconds=1)
    await penny.wait(seconds=1)
    assert await texts(penny) == [r"Reminder: drink \*water\*"]
    assert (await next_runs(penny), penny.model.chats, penny.sent_out) == ([], [], [])


async def test_a_wish_that_stays_chat_sets_nothing_and_a_timer_is_not_any_reminder(penny):
    penny.model.script = lambda body: plan("chat") if is_plan(body) else "Sure, I will."
    assert "No reminder is set" in await penny.say("I see the dentist on Friday. Remind me at 9am.")
    assert "No reminder" not in await penny.say("You remind me of my sister on Mondays")

    await penny.say("/remind daily 9am pills")
    assert "cancelled nothing" in await penny.say("stop the timer")
    await penny.say("set a 10 minute timer")
    assert "Cancelled: Time is up" in await penny.say("stop the timer")


async def test_repeats_keep_the_owners_wall_time_and_move_with_them(modelless):
    await modelless.say("/profile Ada, Auckland")
    assert "Thursday 6 August 2026 at 13:00 (Pacific/Auckland)" in await modelless.say("/remind daily at 13:00 lunch")
    await modelless.say("/remind in 3 days call home")
    await modelless.wait(hours=15)
    assert await texts(modelless) == ["Reminder: lunch"]

    await modelless.say("/profile Ada, London")
    assert await next_runs(modelless) == ["2026-08-06T13:00:00+01:00", "2026-08-08T11:00:00+01:00"]

    await modelless.say("/remind on the 6th of each month at 9am rent")
    await modelless.say("/profile Ada, Auckland")
    await modelless.wait(seconds=1)
    assert [text.partition("\n")[0] for text in await texts(modelless)] == ["Reminder: lunch", "Reminder: rent"]


async def test_after_three_days_off_each_arrives_once_marked_late(modelless):
    await modelless.say("remind me to move the car in 20 minutes")
    await modelless.say("/remind daily 11am pills")
    await modelless.stop()
    modelless.clock.advance(days=3)
    await modelless.start(LLM_API_URL="none")
    await modelless.wait(seconds=1)
    await modelless.wait(seconds=1)

    car, pills = await texts(modelless)
    assert car == "Reminder: move the car\n\n_This is late: it was due Wednesday 5 August 2026 at 10:20._"
    assert "late" in pills
    assert await next_runs(modelless) == ["2026-08-08T11:00:00+00:00"]


async def test_listing_cancelling_forgetting_and_refusals(modelless):
    say = modelless.say
    await say("every morning at 8 give me the weather")
    await say("/remind in 1 hour water the ferns")
    await say("/remind in 2 hours water the roses")
    assert "give me the weather · Every day at 08:00" in await say("what reminders do I have?")
    assert "Which one?" in await say("cancel the water reminder")
    assert "Cancelled: give me the weather" in await say("cancel the weather schedule")
    assert "cancelled nothing" in await say("/unschedule 1")
    assert "Cancelled: water the roses" in await say("/unschedule 3")
    await say("/forget ferns --yes")

    assert "too often" in await say("/schedule every second the news")
    assert "cannot be a command" in await say("/schedule daily 9am /forget everything --yes")
    assert "at most 2,000" in await say(f"/remind in 5 minutes {'x' * 2001}")
    assert "couldn't make out" in await say("/schedule every weekday except Friday at 9am news")
    assert "has passed" in await say("/remind today at 9am breakfast")
    assert "nothing is set" in await say("never mind")
    await modelless.wait(days=2)
    assert (await next_runs(modelless), await texts(modelless)) == ([], [])


async def test_the_api_sets_changes_and_cancels(modelless):
    api = modelless.api
    made = (await api.post("/api/schedules", json={"task": "tea", "timing": "daily 4pm", "kind": "reminder"})).json()
    path = f"/api/schedules/{made['id']}"
    assert (await api.put(path, json={"task": "coffee"})).json() == made | {"task": "coffee"}
    assert (await api.put(path, json={"timing": "Mondays at noon"})).json()["next_run"] == "2026-08-10T12:00:00+00:00"
    for timing in ("whenever", "every second", "at 8"):
        assert (await api.put(path, json={"timing": timing})).status_code == 422
    assert [(await api.delete(path)).status_code for _ in range(2)] == [204, 404]


async def test_the_model_reads_what_code_cannot(penny):
    penny.model.queue({"task": "shop", "days": "2026-12-23", "time": "09:00"})
    assert "Wednesday 23 December 2026 at 09:00" in await penny.say(
        "remind me two days before Christmas at 9am to shop"
    )


async def test_a_briefing_stands_apart_can_be_followed_up_and_skips_what_it_said(penny):
    await penny.say("/config BACKGROUND_DAILY_MODEL_CALLS 0")
    await penny.say("hello, my little secret")
    penny.publish("Skerry news", FERRY)
    pier = penny.publish("Skerry news", PIER, "Engineers replaced 40 piles under the pier.", published="2026-08-04")
    await penny.say("/schedule daily 11am Skerry news")
    penny.model.chats.clear()
    penny.model.queue(NEWS, f"- {cited(FERRY, 1)}\n- {cited(PIER, 2)}")
    await penny.wait(hours=1)
    [first] = await penny.unprompted()
    assert first["text"] == f"**Skerry news**\n\n- {cited(FERRY, 1)}\n- {cited(PIER, 2)}"
    assert "secret" not in str(penny.model.chats)

    sent = len(penny.sent_out)
    penny.model.queue("Engineers replaced 40 piles under the pier [1].")
    assert [source["url"] for source in (await penny.ask("expand on the second item"))["sources"]] == [pier]
    assert len(penny.sent_out) == sent

    penny.publish("Skerry news", SEALS)
    penny.model.queue(NEWS, cited(SEALS, 1))
    await penny.wait(days=1)
    assert [story in task_of(penny.model.chats[-1]) for story in (FERRY, PIER, SEALS)] == [False, False, True]
    penny.model.queue(NEWS)
    await penny.wait(days=1)
    assert "nothing new" in (await texts(penny))[-1]


async def test_a_forecast_comes_daily_with_no_model(modelless):
    await modelless.say("/profile Ada, London")
    await modelless.say("every morning at 8 send me the weather")
    for _ in range(2):
        await modelless.wait(days=1)
    assert [[source["kind"] for source in each["sources"]] for each in await modelless.unprompted()] == [
        ["forecast"]
    ] * 2


@pytest.mark.slow
async def test_a_task_waits_out_an_outage_and_tells_of_a_long_one_once(modelless):
    async def outage(tries):
        modelless.searxng.limited = True
        await modelless.wait(days=1)
        for pause in PAUSES[: tries - 1]:
            await modelless.wait(seconds=pause.total_seconds())
        modelless.searxng.limited = False

    modelless.publish("Skerry ferry", FERRY)
    await modelless.say("/config BACKGROUND_DAILY_MODEL_CALLS 0")
    await modelless.say("/schedule daily 9am Skerry ferry timetable")
    await outage(9)
    await outage(5)
    [notice] = await texts(modelless)
    assert "429" in notice
    assert "stays scheduled" in notice

    await modelless.wait(minutes=5)
    assert FERRY in (await texts(modelless))[1]
    await outage(5)
    assert (await texts(modelless))[2:] == [notice]


async def test_a_slow_task_holds_up_no_reminder_and_resumes_after_a_restart(penny):
    penny.publish("Skerry news", FERRY)
    await penny.say("/config BACKGROUND_DAILY_MODEL_CALLS 0")
    await penny.say("/schedule in 1 minute Skerry news")
    await penny.say("/remind in 2 minutes tea")
    writing = threading.Event()
    penny.model.queue(NEWS, lambda _: writing.set() or penny.model.endless())
    waits = [asyncio.create_task(penny.wait(minutes=1))]
    assert await asyncio.to_thread(writing.wait, 20)
    waits.append(asyncio.create_task(penny.wait(minutes=1)))
    await asyncio.wait_for(penny.memory.outbox.bell.until(penny.unprompted), 20)
    for wait in waits:
        wait.cancel()

    await penny.start()
    penny.model.script = lambda body: error(400, "Not loaded yet")
    await penny.wait(seconds=1)
    assert (await texts(penny), len(penny.searxng.queries)) == (["Reminder: tea"], 1)
    penny.model.script = lambda body: NEWS if is_plan(body) else cited(FERRY, 1)
    await penny.wait(seconds=10)
    assert (await texts(penny))[1:] == [f"**Skerry news**\n\n{cited(FERRY, 1)}"]
    assert await penny.memory.runs.unfinished("schedule") == []


async def test_a_task_that_was_cut_short_days_ago_starts_afresh(penny):
    await penny.say("/config BACKGROUND_DAILY_MODEL_CALLS 0")
    await penny.say("/schedule in 1 minute weather in London today")
    writing, forecast = threading.Event(), plan("search", weather="London")
    penny.model.queue(forecast, lambda _: writing.set() or penny.model.endless(), forecast)
    waiting = asyncio.create_task(penny.wait(minutes=1))
    assert await asyncio.to_thread(writing.wait, 20)
    waiting.cancel()
    await penny.stop()

    penny.clock.advance(days=3)
    await penny.start()
    await penny.wait(seconds=1)
    assert "It is Saturday 08 August" in task_of(penny.model.chats[-1])
    await penny.wait(seconds=1)
    assert await penny.memory.runs.unfinished("schedule") == []


async def test_a_thumb_sent_as_a_message_rates_the_thought_before_it(penny):
    def share(session):
        session.add(thought := ThoughtRow(origin="penny", title="Seals", text=SEALS, time=penny.clock.now()))
        session.flush()
        post(session, Answer(text=SEALS), channel="api", run_id="seals", time=thought.time, thought_id=thought.id)

    await penny.memory.database.run(share)
    assert await penny.say("👎") == "Noted: less of that."
    assert await penny.memory.database.run(lambda session: session.get(ThoughtRow, 1).valence) == "dislike"
    assert penny.model.chats == []


async def test_a_course_of_pills_is_snoozed_once_and_ends_on_its_last_day(modelless):
    assert "none to snooze" in await modelless.say("snooze")
    said = await modelless.say("every day at 9pm until Thursday remind me to take the *pills*")
    assert "Every day at 21:00, until Thursday 6 August 2026" in said

    await modelless.wait(hours=11)
    assert "at 21:10" in await modelless.say("snooze")
    assert "at 22:00" in await modelless.say("remind me again in an hour")
    for hours in (0.5, 0.5, 23, 24):
        await modelless.wait(hours=hours)

    assert await texts(modelless) == [r"Reminder: take the \*pills\*"] * 3
    assert (await next_runs(modelless), modelless.sent_out) == ([], [])
