"""`/test`."""

from memory.forgetting import Needle
from memory.transfer.exporting import export
from nodes.council.members import add_member
from nodes.personas import Personas
from penny.home import Home
from tests.penny.test_forgetting import SECRET, holding
from tests.penny.test_skills import teach
from tests.standins.github import PERSONAL_TOKEN, GitHub


async def outbox(penny):
    return (await penny.api.get("/api/outbox", params={"channel": "terminal"})).json()["messages"]


async def test_what_is_said_in_test_mode_stays_there_and_is_gone_after_leaving(world, home, tmp_path):
    await world.start(LLM_EMBEDDING_MODEL="embed", LOG_LEVEL="DEBUG")
    await world.say("My bicycle is a blue Brompton.")
    real = await world.history()
    assert (await world.say("/test")).startswith("[TEST] Test mode is on")
    await world.services.indexes.catch_up()
    world.model.requests.clear()

    assert (await world.say(f"My cat is called {SECRET}.", id="cat")).startswith("[TEST]")
    await world.say("Thanks!")
    await world.say(f"/remember the {SECRET} key is under the mat")
    await world.say("/config MESSAGE_MAX_STEPS 2")

    assert SECRET in await world.say("/memory")
    assert "Brompton" not in str(world.model.requests)
    assert await world.history() == real
    assert world.services.parameters.message_max_steps != 2
    assert SECRET not in (await world.api.get("/api/recall", params={"q": "cat key mat"})).text
    await export(world.memory, tmp_path / "export.jsonl")
    assert SECRET not in (tmp_path / "export.jsonl").read_text()
    assert len(await world.memory.backlog.next(10)) == 1

    assert (await world.say("/test")).startswith("Test mode is off")
    assert await world.say(f"My cat is called {SECRET}.", id="cat") == "[TEST] That reply has been erased."
    assert holding(home) == []
    assert not (await world.say("Thanks!")).startswith("[TEST]")
    await world.stop()


async def test_the_owners_files_count_in_test_mode_and_stay_as_they_are(penny, home):
    personas = Personas(home)
    personas.create("focus", "Terse.", called="Ada")
    personas.switch("focus")
    teach(home, "short", "verb: produce", "Rhyme it.")
    add_member(home, "diver", "Think of the cold.", None, None)
    await penny.say("/test on")

    await penny.say("hello")
    assert "You are Ada" in str(penny.model.chats[-1])
    assert "**short**" in await penny.say("/skills")
    assert "Diver" in await penny.say("/council --rounds 1 Should I swim?")
    assert "does not change it" in await penny.say("/persona default")
    assert personas.active_name() == "focus"


async def test_one_prompt_is_answered_with_sources_and_its_search_is_in_the_real_ledger(penny, home):
    url = penny.publish("Lake Baikal", "Lake Baikal is 1,642 metres deep. It lies in Siberia.")

    reply = await penny.ask("/test How deep is Lake Baikal?", id="1")

    assert reply["text"].startswith("[TEST]") and reply["sources"][0]["url"] == url
    assert await penny.ask("/test How deep is Lake Baikal?", id="1") == reply
    assert await penny.history() == [] and not list(home.glob("snapshots/*"))
    assert "Baikal" in await penny.say("/test /privacy")
    privacy = await penny.say("/privacy")
    assert "Baikal" in privacy and not privacy.startswith("[TEST]")
    assert "erased" in await penny.say("/test How deep is Lake Baikal?", id="1")
    assert "by itself" in await penny.say("/test /test hello")


async def test_the_mode_is_one_channels_switches_once_an_id_and_outlasts_a_restart(penny):
    for _ in range(2):
        await penny.say("/test", id="switch", channel="terminal")
    await penny.say(f"/remember I collect {SECRET}", channel="terminal")
    assert SECRET not in await penny.say("/memory")

    await penny.start()

    await penny.say("/test on", channel="terminal")
    listed = await penny.say("/memory", channel="terminal")
    assert listed.startswith("[TEST]") and SECRET in listed
    waiting = [message["text"] for message in await outbox(penny)]
    assert len(waiting) == 4 and waiting[-1] == listed
    left = await penny.say("/test off", channel="terminal")
    assert [message["text"] for message in await outbox(penny)] == [left]


