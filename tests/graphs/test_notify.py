"""What she sends unasked, when, and what she keeps to herself."""

import asyncio
from itertools import count

from graphs import notify
from memory.schema import FactRow, ThoughtRow
from tests.household import task_of
from tests.standins.model import error

_numbers = count(1)
WANTED, OVER = {"verdict": "wanted", "remark": 0}, {"verdict": "over", "remark": 1}


async def add(penny, row):
    await penny.memory.database.run(lambda session: session.add(row))
    return row.id


async def thought(penny, title, like=None, **fields):
    number = next(_numbers)
    if like:
        await penny.say(f"/like {like}")
        [row] = [row for row in await penny.memory.preferences.all() if row.topic == like]
        fields = {"seed_kind": "like", "seed": like, "preference_id": row.id} | fields
    usual = {
        "origin": "penny",
        "title": title,
        "text": f"Finding f{number}a, f{number}b and f{number}c [1].",
        "sources": [{"n": 1, "url": f"https://news.example/{number}", "title": title, "quotes": []}],
        "time": penny.clock.now(),
    }
    return await add(penny, ThoughtRow(**usual | fields))


async def stored(penny, thought_id):
    return await penny.memory.database.run(lambda session: session.get(ThoughtRow, thought_id))


async def react(penny, message, emoji):
    (await penny.api.post(f"/api/messages/{message['id']}/reaction", json={"emoji": emoji})).raise_for_status()


async def chat(penny, text, **fields):
    await penny.say(text, **fields)
    penny.model.chats.clear()
    return (await penny.history(role="user", limit=1))[0]["id"]


async def test_a_thought_arrives_once_with_its_reason_and_a_thumb_rests_its_topic(penny):
    await penny.say("/config BACKGROUND_DAILY_SEARCHES 0")  # No thoughts of her own.
    first = await thought(penny, "A *new* rig", like="sailing [dinghies]")
    await penny.wait(minutes=2)
    [message] = await penny.unprompted()
    assert message["text"].startswith("**A \\*new\\* rig**\n\nFinding")
    assert message["text"].endswith("_Because you like sailing \\[dinghies\\]._")
    assert [source["title"] for source in message["sources"]] == ["A *new* rig"]
    assert "next waits until 13:32" in await penny.run("notify")

    await react(penny, message, "👎🏽")
    assert (await stored(penny, first)).valence == "dislike"
    await thought(penny, "Regatta", like="sailing [dinghies]")
    await penny.wait(hours=24)
    assert "resting" in await penny.run("notify") and not await notify.has_work(penny.services)

    await react(penny, message, None)
    assert (await stored(penny, first)).valence is None
    assert await penny.memory.reactions.to_last_thought("👍") is None  # The reply to /like came between.
    await react(penny, message, "👍")
    assert await penny.run("notify") == "Sent “Regatta” to the api channel."
    for other in ("🤔", "👍👎", "👍 more please", ""):
        assert await penny.memory.reactions.to_last_thought(other) is None
    assert await penny.memory.reactions.to_last_thought("❤️ 👍") == "like"
    assert [row.valence for row in await penny.memory.notices.shared()] == ["like", "like"]
    assert not penny.model.chats


async def test_mute_quiet_hours_the_cap_and_backoff_hold_across_a_restart(penny):
    settings = {"TZ": "Asia/Tokyo", "NOTIFY_DAILY_CAP": 2, "NOTIFY_COOLDOWN_MIN": 60}
    for topic in ("chess", "moss", "kites", "bread"):
        await thought(penny, f"On {topic}", like=topic)
    assert "Saturday 8 August, 10:00" in await penny.say("/mute 3d")
    assert "nothing has changed" in await penny.say("/mute soon")
    await penny.start(**settings)
    assert "muted until Saturday 8 August, 19:00" in await penny.run("notify")
    assert "Unmuted" in await penny.say("/unmute") and "wasn't" in await penny.say("/unmute")
    assert "until you send /unmute" in await penny.say("/mute forever")
    await penny.say("/mute 1h")

    async def after(**span):
        penny.clock.advance(**span)
        return await penny.run("notify")

    assert "Sent" in await after(hours=1)
    assert "Sent" in await after(minutes=1)
    assert "limit of 2" in await after(minutes=30)
    assert "quiet hours" in await after(hours=2)
    assert "Sent" in await after(hours=10)  # A new day in Tokyo, though not in UTC.
    assert "last 3 went unanswered" in await after(minutes=3)
    await chat(penny, "hello")
    assert "Sent" in await penny.run("notify")


async def test_nothing_more_goes_to_a_channel_until_it_confirms(penny):
    await penny.say("/config NOTIFY_CHANNEL terminal")
    ids = [await thought(penny, f"On {topic}", like=topic) for topic in ("chess", "moss")]
    await penny.run("notify")
    penny.clock.advance(days=2)
    assert "not been shown" in await penny.run("notify")
    assert [(await stored(penny, each)).shared for each in ids] == [None, None]

    [message] = (await penny.api.get("/api/outbox", params={"channel": "terminal"})).json()["messages"]
    await penny.api.post(f"/api/outbox/{message['run_id']}/confirm")
    assert (await stored(penny, ids[1])).shared == penny.clock.now()
    assert "not long ago" in await penny.run("notify")


