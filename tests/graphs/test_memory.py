"""What memory brings to a conversation."""

import json

import pytest

from tests.household import is_plan, plan, task_of

NAS = "My NAS is a Synology DS920 and I keep it in the attic."


async def bring(penny, tmp_path, *lines):
    file = tmp_path / "past.jsonl"
    file.write_text("\n".join(json.dumps(line) for line in lines))
    assert "event: done" in (await penny.api.post("/api/import", json={"path": str(file)})).text


async def test_what_did_i_tell_you_is_answered_with_a_dated_quote_that_is_checked(penny):
    await penny.say(NAS)
    penny.clock.advance(days=30)
    penny.model.queue("Your NAS is a QNAP [1].", "Your NAS is a Synology DS920 [1].")

    reply = await penny.ask("What did I tell you about my NAS?")

    assert reply["text"] == "Your NAS is a Synology DS920 [1]."
    [source] = reply["sources"]
    assert (source["date"], source["quotes"], source["kind"]) == ("2026-08-05", [NAS], "message")
    assert not penny.sent_out


async def test_with_no_model_she_quotes_the_owner_and_asking_twice_changes_nothing(modelless):
    await modelless.say(NAS)

    first, second = [await modelless.say("What did I tell you about my NAS?") for _ in range(2)]

    assert first == second
    assert first.startswith(f"You told me on Wednesday 5 August 2026:\n\n> {NAS} [1]")


async def test_a_correction_comes_first_and_the_old_words_are_marked(modelless):
    await modelless.say(NAS)
    await modelless.say("Actually I got that wrong, it's a QNAP.")

    text = await modelless.say("What did I tell you about my NAS?")

    assert text.index("QNAP") < text.index("updated it later") < text.index("Synology")


@pytest.mark.parametrize(
    "asked",
    [
        "Anything I told you about Ingrid?",
        "Hey Penny, quick one: what did I tell you about Ingrid?",
        "Did I bring up Ingrid?",
        "Search your memory for Ingrid",
        "What did I tell you about Ingrid in 2019?",
    ],
)
async def test_a_question_about_the_past_and_its_follow_up_stay_at_home(modelless, asked):
    await modelless.say("My sister Ingrid lives in Tromsø.")

    first, second = await modelless.say(asked), await modelless.say("Where does she live?")

    assert "Tromsø" in first and "Tromsø" in second and ("other days" in first) == ("2019" in asked)
    assert not modelless.sent_out


async def test_her_own_guess_never_comes_back_as_the_owners_words(penny):
    penny.model.queue("Hi! I bet your dog is called Biscuit.")
    await penny.say("hello")

    assert (await penny.say("What did I tell you about my dog?")).startswith("I found nothing")
    assert len(penny.model.chats) == 1


@pytest.mark.parametrize(
    ("asked", "told"),
    [
        ("What's my name?", "Ada"),
        ("What do you know about me?", "dark roast"),
        ("What did we decide about the roof last week?", "slate"),
        ("What's my locker code?", "4471"),
    ],
)
async def test_what_was_saved_by_command_is_recalled(modelless, asked, told):
    for text in (
        "/profile Ada, Leeds",
        "/like dark roast",
        "/decide use slate for the roof because it lasts",
        "Remember that my locker code is 4471",
    ):
        await modelless.say(text)
    modelless.clock.advance(days=7)

    assert told in await modelless.say(asked)
    assert not modelless.sent_out


async def test_memory_reaches_the_answer_with_its_dates_but_never_the_planner_or_small_talk(penny, tmp_path):
    await bring(penny, tmp_path, {"id": 1, "time": "2025-03-02T10:00:00Z", "role": "user", "text": NAS})
    await penny.say("/dislike football")
    penny.model.script = lambda body: plan("chat") if is_plan(body) else "Check the fan."

    await penny.say("My Synology NAS is noisy, any ideas?")
    await penny.say("thanks")

    planning, answering, thanking = map(task_of, penny.model.chats)
    assert f"02 Mar 2025: They said: {NAS}" in answering and "Topics to avoid:\n- football" in answering
    assert "attic" not in planning + thanking


async def test_her_own_earlier_words_are_recalled_in_talk_but_never_put_beside_sources(penny, tmp_path):
    guess = "A noisy Synology NAS has a loose fan."
    said = [{"id": 1, "role": "user", "text": NAS}, {"id": 2, "role": "assistant", "text": guess}]
    await bring(penny, tmp_path, *(line | {"time": "2025-03-02T10:00:00Z"} for line in said))
    penny.publish("Synology NAS", "A Synology NAS is noisy when its disks are busy.")
    penny.model.queue(plan("chat"), "Hm.", plan("search", "Synology NAS noisy"), "Its disks are busy [1].")

    await penny.say("My Synology NAS is noisy, any ideas?")
    await penny.say("Why is my Synology NAS noisy?")

    talking, sourced = (task_of(penny.model.chats[n]) for n in (1, 3))
    assert guess in talking
    assert "<source" in sourced and NAS in sourced and guess not in sourced


async def test_a_private_message_is_recalled_only_in_private(modelless):
    await modelless.say("/private My biopsy is on Friday at the Marsden clinic.")

    assert "Marsden" not in await modelless.say("What did I tell you about my biopsy?")
    assert "Marsden" not in (await modelless.api.get("/api/recall", params={"q": "biopsy"})).text
    assert "Marsden" in await modelless.say("/private What did I tell you about my biopsy?")


async def test_a_quote_reply_takes_up_an_old_thread_and_its_pages(penny):
    penny.publish("Skerry", "The Skerry museum is small. On Sundays the museum opens at 11:00.")
    penny.model.queue(plan("search", "Skerry museum"), "The Skerry museum is small [1].")
    await penny.say("How big is the Skerry museum?")
    [answer] = await penny.history(limit=1)
    penny.clock.advance(days=3)
    for _ in range(11):
        await penny.say("hello")
    penny.model.queue(plan("earlier", "Skerry museum Sundays"), "On Sundays it opens at 11:00 [1].")

    assert await penny.say("and on Sundays?", reply_to=answer["id"]) == "On Sundays it opens at 11:00 [1]."
    assert penny.model.chats[-1]["messages"][1]["content"] == "How big is the Skerry museum?"
    assert len(penny.searxng.queries) == 1
    assert (await penny.api.post("/api/chat", json={"text": "hi", "reply_to": 9999})).status_code == 422


async def test_her_notes_on_a_page_serve_when_search_is_down_and_she_says_both(modelless):
    url = modelless.publish("Skerry lighthouse", "The Skerry lighthouse was built in 1874. It is 41 metres tall.")
    await modelless.say("When was the Skerry lighthouse built?")
    await modelless.api.post("/api/run/history")
    modelless.searxng.json_enabled = False

    reply = await modelless.ask("How tall is the Skerry lighthouse?")

    assert "41 metres" in reply["text"] and "Search failed" in reply["text"] and "my notes" in reply["text"]
    assert [(source["url"], source["kind"]) for source in reply["sources"]] == [(url, "summary")]