async def test_messages_that_queue_up_are_each_in_the_mode_that_they_were_sent_in(modelless):
    texts = ["/remember one is real", "/test", "/remember two is not", "/test", "/remember three is real"]
    async with modelless.penny.turns.paused():
        runs = [await modelless.penny.turns.submit("api", None, text, None) for text in texts]
        assert not await modelless.penny.turns.cancel(runs[1])

    listed = await modelless.say("/memory")

    assert "one is real" in listed and "three is real" in listed and "two is not" not in listed


async def test_a_reminder_set_in_test_mode_never_fires_and_she_says_so(modelless):
    await modelless.say("/test")
    reply = await modelless.say("/remind in 10 minutes move the car")
    assert "move the car" in reply and "never arrive" in reply
    assert "goes nowhere else" in await modelless.say("send me a notification saying hello")
    assert "never be sent" in await modelless.say("put in my digest: hello")
    assert "only on /watch check" in await modelless.say(f"/watch {modelless.publish('Tides', 'High at noon. ' * 30)}")

    await modelless.wait(hours=1)

    assert await modelless.history() == []


async def test_forgetting_inside_spares_the_real_memory_and_outside_erases_the_test_memory_too(modelless, home):
    await modelless.say("/remember I keep bees")
    await modelless.say("/test", channel="terminal")
    for text in ("/remember I keep bees and quokkas", f"/remember I collect {SECRET}"):
        await modelless.say(text, channel="terminal")

    assert (await modelless.say("/forget bees --yes", channel="terminal")).startswith("[TEST] Erased")
    assert holding(home, "quokka") == [] and "bees" in await modelless.say("/memory")
    assert "empty" in await modelless.say("/test /forget bees --yes")
    assert "test mode" in await modelless.say(f"/forget {SECRET}")
    assert "Erased" in await modelless.say("/forget yes")

    assert holding(home) == []
    assert (await modelless.say("/memory", channel="terminal")).startswith("[TEST]")


async def test_a_damaged_test_memory_holds_up_nothing(modelless, home):
    await modelless.say("/test")
    (home / "snapshots" / "test-api").mkdir(parents=True)
    (home / "snapshots" / "test-api" / "penny.db").write_bytes(b"no database" * 100)

    assert "discards its memory" in await modelless.say("Hello")
    assert "Test mode is off" in await modelless.say("/test")
    assert not list(home.glob("snapshots/*"))


async def test_a_cancelled_test_turn_says_so_and_leaves_no_memory(penny, home):
    async with penny.penny.turns.paused():
        run_id = await penny.penny.turns.submit("api", None, f"/test Write a poem about {SECRET}", None)
        assert await penny.penny.turns.cancel(run_id)

    assert (await penny.memory.inbox.reply(run_id)).text == "[TEST] Cancelled."
    assert await penny.penny.sandbox.matches(Needle(SECRET)) == 0 and not list(home.glob("snapshots/*"))


async def test_a_verb_changes_nothing_real_and_acts_only_after_a_yes(world, home, tmp_path):
    with GitHub(world.clock) as hub:
        hub.repo("acme/kite")
        github = {"GITHUB_API_URL": hub.url, "PENNY_GITHUB_TOKEN": PERSONAL_TOKEN, "GITHUB_REPO": "acme/kite"}
        await world.start(LLM_API_URL="none", WRITE_ALLOW_PATHS=tmp_path, **github)
        once = await world.ask(f"/test save this as once.md: {SECRET}")
        assert SECRET in (await world.api.get(f"/api/files/{once['run_id']}/0")).text
        await world.say("hello")
        assert not list(home.rglob("once.md"))

        await world.say("/test")
        assert "Saved" in await world.say(f"save this as note.md: {SECRET}")
        assert "thrown away" in await world.say(f"save this as {tmp_path}/note.md: {SECRET}")
        assert "don't read" in await world.say(f"/ingest {home}/token")
        for text in ("/ingest note.md", f"/journal {SECRET}", f"put in my digest: {SECRET}"):
            await world.say(text)
        assert "note.md" in await world.say("/library")
        report = await world.say("/bug It falls in wind")
        assert "filed nothing" in report and "Title: It falls in wind" in report
        with world.answering(False) as shown:
            await world.say(f"open an issue in acme/kite: It falls with {(token := Home(home).token())}")
        assert len(shown) == 1 and token not in shown[0] and not hub.requests
    await world.say("/test")

    assert holding(home) == [] and await world.audit() == [] and not (home / "workspace").exists()
    await world.stop()
