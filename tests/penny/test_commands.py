"""The slash commands."""

import pytest

from penny.commands import offered
from penny.operations.retention import expire_if_due
from tests.household import plan


async def test_commands_lists_every_command_with_no_model_call(penny):
    listing = await penny.say("/COMMANDS")

    assert all(f"/{each.name}" in listing for each in offered(penny.services.settings))
    assert not penny.model.chats


async def test_a_mistyped_command_is_never_searched(penny):
    assert "Did you mean /private?" in await penny.say("/privte is this mole dangerous?")
    assert "Add your message" in await penny.say("/private")
    assert "at most 1,000" in await penny.say("/search " + "what is x? " * 5000)
    assert not penny.sent_out and not penny.model.chats


async def test_a_path_is_no_command(modelless):
    await modelless.say("/etc/hosts file format")

    assert modelless.searxng.queries


async def test_a_parameter_comes_from_the_database_then_the_environment_then_the_default(penny):
    assert "= 8 (default)" in await penny.say("/config message_max_steps")
    await penny.start(MESSAGE_MAX_STEPS=5)
    assert "`MESSAGE_MAX_STEPS` = 5 (environment)" in await penny.say("/config")

    await penny.say("/config MESSAGE_MAX_STEPS 3")
    await penny.start(MESSAGE_MAX_STEPS=5)
    assert "= 3 (set here)" in await penny.say("/config show MESSAGE_MAX_STEPS")
    assert "= 5 (environment)" in await penny.say("/config reset MESSAGE_MAX_STEPS")
    for joint in (" ", "=", " = "):
        assert "search?q= (set here)" in await penny.say(f"/config SEARCH_URL{joint}https://a.example/search?q=")


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("MESSAGE_MAX_STEPS 0", "greater than or equal to 1"),
        ("MESSAGE_MAX_STEPS many", "valid integer"),
        ("SLOW_PAGE_SECONDS nan", "finite"),
        ("MESAGE_MAX_STEPS 3", "Did you mean MESSAGE_MAX_STEPS?"),
        ("a b c d", "Write /config"),
    ],
)
async def test_a_bad_parameter_changes_nothing(penny, typed, told):
    assert told in await penny.say(f"/config {typed}")
    assert "set here" not in await penny.say("/config")


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("Ada, London", "Ada in London, where it's 11:00 (Europe/London)"),
        ("Ada Lovelace, Paris, Texas", "Ada Lovelace in Paris, Texas, where it's 05:00 (America/Chicago)"),
        ("Ada, Little Snoring, pacific/auckland", "Ada in Little Snoring, where it's 22:00 (Pacific/Auckland)"),
        ("Hi, I'm Zoë and I live in Zürich.", "Zoë in Zürich, where it's 12:00 (Europe/Zurich)"),
    ],
)
async def test_a_profile_needs_no_model_and_no_network(modelless, typed, shown):
    assert shown in await modelless.say(f"/profile {typed}")
    assert shown in await modelless.say("/profile")
    assert not modelless.sent_out


async def test_a_profile_takes_a_date_of_birth_and_changes_one_part_at_a_time(modelless):
    assert "Ada in Leeds" in await modelless.say("/profile Ada, Leeds, UTC, born March 5, 1990")
    assert "Sam in Leeds" in await modelless.say("/profile name Sam")
    assert "Sam in Paris, Texas" in await modelless.say("/profile place Paris, Texas")
    assert "replaces “my birthday is March 5, 1990”" in await modelless.say("/profile 1990-03-06")
    assert "1990-03-06" in await modelless.say("/memory facts")


@pytest.mark.parametrize("typed", ["Ada", "Ada, Qwxzy", "Ada, London, Mars/Phobos", ", London", "Ada, " + "x" * 600])
async def test_a_profile_that_is_not_understood_is_not_saved(modelless, typed):
    assert "London" in await modelless.say(f"/profile {typed}"), "the reply shows the right form"
    assert "no profile" in await modelless.say("/profile")


async def test_a_model_reads_a_free_text_profile_but_cannot_invent_one(penny):
    penny.model.queue({"name": "Bob", "location": "Oslo"}, {"name": "Ada", "location": "Wien"})

    assert "Bob" not in await penny.say("/profile ich heiße Ada, wohnhaft zu Wien")
    assert "Europe/Vienna" in await penny.say("/profile ich heiße Ada, wohnhaft zu Wien")


@pytest.mark.parametrize("said", ["Ada, London", "Ada, London. Why do you ask?", "/profile Ada, London", "skip"])
async def test_in_a_conversation_she_asks_for_the_profile_and_then_answers_the_waiting_question(modelless, said):
    modelless.publish("Otters", "Sea otters hold hands while they sleep.")

    assert "what should I call you" in await modelless.say("How do sea otters sleep?", channel="terminal")
    assert "Or say `skip`" in await modelless.say("Ada", channel="terminal")
    assert not modelless.sent_out
    await modelless.start(LLM_API_URL="none")

    assert "hold hands" in await modelless.say(said, channel="terminal")
    assert "hold hands" not in await modelless.say("hello", channel="terminal")
    assert modelless.searxng.queries == ["How do sea otters sleep?"]


async def test_another_question_in_place_of_a_profile_gets_both_answered(modelless):
    await modelless.say("How do sea otters sleep?", channel="terminal")

    await modelless.say("What do puffins eat?", channel="terminal")

    assert {"How do sea otters sleep?", "What do puffins eat?"} <= set(modelless.searxng.queries)
    assert "I'm here" in await modelless.say("hello", channel="terminal")


async def test_why_and_privacy_show_what_was_sent_and_what_it_rests_on(penny):
    assert "haven't answered" in await penny.say("/why")
    url = penny.publish("Otters", "Sea otters hold hands while they sleep.")
    penny.model.queue(plan("search", "sea otters sleep"), "They hold hands while they sleep [1].")
    await penny.say("How do sea otters sleep?")

    why, privacy = await penny.say("/why"), await penny.say("/privacy")

    assert "sea otters sleep" in why and url in why and "Sea otters hold hands while they sleep." in why
    assert f"{penny.searxng.host}: sea otters sleep" in privacy and url in privacy
    assert f"{penny.model.host}: model prompts (2)" in privacy
    penny.clock.advance(days=8)
    assert "otters" not in await penny.say("/privacy")
    assert "otters" in await penny.say("/privacy 30")


async def test_old_runs_are_pruned_and_the_history_stays(modelless):
    modelless.publish("Otters", "Sea otters hold hands while they sleep.")
    await modelless.say("How do sea otters sleep?")
    modelless.clock.advance(days=31)
    await expire_if_due(modelless.services)

    why = await modelless.say("/why")

    assert "no longer holds" in why and "hold hands" in why
    assert not await modelless.memory.pages.get(range(10))


async def test_debug_tells_the_state_that_she_is_in(penny, home):
    penny.clock.advance(hours=2)
    await penny.say("/remind tomorrow at 9am call Sam")
    (home / "backups").mkdir(exist_ok=True)
    (home / "backups/penny-20260804T023000Z-nightly.tar.gz").touch()

    debug = await penny.say("/debug")

    assert "2:00:00" in debug and "test-model on llama.cpp" in debug and "4,096" in debug and " MB" in debug
    assert "1 set, 0 failing" in debug and "**Last backup:** 4 Aug 2026" in debug
