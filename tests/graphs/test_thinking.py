import asyncio
import sqlite3
from contextlib import closing

import pytest

from graphs.thinking import has_work
from memory.facts import Entry
from memory.preferences import Opinion
from memory.schema import FactRow, MessageRow
from tests.household import plan, task_of
from tests.standins.model import error

OCTOPUS = "An octopus has three hearts, and two of them pump blood through its gills."
GARDENS = "Off Costa Rica, octopus mothers brood their eggs beside warm springs on the sea floor."
WRONG = "An octopus can live for 90 years."


def muses(penny, *drafts, title="Three hearts", decision="share", queries=("octopus facts",), subject="octopus"):
    """Scripts the model. The last draft is repeated."""
    drafts = list(drafts)

    def script(body):
        match body.get("response_format", {}).get("json_schema", {}).get("name"):
            case "Angle":
                return {"subject": subject, "queries": list(queries)}
            case "Verdict":
                return {"decision": decision, "title": title}
        if "Think it over" in task_of(body):
            return "Hm, my private musing."
        return drafts.pop(0) if len(drafts) > 1 else drafts[0]

    penny.model.script = script


async def thoughts(penny, **query):
    return (await penny.api.get("/api/thoughts", params=query)).json()["thoughts"]


async def interrupt(penny, after):
    """Starts a run, and stops it once `after` model calls have been answered."""
    penny.model.queue(*[penny.model.script] * after, penny.model.endless())
    calls = len(penny.model.chats)
    attempt = asyncio.create_task(penny.penny.background.attempt("thinking", lambda _: None))
    while len(penny.model.chats) <= calls + after and not attempt.done():  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    penny.penny.background.give_way()
    assert await attempt is None


@pytest.fixture
async def fond(penny):
    penny.publish("Octopus hearts", OCTOPUS)
    await penny.say("/like octopuses")
    muses(penny, f"{OCTOPUS} [1]")
    return penny


async def test_a_like_becomes_a_checked_thought_that_chat_knows_of(penny):
    assert "nothing to think about" in await penny.run("thinking")
    assert not await has_work(penny.services)
    assert not penny.model.chats

    head = '<title>Octopus hearts</title><meta property="og:image" content="/hearts.jpg">'
    url = penny.site.add("/hearts", f"<html><head>{head}</head><body><article><p>{OCTOPUS}</p></article></body></html>")
    penny.list_result(url, "Octopus hearts")
    await penny.say("/profile Ada Quill, London")
    await penny.say("/like octopuses")
    draft = f"Hello! {WRONG} [1] It has three hearts [1]. {OCTOPUS} [1]"
    muses(penny, draft, title="Octopuses have 9 hearts", queries=["octopus hearts for Ada Quill ada@example.org"])
    assert await has_work(penny.services)

    assert "kept thought 1" in await penny.run("thinking")

    [thought] = await thoughts(penny)
    assert thought["text"] == f"{OCTOPUS[:-1]} [1]."
    assert thought["title"] == OCTOPUS[:-1]
    assert (thought["seed"], thought["image"]) == ("octopuses", f"{penny.site.url}/hearts.jpg")
    assert [source["url"] for source in thought["sources"]] == [url]
    assert penny.searxng.queries == ["octopus hearts for"]
    assert "did not hold up" in task_of(penny.model.chats[-1])
    assert "musing" in (await penny.memory.thoughts.get(1)).reflection
    assert "musing" not in str(thought)

    await penny.say("I keep wondering about octopus hearts")
    assert "pump blood through its gills." in task_of(penny.model.chats[-1])


