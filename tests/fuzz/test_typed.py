"""What the owner types is read, or refused in words of our own."""

from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.domains import domain_in
from core.errors import InputError, PennyError
from core.hours import hours_of, spelt_out
from core.messages import checked_text
from memory.profile import Profile
from nodes.state import Situation
from nodes.verbs.journal.days import day_meant
from nodes.verbs.journal.entry import fields_in
from nodes.verbs.monitor.speech import typed_request
from nodes.verbs.monitor.subjects import checked_pace
from nodes.verbs.recall import speech as recall_speech
from nodes.verbs.recall.bounds import bounds
from nodes.verbs.registry import VERBS
from nodes.verbs.research import speech as research_speech
from penny.commands import parse
from tests.fuzz.mutation import brief, spoilt_text
from tools.verbs.gateway import validated
from tools.watching.prices import amount_of
from tools.watching.wanted import checked_wish

NOW = datetime(2026, 8, 5, 10, tzinfo=ZoneInfo("Europe/London"))
SITUATION = Situation(now=NOW, profile=Profile(), history=[], links=[], last_answer="It rains.", last_lookups=[])
ORDERS = {
    "recall": ["What did we talk about on 3 March 2025?", "search your memory for boats since 2 weeks ago"],
    "research": ["Research heat pumps in depth, with 5 sources", "do a deep dive on tides"],
    "ingest": ["ingest ~/notes/boat.md under #boat", "add https://a.example/b to the library"],
    "monitor": ["watch https://a.example/b every 2 hours", "tell me when https://a.example/b drops below $1,200.50"],
    "journal": ["log mood 4, energy 3/5, win: ran 5 km", "show my journal for 3 March"],
    "produce": ["draw a picture of a boat, 512x512", "make a video about tides with 3 slides and save it to a.mp4"],
    "dispatch": ["open an issue in ada/boat: The oar is loose", "draft an email to ada@a.example saying hello"],
    "notify": ["notify me on telegram: tea is ready", "send me a notification saying tea is ready"],
}


def messages(*valid):
    return spoilt_text(*valid).filter(_is_message).map(checked_text)


def _is_message(text):
    with suppress(InputError):
        return checked_text(text)


@pytest.mark.parametrize("name", VERBS)
@brief
@given(data=st.data())
def test_a_garbled_order_gives_a_verb_arguments_or_a_clear_error(name, data):
    verb = VERBS[name]
    assert any(verb.heard(order, SITUATION) for order in ORDERS[name])
    with suppress(PennyError):
        if heard := verb.heard(data.draw(messages(*ORDERS[name])), SITUATION):
            assert heard.keys() <= verb.arguments.model_fields.keys()
            validated(verb.arguments, heard)


@brief
@given(messages("/Config IDLE_SECONDS 60", "forget about my boat", "remind me in 10 minutes to row", "hi /private"))
def test_a_command_written_out_reads_the_same(text):
    if (command := parse(text)) and text.startswith("/"):
        name, rest = command
        assert text.endswith(rest) and name == name.lower()
    elif command:
        assert parse(f"/{command[0]} x") == (command[0], "x")


@brief
@given(messages("facts boats #sea since 3 March 2025 until 2 days ago", "deep tides 5 sources", "a.example every 2 h"))
def test_what_follows_a_verbs_command_names_only_its_arguments(text):
    readers = {"recall": lambda text: recall_speech.typed(text, NOW), "research": research_speech.typed}
    for name, read in (readers | {"monitor": typed_request}).items():
        with suppress(InputError):
            assert read(text).keys() <= VERBS[name].arguments.model_fields.keys()


@brief
@given(messages("2025-03-04", "3 March 2025", "2 weeks ago", "last monday", "2025-03-04T10:00+01:00", "after 2024"))
def test_a_day_is_never_to_come_and_a_period_never_ends_before_it_starts(text):
    with suppress(InputError):
        assert day_meant(text, NOW) <= NOW.date()
    with suppress(InputError):
        start, end = bounds(text, text, NOW)
        assert not (start and end) or start <= end


@brief
@given(messages("mood 4, energy 3/5, win: ran 5 km; blocker: rain", "Mood: 2.5 and a slow day"))
def test_a_journal_score_is_on_its_scale(text):
    with suppress(InputError):
        fields = fields_in(text)
        assert all(1 <= fields[name] <= 5 for name in ("mood", "energy") if name in fields)


@brief
@given(messages("22:00-07:30", "10pm to 7.30am", "noon-1"))
def test_quiet_hours_spelt_out_are_the_same_hours(text):
    try:
        hours = hours_of(text)
    except ValueError as error:
        assert "int()" not in str(error)
    else:
        assert hours_of(spelt_out(text)) == hours


@brief
@given(messages("every 2 hours", "1.5 days", "below $1,200.50", "under 30 EUR", "back in stock"))
def test_a_pace_is_positive_and_a_wish_is_read_or_refused(text):
    with suppress(InputError):
        assert 0 < checked_pace(text) < float("inf")
    with suppress(InputError):
        assert checked_wish(text)


@brief
@given(st.integers(0, 10**12), st.sampled_from([",.", ".,", " ,", "'."]))
def test_a_price_reads_the_same_in_each_countrys_marks(cents, marks):
    amount = Decimal(cents) / 100
    assert amount_of(f"{amount:,.2f}".translate(str.maketrans(",.", marks))) == amount


@brief
@given(spoilt_text("https://www.a-shop.example.com:8080/b?c", "*.bücher.de", "[::1]", "192.168.1.2"))
def test_a_rules_domain_is_ascii_and_stands_for_itself(text):
    try:
        domain = domain_in(text)
    except InputError:
        return
    assert domain.isascii() and domain_in(domain) == domain
