"""The feed's routes, and the pictures behind them."""

import io
from base64 import b64encode
from datetime import timedelta

import pytest
from PIL import Image
from sqlalchemy import insert

from core.messages import Answer
from memory.feed import Feed
from memory.images import Images
from memory.schema import ThoughtRow
from memory.stores import open_memory
from nodes.thinking.rotation import Rotation
from nodes.thinking.state import Seed
from tests.graphs.test_notify import thought
from tests.graphs.test_thinking import OCTOPUS, muses
from tests.household import plan
from tests.standins.server import Response
from tools.reading.thumbnail import LONGEST_SIDE, MAX_BYTES, thumbnail


def picture(size=(1600, 900), kind="JPEG", mode="RGB", **options):
    Image.new(mode, size).save(saved := io.BytesIO(), kind, **options)
    return saved.getvalue()


def publish(penny, name, text):
    head = f'<title>{name}</title><meta property="og:image" content="/{name}.jpg">'
    penny.searxng.results.clear()
    penny.list_result(penny.site.add(f"/{name}", f"<html><head>{head}</head><body><p>{text}</p></body></html>"), name)
    penny.site.add(f"/{name}.jpg", Response(picture(), content_type="image/jpeg"))


async def get(penny, path, **query):
    return (await penny.api.get(f"/api/thoughts/{path}", params=query)).json()


async def titles(penny, **query):
    return [card["title"] for card in (await get(penny, "feed", **query))["cards"]]


async def test_a_thought_is_read_talked_about_and_forgotten_and_no_site_hears_of_it(penny, home):
    publish(penny, "hearts", OCTOPUS)
    await penny.say("/like octopuses")
    muses(penny, f"{OCTOPUS} [1]")
    await penny.run("thinking")
    asked = len(penny.sent_out)

    [card] = (await get(penny, "feed"))["cards"]
    assert (card["excerpt"], card["seed"], card["pictured"]) == (OCTOPUS, "octopuses", True)
    served = (await penny.api.get("/api/thoughts/1/image")).content
    assert Image.open(io.BytesIO(served)).size == (LONGEST_SIDE, 675)
    assert await get(penny, "unread") == {"unread": 1}

    await penny.api.post("/api/thoughts/1/read")
    assert (await titles(penny), await titles(penny, shelf="archive")) == ([], ["Three hearts"])
    assert "no unsent thought" in await penny.run("notify")

    talk, again = [(await penny.api.post("/api/thoughts/1/talk")).json() for _ in range(2)]
    [carrier] = await penny.unprompted()
    assert talk == again == {"message_id": carrier["id"], "title": "Three hearts"} and carrier["channel"] == "browser"
    assert (await penny.api.get(f"/api/messages/{carrier['id']}/image")).content == served
    assert len(penny.sent_out) == asked

    penny.clock.advance(hours=7)
    rotation = Rotation(await penny.memory.thoughts.history(), [], penny.clock.now(), penny.services.parameters)
    assert rotation.next([Seed(kind="like", topic="octopuses", preference_id=1)], None), "an ignored topic would rest"

    publish(penny, "light", "The Skerry lighthouse is 41 metres tall.")
    penny.model.queue(plan("search", "Skerry lighthouse"), "The Skerry lighthouse is 41 metres tall. [1]")
    await penny.say("How tall is the Skerry lighthouse?")
    answer = f"/api/messages/{(await penny.history(limit=1))[0]['id']}/image"
    penny.clock.advance(minutes=11)
    assert (await penny.api.get(answer)).status_code == 404, "reading the history fetches nothing"
    penny.clock.advance(minutes=-11)
    assert [(await penny.api.get(answer)).status_code for _ in range(2)] == [200, 200]
    assert [request.path for request in penny.site.requests].count("/light.jpg") == 1

    await penny.say("/forget octopuses --yes")
    assert b"hearts.jpg" not in (home / "penny.db").read_bytes()
    assert [(await penny.api.get(path)).status_code for path in ("/api/thoughts/1/image", answer)] == [404, 200]


