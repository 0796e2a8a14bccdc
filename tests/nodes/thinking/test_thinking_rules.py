from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from core.parameters import Parameters
from memory.schema import SeedingRow
from memory.thoughts import Earlier
from nodes.thinking.interest import weight
from nodes.thinking.repeats import mentions, says_the_same
from nodes.thinking.rotation import Rotation
from nodes.thinking.state import Seed

NOW = datetime(2026, 8, 5, tzinfo=UTC)
LIKES = [Seed(kind="like", topic=f"topic {n}", preference_id=n) for n in range(1, 7)]
FREE = Seed(kind="free", topic="anything")


def thought(id, like, time=NOW, **changes):
    kind = "like" if like else "free"
    return replace(Earlier(id, "", "", time, kind, "", like, None, None, None, None, None), **changes)


def tried(seed, time=NOW):
    return SeedingRow(kind=seed.kind, preference_id=seed.preference_id, time=time, outcome="thought")


def test_recent_feedback_counts_more_and_no_topic_is_lost():
    assert weight(["like"]) > weight([]) == 1 > weight([None]) > weight(["dislike"])
    assert weight(["dislike", "like"]) > weight(["like", "dislike"])
    assert 1 / 17 < weight(["dislike"] * 500) < weight(["like"] * 500) < 4.01


@pytest.mark.parametrize("on_the_rest", ["dislike", None])
def test_thumbs_steer_a_month_even_if_thoughts_are_sent_in_plain_order(on_the_rest):
    thoughts, tries, sent = [], [], []
    for hour in range(0, 30 * 24, 2):
        now = NOW + timedelta(hours=hour)
        if seed := Rotation(thoughts, tries, now, Parameters()).next(LIKES, FREE):
            tries.append(tried(seed, now))
            thoughts.append(thought(len(thoughts), seed.preference_id, now))
        if hour % 24 in (10, 14, 18) and (oldest := next((each for each in thoughts if each.waiting), None)):
            valence = "like" if oldest.preference_id in (1, 2) else on_the_rest
            thoughts[oldest.id] = replace(oldest, shared=now, valence=valence)
            sent.append(oldest.preference_id)

    later = Counter(sent[len(sent) // 2 :])
    assert (later[1] + later[2]) / later.total() >= 0.7
    assert set(later) >= {3, 4, 5, 6}


@pytest.mark.parametrize(("share", "free_runs"), [("0", 0), ("0.2", 4), ("1", 20)])
def test_free_exploration_gets_its_share_and_the_likes_take_turns(share, free_runs):
    parameters, tries = Parameters.parse({"FREE_THINKING_PROBABILITY": share}), []
    for _ in range(20):
        tries.append(tried(Rotation([], tries, NOW, parameters).next(LIKES[:4], FREE)))

    counts = Counter(row.preference_id for row in tries)
    assert counts[None] == free_runs
    assert {counts[like] for like in (1, 2, 3, 4)} == {(20 - free_runs) // 4}


def test_a_full_backlog_stops_all_but_a_liked_topic_until_it_goes_stale():
    parameters = Parameters.parse({"MAX_UNNOTIFIED_THOUGHTS": "2"})
    waiting = [thought(1, 3), thought(2, 4)]
    liked = thought(3, 2, shared=NOW, valence="like")

    assert Rotation(waiting, [], NOW, parameters).next(LIKES, FREE) is None
    assert Rotation([*waiting, liked], [], NOW, parameters).next(LIKES, FREE) == LIKES[1].but(displaces=1)
    assert Rotation(waiting, [], NOW + timedelta(days=8), parameters).next(LIKES, FREE) == LIKES[0]


@pytest.mark.parametrize(
    ("old", "new", "repeats"),
    [
        ("Mechanical keyboards get magnetic switches", "Magnetic switches are catching on", True),
        ("Mechanical keyboards of wood", "Silent mechanical keyboards", False),
        ("QMK firmware 3 released", "QMK firmware 4 released", False),
        ("New keycaps", "New switches", False),
    ],
)
def test_which_titles_repeat(old, new, repeats):
    earlier = thought(1, 1, title=old, text="One thing.")
    assert says_the_same("mechanical keyboards", new, "Another matter.", earlier, 0.5) is repeats


def test_a_narrower_like_outranks_a_dislike():
    assert mentions("coffee", "breakfast", ["Coffee comes first"])
    assert not mentions("coffee", "iced coffee", ["Iced coffee in Hanoi"])
