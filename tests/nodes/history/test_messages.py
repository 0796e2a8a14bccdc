"""What she learns from the owner's words and reactions."""

from datetime import timedelta

import pytest

from core.errors import InputError
from memory.profile import Profile
from memory.schema import InboxRow
from tests.nodes.history.learning import note

SYNOLOGY, QNAP = "My NAS is a Synology", "Actually my NAS is a QNAP."


async def test_a_fact_is_stored_once_in_the_owners_words_and_tied_to_its_message(past):
    first = await past.said(f"{SYNOLOGY}, which disks fit it?", note("my nas is a synology", subject="NAS"))
    await past.said("I have a Synology NAS.", note("I have a Synology NAS"))

    assert await past.run() == "Went through 2 messages. Learned 1 fact."

    [fact] = await past.memory.facts.all()
    assert (fact.text, fact.subject, fact.message_id, fact.origin) == (SYNOLOGY, "NAS", first, "penny")
    assert fact.quote == f"{SYNOLOGY}, which disks fit it?"


async def test_a_model_cannot_invent_a_name_or_cut_off_a_denial(past):
    await past.said("I have a daughter.", note("I have a daughter called Emma"))
    await past.said("I don't have a dog.", note("have a dog", subject="Rex"))
    await past.said("The Eiffel Tower is 330 metres tall.", note("The Eiffel Tower is 330 metres tall"))
    await past.run()

    [fact] = await past.memory.facts.all()
    assert fact.text == "I don't have a dog" and "Rex" not in fact.subject


async def test_a_correction_supersedes_with_dates_but_a_second_child_does_not(past):
    await past.said(SYNOLOGY, note(SYNOLOGY))
    await past.said("My son is called Tom", note("My son is called Tom"))
    await past.said("My son is called Ben", note("My son is called Ben", ends="Tom"))
    await past.said(QNAP, note(QNAP))
    await past.run()

    assert await past.facts() == ["my NAS is a QNAP", "My son is called Ben", "My son is called Tom"]
    new, *_, old = await past.memory.facts.all()
    assert (old.text, old.ended, old.superseded_by) == (SYNOLOGY, new.time, new.id)


async def test_an_older_import_overrules_nothing(past):
    long_ago = {"kind": "imported", "time": past.clock.now() - timedelta(days=400)}
    await past.said("My NAS is a QNAP", note("My NAS is a QNAP"))
    await past.said("I hate coffee", feels={"coffee": "dislike"})
    await past.said(SYNOLOGY, note(SYNOLOGY), **long_ago)
    await past.said("I love coffee", feels={"coffee": "like"}, **long_ago)
    await past.run()

    assert await past.facts() == ["My NAS is a QNAP"]
    assert len(await past.memory.facts.all()) == 2
    assert (await past.listed("like"), await past.listed("dislike")) == ({}, {"coffee": 1})


async def test_a_thread_closes_when_it_is_settled_and_not_before(past):
    await past.said("I'm looking for a flat in Leeds", note("looking for a flat", "thread"))
    await past.said("I still haven't signed anything", note("I still haven't signed anything", ends="flat"))
    await past.run()
    assert len(await past.memory.facts.current(kinds=["thread"])) == 1

    await past.said("Signed the lease today!", note("Signed the lease", ends="flat"))
    assert "Replaced or closed 1 fact" in await past.run()
    assert await past.memory.facts.current(kinds=["thread"]) == []


async def test_decisions_keep_their_reasons_and_their_project(past):
    await past.said("We decided on Postgres because it has JSON #Shop", note("We decided on Postgres", "decision"))
    await past.said("I chose the train. Flying is too dear.", note("I chose the train", "decision", reason="too dear"))
    await past.said("I picked the blue tiles.", note("I picked the blue tiles", "decision", reason="they are cheap"))
    await past.said("Please keep your answers short.", note("keep your answers short", "insight"))
    await past.run()

    assert [(one.text, one.reason, one.project) for one in await past.memory.facts.current(kinds=["decision"])] == [
        ("I picked the blue tiles", None, None),
        ("I chose the train", "Flying is too dear", None),
        ("We decided on Postgres", "it has JSON", "shop"),
    ]
    assert len(await past.memory.facts.current(kinds=["insight"])) == 1


async def test_only_the_owners_own_words_reach_the_model(past):
    await past.memory.profile.save(Profile(name="Ada"))
    claim = "I live in Oslo"
    for fields in ({"kind": "private"}, {"kind": "command"}, {"role": "assistant"}, {"speaker": "Bob"}):
        await past.said(claim, note(claim), **fields)
    unanswered = await past.said(claim, note(claim))
    await past.memory.database.run(lambda session: session.add(InboxRow(message_id=unanswered)))
    for text in (f"Translate this: {claim}", f"Dear Sir,\n\n{claim}.\nRegards,\nBob", f'Bob texted "{claim}".', "Hi!"):
        await past.said(text, note(claim))

    assert await past.run() == "Went through 4 messages."
    assert past.model.chats == []

    await past.said(claim, note(claim), kind="imported", speaker="ada")
    await past.run()
    assert await past.facts() == [claim]


async def test_mentions_add_up_and_a_change_of_heart_replaces_them(past):
    await past.said("I love coffee", feels={"coffee": "like"})
    await past.said("I really enjoy drinking coffee", feels={"drinking coffee": "like"})
    await past.said("I'm into coffee grinders", feels={"coffee grinders": "like", "coffee": "like"})
    await past.said("I like tea", feels={"tea": "like"})
    await past.run()
    assert await past.listed("like") == {"coffee": 2, "coffee grinders": 1, "tea": 1}
    assert [row.topic for row in await past.memory.preferences.listed("like", min_mentions=2)] == ["coffee"]

    await past.said("I used to love coffee, but now I can't stand it", feels={"coffee": "dislike"})
    await past.run()
    assert await past.listed("like") == {"coffee grinders": 1, "tea": 1}
    assert await past.listed("dislike") == {"coffee": 1}


async def test_a_verdict_against_the_wording_is_dropped(past):
    await past.said("I hate jazz and my kids love opera", feels={"jazz": "like", "opera": "like", "golf": "dislike"})
    await past.run()
    assert await past.memory.preferences.all() == []


async def test_a_reaction_counts_for_the_topic_of_the_question_until_it_is_changed(past):
    answer = await past.answered("What's new in fusion power?", "fusion power")
    for emoji in ("👍🏽", "❤"):
        await past.memory.reactions.set(answer, emoji)
        await past.run()
        assert await past.listed("like") == {"fusion power": 1}

    await past.memory.reactions.set(answer, "👎🏿")
    await past.run()
    assert (await past.listed("like"), await past.listed("dislike")) == ({}, {"fusion power": 1})

    calls = len(past.model.chats)
    await past.memory.reactions.set(answer, "🤔")
    assert await past.run() == "Went through 1 reaction."
    assert await past.memory.preferences.all() == [] and len(past.model.chats) == calls


async def test_a_reaction_needs_a_message_and_one_emoji(past):
    answer = await past.answered("Any news?", "news")
    for emoji in ("👨‍👩‍👧‍👦", "🇳🇿", "1️⃣", "❤️‍🔥", None):
        await past.memory.reactions.set(answer, emoji)
    for message_id, emoji in ((answer, "yes"), (answer, ""), (answer, "👍👍"), (999, "👍"), (10**30, "👍")):
        with pytest.raises(InputError):
            await past.memory.reactions.set(message_id, emoji)
