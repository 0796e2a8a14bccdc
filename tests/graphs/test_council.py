"""From a question to a recommendation, with its dissent."""

import asyncio
import re
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from core.errors import InputError, TooLargeError
from core.models import count_tokens
from core.models.choice import ModelStatus
from nodes.council.allowance import clipped, share_out
from nodes.council.convening import strangers
from nodes.council.members import add_member, roster
from nodes.council.opinions import Grounds, is_opinion
from penny.cli import app
from penny.commands.council import as_decision
from tests.household import task_of
from tests.standins.model import ModelServer, error, prompt_tokens

QUESTION = "Is the ferry to the Skerry lighthouse worth it?"
FARE = "The ferry to the Skerry lighthouse costs £12."
LINES = {
    "Researcher": f"{FARE[:-1]} [1].",
    "Critic": "Nobody has looked at the weather. Some 40% of crossings are cancelled. See https://made-up.example/x",
    "Devil's Advocate": "Walking the coast path would be more fun.",
}


def speaker(body):
    found = re.search(r"You are the council's (.+?)\. ", task_of(body))
    return found and found[1]


def councillor(body):
    task, who = task_of(body), speaker(body)
    if "Plan the web searches" in task:
        return {"queries": ["Skerry lighthouse ferry"]}
    if '"vote" is' in task:
        return {"vote": "disagree" if who == "Devil's Advocate" else "agree"}
    if "Give your objection" in task:
        return "I prefer dry land."
    return LINES.get(who, "Pack a coat.") if who else f"Take the ferry. {FARE[:-1]} [1]."


async def verdict(penny, reply):
    return (await penny.api.get(f"/api/council/{reply['run_id']}")).json()


async def test_a_council_concludes_with_dissent_and_sources_and_is_saved_only_when_asked(penny):
    url = penny.publish("Skerry ferry", FARE)
    penny.model.script = councillor
    for mistake, cure in {
        "save": "nothing to save",
        "": "Give the council a question",
        "--rounds 9 why?": "1 to 5",
        "--rounds many why?": "takes a number",
        "is my rash measles? /private": "cannot be private",
        "why " * 600: "takes 2,000",
    }.items():
        assert cure in await penny.say(f"/council {mistake}")
    assert not penny.sent_out and not penny.model.chats

    async with penny.stream(f"/council --rounds 4 {QUESTION}") as stream:
        *progress, reply = [event async for event in stream]

    text = reply["text"]
    assert f"### Recommendation\n\nTake the ferry. {FARE[:-1]} [1]." in text
    assert "- **Devil's Advocate** disagrees: I prefer dry land.\n\nIn favour: Researcher, Critic." in text
    assert "the weather. Some 40% of crossings are cancelled. _(unconfirmed)_" in text
    assert "would be more fun.\n" in text and "made-up" not in text
    assert "stopped after round 2" in text
    assert [(each["url"], each["quotes"]) for each in reply["sources"]] == [(url, [FARE])]
    assert "Round 2 of 4: the Critic is speaking…" in [event.get("text") for event in progress]
    assert "cancelled. _(unconfirmed)_" in task_of(penny.model.chats[-1])
    dissent = [{"member": "Devil's Advocate", "vote": "disagree", "reason": "I prefer dry land."}]
    assert (await verdict(penny, reply))["dissent"] == dissent
    why = await penny.say("/why")
    assert "- Skerry lighthouse ferry" in why and "40% of crossings" in why and "council: critic" in why

    assert not await penny.memory.facts.all()
    assert "Decided: Take the ferry" in await penny.say("/council save #trip")
    assert "Take the ferry" in await penny.say("/recall decisions #trip")
    assert "I have that already" in await penny.say("/council save #trip")


@pytest.mark.slow
async def test_three_members_on_two_endpoints_all_hear_everything_within_the_smaller_window(world, home):
    numbers = count()

    def talker(body):
        if "response_format" in body:
            return councillor(body)
        word = lambda: "".join(chr(97 + int(digit)) for digit in f"{next(numbers):05}")  # noqa: E731
        return " ".join(f"I think that {word()} and {word()} would be the {word()} of it." for _ in range(20))

    world.publish("Skerry ferry", FARE, *(f"In {n} the Skerry ferry ran {n % 97} times." for n in range(1700, 1900)))
    world.model.script, world.model.window = talker, 32_768
    with ModelServer("ollama", 4096, ["small"], talker) as other:
        add_member(home, "critic", "", "small", other.url)
        await world.start(EVIDENCE_MAX_CHARS=100_000)
        try:
            result = await verdict(world, await world.ask(f"/council --rounds 4 {QUESTION}"))
        finally:
            await world.stop()

    assert len(result["transcript"]) == 12 and result["recommendation"] and not result["absent"]
    assert {speaker(body) for body in other.chats} == {"Critic"}
    assert {speaker(body) for body in world.model.chats} == {None, "Researcher", "Devil's Advocate"}
    for server in (world.model, other):
        assert 2000 < max(prompt_tokens(body) + body["max_tokens"] for body in server.chats) <= 4096
        assert all(remark["text"] in task_of(server.chats[-1]) for remark in result["transcript"])
        assert FARE in task_of(server.chats[-1])


