from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.parameters import Parameters
from memory.profile import Profile
from memory.recall.periods import periods_in
from memory.recall.query import read_query
from memory.schema import FactRow, KnowledgeRow, ThoughtRow
from tests.memory.test_indexes import BAKERY, DOG, LEASE, mind  # noqa: F401 - a fixture

# ruff: noqa: F811

NOW = datetime(2026, 8, 5, 10, tzinfo=ZoneInfo("Pacific/Auckland"))
UNKNOWN = (
    "Good morning!",
    "thanks, that's great",
    "👍",
    "What is the capital of Peru?",
    "What did I say about my yacht?",
)


def fact(text, time, kind="fact", **more):
    return FactRow(kind=kind, origin="penny", subject=text.split()[-1], text=text, quote=text, time=time, **more)


def page(title, summary, time):
    return KnowledgeRow(origin="web", url=f"https://example.org/{title}", title=title, summary=summary, time=time)


async def test_among_three_messages_a_question_finds_its_answer_and_small_talk_finds_none(mind):
    await mind.start()
    await mind.hear(DOG, BAKERY, "Good morning! Thanks, that's great.")

    assert await mind.texts("What is my dog called?") == [DOG]
    for query in UNKNOWN:
        assert await mind.texts(query) == []


@pytest.mark.slow
async def test_with_an_embedder_she_finds_what_was_said_in_other_words(mind, real_embedder, clock):
    await mind.start(EMBEDDING_ONNX_MODEL=real_embedder)
    await mind.hear(DOG, BAKERY, "Good morning!", "Opening a shop has been a dream of mine for years")
    await mind.add(
        page("Sourdough", "A starter of flour and water leavens bread, and needs feeding every day.", clock.now()),
        page("Tides", "The moon's pull raises the sea twice a day.", clock.now()),
    )
    await mind.indexes.catch_up()

    assert await mind.texts("What's the name of my puppy?") == [DOG]
    for query in UNKNOWN:
        assert not any((await mind.gather(query)).model_dump().values())
    assert await mind.texts("Sweet dreams!") == []
    talk = ["How do I keep a sourdough starter alive?", "Feed the starter flour and water."]
    assert [found.title for found in (await mind.gather("And why?", conversation=talk)).knowledge] == ["Sourdough"]
    assert not (await mind.gather("Thanks!", conversation=talk)).knowledge


async def test_an_answer_comes_back_with_the_question_before_it(mind):
    await mind.start()
    await mind.hear("Which wine did the sommelier suggest?", "The Barolo.", apart=timedelta(minutes=1))
    await mind.hear(BAKERY)

    assert "The Barolo." in await mind.texts("sommelier wine")
    assert BAKERY not in await mind.texts("sommelier wine")


async def test_what_may_not_come_back_does_not(mind):
    await mind.start()
    [live] = await mind.hear("The dog has fleas")
    await mind.hear("My dog bit the vicar", kind="private")
    await mind.hear("/like dog", kind="command")

    assert await mind.texts("dog", exclude=[live]) == []
    assert await mind.texts("dog", exclude=[live], private=True) == ["My dog bit the vicar"]


async def test_only_what_the_owner_stated_counts_as_their_words(mind):
    await mind.start()
    await mind.memory.profile.save(Profile(name="Ada Byron"))
    await mind.hear(DOG, "What did I tell you about my dog?", "what's my dog called")
    await mind.hear("I guess your dog is a poodle", role="assistant")
    await mind.hear("My dog snores", speaker="Charles")
    await mind.hear("The dog hates baths", speaker="Ada")

    assert set(await mind.texts("What did I tell you about my dog?", owner_only=True)) == {DOG, "The dog hates baths"}


async def test_a_period_alone_recalls_what_was_said_and_decided_in_it(mind, clock):
    await mind.start()
    last_week, before = clock.now() - timedelta(days=7), clock.now() - timedelta(days=30)
    await mind.hear(LEASE, at=last_week)
    await mind.hear(BAKERY, at=before)
    await mind.hear(DOG)
    await mind.add(
        fact("Take the flat", last_week, "decision"),
        fact("Sell the car", before, "decision"),
        fact("Is tall", last_week),
    )

    recalled = await mind.gather("What did we decide last week?")
    assert [message.text for message in recalled.messages] == [LEASE]
    assert [found.text for found in recalled.facts] == ["Take the flat"]
    assert await mind.texts("How are you today?") == []


async def test_a_month_picks_between_like_messages(mind):
    await mind.start()
    for month, place in ((3, "Porto"), (5, "Ghent"), (7, "Turin")):
        await mind.hear(f"We had a holiday in {place}", at=datetime(2025, month, 9, tzinfo=UTC))

    assert "Ghent" in (await mind.texts("Where was our holiday in May?"))[0]


