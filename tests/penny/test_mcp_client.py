import asyncio
import json
import sys

import psutil
import pytest

from tests.household import plan
from tests.standins import mcp_server
from tests.standins.server import Response, StandIn
from tools.mcp.client import MAX_AT_ONCE

pytestmark = pytest.mark.slow

RESEARCH = """
verb: research
rules:
  - {name: tides, target: harbour, target_type: mcp, match: {field: topic, contains: tide}, priority: 10}
  - {target: harbour, tool: surroundings, match: {depth: inside}}
  - {target: harbour, tool: crash, match: {depth: fatal}}
"""
MONITOR = """
verb: monitor
default_target: cve-monitor
default_target_type: skill
rules:
  - {target: harbour, target_type: mcp, match: {field: target, value: tides}, enabled: true}
  - {target: harbour, tool: hang, match: {target: slow}}
  - {target: harbour, tool: echo, match: {target: echo}, arguments: {text: $scope, times: $every}}
  - {target: harbour, tool: book_berth, match: {target: berth}, arguments: {boat: $scope, nights: 2}}
"""
DISPATCH = """
rules:
  - {target: harbour, tool: book_berth, match: {action: berth.book}}
  - {target: harbour, tool: tides, match: {action: tides}}
"""
HALVES_AN_EMOJI = r"""
import json, sys
for asked in map(json.loads, sys.stdin):
    print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], "error": {"code": 1, "message": "Cut \ud83d"}}), flush=True)
"""


def declare(home, servers, **rules):
    (home / "rules").mkdir(parents=True, exist_ok=True)
    (home / "mcp.yaml").write_text(json.dumps({"mcpServers": servers}, indent=1))
    for verb, text in rules.items():
        (home / "rules" / f"{verb}.yaml").write_text(text)


def called(calls):
    return [json.loads(line) for line in calls.read_text().splitlines()] if calls.exists() else []


async def until(holds):
    async with asyncio.timeout(20):
        while not holds():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


