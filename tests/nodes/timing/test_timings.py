"""From typed words to a time, with no model."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.recurrence import next_after, parted
from nodes.timing.asking import Reworded, believed
from nodes.timing.request import read_request, read_timing
from nodes.timing.speech import spoken_command
from nodes.timing.timing import timing_of
from nodes.timing.wording import described

NOW = datetime(2026, 8, 5, 10, 0, tzinfo=ZoneInfo("Europe/London"))  # A Wednesday.
NEW_YORK = ZoneInfo("America/New_York")

TIMINGS = {
    "in 30 seconds": "08-05 10:00:30",
    "in 1h30m": "08-05 11:30:00",
    "in an hour and a half": "08-05 11:30:00",
    "in twenty-five minutes": "08-05 10:25:00",
    "in 3 days": "08-08 10:00:00",
    "tomorrow at 7.30pm": "08-06 19:30:00",
    "at 9am": "08-06 09:00:00",
    "at 12am": "08-06 00:00:00",
    "tonight at 8": "08-05 20:00:00",
    "tonight at midnight": "08-06 00:00:00",
    "at 5 o'clock this afternoon": "08-05 17:00:00",
    "at quarter to six in the evening": "08-05 17:45:00",
    "on Wednesday at 9am": "08-12 09:00:00",
    "on Aug 8th at 5 p.m.": "08-08 17:00:00",
    "25/12 at 09:00": "12-25 09:00:00",
    "2026-12-25 18:30": "12-25 18:30:00",
    "every weekday 18:00": "08-05 18:00:00 every weekday at 18:00",
    "Mondays at noon": "08-10 12:00:00 every Monday at 12:00",
    "every morning at 8": "08-06 08:00:00 every day at 08:00",
    "daily 9am and 5pm": "08-05 17:00:00 every day at 09:00 and 17:00",
    "every mon, wed and fri at 6:30am": "08-07 06:30:00 every Monday, Wednesday, Friday at 06:30",
    "every other Monday at 9am": "08-10 09:00:00 every 14 days at 09:00",
    "every 90 minutes": "08-05 11:30:00 every 90 minutes",
    "on the 1st of each month at 9am": "09-01 09:00:00 the 1st of each month at 09:00",
    "last Friday of every month at 4pm": "08-28 16:00:00 the last Friday of each month at 16:00",
    "every 3 months on the first Monday of the month at 9am": "09-07 09:00:00 cron 0 9 * 3,6,9,12 1#1",
    "every year on 8 May at 9am": "05-08 09:00:00 every year on 8 May at 09:00",
    "0 9 * * 0": "08-09 09:00:00 every Sunday at 09:00",
    "0 9 * * 1-5": "08-06 09:00:00 every weekday at 09:00",
    "0 9 * * sat-sun": "08-08 09:00:00 every Saturday, Sunday at 09:00",
    "*/15 * * * *": "08-05 10:15:00 cron */15 * * * *",
}
TYPISTS = (
    str,
    str.upper,
    str.title,
    lambda text: text.replace(" ", "\u00a0"),
    lambda text: text.replace(" ", "\u202f "),
    lambda text: text.replace("'", "’").replace("-", "‑"),
    lambda text: f"\ufeff{text.translate(str.maketrans('0123456789:', '０１２３４５６７８９：'))}\t",
)


def shown(said):
    timing = timing_of(said, NOW)
    return f"{timing.first.astimezone(NOW.tzinfo):%m-%d %T} {described(timing.rule) if timing.rule else ''}".strip()


def runs(rule, start, count):
    found = [start]
    for _ in range(count):
        found.append(next_after(rule, found[-1]).astimezone(start.tzinfo))
    return [f"{moment:%m-%d %H:%M %Z}" for moment in found[1:]]


@pytest.mark.parametrize(("timing", "expected"), TIMINGS.items())
def test_a_timing_is_read_before_or_after_the_task_however_it_is_typed(timing, expected):
    for typed in (typist(timing) for typist in TYPISTS):
        for text in (f"{typed} Feed Zoë’s cat", f"{typed}: Feed Zoë’s cat", f"to Feed Zoë’s cat {typed}"):
            request = read_request(text, reminder=True)
            assert (request.task, shown(request.said), request.unread) == ("Feed Zoë’s cat", expected, False), text


@pytest.mark.parametrize(
    ("text", "task", "expected"),
    [
        ("tomorrow to call Ada at 5pm", "call Ada", "08-06 17:00:00"),
        ("at 5pm to call Ada tomorrow", "call Ada", "08-06 17:00:00"),
        ("at 5pm about the exam tomorrow", "the exam tomorrow", "08-05 17:00:00"),
        ("to call Ada at 5pm about the tickets", "call Ada about the tickets", "08-05 17:00:00"),
        ("about the 3pm meeting in 10 minutes", "the 3pm meeting", "08-05 10:10:00"),
        ("to book a table for Friday at 5pm", "book a table for Friday", "08-05 17:00:00"),
        ("about movie night at 7pm", "movie night", "08-05 19:00:00"),
        ("in 5 minutes 3pm meeting", "3pm meeting", "08-05 10:05:00"),
        ("in 10 minutes time to go", "time to go", "08-05 10:10:00"),
        ("in 10 minutes before you go, lock up", "before you go, lock up", "08-05 10:10:00"),
        ("daily 6pm tomorrow is bin day", "tomorrow is bin day", "08-05 18:00:00 every day at 18:00"),
        ("daily 6pm starting tomorrow pills", "pills", "08-06 18:00:00 every day at 18:00"),
        ("10m tea", "tea", "08-05 10:10:00"),
        ("daily 7am morning pages", "morning pages", "08-06 07:00:00 every day at 07:00"),
    ],
)
def test_times_that_belong_to_the_task_stay_in_it(text, task, expected):
    request = read_request(text, reminder=True)
    assert (request.task, shown(request.said)) == (task, expected)


@pytest.mark.parametrize(
    ("timing", "told"),
    [
        ("at 8", "8am or 8pm"),
        ("at 7:30", "7:30am or 7:30pm"),
        ("tomorrow", "what time"),
        ("today at 9am", "has passed"),
        ("2020-01-01 09:00", "has passed"),
        ("in 0 minutes", "has passed"),
        ("at 25:00", "no such time"),
        ("31 February at 9am", "no such date"),
        ("3/4 at 9am", "3 April or 4 March"),
        ("next Friday at 5pm", "7 August or 14 August"),
        ("Friday 8 August 5pm", "is a Saturday"),
        ("in 99999999 years", "10 years"),
        ("every second", "too often"),
        ("every 0 days at 9am", "too often"),
        ("every 0.5 months on the 1st at 9am", "1, 2, 3, 4, 6 or 12 months"),
        ("every 1.5 months on the 1st at 9am", "1, 2, 3, 4, 6 or 12 months"),
        ("0 9 30 2 *", "never comes"),
        ("61 9 * * *", "no valid cron"),
    ],
)
def test_an_unclear_or_impossible_time_is_never_guessed(timing, told):
    with pytest.raises(InputError, match=told):
        timing_of(read_timing(timing), NOW)


@pytest.mark.parametrize(
    "text",
    [
        "every weekday except Friday at 9am to run",
        "two days before Christmas at 9am to shop",
        "to shop the day before 8 May at 9am",
        "daily at 9am until further notice to take pills",
        "at 9am Tokyo time to call",
        "in 2 hours and a bit to call",
        "* * * * * * news",
        "at 5pm or 6pm to call",
        "at 9am on Boxing Day to call",
        "an hour before my flight at 6pm",
        "to stretch every hour on weekdays",
        "in 2 hrs 30 to go",
        "that the meeting is at 3pm",
        "about the Monday 9am meeting",
    ],
)
def test_half_a_timing_is_not_taken_for_the_whole(text):
    request = read_request(text, reminder=True)
    assert request.unread or request.objection


@pytest.mark.parametrize(
    ("text", "is_reminder", "task", "last_day"),
    [
        ("daily at 9am for 5 days to take pills", True, "take pills", date(2026, 8, 10)),
        ("every day until Sunday 9 August at 9pm to call", True, "call", date(2026, 8, 9)),
        ("to stretch every 2 hours until Friday", True, "stretch", date(2026, 8, 7)),
        ("every Monday at 9am to swim until 1 October", True, "swim", date(2026, 10, 1)),
        ("0 9 * * 1-5 for a month Skerry news", False, "Skerry news", date(2026, 9, 5)),
        ("daily 8am weather for the next 3 days", False, "weather for the next 3 days", None),
        ("daily 8am days until 25 December", False, "days until 25 December", None),
    ],
)
def test_a_repeat_can_have_a_last_day(text, is_reminder, task, last_day):
    request = read_request(text, reminder=is_reminder)
    assert (request.task, request.unread, parted(timing_of(request.said, NOW).rule)[1]) == (task, False, last_day)


@pytest.mark.parametrize("end", ["until yesterday", "until 3/4", "until 31 February", "for 999999999 years"])
def test_a_last_day_that_cannot_be_is_refused(end):
    with pytest.raises(InputError, match=r"which day that ends|before it first comes"):
        timing_of(read_timing(f"daily 9am {end}"), NOW)


def test_a_repeated_hour_fires_once_and_a_skipped_one_moves_forward():
    autumn, spring = datetime(2027, 11, 6, 12, tzinfo=NEW_YORK), datetime(2027, 3, 13, 12, tzinfo=NEW_YORK)
    assert runs("30 1 * * *", autumn, 2) == ["11-07 01:30 EDT", "11-08 01:30 EST"]
    assert runs("30 2 * * *", spring, 2) == ["03-14 03:30 EDT", "03-15 02:30 EDT"]
    assert runs("every 2 days at 09:00", spring, 1) == ["03-15 09:00 EDT"]
    assert timing_of(read_timing("in 24 hours"), spring).first - spring.astimezone(UTC) == timedelta(hours=24)


def test_cron_takes_the_day_of_the_month_or_the_weekday():
    assert runs("0 9 13 * 5", NOW, 3) == ["08-07 09:00 BST", "08-13 09:00 BST", "08-14 09:00 BST"]


def test_the_30th_of_each_month_does_not_skip_february():
    rule = timing_of(read_timing("on the 30th of each month at 9am"), NOW).rule
    assert runs(rule, NOW.replace(year=2027, month=2), 2) == ["02-28 09:00 GMT", "03-30 09:00 BST"]


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("Could you remind me to move the car in 20 minutes?", ("remind", "to move the car in 20 minutes")),
        ("In 10 minutes, remind me to stir", ("remind", "In 10 minutes to stir")),
        ("every morning at 8 give me the weather", ("schedule", "every morning at 8 give me the weather")),
        ("send me the news every day at 7am", ("schedule", "send me the news every day at 7am")),
        ("Cancel the weather schedule.", ("unschedule", "the weather schedule")),
        ("What reminders do I have?", ("schedule", "")),
        ("Thanks! I need you to remind me at 5pm to call", ("remind", "at 5pm to call")),
        ("send me a reminder at 5pm to call", ("remind", "at 5pm to call")),
        ("text me at 5pm to call", ("remind", "at 5pm to call")),
        ("nudge me at 5pm about the bins", ("remind", "at 5pm about the bins")),
        ("remind me again in 10 minutes", ("remind", "in 10 minutes")),
        ("set a 10 minute timer", ("remind", "in 10 minute: Time is up")),
        ("I put the pasta on, remind me in 10 minutes", ("remind", "in 10 minutes: I put the pasta on")),
        ("I see the dentist on Friday. Remind me at 9am.", None),
        ("Translate this into French, remind me at 5pm to call", None),
        ("remind me in simple terms how vaccines work", None),
        ("Monday at 9am check-in is required?", None),
        ("brief me on the Monday 9am meeting", None),
        ("find me a yoga class every Tuesday at 6pm", None),
        ("remind me what the capital of Peru is", None),
        ("remind me of the capital of Peru", None),
        ("remind me in which year the war ended", None),
        ("how do I schedule a cron job", None),
        ("give me a stretch to do every morning", None),
        ("give me the weather tomorrow at 9am", None),
        ("Every morning at 8 I go running", None),
        ("delete the schedule table in postgres", None),
        ("send me a message saying hi at 5pm", ("remind", "hi at 5pm")),
        ("send me a message saying hi", None),
    ],
)
def test_plain_speech(text, command):
    assert spoken_command(text) == command


def test_the_model_is_believed_only_where_the_owner_wrote_it():
    def read(text, task="shop", days="2026-12-23", time="09:00"):
        return believed(Reworded(task=task, days=days, time=time), text)

    assert shown(read("two days before Christmas at 9am to shop").said) == "12-23 09:00:00"
    with pytest.raises(InputError, match="9am or 9pm"):
        shown(read("two days before Christmas at 9 to shop").said)
    assert not read("two days before Christmas to shop").said.hours
    assert read("two days before Christmas at 9 to shop", task="buy gifts") is None
    assert read("in a few minutes to shop", days="in 5 minutes", time="") is None


WORDS = sorted({word for timing in TIMINGS for word in timing.split()} | {"0", "99", "1.5", "00", "last", "month", "l"})


@given(st.lists(st.lists(st.sampled_from(WORDS) | st.sampled_from(list(TIMINGS)), max_size=4), max_size=5))
def test_any_jumble_gives_a_time_to_come_or_a_clear_error(jumbles):
    for words in jumbles:
        with suppress(InputError):
            timing = timing_of(read_request(" ".join(words), reminder=True).said, NOW)
            assert timing.first > NOW
            assert not timing.rule or described(timing.rule)
