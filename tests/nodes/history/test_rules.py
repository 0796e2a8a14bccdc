"""The rules that have the last word over the model."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.schema import FactRow
from nodes.history.corrections import corrects, repeats
from nodes.history.leaning import leaning
from nodes.history.likeness import containment, topic_terms
from nodes.history.statements import statements, tidied


def fact(said, day):
    return FactRow(kind="fact", text=tidied(said), quote=said, time=datetime(2026, 1, day, tzinfo=UTC))


@pytest.mark.parametrize(
    ("message", "stated"),
    [
        ("I'm vegan, what should I cook?", ["I'm vegan"]),
        ("Hi! I live in Leeds and my wife is a vet.", ["I live in Leeds", "my wife is a vet."]),
        ("When I travel I take the train.", ["When I travel I take the train."]),
        ("Quick note: I work at Acme.", ["Quick note: I work at Acme."]),
        ("Could you keep your answers short?", ["Could you keep your answers short?"]),
        ("Do I have a dog", []),
        ("If I win, I'll buy a boat.", []),
        ("My sister said I am a doctor.", []),
        ("I keep bees. What do you think of this: I am a pilot.", ["I keep bees."]),
        ("Write a poem about how I love Paris", []),
        ("I am a pilot. " * 100, []),
    ],
)
def test_what_a_message_states(message, stated):
    assert [statement.text for statement in statements(message)] == stated


@given(st.lists(st.sampled_from(["I", "my", "love", "not", ",", ".", "\n", '"', "and", "tea", "?", "#a", "：", "é"])))
def test_a_statement_always_stands_in_its_message(parts):
    message = " ".join(parts)
    assert all(one.text in one.sentence and one.sentence in message for one in statements(message))


@pytest.mark.parametrize(
    ("old", "new", "ends"),
    [
        ("My NAS is a Synology", "my NAS is now a QNAP", True),
        ("my nas is a synology", "actually my nas is a qnap", True),
        ("I live in Leeds", "I moved to York", True),
        ("My sister lives in Rome", "Actually my sister lives in Milan", True),
        ("My favourite colour is red", "My favourite colour is green", True),
        ("I'm vegan", "I'm no longer vegan", True),
        ("I have a car", "I don't have a car any more", True),
        ("My son is called Tom", "Sorry, my son is called Tim", True),
        ("My NAS is a Synology", "My NAS is in the cellar", False),
        ("My NAS is a Synology", "Actually my NAS is noisy", False),
        ("My NAS is a Synology", "My other NAS is a QNAP", False),
        ("My wife is a doctor", "My wife is a vegan", False),
        ("My wife is Anna", "My wife is French", False),
        ("My daughter is 5", "My daughter is 9", False),
        ("I live in Leeds", "My sister lives in Rome", False),
        ("I live in Leeds", "I live in a flat", False),
        ("I have a dog", "I don't have a cat", False),
    ],
)
def test_evident_corrections(old, new, ends):
    assert corrects(fact(new, 2), fact(old, 1)) is ends


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I am a nurse", "I was a nurse"),
        ("I prefer tea to coffee", "I prefer coffee to tea"),
        ("I know C", "I know C++"),
        ("I take vitamin A", "I take vitamin D"),
        ("My wife's boss is Jo", "My boss's wife is Jo"),
        ("I am a doctor", "I have a doctor"),
    ],
)
def test_similar_words_are_no_repeat(old, new):
    assert not repeats(new, old)


@pytest.mark.parametrize(
    ("sentence", "topic", "valence"),
    [
        ("I love tea and hate coffee", "coffee", "dislike"),
        ("I love tea, but coffee is awful", "coffee", "dislike"),
        ("I like tea, not coffee", "coffee", "dislike"),
        ("I don't really like jazz", "jazz", "dislike"),
        ("I'm not a big fan of jazz", "jazz", "dislike"),
        ("I can't get enough of jazz", "jazz", "like"),
        ("Jazz is my favourite", "jazz", "like"),
        ("My favourite food is ramen", "ramen", "like"),
        ("I love jazz, blues and soul", "soul", "like"),
        ("I hate jazz, and my NAS is a Synology", "Synology", None),
        ("I prefer tea to coffee", "coffee", None),
        ("I used to love jazz", "jazz", None),
        ("I would like a recipe", "recipe", None),
        ("My kids love jazz", "jazz", None),
        ("I don't hate jazz", "jazz", None),
    ],
)
def test_which_way_a_sentence_leans(sentence, topic, valence):
    assert leaning(sentence, topic) == valence


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Cafés", "cafe", True),
        ("mechanical keyboards", "custom mechanical keyboards", True),
        ("coffee", "coffee grinders", False),
        ("coffee", "iced coffee", False),
        ("dark roast coffee", "light roast coffee", False),
        ("C", "C++", False),
    ],
)
def test_topics_that_are_one(first, second, same):
    assert (containment(topic_terms(first), topic_terms(second)) >= 0.6) is same
