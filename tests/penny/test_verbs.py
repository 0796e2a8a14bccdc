"""What all eight verbs share: the model's way to them, the API, and the audit log."""

import asyncio
import json

import pytest

from benchmarks.verbs import MOST_TOKENS
from core.models import count_tokens
from nodes.verbs.registry import VERBS
from nodes.verbs.signatures import signatures
from penny.cli.audit import run as penny_audit
from tests.household import plan, task_of
from tests.nodes.history.learning import schema_of

FERRY = "The Skerry ferry leaves at 09:40."
BOAST = "I have launched the rocket."


def test_the_schemas_fit_a_small_window():
    assert len(VERBS) == 8
    assert count_tokens(signatures(VERBS.values())) <= MOST_TOKENS < 700


def choosing(verb, arguments):
    def reply(body):
        chosen = {"Plan": plan("act"), "Choice": {"verb": verb}, f"{verb.title()}Arguments": arguments}
        return chosen.get(schema_of(body), BOAST if verb != "research" else f"{FERRY} [1]")

    return reply


async def test_the_model_reaches_every_verb_and_code_reports_it(penny, home, tmp_path, capsys):
    page = penny.publish("Skerry ferry", FERRY)
    (notes := tmp_path / "gate.txt").write_text("The hinge needs oil.")
    (home / "commands.toml").write_text('[fail]\nrun = ["false"]\n')
    list_ = {"kind": "text", "prompt": "Oil", "options": {"verbatim": "prompt"}}
    wishes = [
        ("Could you jot down a good mood for today?", "journal", {"action": "write", "entry": "mood 4"}, "journal"),
        (f"hang on to {notes} for later reference", "ingest", {"source": str(notes)}, "to my library"),
        ("dig around your shelves, hinges", "recall", {"query": "hinge"}, "needs oil"),
        (f"mind {page} and holler when anything moves", "monitor", {"scope": page}, "Skerry ferry"),
        ("get to the bottom of Skerry ferries", "research", {"topic": "Skerry ferry", "depth": "quick"}, "09:40"),
        ("whip up a shopping file, just Oil", "produce", list_, "Saved in my workspace"),
        ("give a low nudge later regarding bins", "notify", {"message": "Bins", "severity": "low"}, "Not sent yet"),
        ("kick off the job named fail", "dispatch", {"action": "fail"}, "failed, with exit status 1"),
    ]
    with penny.answering(True) as shown:
        for text, verb, arguments, reported in wishes:
            penny.model.script = choosing(verb, arguments)
            assert reported in (said := await penny.say(text)) and BOAST not in said, text
    assert len(shown) == 1 and "false" in shown[0]
    assert signatures(VERBS.values()) in task_of(penny.model.chats[-1])
    assert [(call["verb"], call["chooser"]) for call in await penny.audit()] == [(w[1], "model") for w in wishes]

    with penny.answering(False):
        assert "You said no" in await penny.say("kick off the job named fail")
    penny.model.script = choosing("none", {})
    assert "nothing was done" in await penny.say("kick off the rocket")
    penny.model.script = choosing("journal", {"action": "write", "entry": "mood 1"})
    assert "09:40" in await penny.say("Can you tell me when the Skerry ferry leaves?")

    await asyncio.to_thread(penny_audit, {"limit": 3}, False)
    sent, failed, refused = capsys.readouterr().out.splitlines()
    assert sent == "2026-08-05 10:00  notify    success      Keep for the digest (low): Bins (chosen by the model)"
    assert "failure" in failed and "approved): fail failed" in failed and "refused" in refused
    await asyncio.to_thread(penny_audit, {"ending": "refused", "verb": None}, True)
    assert len(json.loads(capsys.readouterr().out)["calls"]) == 1


USUAL = {
    "recall": {"query": "gate", "layers": ["raw"], "project": "shed", "since": "2026-01-01", "limit": 3},
    "research": {"topic": "gates", "depth": "quick", "max_sources": 5},
    "ingest": {"source": "gate.txt", "source_type": "file", "interactive": False},
    "monitor": {"target": "cves", "scope": "package-lock.json"},
    "journal": {"action": "write", "date": "2026-08-01", "entry": {"wins": ["gate"]}},
    "produce": {"kind": "text", "prompt": "Gate", "output_path": "gate.md", "options": {"verbatim": True}},
    "dispatch": {"action": "git.commit", "params": {"repo": "shed"}, "confirm": True},
    "notify": {"message": "Gate", "severity": "low", "channel": "digest"},
}
ODD = (" ", "a\0\ud800", "x" * 300, 10**30, float("nan"), [[None]], {"\ud800": {}})


@pytest.mark.slow
async def test_odd_arguments_get_a_reason_and_never_a_crash(modelless):
    crashes = []
    for verb, usual in USUAL.items():
        VERBS[verb].arguments.model_validate(usual)
        for given in ({}, [], {"\ud800": 1}, *(usual | {name: odd} for name in usual for odd in ODD)):
            headers = {"Content-Type": "application/json", "Connection": "close"}
            response = await modelless.api.post(f"/api/verbs/{verb}", content=json.dumps(given), headers=headers)
            if response.status_code not in (200, 403, 413, 422):
                crashes.append((verb, given, response.status_code))
    assert not crashes, ascii(crashes)

    for verb, given in (
        ("ingest", {"source": ".env"}),
        ("produce", USUAL["produce"] | {"output_path": "../token"}),
        ("dispatch", USUAL["dispatch"]),
    ):
        assert (await modelless.call(verb, **given)).status_code == 403
    twice = await modelless.call("dispatch", action="issue", params={"body": "One.", "description": "Two."})
    assert twice.status_code == 422 and "two names" in twice.text
    assert (await modelless.call("shell")).status_code == 404
