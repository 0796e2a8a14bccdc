"""Memory by layer, project and date."""

from datetime import UTC, datetime

import pytest

from core.errors import InputError
from core.evidence import Section
from core.models import count_tokens
from memory.schema import FactRow, KnowledgeRow, ThoughtRow
from memory.schema.library import DocumentRow
from nodes.verbs.recall import RECALL
from nodes.verbs.recall.bounds import bounds
from nodes.verbs.recall.speech import asked_for
from nodes.verbs.research import RESEARCH
from nodes.verbs.signatures import signatures
from tests.standins.mail import JmapServer

NOW = datetime(2026, 8, 5, 10, 0, tzinfo=UTC)


async def recalled(penny, **arguments):
    return [(each["kind"], each["text"]) for each in (await penny.do("recall", **arguments))["data"]["results"]]


async def store(penny, *rows):
    await penny.services.indexes.read(lambda session: session.add_all(rows))


def decision(text, project, time):
    return FactRow(kind="decision", origin="owner", subject="", text=text, quote=text, project=project, time=time)


async def test_filters_come_before_the_limit(modelless):
    penny = modelless
    await store(
        penny,
        decision("rent a slow old server in the basement of the shop", "shop", datetime(2026, 2, 1, tzinfo=UTC)),
        *(decision(f"server {number}", "shopping", NOW) for number in range(500)),
    )
    await penny.say("/decide use Postgres because we need JSON #shop")
    await penny.services.indexes.catch_up()
    old = [("decision", "rent a slow old server in the basement of the shop")]

    assert await recalled(penny, query="server", project="#Shop", limit=1) == old
    assert await recalled(penny, query="server", until="2026-02-01", limit=1) == old
    assert await recalled(penny, layers="Decisions", since="after January", until="before March", limit=1) == old
    assert await penny.say("List my decisions for #shop since March") == (
        "The newest in decisions under #shop since 1 March 2026:\n\n"
        "- **5 August 2026**, you decided: use Postgres, because we need JSON"
    )
    assert "There is more" in await penny.say("/recall decisions server")
    assert await penny.say("/recall threads") == "I found nothing in threads."


async def test_each_layer_gives_its_own_and_private_turns_and_earlier_recalls_stay_out(modelless):
    penny = modelless
    for said in ("/profile Ada, London", "My boiler is leaking #house", "/private my boiler is a secret"):
        await penny.say(said)
    await penny.say("/remember my boiler is a Vaillant")
    await penny.say("/like boiler rooms")
    await store(
        penny,
        KnowledgeRow(origin="web", url="https://example.org/b", title="Boilers", summary="They heat.", time=NOW),
        ThoughtRow(origin="penny", title="Boiler grants", text="There is one [1].", time=NOW),
    )
    manual = DocumentRow(
        origin="document", kind="document", source="/m.pdf", title="Manual", digest="1", project="house"
    )
    pages = [Section(place="page 1", text="Welcome."), Section(place="page 2", text="Bleed the *boiler* yearly.")]
    await penny.memory.library.keep(manual, pages)

    first, second = [await penny.say("Search your memory for boiler") for _ in range(2)]

    assert first == second
    assert "in “Manual, page 2”: Bleed the \\*boiler\\* yearly. (#house)" in first
    assert "I thought about “Boiler grants”: There is one." in first
    assert "secret" not in first
    assert "Bleed" not in str(await penny.memory.messages.exchanges(10, private=False))
    assert "you said: My boiler" in await penny.say("recall raw boiler")
    assert await recalled(penny, query="boiler", layers=["raw"]) == [("message", "My boiler is leaking #house")]
    assert {kind for kind, _ in await recalled(penny, layers=["persona"])} == {"profile", "fact", "like"}
    assert {kind for kind, _ in await recalled(penny, layers=["semantic"])} == {"page", "thought"}
    assert sorted(await recalled(penny, project="house")) == [
        ("message", "My boiler is leaking #house"),
        ("passage", "Welcome."),
    ]
    assert await recalled(penny, query="boiler", since="2026-08-05T10:01:00Z") == []
    assert not penny.sent_out

    wrong = [{"layers": ["dreams"]}, {"since": "whenever"}, {"limit": 0}, {"project": "a*"}, {"layers": [1]}]
    assert {(await penny.call("recall", **given)).status_code for given in wrong} == {422}
    assert "FASTMAIL" in await penny.say("Any new mail from Sam?")