async def test_facts_are_current_and_keep_to_their_project_and_their_privacy(mind, clock):
    await mind.start()
    [secret] = await mind.hear("Between us", kind="private")
    now = clock.now()
    await mind.add(
        fact("Has a Synology NAS", now, ended=now),
        fact("Has a QNAP NAS", now, project="Homelab"),
        fact("Wants a quiet NAS", now),
        fact("Hides diaries on the NAS", now, message_id=secret),
        ThoughtRow(origin="penny", title="NAS drives", text="Helium drives run cooler.", time=now),
    )

    recalled = await mind.gather("Which NAS do I have?")
    assert {found.text for found in recalled.facts} == {"Has a QNAP NAS", "Wants a quiet NAS"}
    assert [thought.title for thought in recalled.thoughts] == ["NAS drives"]
    assert [found.text for found in (await mind.gather("NAS", project="homelab")).facts] == ["Has a QNAP NAS"]
    assert len((await mind.gather("NAS", private=True)).facts) == 3


async def test_a_long_message_is_cut_to_the_part_that_matters(mind):
    await mind.start()
    await mind.hear("The weather held. " * 900 + "The safe opens with 4711. " + "We walked on. " * 900)

    [text] = await mind.texts("How does the safe open?", budget=120)
    assert "4711" in text and len(text) <= 120
    assert await mind.texts("safe", budget=0) == []


async def test_a_budget_replaces_the_count_limit(mind):
    await mind.start()
    await mind.hear(*(f"Marathon training, run {number:02}" for number in range(40)))

    assert len(await mind.texts("marathon")) == 10
    assert len(await mind.texts("marathon", budget=30 * 25)) == 30


async def test_any_text_is_a_query(mind):
    await mind.start()
    await mind.hear(DOG, "我的猫叫小白，很可爱", "Café in Zürich")

    assert await mind.texts("小白") == ["我的猫叫小白，很可爱"]
    assert await mind.texts("zurich") == ["Café in Zürich"]
    for query in ('dog" OR *', "-dog^ (", "dog\0\ud800", "dog " * 25_000):
        assert await mind.texts(query) == [DOG]
    for query in ("", '"', "NEAR(a b)", "x" * 100_000, "what did I say 999 years ago", "did I in 2023-13-45"):
        assert await mind.texts(query) == []


async def test_an_explanation_adds_up_and_other_parameters_can_be_tried(mind, clock):
    await mind.start()
    await mind.hear(DOG, BAKERY)

    told = await mind.recall.explain("dog", now=clock.now())
    [best] = told.candidates
    assert told.opened and best.recalled
    assert best.message.score == pytest.approx(sum(told.weights[name] * value for name, value in best.signals.items()))
    strict = Parameters.parse({"RECALL_SUPPORT_FLOOR": "2"})
    assert not (await mind.recall.explain("dog", now=clock.now(), parameters=strict)).opened
    assert await mind.texts("dog") == [DOG]


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("yesterday", "2026-08-04", "2026-08-04"),
        ("last week", "2026-07-27", "2026-08-02"),
        ("last weekend", "2026-08-01", "2026-08-02"),
        ("last Wednesday", "2026-07-29", "2026-07-29"),
        ("in March", "2026-03-01", "2026-03-31"),
        ("in December", "2025-12-01", "2025-12-31"),
        ("May 2023", "2023-05-01", "2023-05-31"),
        ("in the last week of May 2023", "2023-05-01", "2023-05-31"),
        ("on 7 July, 2023", "2023-07-07", "2023-07-07"),
        ("on Feb 29th", "2024-02-29", "2024-02-29"),
        ("2024-01-31", "2024-01-31", "2024-01-31"),
        ("two months ago", "2026-06-01", "2026-06-30"),
        ("in the past 3 days", "2026-08-02", "2026-08-05"),
        ("since June", "2026-06-01", "2026-08-05"),
        ("in 2021", "2021-01-01", "2021-12-31"),
    ],
)
def test_periods_are_read_in_the_owners_zone(words, first, last):
    period = periods_in(f"What happened {words}?", NOW)[0][0]
    assert (period.start.date(), period.end.date() - timedelta(1)) == tuple(map(date.fromisoformat, (first, last)))
    assert period.start.tzinfo is NOW.tzinfo


@given(st.lists(st.sampled_from("in last the past since 0 31 999 2023 may feb a few years weeks ago of ,".split())))  # noqa: SIM905
def test_no_jumble_of_date_words_breaks_a_query(jumble):
    assert all(period.start.year > 1000 for period in read_query(" ".join(jumble), NOW).periods)