async def test_a_window_that_proves_smaller_costs_passages_and_never_a_speech(penny, home):
    penny.publish("Skerry ferry", FARE, *(f"In {n} the Skerry ferry ran {n % 97} times." for n in range(1700, 1800)))
    penny.model.script = lambda body: "PASS" if "write only PASS" in task_of(body) else councillor(body)
    with ModelServer("plain", 1100, script=penny.model.script) as cramped:
        add_member(home, "critic", "", "small", cramped.url)
        result = await verdict(penny, await penny.ask(f"/council {QUESTION}"))

    assert [remark["member"] for remark in result["transcript"]] == list(LINES) and not result["absent"]
    assert prompt_tokens(cramped.chats[0]) + cramped.chats[0]["max_tokens"] > 1100
    speech = [task_of(body) for body in cramped.chats if "Give your view" in task_of(body)][-1]
    assert LINES["Researcher"] in speech and "[…]" not in speech


async def test_failures_are_told_and_memory_stays_from_a_cloud_member(penny, home):
    penny.publish("Skerry ferry", FARE)
    await penny.say("/profile Ada Lovelace, London")
    await penny.say("/remember I get seasick on the Skerry lighthouse ferry")
    await penny.services.indexes.catch_up(None)
    asked = "/council --rounds 1 Should I take the Skerry lighthouse ferry after my divorce?"
    penny.model.script = councillor
    penny.model.queue({"queries": ["Ada Lovelace Skerry lighthouse ferry"]})
    await penny.say(asked)
    assert "seasick" in task_of(penny.model.chats[-1]) and "seasick" not in str(penny.model.chats[0])
    assert penny.searxng.queries == ["Skerry lighthouse ferry"]

    penny.model.script = lambda body: error(400, "Out of memory") if speaker(body) == "Critic" else councillor(body)
    (home / "council").mkdir()
    (home / "council" / "cook.md").write_text("---\nmodle: x\n---\nThink of lunch.")
    with ModelServer("ollama", models=["big:cloud"], script=councillor) as cloud:
        add_member(home, "sailor", "Think of the sea.", "big:cloud", cloud.url)
        text = await penny.say(asked)
    assert cloud.chats and "seasick" not in str(cloud.chats) and "kept my memory of you out" in text
    assert "Critic dropped out" in text and "Out of memory" in text and "cook.md, line 2" in text
    assert "Take the ferry" in text and "In favour: Researcher, Sailor." in text

    (home / "council" / "sailor.md").unlink()
    penny.model.script = lambda body: councillor(body) if speaker(body) else error(400, "Out of memory")
    text = await penny.say(f"{asked} --save")
    assert "I have no recommendation" in text and "**Devil's Advocate:** Walking" in text
    assert "Nothing was looked up" in text and "divorce" not in str(penny.searxng.queries)
    assert "made no recommendation" in await penny.say("/council save")

    penny.model.script, penny.searxng.json_enabled = councillor, False
    text = await penny.say(f"/council {QUESTION}")
    assert "had no sources. Search failed" in text and f"Take the ferry. {FARE} _(unconfirmed)_" in text


async def test_a_silence_is_told_and_the_questions_own_words_save_and_end_nothing(penny):
    penny.publish("Skerry ferry", FARE)
    penny.model.script = lambda body: "PASS" if "Test the reasoning" in task_of(body) else councillor(body)
    await penny.say("/decide book the cabin")
    question = "Is the Skerry bus with its --save fare better instead of the cabin?"
    text = await penny.say(f"/council {question} --rounds 1")
    assert question in text and "Critic said nothing in the debate" in text and "Decided" not in text
    assert "That replaces" not in (saved := await penny.say("/council save")) and "Decided: Take the ferry" in saved