async def test_mail_is_searched_beside_memory_only_when_named(world):
    with JmapServer() as jmap:
        await world.start(LLM_API_URL="none", **jmap.settings)
        try:
            await world.say("/decide take the early ferry")
            await world.do("recall", query="ferry")
            assert not jmap.requests

            both = await world.do("recall", query="ferry", layers="decisions, email")

            assert "take the early ferry\n\n**In your mail**" in both["text"]
            assert jmap.requests
            assert (await world.call("recall", query="ferry", layers=["mail"], since="May")).status_code == 422
        finally:
            await world.stop()


@pytest.mark.slow
async def test_semantic_finds_by_meaning_what_raw_does_not(world, real_embedder):
    await world.start(LLM_API_URL="none", EMBEDDING_ONNX_MODEL=real_embedder)
    try:
        for said in ("My dentist says that a back tooth needs a filling.", "I planted tomatoes."):
            await world.say(said)
        await world.services.indexes.catch_up()

        [(_, text)] = await recalled(world, query="dental cavity", layers=["semantic"])
        assert "dentist" in text
        assert await recalled(world, query="dental cavity", layers=["raw"]) == []
    finally:
        await world.stop()


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("2026-03-05", "03-05 00:00", "03-06 00:00"),
        ("March", "03-01 00:00", "04-01 00:00"),
        ("last week", "07-27 00:00", "08-03 00:00"),
        ("Monday", "08-03 00:00", "08-04 00:00"),
        ("3 days ago", "08-02 00:00", "08-03 00:00"),
        ("the last hour", "08-05 09:00", "08-05 09:00"),
        ("2026-03-05T12:00:00+02:00", "03-05 10:00", "03-05 10:00"),
    ],
)
def test_times(text, start, end):
    assert (f"{bounds(text, '', NOW)[0]:%m-%d %H:%M}", f"{bounds('', text, NOW)[1]:%m-%d %H:%M}") == (start, end)


@pytest.mark.parametrize(("since", "until"), [("2026-02-30", ""), ("0001-01-01T00:00+05:00", ""), ("May", "March")])
def test_impossible_times_are_refused(since, until):
    with pytest.raises(InputError):
        bounds(since, until, NOW)


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("recall the road to Paris", {"query": "the road to Paris"}),
        ("Recall everything about boilers in May.", {"query": "boilers", "since": "May", "until": "May"}),
        ("recall boiler from March to May", {"query": "boiler", "since": "March", "until": "May"}),
        ("recall boiler in the last 3 days", {"query": "boiler", "since": "the last 3 days"}),
        ("show me my open threads before June", {"query": "", "layers": ["open threads"], "until": "before June"}),
        ("list our decisions about hosting #shop", {"query": "hosting", "layers": ["decisions"], "project": "shop"}),
        ("recall boiler 3 days ago", {"query": "boiler", "since": "3 days ago", "until": "3 days ago"}),
        ("recall boiler from 2 hours ago", {"query": "boiler", "since": "2 hours ago"}),
        ("recall boiler between March and May", {"query": "boiler", "since": "March", "until": "May"}),
        ("recall boiler after March", {"query": "boiler", "since": "after March"}),
        ("recall my dentist's name?", None),
        ("recall a sent email in Outlook", None),
        ("Recall notices for Toyota Yaris", None),
        ("recall vs precision", None),
        ("Recall Toyota Yaris 2021", None),
        ("recall my tax return 2021", {"query": "my tax return 2021"}),
        ("recall what my NAS is?", None),
        ("What did I decide about hosting?", None),
        ("show my decisions were right", None),
        ("list my options", None),
    ],
)
def test_only_explicit_requests_are_heard(text, arguments):
    assert asked_for(text, NOW) == arguments


def test_the_signatures_keep_to_their_shares():
    assert count_tokens(signatures([RECALL])) <= 80
    assert count_tokens(signatures([RESEARCH])) <= 55