async def test_the_unfit_are_withdrawn_and_the_newer_news_wins(penny):
    unfit = {
        await thought(penny, "Old news", time=penny.clock.now().replace(month=7)): "fresh",
        await thought(penny, "Hearsay", sources=[]): "source",
        await thought(penny, "Update", text="Search failed: SearXNG answered 403."): "no news",
        await thought(penny, "Cricket bats of willow", like="woodwork"): "dislike",
        await thought(penny, "Openings", like="chess"): "like behind it",
        await thought(penny, "Spores", like="moss"): "like behind it",
    }
    for command in ("/dislike cricket", "/unlike chess", "/dislike moss"):
        await penny.say(command)
    penny.model.queue("Box kites fly steadily in strong wind.")
    await chat(penny, "hello")
    await thought(penny, "Rye starters", like="bread")
    await thought(penny, "Box kites", like="kites", text="Box kites were flown in strong wind by a Sydney inventor.")
    assert "Rye starters" in await penny.run("notify")
    for thought_id, reason in unfit.items():
        assert reason in (await stored(penny, thought_id)).withdrawn


async def test_no_more_flats_after_the_lease_is_signed_even_if_the_run_was_under_way(penny):
    seed = {"seed_kind": "question", "seed": "flats to rent in Leeds"}
    seed["message_id"] = await chat(penny, "I am looking for a flat in Leeds")
    await chat(penny, "My sister is visiting on Friday")
    first = await thought(penny, "New flats by the canal", **seed)

    penny.model.queue(error(500, "out of memory"), error(500, "out of memory"))
    penny.model.script = lambda body: error(400, "no model loaded")
    assert "waits for a model" in await penny.run("notify")

    penny.model.script = lambda body: "Congratulations."
    penny.model.chats.clear()
    penny.model.queue(penny.model.endless(" "))
    run = asyncio.create_task(penny.penny.background.attempt("notify", lambda _: None))
    while not penny.model.chats:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    await chat(penny, "We signed the lease today!")
    assert await run is None
    penny.model.queue(OVER | {"remark": 2})
    assert "no unsent" in await penny.run("notify")
    assert "2. We signed the lease today!" in task_of(penny.model.chats[0])
    assert "moved on" in (await stored(penny, first)).withdrawn

    await thought(penny, "Rents are falling", **seed)
    assert "moved on" in await penny.run("notify")
    assert len(penny.model.chats) == 1 and not await penny.unprompted()
    assert await penny.memory.rechecks.settled() == {(None, seed["message_id"])}


async def test_remarks_are_read_once_doubt_means_silence_and_a_like_can_come_back(penny):
    await thought(penny, "Openings", like="chess")
    await chat(penny, "I bought a new bicycle")
    penny.model.queue({"verdict": "unsure", "remark": 0})
    assert "could not tell" in await penny.run("notify")

    [like] = await penny.memory.preferences.all()
    for title in ("Endgames", "Gambits"):
        await thought(penny, title, seed_kind="like", seed="chess", preference_id=like.id)
        penny.model.script = lambda body: WANTED
        assert title in await penny.run("notify")
        penny.clock.advance(days=2)
    assert len(penny.model.chats) == 2

    await chat(penny, "I have given up chess")
    await thought(penny, "Clocks", seed_kind="like", seed="chess", preference_id=like.id)
    penny.model.queue(OVER)
    assert "moved on" in await penny.run("notify")
    penny.clock.advance(days=3)
    await thought(penny, "Blitz", like="chess")  # To bring it up again opens it.
    assert "Blitz" in await penny.run("notify")


async def test_private_words_never_reach_a_model_that_is_elsewhere(world):
    world.model.flavour, world.model.models = "ollama", ["big:cloud"]
    await world.start(LLM_MODEL="big:cloud")
    try:
        await thought(world, "Openings", like="chess")
        await thought(world, "Spores", like="moss")
        for text in ("/private I gave up moss for good", "/private My knee hurts", "My sister is visiting"):
            await chat(world, text)
        world.model.queue(WANTED)
        assert "Openings" in await world.run("notify")
        [asked] = map(task_of, world.model.chats)
        assert "sister" in asked and "knee" not in asked and "moss" not in asked
    finally:
        await world.stop()


async def test_a_run_that_is_repeated_after_sending_sends_nothing(penny):
    await penny.say("/config NOTIFY_COOLDOWN_MIN 1")
    for topic in ("chess", "moss"):
        await thought(penny, f"On {topic}", like=topic)
    await penny.run("notify")
    run = await penny.memory.runs.latest("notify")
    await penny.memory.database.run(lambda session: setattr(session.merge(run), "finished", None))
    penny.clock.advance(hours=1)
    assert "had been sent" in await penny.run("notify")
    assert len(await penny.unprompted()) == 1


async def test_a_check_in_takes_up_an_open_thread_and_is_not_repeated_unanswered(modelless):
    penny = modelless
    await penny.wait(days=30)
    assert not await penny.unprompted()
    quote = "I have to renew my passport."
    said = await chat(penny, quote)
    fields = {"subject": "passport", "text": quote, "quote": quote, "time": penny.clock.now()}
    await add(penny, FactRow(kind="thread", origin="penny", message_id=said, **fields))
    for days in (6, 1, 30):
        await penny.wait(days=days)
        assert len(await penny.unprompted()) == (days != 6)
    await chat(penny, "hello")
    await penny.wait(days=3)
    first, second = await penny.unprompted()
    assert quote in first["text"] and "What's new" in second["text"]


async def test_thumbs_on_thoughts_that_were_never_sent_steer_what_is(penny):
    for like, valence in {"chess": "like", "golf": "dislike"}.items():
        rated = await thought(penny, f"On {like}", like=like)
        await penny.api.post(f"/api/thoughts/{rated}/reaction", json={"valence": valence})
    await thought(penny, "Putters", like="golf")
    assert "resting" in await penny.run("notify")

    await thought(penny, "Gambits", like="chess")
    await thought(penny, "Spores", like="moss")
    assert "Sent “Gambits”" in await penny.run("notify")