async def test_a_long_feed_is_paged_searched_and_cleared_at_the_cost_of_a_short_one(modelless):
    penny, start = modelless, modelless.clock.now()

    async def add(numbers):
        rows = [
            {"origin": "penny", "title": f"Zürich {n}", "text": "100%" if n == 7 else "Text"}
            | {"time": start + timedelta(minutes=n), "withdrawn": "Old." if n % 2 else None}
            for n in numbers
        ]
        await penny.memory.database.run(lambda session: session.execute(insert(ThoughtRow), rows))

    async def steps():
        """What SQLite executes for the first pages and the count, in tens of instructions."""
        taken = []
        raw = await penny.memory.database.run(lambda session: session.connection().connection.driver_connection)
        raw.set_progress_handler(lambda: taken.append(1), 10)
        await titles(penny), await titles(penny, shelf="archive"), await get(penny, "unread")
        raw.set_progress_handler(None, 0)
        return len(taken)

    await penny.services.indexes.aclose()  # Its work on the new rows would be counted.
    await add(range(250))
    few = await steps()
    await add(range(250, 5000))
    assert 0 < await steps() < 1.2 * few

    first = await get(penny, "feed", limit=2)
    assert await titles(penny, limit=2, before=first["next"]) == ["Zürich 4994", "Zürich 4992"]
    assert await titles(penny, shelf="all", q="ZURICH 0%") == ["Zürich 7"]
    await penny.api.post("/api/thoughts/read", json={"up_to": first["next"]})
    assert await titles(penny) == ["Zürich 4998"]
    assert "no thought" in (await get(penny, f"{2**70}"))["detail"]

    embedded = f"data:image/png;base64,{b64encode(picture(kind='PNG')).decode()}"
    for number, image in enumerate([embedded, "data:image/svg+xml,<svg/>", f"{penny.site.url}/a.jpg"], 5001):
        row = ThoughtRow(origin="penny", title="Imported", text="Text", time=start, image=image)
        await penny.memory.database.run(lambda session, row=row: session.add(row))
        status = (await penny.api.get(f"/api/thoughts/{number}/image")).status_code
        assert status == (200 if image == embedded else 404)
    assert not penny.sent_out


async def test_a_sent_thought_that_was_opened_does_not_count_as_unanswered(configure, clock):
    async with open_memory(configure(), {}, clock) as memory:
        for number in (1, 2):
            row = ThoughtRow(origin="penny", title="Tea", text="Oolong", time=clock.now())
            await memory.database.run(lambda session, row=row: session.add(row))
            await memory.notices.send(Answer(text="Oolong"), channel="api", run_id=f"{number}", thought_id=number)
        await Feed(memory.database, clock).read(1)

        assert (await memory.notices.standing("api", clock.now())).unanswered == 1


async def test_the_oldest_pictures_make_room(configure, clock):
    async with open_memory(configure(), {}, clock) as memory:
        images = Images(memory.database, clock, max_bytes=25)
        for url in "abc":
            await images.keep(url, bytes(10), 300)
        await images.keep("d", bytes(10), 300, message_id=7)

        assert [url for url in "abcd" if await images.get(url)] == ["b", "c"]


@pytest.mark.parametrize(
    "content",
    [
        lambda: b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>',
        lambda: b"GIF89a<script>alert(1)</script>",
        lambda: picture()[:2000],
        lambda: picture((6000, 5000), "PNG", "1"),
        lambda: picture() + bytes(MAX_BYTES),
    ],
)
def test_only_a_real_picture_within_the_limits_is_kept(content):
    assert not thumbnail(content()).data


def test_nothing_but_the_pixels_carries_over():
    small = thumbnail(picture((300, 200), comment=b"<script>") + b"<script>")
    assert small.width == 300 and b"<script>" not in small.data


async def test_thumbs_show_on_their_like_and_make_one_of_a_subject_that_she_explored(modelless):
    await modelless.say("/like chess")
    grown = {"seed_kind": "like", "seed": "chess", "preference_id": 1}
    rated = [(grown, "like"), (grown, "dislike"), ({"seed": "moss"}, "like"), ({"seed": "golf"}, "dislike")]
    for seed, valence in rated:
        number = await thought(modelless, "News", **seed)
        for _ in range(2):
            await modelless.api.post(f"/api/thoughts/{number}/reaction", json={"valence": valence})

    entries = (await modelless.api.get("/api/learned/preference")).json()["entries"]
    assert {each["text"]: (each["valence"], each["mentions"], each["thumbs"]) for each in entries} == {
        "chess": ("like", 1, {"like": 1, "dislike": 1}),
        "moss": ("like", 1, {}),
    }
