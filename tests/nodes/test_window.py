from datetime import UTC, datetime
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from core.messages import Message
from memory.messages import Exchange
from nodes.window import recent

MOST, TOKENS = 10, 50


def exchange(n, words):
    said = {"time": datetime(2026, 1, 1, tzinfo=UTC), "channel": "api"}
    return Exchange(
        Message(id=2 * n, role="user", text="and", **said),
        Message(id=2 * n + 1, role="assistant", text="the " * (words - 1), **said),
    )


def windows(lengths):
    """What the model sees at each turn, as the numbers of the exchanges."""
    chat, start = [], None
    for n, words in enumerate(lengths):
        chat.append(exchange(n, words))
        shown = recent(chat[-MOST - 1 :], start, MOST, TOKENS)
        start = shown[0].answer.id
        yield [each.answer.id // 2 for each in shown]


def test_history_fills_up_and_is_then_cut_at_once():
    assert [len(shown) for shown in windows([10] * 9)] == [1, 2, 3, 4, 5, 2, 3, 4, 5]
    assert [len(shown) for shown in windows([2] * 18)] == [*range(1, 11), *range(5, 11), 5, 6]


@given(st.lists(st.integers(2, 55), min_size=2, max_size=14))
def test_no_turn_has_much_of_history_to_read_again(lengths):
    for before, shown in pairwise(windows(lengths)):
        last, tokens = before[-1] + 1, sum(lengths[n] for n in shown)
        assert shown == [last] or (shown[-1] == last and tokens <= (TOKENS if shown[:-1] == before else TOKENS * 0.4))