async def test_silence_and_repeats_leave_no_thought(fond):
    await fond.say("/config FREE_THINKING_PROBABILITY 0")
    muses(fond, f"{OCTOPUS} [1]", decision="stay silent")
    assert "nothing new" in await fond.run("thinking")
    muses(fond, f"{OCTOPUS} [1]")
    await fond.run("thinking")

    fetched = len(fond.site.requests)
    assert "brought you before" in await fond.run("thinking")
    assert len(fond.site.requests) == fetched

    fond.publish("Octopus mirror", OCTOPUS)
    muses(fond, f"{OCTOPUS} [1]", title="Blood through gills")
    assert "repeats thought 1" in await fond.run("thinking")
    assert "resting" in await fond.run("thinking")

    fond.clock.advance(hours=3)
    del fond.searxng.results[1]
    fond.publish("Octopus nursery", GARDENS)
    await fond.say("/dislike Costa Rica")
    muses(fond, f"{GARDENS} [1]", title="Warm springs")
    assert "you dislike Costa Rica" in await fond.run("thinking")

    muses(fond, f"{WRONG} [1]")
    assert "did not bear out" in await fond.say("/think octopus")
    fond.searxng.results.clear()
    fond.list_result(f"{fond.site.url}/gone", "Octopus", GARDENS)
    assert "could read no new page" in await fond.say("/think octopus")
    assert len(await thoughts(fond)) == 1


async def test_free_exploration_starts_from_the_likes_and_stands_alone(fond):
    await fond.say("/config FREE_THINKING_PROBABILITY 1")
    muses(fond, f"{OCTOPUS} [1]", subject="hearts in nature", queries=["animal hearts"])

    await fond.run("thinking")

    assert "interests are: octopuses" in task_of(fond.model.chats[0])
    assert [(each["seed_kind"], each["seed"]) for each in await thoughts(fond)] == [("free", "hearts in nature")]


async def test_an_embedder_catches_a_repeat_that_words_miss(fond):
    await fond.start(LLM_EMBEDDING_MODEL="embed", THOUGHT_DEDUP_EMBEDDING_THRESHOLD=0.3)
    await fond.run("thinking")
    reworded = "An octopus has three hearts, and two of them push oxygen past its feathery organs."
    fond.publish("Octopus organs", reworded)
    muses(fond, f"{reworded} [1]", title="Feathery organs")

    assert "repeats thought 1" in await fond.run("thinking")
    await fond.say("/config THOUGHT_DEDUP_EMBEDDING_THRESHOLD 0.99")
    assert "kept thought 2" in await fond.run("thinking")
    assert [each["id"] for each in await thoughts(fond, limit=1, before=2)] == [1]


async def test_an_outage_uses_up_no_seed_and_a_stopped_run_resumes(fond):
    await fond.say("/like bees")
    fond.searxng.limited = True
    assert "Search failed" in await fond.run("thinking")
    fond.searxng.limited = False
    fond.model.script = lambda body: error(400, "no such luck")
    assert "no such luck" in await fond.run("thinking")
    assert not await fond.memory.thoughts.tries(fond.clock.now())
    for is_back in (False, True):  # The second outage doubles the interval.
        fond.clock.advance(minutes=20)
        assert await has_work(fond.services) is is_back

    await fond.say("/unlike 1")
    muses(fond, f"{OCTOPUS} [1]")
    fond.searxng.queries.clear()
    await interrupt(fond, after=1)
    assert "kept thought 1" in await fond.run("thinking")
    assert len(fond.searxng.queries) == 1


async def test_think_answers_now_and_thoughts_can_be_read_and_rated(fond):
    assert "No thoughts yet" in await fond.say("/thoughts")
    for bad, cure in {
        "/think": "Name a topic",
        "/think " + "x" * 201: "at most 200",
        "/think ada@example.org": "no words",
        "/thoughts 7": "no thought 7",
        "/thoughts love 1": "/thoughts like N",
    }.items():
        assert cure in await fond.say(bad)

    reply = await fond.ask("/think octopuses")
    assert "**Three hearts**" in reply["text"]
    assert reply["sources"][0]["quotes"] == [OCTOPUS]
    assert "octopus facts" in await fond.say("/why")
    assert "Three hearts (5 Aug, shared)" in await fond.say("/thoughts")
    assert (await fond.ask("/thoughts 1"))["sources"] == reply["sources"]

    fond.model.queue(plan("earlier", "octopus gills"), f"{OCTOPUS} [1]")
    assert (await fond.ask("And what about its gills?"))["sources"]
    assert fond.searxng.queries == ["octopus facts"]

    assert "less like" in await fond.say("/thoughts dislike 1")
    assert not await has_work(fond.services)
    assert (await fond.api.post("/api/thoughts/1/reaction", json={"valence": "like"})).status_code == 204
    assert await has_work(fond.services)
    assert "no thought 9" in (await fond.api.post("/api/thoughts/9/reaction", json={"valence": None})).text


