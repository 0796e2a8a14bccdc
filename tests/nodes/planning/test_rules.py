"""The rules that route a message and clear a query."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.profile import Profile
from nodes.planning.dates import period_in, spelled
from nodes.planning.intent import Intent, follows_up, intent_of, own_words
from nodes.planning.lookups import parts_of, weather_place
from nodes.planning.scrub import scrub

WEDNESDAY = date(2026, 8, 5)
ADA = Profile("Ada Will King", "Leeds")

EXAMPLES = {
    Intent.SMALL_TALK: ["hi!", "Good morning Penny, how are you today?", "ok thanks", "👍", "Wie geht's?"],
    Intent.OWN_PAST: [
        "What did we decide about the roof?",
        "what's my dog's name?",
        "Do you remember my plan?",
        "What do I like?",
    ],
    Intent.WRITING: [
        "Can you draft an email to my landlord?",
        "Dear Jo,\nhi.\n\nFix the grammar",
        "make it shorter",
        "Can you make a haiku about rain?",
        "Turn this into bullet points: Dana leaves",
    ],
    Intent.SUMS: ["What is 15% of 80?", "12 x 30"],
    Intent.QUESTION: [
        "When did World War I end?",
        "How do I boil an egg?",
        "Who is the US president",
        "Tell me about Rome",
        "Hi! Who wrote Emma?",
        "What happened between 1914-1918?",
        "Wie hoch ist der Eiffelturm?",
        "Do you need a visa for Vietnam?",
        "Are you allowed to take scissors on a plane?",
        "Have you heard about the Boeing strike?",
        "When did we land on the moon?",
        "What is our solar system called?",
        "What is 9/11?",
        "Wow, how tall is Everest",
        "Well, who wrote Emma?",
    ],
    Intent.KEYWORDS: ["python 3.13 release date", "code of Hammurabi", "Recall notices for Toyota Yaris"],
    Intent.PERSONAL_QUESTION: [
        "My boss shouted at me, what now?",
        "Who owns 020 7946 0958?",
        'Is this rude? "Sarah, the rent is three months late."',
        "Hi Tom, the biopsy came back positive. Can you call Dr Patel?",
        "Should I leave Daniel?",
        "I need a plumber near me",
    ],
    Intent.STATEMENT: [
        "I feel awful",
        "Sarah is pregnant",
        "Do you like jazz?",
        "word " * 100,
        "im pregnant and scared",
        "feeling low today",
        "Mum starts chemo on Monday",
        "Ik heb kanker",
        "that sounds awful",
        "Phew, what a long day in Leeds with Anna.",
        "How kind of Tom!",
        "Anna asked how the scan went",
        "What have you been doing all day?",
    ],
}


@pytest.mark.parametrize(("text", "intent"), [(text, intent) for intent, texts in EXAMPLES.items() for text in texts])
def test_intent(text, intent):
    assert intent_of(text) is intent


def test_follow_ups_are_told_from_new_questions():
    assert all(
        map(
            follows_up, ["and on Sundays?", "How tall is it?", "why?", "halve it", "What about Paris?", "Are you sure?"]
        )
    )
    assert not any(
        map(follows_up, ["Who wrote Emma?", "What's on this weekend?", "Is there a bus to York?", "E coli symptoms"])
    )


def test_a_greeting_is_dropped_and_a_subject_is_not():
    assert own_words("Hey Penny what is a quasar?") == "what is a quasar?"
    assert all(own_words(text) == text for text in ["Great Wall of China", "Hello Kitty creator", "Penny stocks"])


def test_a_question_splits_only_where_each_part_stands_alone():
    assert parts_of("Who wrote Emma? And how tall is Everest?") == ["Who wrote Emma?", "how tall is Everest?"]
    assert len(parts_of("Who wrote Emma and when was it first published?")) == 1


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("What's the weather like in New York this weekend?", "New York"),
        ("Oslo weather tomorrow", "oslo"),
        ("Is it going to rain Saturday?", ""),
        ("What's the weather for the next 3 days?", ""),
        ("Will it rain later?", ""),
        ("What's the temperature of the Sun?", None),
        ("What is the forecast for inflation?", None),
        ("Umbrella Academy", None),
        ("Do I need an umbrella today?", ""),
        ("How do weather balloons work?", None),
        ("What is the boiling temperature of ethanol?", None),
    ],
)
def test_forecasts_are_told_from_questions_about_weather(text, place):
    assert weather_place(text) == place


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("what's on tonight", "5 August 2026"),
        ("this weekend", "8-9 August 2026"),
        ("last week", "27 July - 2 August 2026"),
        ("trains on Friday", "7 August 2026"),
        ("who won on Friday", "31 July 2026"),
        ("next month", "September 2026"),
        ("Who owns USA Today?", None),
        ("is it open on Sundays", None),
    ],
)
def test_relative_dates(text, days):
    period = period_in(text, WEDNESDAY)
    assert (period and spelled(period)) == days


@pytest.mark.parametrize(
    ("query", "cleared"),
    [
        ("reviews of Ada King's Bakery", "reviews of Bakery"),
        ("ada's tax code, will it change", "tax code, will it change"),
        ("refund to ada@example.org or +44 (0)20 7946 0958", "refund to or"),
        ("bank for GB29 NWBK 6016 1331 9268 19", "bank for"),
        ("card 4111-1111-1111-1111 declined", "card declined"),
        ("account number 48213 locked", "account number locked"),
        ("pharmacy near 42 Elm Tree Road LS1 4AP", "pharmacy near"),
        ("who lives in 10 Downing Street", "who lives in Downing Street"),
    ],
)
def test_a_query_is_cleared_of_the_owner(query, cleared):
    assert scrub(query, query, ADA) == cleared


@pytest.mark.parametrize(
    "query",
    [
        "CVE-2024-3094 on 2024-03-29",
        "1,000,000 in 1914-1918",
        "RTX 4090 vs 5090",
        "Books by Stephen King",
        "trains from King's Cross",
        "Who wrote Call Me By Your Name?",
    ],
)
def test_public_numbers_and_names_stay(query):
    assert scrub(query, query, ADA) == query


@given(st.text(max_size=40), st.text(max_size=40))
def test_the_name_never_survives_and_no_text_breaks_the_rules(before, after):
    text = f"{before} Ada {after}"

    assert "Ada" not in scrub(text, text, ADA).split()
    assert isinstance(intent_of(text), Intent) and parts_of(text)
