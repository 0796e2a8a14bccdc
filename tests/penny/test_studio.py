"""The real `langgraph dev`, started as `make studio` starts it, beside a running Penny."""

import asyncio
import os
import shlex
import socket
import subprocess
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import httpx
import pytest

from nodes.council.members import add_member
from penny.graphs import GRAPHS
from tests.penny.test_forgetting import SECRET, holding

ROOT = Path(__file__).parents[2]
STUDIO = "https://smith.langchain.com"
# The guard of tests/isolation.py, for another process: it notes and refuses whatever is no stand-in.
GUARD = """
import sys
def audit(event, arguments):
    host, port = {"socket.getaddrinfo": lambda: (arguments[0], 65535), "socket.connect": lambda: arguments[1][:2]}.get(
        event, lambda: (None, 65535))()
    if isinstance(port, int) and (host not in ("127.0.0.1", b"127.0.0.1", None) or port < 32768):
        print(host, port, file=open(%r, "a"))
        raise ConnectionRefusedError
sys.addaudithook(audit)
"""


def launch(folder, settings):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    [recipe] = [line for line in (ROOT / "Makefile").read_text().splitlines() if "langgraph dev" in line]
    recipe = recipe.replace("$(BIN)", shlex.quote(str(Path(sys.executable).parent)))
    recipe = recipe.replace("$(ARGS)", shlex.join(["--port", str(port), "--config", str(ROOT / "langgraph.json")]))
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(GUARD % str(folder / "strays"))
    # As left over in a shell from other work.
    tracing = {"LANGSMITH_TRACING": "true", "LANGSMITH_API_KEY": "made-up"}
    environment = os.environ | settings | tracing | {"PYTHONPATH": str(folder)}
    with (folder.parent / "console").open("w") as console:
        command = ["env", *shlex.split(recipe)]
        return subprocess.Popen(command, env=environment, cwd=folder, stdout=console, stderr=console), port


@asynccontextmanager
async def dev_server(folder, settings):
    process, port = launch(folder, settings)
    try:
        async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", timeout=90) as api:
            while True:
                assert process.poll() is None, (folder.parent / "console").read_text()
                with suppress(httpx.TransportError):
                    await api.get("/ok")
                    break
                await asyncio.sleep(0.1)
            yield api
        process.terminate()
        await asyncio.to_thread(process.wait, 30)
    finally:
        process.kill()
        process.wait()


@pytest.mark.slow
async def test_every_graph_runs_on_a_snapshot_and_nothing_reaches_the_real_memory(penny, home, tmp_path):
    url = penny.publish("Lake Baikal", "Lake Baikal is 1,642 metres deep. It lies in Siberia.")
    await penny.say("My bicycle is a blue Brompton.")
    real = await penny.history()
    folder = tmp_path / "studio"

    async with dev_server(folder, penny.settings) as api:

        async def run(graph, given, path=""):
            state = (await api.post(f"{path}/runs/wait", json={"assistant_id": graph, "input": given})).json()
            assert "__error__" not in state, state
            return state

        inputs = {}
        for assistant in (await api.post("/assistants/search", json={})).json():
            name, path = assistant["graph_id"], f"/assistants/{assistant['assistant_id']}"
            inputs[name] = set((await api.get(f"{path}/schemas")).json()["input_schema"]["properties"])
            drawn = {node["id"] for node in (await api.get(f"{path}/graph", params={"xray": True})).json()["nodes"]}
            steps = GRAPHS[name].build(None).nodes
            assert len(steps) == 1 or drawn >= {f"{name}:{step}" for step in steps}
        others = {"chat": {"text", "mode"}, "history": set(), "notify": set()}
        assert inputs == {name: others.get(name, {"topic"}) for name in GRAPHS}
        assert not list(home.glob("snapshots/*"))

        thread = f"/threads/{(await api.post('/threads', json={})).json()['thread_id']}"
        first = await run("chat", {"text": "How deep is Lake Baikal?", "mode": "search"}, thread)
        assert first["reply"]["sources"][0]["url"] == url
        searches = len(penny.searxng.requests)
        second = await run("chat", {"text": f"My cat is called {SECRET}."}, thread)
        assert second["reply"]["sources"] == [] and len(penny.searxng.requests) == searches
        assert "Brompton" in str(penny.model.requests[-1]) and "Baikal" in str(penny.model.requests[-1])

        mistyped = {"assistant_id": "chat", "input": {"text": "Is my rash measles?", "mode": "privat"}}
        assert '"private"' in (await api.post("/runs/wait", json=mistyped)).json()["__error__"]["message"]

        assert "message" in (await run("history", {}))["report"]
        assert "report" in await run("thinking", {"topic": "Lake Baikal"})
        assert "report" in await run("notify", {})
        assert (await run("research", {"topic": "Lake Baikal"}))["reply"]["sources"][0]["url"] == url
        add_member(home, "diver", "Think of the cold.", None, None)
        council = (await run("council", {"topic": "Is Lake Baikal worth a visit?"}))["reply"]
        assert council["sources"][0]["url"] == url and "**Diver" in council["text"]
        [snapshot] = home.glob("snapshots/*")
        assert await penny.history() == real

        await penny.say("/forget Brompton --yes")
        await run("chat", {"text": "Thanks!"})
        assert "Brompton" not in str(penny.model.requests[-1]) and not snapshot.exists()

        allowed = await api.get("/info", headers={"Origin": STUDIO})
        assert allowed.headers["access-control-allow-origin"] == STUDIO
        for stranger in ({"Origin": "https://example.com"}, {"Host": "example.com"}):
            assert (await api.post("/threads/search", json={}, headers=stranger)).status_code == 403

    assert holding(home) == holding(folder) == [] and not list(home.glob("snapshots/*"))
    assert not (folder / "strays").exists()