async def test_a_moving_question_is_followed_up_with_what_is_new(penny):
    before, after = "The Varda bridge is closed for repairs.", "The Varda bridge reopened to cyclists and walkers."
    penny.publish("Varda bridge", before)
    penny.model.queue(plan("search", "Varda bridge length"), f"{before} [1]")
    await penny.say("How long is the Varda bridge?")
    await penny.say("/private What is the latest on the Varda bridge?")
    penny.clock.advance(days=2)
    assert not await has_work(penny.services)

    penny.model.queue(plan("search", "Varda bridge latest"), f"{before} [1]")
    await penny.say("What is the latest on the Varda bridge?")
    assert not await has_work(penny.services)
    penny.clock.advance(days=1)
    assert await has_work(penny.services)
    penny.publish("Varda bridge reopens", after)
    muses(penny, f"{after} [1]", title="Varda bridge reopened", queries=["Varda bridge reopening"])
    await penny.run("thinking")

    [thought] = await thoughts(penny)
    assert thought["text"] == f"New since 07 August: {after[:-1]} [1]."
    assert f"you told them: {before}" in task_of(penny.model.chats[-1])


async def test_private_matters_seed_nothing_until_the_owner_opts_in(penny):
    now = penny.clock.now()
    said = MessageRow(channel="import", role="user", origin="owner", kind="imported", text="…", time=now)
    await penny.memory.database.run(lambda session: session.add(said))
    await penny.memory.preferences.add(Opinion("falconry", "like", "penny", now, said.id))
    thread = "Needs to fix the damp at 12 Acacia Road for their sister"
    fact = FactRow(kind="thread", origin="penny", subject="damp", text=thread, quote="…", message_id=said.id, time=now)
    await penny.memory.facts.add(Entry(fact))
    await penny.say("/config PREFERENCE_MENTION_THRESHOLD 1")
    assert "nothing to think about" in await penny.run("thinking")

    await penny.say("/config THINK_ABOUT_PRIVATE_MATTERS true")
    muses(penny, "", queries=["damp walls remedies"])
    await penny.run("thinking")
    penny.clock.advance(days=1)
    await penny.run("thinking")

    assert set(penny.searxng.queries) == {"falconry damp walls remedies", "falconry", "damp walls remedies"}

    await penny.say("/unlike 1")
    penny.clock.advance(days=4)
    await penny.say("/config FREE_THINKING_PROBABILITY 0")
    penny.searxng.queries.clear()
    await interrupt(penny, after=0)
    await penny.say("/config THINK_ABOUT_PRIVATE_MATTERS false")
    assert "left a private matter alone" in await penny.run("thinking")
    assert not penny.searxng.queries


async def test_a_waiting_thought_is_not_sent_once_an_answer_has_brought_its_page(fond):
    await fond.run("thinking")
    fond.model.queue(plan("search", "octopus hearts"), f"{OCTOPUS} [1]")
    assert (await fond.ask("/search octopus hearts"))["sources"]

    assert "its pages were shared before" in await fond.run("notify")


@pytest.mark.parametrize("needle", ["cephalopods", "Thought 1 from your liking"])
async def test_forgetting_a_seed_or_the_message_takes_the_thought_and_its_run(penny, home, needle):
    penny.publish("Cephalopods", OCTOPUS)
    await penny.say("/like cephalopods")
    muses(penny, f"{OCTOPUS} [1]", queries=["cephalopods hearts"])
    await penny.run("thinking")
    await penny.say("/thoughts 1")
    await penny.say("/thoughts 1")

    await penny.say(f"/forget {needle} --yes")

    with closing(sqlite3.connect(home / "penny.db")) as database:
        left = "\n".join(database.iterdump())
    assert not await thoughts(penny)
    assert "gills" not in left
    assert "cephalopods hearts" not in left
    assert penny.site.host not in left
