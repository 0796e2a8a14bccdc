from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from channels.terminal.screen import Screen
from core.errors import InputError
from core.messages import Message, Source
from core.parameters import Parameters
from memory.schema import MessageRow, ThoughtRow
from nodes.notify.pacing import gap
from nodes.notify.recheck import remarks_in
from nodes.notify.rotation import Rotation
from nodes.notify.vetting import flaw
from penny.commands.mute import end_of

NOW = datetime(2026, 10, 24, 15, 0, tzinfo=ZoneInfo("Europe/London"))  # The Saturday before the clocks go back.


def test_quiet_hours_are_taken_as_people_type_them():
    for typed, meant in {
        "10pm-8am": "22:00-08:00",
        "22 - 7": "22:00-07:00",
        "from 9.30 p.m. to 0715": "21:30-07:15",
        "midnight–noon": "00:00-12:00",
        "13:00 until 24:00": "13:00-00:00",
        "1-6": "01:00-06:00",
        "Off": "none",
    }.items():
        assert Parameters.parse({"QUIET_HOURS": typed}).quiet_hours == meant
    for typed in ("22:00", "25-8", "22:60-8", "13pm-8am", "8-8", "10-8", "at night", ""):
        with pytest.raises(InputError, match="QUIET_HOURS"):
            Parameters.parse({"QUIET_HOURS": typed})


def test_a_mute_lasts_as_long_as_was_said():
    for typed, meant in {
        "3d": "27 14:00",
        "for two hours": "24 17:00",
        "1h30m": "24 16:30",
        "half an hour": "24 15:30",
        "a week": "31 14:00",
        "today": "25 00:00",
        "until 9am": "25 09:00",
        "until Monday": "26 00:00",
        "till 2026-10-30": "30 00:00",
    }.items():
        assert f"{end_of(typed, NOW):%d %H:%M}" == meant
    for typed in ("3", "0h", "-1d", "5ms", "999999 years", "until 2020-01-01", "until 2026-13-01", "chess", "1d" * 99):
        with pytest.raises(InputError):
            end_of(typed, NOW)


def test_the_gap_spreads_the_day_and_doubles_up_to_a_week():
    def hours(unanswered, **set_to):
        return gap(Parameters.parse(set_to), unanswered) / timedelta(hours=1)

    assert [hours(n) for n in (0, 1, 2, 3, 6, 7, 5000)] == [3.5, 3.5, 7, 14, 112, 168, 168]
    assert hours(1, NOTIFY_COOLDOWN_MIN="36000") == 10
    assert hours(9, NOTIFY_COOLDOWN_MAX="3600") == 1


def test_topics_rest_by_how_little_they_are_liked():
    def told(topic, valence, days_ago):
        return ThoughtRow(preference_id=topic, valence=valence, shared=NOW - timedelta(days=days_ago))

    def listed(*shared, limit=9):
        waiting = [ThoughtRow(preference_id=topic) for topic in (1, 1, 2, 3, 4)]
        return [each.preference_id for each in Rotation(shared, NOW).shortlist(waiting, limit)]

    assert listed(told(2, "dislike", 2), told(3, None, 2), told(1, "like", 1)) == [4, 3, 1]
    assert listed(told(2, "like", 3), told(1, "like", 0.5), limit=2) == [3, 4]
    assert listed(told(2, "dislike", 13), told(3, "dislike", 1)) == [1, 4]
    assert 2 in listed(*[told(2, "dislike", 13)] * 9, *[told(1, "like", 1)] * 9)


@pytest.mark.parametrize(
    ("title", "fit"),
    [
        ("Error correction in qubits", True),
        ("Oak coffee tables", True),
        ("Error: timed out", False),
        ("404 Not Found", False),
        ("Nothing needs attention", False),
        ("I couldn't find anything", False),
        ("Tables for instant noodles", False),
    ],
)
def test_errors_and_dislikes_are_no_news(title, fit):
    fields = {"text": "So [1].", "sources": [{"url": "https://a.example/x#top"}], "time": NOW}
    thought = ThoughtRow(title=title, seed="coffee tables", preference_id=1, **fields)
    rules = {"now": NOW, "dislikes": ["coffee", "instant noodle"], "private_allowed": False}
    assert (flaw(thought, told=set(), **rules) is None) == fit
    assert flaw(thought, told={"https://a.example/x"}, **rules)


def test_only_news_of_the_owner_calls_for_a_recheck():
    news = ["Signed the lease!", "Now that we have moved in, which broadband is best?", "No more flats please"]
    others = ["thanks", "How tall is Ben Nevis?", "Write a poem about rain", "👍"]
    assert [each.text for each in remarks_in([MessageRow(text=text) for text in news + others])] == news


def test_the_terminal_says_whether_a_message_is_new(capsys):
    now = datetime(2026, 8, 5, 12, tzinfo=UTC)
    source = Source(n=1, url="https://a.example/rig", title="Rigs", quotes=[])
    message = Message(id=1, role="assistant", text="A new rig [1].", time=now, channel="terminal", sources=[source])
    Screen().show_unasked(message, now)
    shown = capsys.readouterr().out
    assert shown.startswith("Penny · ") and source.url in shown
    Screen().show_unasked(message, now + timedelta(days=2))
    assert capsys.readouterr().out.startswith("While you were away · ")
