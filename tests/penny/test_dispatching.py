import asyncio
import json
from contextlib import suppress

import psutil
import pytest

from tests.household import plan
from tests.standins.github import PERSONAL_TOKEN, GitHub
from tests.standins.mail import JmapServer
from tools.programs import inherited, run_program

KITE = "acme/kite"


@pytest.fixture
async def hub(world):
    with GitHub(world.clock) as server:
        server.repo(KITE, branches=("trunk", "fix"))
        yield server
        await world.stop()


async def test_issues_and_pull_requests_wait_for_a_yes(world, hub):
    await world.start(GITHUB_API_URL=hub.url, PENNY_GITHUB_TOKEN=PERSONAL_TOKEN)
    params = {"repo": KITE, "title": "It falls", "body": "In wind.", "labels": "bug, wind"}
    with world.answering(False) as shown:
        assert (await world.call("dispatch", action="gh.issue.create", params=params, confirm=False)).status_code == 403
        assert "owner/name" in (await world.call("dispatch", action="issue", params=params | {"repo": "../x"})).text
    assert shown == ["Open an issue in acme/kite on GitHub.\nLabels: bug, wind\nTitle: It falls\n\nIn wind."]
    assert not hub.requests

    pull = {"action": "github.pr", "params": {"repo": KITE, "branch": "fix", "title": "Mend it", "base": None}}
    world.model.queue(*map(json.dumps, (plan("act"), {"verb": "dispatch"}, pull)))
    with world.answering(True):
        assert "from fix into trunk" in await world.say("get my fix branch of acme/kite up for review")
        assert "https://github.com/acme/kite/issues/2" in await world.say("open an issue in acme/kite: It falls")
        assert "head is invalid" in await world.say("open a PR in acme/kite from gone: Mend it")
    assert [each["title"] for each in hub.repos[KITE].issues] == ["It falls", "Mend it"]
    assert [call["ending"] for call in await world.audit()] == ["refused", "failure", "success", "success", "failure"]
    assert "GITHUB_REPO" in await world.say("/bug it falls")
    assert "/bug" not in await world.say("/commands")


async def test_a_bug_report_holds_only_what_was_typed(world, hub, tmp_path, home):
    await world.start(**hub.as_app(tmp_path), GITHUB_REPO=KITE, LLM_API_URL="none")
    await world.say("/remind in 2 hours collect the prescription")
    quoted = (await world.history())[0]["id"]
    world.clock.advance(minutes=5)
    typed = "@octo the reminder in #12 came late, and then it came a second time an hour after\n``` ![x](y) "
    assert "issues/1" in await world.say(f"/bug {typed}{(home / 'token').read_text().strip()}", reply_to=quoted)
    hub.repos[KITE].may_label = False
    assert "dropped the labels" in await world.say("/feature Dark mode")
    assert "/bug TEXT" in await world.say("/bug")

    feature, bug = hub.repos[KITE].issues
    assert bug["title"] == "@\u200bocto the reminder in #\u200b12 came late, and then it came a…"
    assert bug["labels"] == [{"name": "bug"}]
    assert bug["body"] == (
        f"````\n{typed}[secret]\n````\n\n---\n"
        "Sent through Penny from api at 2026-08-05 10:05 UTC, about a message of 2026-08-05 10:00:00 UTC."
    )
    assert feature["title"] == "Dark mode"
    assert len(hub.tokens) == 1
    assert [(call["route"], call["ending"]) for call in await world.audit()] == [
        ("/bug", "success"),
        ("/feature", "success"),
    ]


async def test_named_commands(modelless, home, tmp_path, monkeypatch):
    penny = modelless
    monkeypatch.setenv("BRAVE_API_KEY", "a-key-of-hers")
    assert "commands.toml" in await penny.say("/run")
    (home / "commands.toml").write_text(f"""
        [greet]
        about = "Say hello"
        run = ["echo", "hello {{who}}", "{{}}"]
        placeholders = ["who"]
        [where]
        run = ["sh", "-c", "seq 9000; pwd; echo key=$BRAVE_API_KEY $MY_PASSWORD"]
        folder = "{tmp_path}"
        env = {{ MY_PASSWORD = "hunter22" }}
        [broken]
        run = ["sh", "-c", "echo disk full >&2; exit 3"]
    """)
    assert "`/run greet WHO` Say hello" in await penny.say("/run")
    with penny.answering(True) as shown:
        assert "no action or command" in await penny.say("/run ls")
        assert "takes no arguments" in await penny.say("/run where now")
        assert "greet WHO" in await penny.say("/run greet")
        assert "dash" in await penny.say("/run greet -n")
        assert not shown
        assert "```\nhello $HOME; Ann {}\n```" in await penny.say("/run greet '$HOME; Ann'")
        assert shown[0].endswith("60 s:\necho 'hello $HOME; Ann' '{}'")
        said = await penny.say("run the where command")
        assert said.endswith(f"9000\n{tmp_path}\nkey= [secret]\n```")
        assert "earlier output left out" in said
        assert not await penny.memory.messages.exchanges(9, private=False)
        assert "disk full" not in await penny.say("run the broken command")
        assert "disk full" in await penny.say("/run broken")
        failed = await penny.call("dispatch", action="broken")
    assert failed.is_error
    assert "exit status 3" in failed.text
    assert "disk full" in failed.text
    assert (await penny.call("dispatch", action="where")).status_code == 403


@pytest.mark.parametrize("cancelled", [False, True])
async def test_a_program_that_is_stopped_takes_its_children_along(tmp_path, cancelled):
    script = ["sh", "-c", "sleep 60 & echo $! > pid.new; mv pid.new pid; wait"]
    running = asyncio.create_task(run_program(script, tmp_path, inherited(), 60 if cancelled else 0.5))
    while not (tmp_path / "pid").exists() and not running.done():  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    child = psutil.Process(int((tmp_path / "pid").read_text()))
    if cancelled:
        running.cancel()
    await asyncio.wait([running], timeout=30)
    assert running.cancelled() if cancelled else running.result().status is None
    with suppress(psutil.NoSuchProcess):
        assert child.status() == psutil.STATUS_ZOMBIE


async def test_a_draft_is_shown_whole_and_then_saved(world, hub):
    with JmapServer() as mail:
        await world.start(**mail.settings)
        world.model.queue(json.dumps({"subject": "Keys", "body": "May I have the keys?"}))
        with world.answering(True) as shown:
            said = await world.say("write an email to ann@example.com asking for the keys and save it in my drafts")
        assert "saved the draft" in said
        assert shown[0].endswith("To: ann@example.com\nSubject: Keys\n\nMay I have the keys?")
        assert any(b"May I have the keys?" in request.body for request in mail.requests)
