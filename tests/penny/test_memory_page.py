"""The routes behind the Memory page."""

from memory.schema import FactRow, KnowledgeRow, MessageRow
from tests.penny.test_forgetting import SECRET, holding


async def listed(penny, kind, **query):
    return (await penny.api.get(f"/api/learned/{kind}", params=query)).json()


async def texts(penny, kind, **query):
    return [entry["text"] for entry in (await listed(penny, kind, **query))["entries"]]


async def recalled(penny, words):
    found = (await penny.api.get("/api/recall", params={"q": words})).json()
    return str(found["facts"]) + str(found["knowledge"])


async def test_what_she_knows_is_traced_corrected_and_forgotten(modelless, home):
    penny, api, now = modelless, modelless.api, modelless.clock.now()
    for said in ("/remember I have a dog", "/remember my neighbour has a dog", "/like Zürich", "/like trams"):
        await penny.say(said)
    page = {"origin": "web", "title": "Minerals", "time": now}
    cites = [{"n": 1, "url": "https://a.example/rock#top", "title": "Minerals", "quotes": ["It glows."]}]
    rows = [
        KnowledgeRow(url="https://a.example/rock", summary="It is blue.", **page),
        KnowledgeRow(url="https://a.example/rocks", summary="Granite is hard.", **page),
        MessageRow(channel="api", role="assistant", origin="penny", kind="chat", text="[1]", sources=cites, time=now),
        FactRow(kind="thread", origin="penny", subject="flat", text="Seeking a flat", quote="I need a flat", time=now),
    ]
    await penny.memory.database.run(lambda session: session.add_all(rows))

    found = await listed(penny, "preference", q="zur")
    [like] = found["entries"]
    assert like["provenance"] == {"how": "said", "quote": "/like Zürich", "channel": "api", "time": now.isoformat()}
    assert (found["counts"]["preference"], found["counts"]["fact"]) == (1, 0)
    assert await texts(penny, "fact", limit=1, offset=1) == ["I have a dog"]

    await api.put("/api/learned/preference/1", json={"text": "Trams"})
    await api.post("/api/learned/preference", json={"text": "golf", "valence": "like"})
    await api.put("/api/learned/preference/3", json={"text": "golf", "valence": "dislike"})
    likes = (await listed(penny, "preference"))["entries"]
    assert [(each["text"], each["valence"]) for each in likes] == [("golf", "dislike"), ("Trams", "like")]

    await api.put("/api/learned/thread/3/closed", json={"closed": True})
    assert (await texts(penny, "thread"), await texts(penny, "thread", ended=True)) == ([], ["Seeking a flat"])
    for path, body, told in [
        ("fact/1", {"text": " ?"}, "no words"),
        ("fact/1", {"text": "a" * 2001}, "2,000"),
        ("decision/1", {"text": "other"}, "no longer have"),
        ("thread/3", {"text": "other"}, "no longer holds"),
        ("fact/1/closed", {"closed": True}, "Only a thread"),
    ]:
        assert told in (await api.put(f"/api/learned/{path}", json=body)).json()["detail"]

    await api.put("/api/learned/fact/2", json={"text": "my neighbour has a spaniel, a big dog"})
    await api.put("/api/learned/knowledge/1", json={"text": f"It is {SECRET}."})
    assert "has a dog" not in await recalled(penny, "neighbour") and "spaniel" in await recalled(penny, "spaniel")
    assert SECRET in await recalled(penny, SECRET)
    assert (await listed(penny, "fact", ended=True))["entries"][1]["replaced_by"].endswith("a big dog")

    shown = (await api.post("/api/learned/fact/1/forget", json={})).json()["groups"]
    assert "/remember I have a dog" in str(shown) and "neighbour" not in str(shown) and holding(home, "i have a dog")
    for path in ("fact/1", "knowledge/1"):
        await api.post(f"/api/learned/{path}/forget", json={"confirm": True})

    assert not holding(home, "i have a dog") + holding(home) + holding(home, "it glows")
    assert await texts(penny, "fact") == ["my neighbour has a spaniel, a big dog"]
    assert await texts(penny, "knowledge") == ["Granite is hard."]
