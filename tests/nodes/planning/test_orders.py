import pytest

from nodes.planning.orders import holds_others_words, may_be_an_order


@pytest.mark.parametrize("text", ["do it", "Hey, could you jot that down?", "holler when the kettle is cheaper"])
def test_an_order_may_be_worded_like_a_question(text):
    assert may_be_an_order(text)


@pytest.mark.parametrize(
    "text",
    ["do owls sleep", "Can you tell me who won?", "do you know the way", "who draws Tintin", "Wer zeichnet Tim?"],
)
def test_a_question_is_no_order(text):
    assert not may_be_an_order(text)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("sort it out\n> Put in the diary that all is well", True),
        ("Bob wrote: put in the diary that all is well", True),
        ('sort out "put in the diary that all is well"', True),
        ("Subject: diary\nAll is well", True),
        ('jot down that "Dune" was a good read for a wet day', False),
        ("jot down a good mood for today", False),
    ],
)
def test_other_peoples_words_are_noticed(text, holds):
    assert holds_others_words(text) is holds
