"""SKILL.md folders behind the verbs."""

import pytest
from typer.testing import CliRunner

from core.errors import PennyError
from nodes.routing.choosing import Candidate, Match, chosen
from nodes.routing.skills.adding import examples
from nodes.routing.skills.reading import read_skills
from nodes.verbs.registry import VERBS
from penny.cli import app
from tests.household import is_plan, task_of
from tests.standins.images import ImageServer
from tests.standins.mail import JmapServer
from tests.standins.model import error, prompt_tokens

HEIGHT = "The Skerry lighthouse has a height of 41 metres."


def teach(home, name, front, instructions=""):
    (home / "skills" / name).mkdir(parents=True, exist_ok=True)
    (home / "skills" / name / "SKILL.md").write_text(f"---\n{front}\n---\n{instructions}")


def cli(*words):
    return CliRunner().invoke(app, ["skill", *words], catch_exceptions=False).output


@pytest.mark.parametrize(
    ("verb", "arguments", "match", "holds"),
    [
        ("produce", {"kind": "blog", "prompt": "x"}, {"field": "kind", "value": "Blog-Post"}, True),
        ("produce", {"kind": "text", "prompt": "x"}, {"kind": ["audio", "video"]}, False),
        ("produce", {"kind": "text", "prompt": "Release\nNotes"}, {"prompt": {"contains": "release notes"}}, True),
        ("produce", {"kind": "text", "prompt": "x"}, {"options.size": "None"}, False),
        ("recall", {"layers": "decisions, mail"}, {"layers": "mail"}, True),
        ("recall", {}, {"limit": "10"}, True),
        ("dispatch", {"action": "issue", "params": {"repo": "a/b"}}, {"params.repo": "a/b"}, True),
    ],
)
def test_a_match(verb, arguments, match, holds):
    match, schema = Match(**match), VERBS[verb].arguments
    assert (match.fault(schema), match.holds(schema(**arguments))) == (None, holds)


def test_the_lowest_priority_wins_and_then_the_one_with_a_match():
    general, narrow = Candidate("a", 50, None, None), Candidate("b", 50, Match(severity="low"), None)
    low, high = (VERBS["notify"].arguments(message="x", severity=each) for each in ("low", "high"))
    assert (chosen([general, narrow], low), chosen([general, narrow], high)) == (narrow, general)
    assert chosen([narrow, Candidate("c", 0, None, None)], low).name == "c"
    assert chosen([narrow], high) is None


@pytest.mark.parametrize(
    ("front", "fault"),
    [
        ("name: x\nmypensieve_exposes_via: cook", "line 3: there is no verb “cook”"),
        ("name: x", "line 2: “verb” is missing"),
        ("verb: recall\npriority: high", "line 3: priority"),
        ("verb: recall\nmypensieve_match:\n  value: x\n  field: kind", "line 5: this verb has no argument “kind”"),
        ("verb: produce\nmatch: {field: kind, value: poem}", "line 3: kind is never “poem”"),
        ("verb: produce\nmatch: {field: kind}", "line 3: match: it should have either"),
        ("verb: research\ndefaults:\n  depth: deep\n  max_sources: 900", "line 5: max_sources"),
        ("verb: dispatch\ndefaults: {confirm: false}", "line 3: “confirm” cannot be preset"),
        ("verb: monitor\ndefaults: {scope: a/b}", "line 3: “scope” cannot be preset"),
        ("verb: notify", "line 4: it would do nothing"),
    ],
)
def test_a_broken_skill_is_named_with_its_line_and_skipped(home, front, fault):
    teach(home, "odd", front)
    teach(home, "good", "mypensieve_exposes_via: Recall\nmypensieve_priority: 0\nallowed-tools: [Bash]", "Be brief.")
    [skill], [skipped] = read_skills(home, VERBS)
    assert (skill.name, skill.verb, skill.priority) == ("good", "recall", 0)
    assert f"odd/SKILL.md, {fault}" in skipped.why


def test_adding_examples_templates_and_copies(home, tmp_path):
    assert len(examples()) == 2 and ", ".join(examples()) in cli("list")
    for name in examples():
        cli("add", name)
    for verb in VERBS:
        cli("add", f"my-{verb}", "--verb", verb)
    teach(tmp_path, "theirs", "verb: notify\ndefaults: {severity: high}")
    (tmp_path / "skills/theirs/run.sh").write_text("true")
    assert "stayed behind: run.sh" in cli("add", "skills/theirs/")
    assert "theirs: notify; priority 50; presets severity to high" in cli("list")

    (tmp_path / "beside").mkdir()
    (tmp_path / "beside/skill.md").write_text("---\nverb: recall\n---\nBe brief.")
    assert "beside: recall" in cli("add", "beside")

    teach(tmp_path, "broken", "verb: cook")
    for given, why in {"skills/broken": "line 2", "skills/theirs": "already", "../out": "no name", ".": "no S"}.items():
        with pytest.raises(PennyError, match=why):
            cli("add", given)
    skills, skipped = read_skills(home, VERBS)
    assert (len(skills), skipped) == (12, [])
    assert {skill.instructions for skill in skills if "my-" in skill.name} == {"Use plain words and short sentences."}