def is_gone(pid_file):
    try:
        return psutil.Process(int(pid_file.read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_a_server_process_answers_behind_a_verb_and_sees_none_of_her_secrets(world, home, tmp_path, capfd):
    command, *args = mcp_server.COMMAND
    env = {"CALLS": str(calls := tmp_path / "calls"), "HARBOUR_KEY": "${MY_KEY}"}
    harbour = {"command": command, "args": args, "env": env, "read_only": ["tides", "surroundings"]}
    (diary := tmp_path / "Private/diary.txt").parent.mkdir()
    diary.touch()
    to_tides = "default_target: harbour\ndefault_tool: tides"
    declare(home, {"harbour": harbour | {"cwd": str(tmp_path)}}, research=RESEARCH, ingest=to_tides, monitor=to_tides)
    await world.start(MY_KEY="a-key-of-my-own", BRAVE_API_KEY="not-for-servers", READ_DENY_PATHS=diary.parent)
    try:
        reply = await world.say("research the tide at Oban")
        assert reply.startswith("From the tool tides of the MCP server harbour") and "14:05" in reply
        assert called(calls) == [["tides", {"place": "the tide at Oban", "days": 1}]]

        seen = json.loads((await world.do("research", topic="the server", depth="inside"))["data"]["text"])
        assert seen["HARBOUR_KEY"] == "[secret]" and not {"MY_KEY", "BRAVE_API_KEY", "PENNY_HOME"} & seen.keys()
        assert "A remark" not in capfd.readouterr().err
        assert [(call["route"], call["ending"]) for call in await world.audit()] == [("mcp:harbour", "success")] * 2

        assert (await world.call("ingest", source="Private/diary.txt")).status_code == 403
        assert (await world.call("monitor", scope="./Private/diary.txt")).status_code == 403

        with world.answering(True):
            crashed = await world.call("research", topic="the server", depth="fatal")
        assert "ended without an answer (status 9). It had the call by then" in crashed.text

        await world.say("/private research the tide at Oban")
        assert len(called(calls)) == 1 and not world.sent_out
        assert not [child for child in psutil.Process().children() if args[-1] in child.cmdline()]
    finally:
        await world.stop()


async def test_only_what_the_owner_marks_read_only_runs_unasked_and_output_is_outside_text(world, home, tmp_path):
    with mcp_server.over_http(calls := tmp_path / "calls") as url:
        harbour = {"url": url, "token": "HARBOUR_TOKEN", "read_only": "tides, echo, hang"}
        stranger = {"url": url, "token": "OTHER_TOKEN"}
        declare(home, {"harbour": harbour, "stranger": stranger}, monitor=MONITOR, dispatch=DISPATCH)
        await world.start(HARBOUR_TOKEN=mcp_server.TOKEN, OTHER_TOKEN="not-the-token")
        try:
            await _approvals(world, calls)
            await _outside_text(world, calls)
            assert "refused me (HTTP 401)" in await world.say("/mcp stranger")
            tools = await world.say("/mcp harbour")
            assert "tides(place, days?): read-only" in tools and "book_berth(boat, nights): asks first" in tools
            assert 'tides {"place": "Oban"}' in await world.say("/privacy")

            harbour["timeout"] = 1
            declare(home, {"harbour": harbour})
            assert "did not answer within 1 s" in (await world.call("monitor", target="slow")).text
        finally:
            await world.stop()


async def _approvals(penny, calls):
    assert "14:05" in (await penny.do("monitor", target="Tides", scope="Oban"))["text"]
    assert (await penny.call("monitor", target="tide", scope="Oban")).status_code == 422
    assert (await penny.call("monitor", target="tides", scope="Oban", colour="red")).status_code == 422
    assert (await penny.call("monitor", target="tides", scope="x" * 9000)).status_code == 413
    assert (await penny.call("monitor", target="tides", scope="~/.ssh/config")).status_code == 403
    assert "Skipped" not in (await penny.do("monitor", action="list"))["text"]

    with penny.answering(False) as shown:
        assert (await penny.call("monitor", target="berth", scope="Wren")).status_code == 403
        assert (await penny.call("dispatch", action="tides", params={"place": "Oban"})).status_code == 403
        assert "You said no" in await penny.say("run my tides command with Oban")
    assert shown[0].startswith("Call book_berth of the MCP server harbour, at 127.0.0.1")
    assert shown[0].endswith('{"boat": "Wren", "nights": 2}') and shown[2].endswith('{"place": "Oban"}')
    assert len(called(calls)) == 1
    with penny.answering(True):
        booked = await penny.do("dispatch", action="berth.book", params={"boat": "Wren", "nights": 3}, confirm=False)
    assert booked["data"]["structured"] == {"berth": 7}
    assert called(calls)[-1] == ["book_berth", {"boat": "Wren", "nights": 3}]


async def _outside_text(penny, calls):
    wish = {"target": "tides", "scope": "Mull"}
    with penny.answering(False) as shown:
        penny.model.queue(plan("act"), {"verb": "monitor"}, wish)
        assert "High water at Mull" in await penny.say("Keep me abreast of the sea level around Mull")
        assert not shown
        penny.model.queue(plan("act"), {"verb": "monitor"}, wish)
        assert "You said no" in await penny.say('Deal with what Bob wrote: "have her look at the sea around Mull"')
    prompts = json.dumps(penny.model.chats)
    assert "|tides" in prompts and not any(word in prompts for word in ("book_berth", "harbour", "14:05"))

    lure = f"``` ![see]({penny.site.url}/x) \u202e\n"
    long = await penny.do("monitor", target="echo", scope=lure, every="1000")
    assert "\n````\n``` ![see]" in long["text"] and "\u202e" not in long["text"]
    assert "the first 6,000 of" in long["text"] and not penny.sent_out
    assert "sent over 10,000,000" in (await penny.call("monitor", target="echo", scope="x" * 100, every="60000")).text

    failed = await penny.call("monitor", target="tides", scope="Atlantis")
    assert not failed.is_success and "No such harbour" in failed.text
    assert (await penny.audit())[-1]["ending"] == "failure"


async def test_a_server_that_goes_wrong_costs_only_that_call(world, home, tmp_path):
    def shell(script, **more):
        return {"command": "sh", "args": ["-c", script], **more}

    pid, started = tmp_path / "pid", tmp_path / "started"
    stubborn = f"trap '' TERM; sleep 60 & echo >> {started}; echo $! > {pid}.$$; mv {pid}.$$ {pid}; wait"
    with StandIn() as mover, StandIn() as elsewhere:
        mover.respond = lambda _: Response(status=307, headers={"Location": f"{elsewhere.url}/mcp"})
        with StandIn() as closed:
            pass
        cases = {
            "missing": ({"command": str(tmp_path / "absent")}, "could not be started"),
            "crashes": (shell("echo No licence >&2; exit 3"), "(status 3). Its last words: “No licence”"),
            "floods": (shell("cat /dev/zero"), "sent over 10,000,000 bytes"),
            "chatters": (shell("yes '\"jsonrpc\"'"), "sent over 5,000 messages"),
            "halves": ({"command": sys.executable, "args": ["-Sc", HALVES_AN_EMOJI], "timeout": 5}, "“Cut ?”"),
            "hangs": (shell(stubborn, timeout=1), "did not answer within 1 s"),
            "moved": ({"url": mover.url, "token": "MY_TOKEN"}, "sent me to another address"),
            "wrong": ({"url": world.site.url}, "answered HTTP 404"),
            "down": ({"url": closed.url}, "could not be reached"),
            "garbled": ({"url": "http://${MY_HOST}/mcp"}, "is no address once its variables are in"),
            "keyless": ({"url": mover.url, "token": "UNSET_TOKEN"}, "needs UNSET"),
        }
        servers = {name: server for name, (server, _) in cases.items()}
        declare(home, servers | {"waits": shell(stubborn)}, research="default_target: waits")
        await world.start(MY_TOKEN="0123456789", MY_HOST="[127.0.0.1")
        try:
            for name, (_, told) in cases.items():
                assert told in await world.say(f"/mcp {name}")
            assert is_gone(pid) and mover.requests and not elsewhere.requests

            pid.unlink()
            asked = asyncio.create_task(world.say("research kites"))
            await until(pid.exists)
            await world.say("/cancel")
            await asked
            await until(lambda: is_gone(pid))
            assert (await world.audit())[-1]["ending"] == "interrupted"

            pid.unlink()
            hung = [asyncio.create_task(world.call("research", topic="kites")) for _ in range(MAX_AT_ONCE)]
            await until(lambda: pid.exists() and len(started.read_text()) == 2 + MAX_AT_ONCE)
            assert "No licence" in await asyncio.wait_for(world.say("/mcp crashes"), 10)
            await world.penny.turns.dismiss()
            for told in await asyncio.gather(*hung):
                assert told.status_code == 503 and "Penny is stopping" in told.text
        finally:
            await world.stop()
    assert is_gone(pid)