def test_a_decision_is_the_advice_and_keeps_its_marks():
    assert as_decision("Why?", "Yes. Use C# [1], because #work does. _(unconfirmed)_ It is quick.") == (
        "Yes. Use C# because the council advised it on “Why?”: work does (unconfirmed). It is quick."
    )


async def test_with_no_model_the_sources_are_quoted(modelless):
    modelless.publish("Skerry ferry", FARE)
    text = await modelless.say(f"/council {QUESTION}")
    assert "I have no recommendation" in text and f"> {FARE} [1]" in text
    assert text.count("The model is turned off") == 1


async def test_a_stop_resumes_at_the_speaker_in_hand_and_a_cancel_ends_the_sitting(penny):
    penny.publish("Skerry ferry", FARE)
    penny.model.script, asked = councillor, f"/council --rounds 1 {QUESTION}"

    async def until_the_critic_speaks():
        target = len(penny.model.chats) + 3
        penny.model.queue(councillor, councillor, penny.model.endless())
        async with penny.stream(asked, id=str(target)):
            while len(penny.model.chats) < target:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        return str(target)

    first = await until_the_critic_speaks()
    await penny.start()
    assert "Take the ferry" in await penny.say(asked, id=first)
    assert [speaker(body) for body in penny.model.chats[:5]] == [
        None,
        "Researcher",
        *["Critic"] * 2,
        "Devil's Advocate",
    ]
    assert len(penny.searxng.queries) == 1

    second = await until_the_critic_speaks()
    await penny.say("/cancel")
    assert "Recommendation" not in await penny.say(asked, id=second)
    assert speaker(penny.model.chats[-1]) == "Critic"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The Critic overrates the danger.", True),
        ("I think £12 is too much for so short a trip.", True),
        ("With a budget of £50 there is room to spare.", True),
        ("Get three quotes first.", True),
        ("Go, because the ferry costs £12.", True),
        ("Go, because the ferry costs £9.", False),
        ("You should go, since parking costs £12.", False),
        ("I would guess that 40% of crossings fail.", False),
        ("The crossing takes three hours.", False),
        ("The boat is run by Angus Reid.", False),
        ("Studies show that sea air cures colds.", False),
        ("Dogs are allowed on the ferry.", False),
    ],
)
def test_a_view_is_spared_and_an_invented_fact_is_not(sentence, expected):
    grounds = Grounds("I have a budget of £50.", f"{FARE}\nDogs are not allowed on the ferry.")
    assert is_opinion(sentence, grounds) == expected


@given(st.text(), st.integers(70, 220))
def test_a_speech_keeps_to_its_share_and_its_line(text, tokens):
    speech = clipped(text * 9, tokens)
    assert count_tokens(speech) <= tokens and "\n" not in speech


def test_a_crowded_window_costs_rounds_and_then_is_refused():
    assert share_out(3300, 8, 5).rounds == 2
    with pytest.raises(TooLargeError, match="remove a member"):
        share_out(1200, 8, 1)


def test_memory_goes_only_where_chat_would_send_it():
    here, there, yonder = (ModelStatus("m", server, 4096, server == "a") for server in "abc")
    assert strangers([here, there], chat=here) == ["b"]
    assert strangers([here, there, yonder], chat=there) == ["c"]


def test_members_are_added_listed_and_removed(home):
    def agent(*arguments):
        result = CliRunner().invoke(app, ["agent", *arguments])
        return str(result.exception) if isinstance(result.exception, InputError) else result.output

    assert "Added tax-adviser" in agent("add", "Tax Adviser", "--brief", "---\nThink of tax.")
    assert "Changed devils-advocate" in agent("add", "Devil's Advocate", "--model", "ollama/qwen3:8b")
    assert "there already" in agent("add", "tax_adviser", "--brief", "Again.")
    assert "cannot be a member's name" in agent("add", "../out", "--brief", "Escape.")
    assert "brief is missing" in agent("add", "cook")
    assert "no password" in agent("add", "cook", "--brief", "Lunch.", "--url", "http://me:pw@127.0.0.1:1")
    (home / "council" / "empty.md").write_text("---\nmodel: x\n---\n")
    listed = agent("list")
    assert "devils-advocate (changed), on ollama/qwen3:8b\n  Make the strongest" in listed
    assert "Think of tax." in listed and "empty.md, line 4: the brief is missing" in listed
    assert "cannot be removed" in agent("remove", "critic")
    for name in ("empty", "tax-adviser", "devils-advocate"):
        agent("remove", name)
    assert [each.model for each in roster(home).members] == [None] * 3 and not roster(home).problems
