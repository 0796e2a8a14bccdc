"""`penny mcp`, as a desktop agent starts it."""

import json
import os
import sys
from contextlib import ExitStack

import pytest

from tests.daemon import run, serving
from tests.penny.lending.lent import KILN, STAGING

pytestmark = pytest.mark.slow


async def test_the_official_client_saves_and_finds_a_note_across_a_restart_of_the_daemon(configure, home):
    from mcp import Client, StdioServerParameters
    from mcp_types import Implementation

    configure(LLM_API_URL="none")
    command = StdioServerParameters(command=sys.executable, args=["-m", "penny", "mcp"], env=dict(os.environ))
    daemon = ExitStack()
    with daemon:
        daemon.enter_context(serving(home))
        async with Client(command, client_info=Implementation(name="Zoë's desk", version="1")) as client:
            assert len((await client.list_tools()).tools) == 3
            assert not (await client.call_tool("penny_remember", STAGING)).is_error
            daemon.close()
            daemon.enter_context(serving(home))
            [note] = (await client.call_tool("penny_search", {"query": "bastion"})).structured_content["results"]
            assert (note["text"], note["origin"]) == (STAGING["content"], "Zoë's desk")
            assert "saved by Zoë's desk" in run("recall", "bastion").stdout


def test_with_no_daemon_it_holds_the_data_itself_and_prints_nothing_but_replies(configure):
    configure(LLM_API_URL="none")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "desk", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "penny_remember", "arguments": KILN}},
        {"id": 3, "method": "tools/call", "params": {"name": "penny_profile"}},
    ]
    lines = ["{oops", "x" * 2_500_000, *(json.dumps({"jsonrpc": "2.0"} | message) for message in messages)]
    done = run("mcp", "--name", "Potter", "--scope", "notes:write", stdin="\n".join(lines).encode())

    broken, huge, greeted, saved, refused = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, broken["error"]["code"], huge["error"]["code"]) == (0, -32700, -32600)
    assert greeted["result"]["protocolVersion"] == "2025-06-18"
    assert saved["result"]["structuredContent"]["origin"] == "Potter"
    assert refused["result"]["isError"] and "profile:read" in refused["result"]["content"][0]["text"]