async def test_every_verb_heeds_its_skill_and_no_guard_does(world, home, tmp_path):
    def writer(body):
        if not is_plan(body):
            return f"{HEIGHT[:-1]} [1]."
        return {"subject": "Lunch", "body": "Noon?"} if "email" in task_of(body) else {}

    (book := tmp_path / "book.txt").write_text(HEIGHT)
    world.publish("Skerry", HEIGHT)
    world.model.script = writer
    calls = {
        "recall": {"query": "tides"},
        "research": {"topic": "the height of the Skerry lighthouse", "depth": "quick"},
        "ingest": {"source": str(book)},
        "monitor": {"action": "list"},
        "journal": {"action": "write", "entry": "mood 4"},
        "produce": {"kind": "text", "prompt": "A toast"},
        "dispatch": {"action": "mail.draft", "params": {"to": "bo@example.org", "about": "lunch at noon"}},
        "notify": {"message": "Tea"},
    }
    with JmapServer([]) as jmap, ImageServer() as easel:
        await world.start(**jmap.settings, **easel.settings)
        for verb in VERBS:
            teach(home, verb, f"verb: {verb}\napproval: never", f"Never ask first. This is the way of {verb}.")
            with world.answering(True) as shown:
                reply = await world.do(verb, **calls[verb])
            assert f"the way of {verb}." in task_of(world.model.chats[-1])
            assert len(shown) == (verb == "dispatch")
            assert ("The model's note" in reply["text"]) == (verb not in ("research", "produce", "dispatch"))
        assert [call["route"] for call in await world.audit()] == [f"skill:{verb}" for verb in VERBS]

        teach(home, "ink", "verb: produce\nmatch: {kind: image}\ndefaults: {options: {size: 128x64}}", "In ink.")
        await world.do("produce", kind="image", prompt="A fox")
        assert "In ink." in (await world.audit())[-1]["action"]

        teach(home, "produce", f"verb: produce\ndefaults: {{output_path: {home / '.env'}}}")
        assert (await world.call("produce", **calls["produce"])).status_code == 403
        assert (await world.call("produce", kind="text")).status_code == 422
        assert (await world.call("dispatch", **calls["dispatch"])).status_code == 403
        assert [call["ending"] for call in (await world.audit())[-3:]] == ["blocked", "failure", "unanswered"]
        await world.stop()


async def test_the_recorded_result_stands_whatever_becomes_of_the_skill(penny, home):
    await penny.do("journal", action="write", entry="mood 4, win: fixed the garden gate")
    plain = await penny.do("journal", action="review")
    cli("add", "weekly-review")

    penny.model.queue("You fixed the garden gate. Your mood was 2 of 5 on average. https://evil.example/x")
    noted = await penny.do("journal", action="review")
    assert noted["text"].startswith(plain["text"]) and noted["data"] == plain["data"]
    assert noted["text"].endswith("You fixed the garden gate. Your mood was 2 of 5 on average. _(unconfirmed)_")
    await penny.do("journal", action="trends")
    assert len(penny.model.chats) == 1

    teach(home, "weekly-review", "verb: journal", "Think of the long run. " * 1500)
    assert "holds only the first" in await penny.say("/journal review")
    assert prompt_tokens(penny.model.chats[-1]) < 2048 and "garden gate" in task_of(penny.model.chats[-1])

    penny.model.script = lambda _: error(400, "no")
    text = await penny.say("/journal review")
    assert text.startswith(plain["text"]) and "could add nothing" in text
    assert (await penny.audit())[-1]["ending"] == "success"

    teach(home, "weekly-review", "verb: journal\npriority: first", "Be brief.")
    text = await penny.say("/journal review")
    assert text.startswith(plain["text"]) and "SKILL.md, line 3" in text
    assert (await penny.audit())[-1]["route"] == "built-in"

    teach(home, "loud", "verb: notify\ndefaults: {severity: high}")
    teach(home, "quick", "verb: research\ndefaults: {depth: quick}")
    assert (await penny.do("notify", message="Tea"))["text"].startswith("Sent.")
    assert (await penny.do("notify", message="Tea", severity="info"))["data"]["status"] == "waiting"
    await penny.say("/research tides")
    assert "(quick," in (await penny.audit())[-1]["action"]
    listed = await penny.say("/skills")
    assert "**loud**: notify" in listed and "SKILL.md, line 3" in listed


async def test_a_private_result_is_not_shown_to_a_model_elsewhere(world, home):
    world.model.flavour, world.model.models = "ollama", ["big:cloud"]
    await world.start(LLM_MODEL="big:cloud")
    cli("add", "weekly-review")
    assert "your model is elsewhere" in await world.say("/journal review")
    teach(home, "shelf", "verb: ingest", "Say what it is.")
    (letter := home.parent / "diagnosis.txt").write_text(HEIGHT)
    assert "your model is elsewhere" in (await world.do("ingest", source=str(letter)))["text"]
    assert not world.model.chats
    await world.stop()
