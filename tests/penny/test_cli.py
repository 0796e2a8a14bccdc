"""The `penny` command, as a real process."""

import asyncio
import json
import signal
import socket
import sqlite3
import stat
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pexpect
import pytest
from typer.testing import CliRunner

from penny import __version__
from penny.cli import app
from tests.daemon import eventually, run, serving
from tests.household import plan


@pytest.fixture
def world(world, configure):
    configure(**world.settings)
    world.otters = world.publish("Otters", "Sea otters hold hands while they sleep. \x1b[2JThey eat urchins.")
    return world


def test_version():
    assert run("--version").stdout == f"penny {__version__}\n"


@pytest.mark.slow
def test_ask_on_a_new_machine_finds_the_local_model_says_so_and_answers(world, configure, home):
    configure(LLM_API_URL=None, LLM_DISCOVERY_URLS=world.model.url)
    world.model.queue(plan("search", "sea otters sleep"), "Sea otters hold hands while they sleep [1].")

    done = run("ask", "How", "do sea otters sleep?")

    assert done.returncode == 0
    assert done.stdout == f"Sea otters hold hands while they sleep [1].\n\n[1] Otters\n    {world.otters}\n"
    assert "test-model" in done.stderr and "SearXNG" in done.stderr
    assert stat.S_IMODE(home.stat().st_mode) == 0o700 and stat.S_IMODE((home / "token").stat().st_mode) == 0o600


@pytest.mark.slow
def test_ask_goes_through_a_running_penny_and_a_second_server_is_refused(world, home):
    with serving(home) as (process, api):
        reply = json.loads(run("ask", "--json", "-", stdin="hello".encode("utf-16")).stdout)
        second = run("serve")

        assert reply == {"text": "Hello.", "sources": [], "files": [], "run_id": reply["run_id"]}
        assert api.get("/api/messages").json()["messages"][0]["run_id"] == reply["run_id"]
        assert second.returncode == 1 and "already running" in second.stderr
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 0


async def command(*arguments):
    return await asyncio.to_thread(CliRunner().invoke, app, arguments)


async def test_a_running_penny_draws_the_reply_for_ask_and_a_refusal_is_told(penny):
    penny.model.queue(plan("search", "sea otters sleep"), "Sea otters hold hands while they sleep [1].")

    asked = await command("ask", "How do sea otters sleep?")

    assert asked.stdout == f"Sea otters hold hands while they sleep [1].\n\n[1] Otters\n    {penny.otters}\n"
    assert "empty" in str((await command("ask", " ")).exception)
    assert len(await penny.history()) == 2


async def test_deliberate_save_fails_only_with_nothing_to_save(penny):
    assert (await command("deliberate", "save")).exit_code == 1
    penny.model.script = lambda body: (
        {"queries": ["otters"], "vote": "agree"} if "response_format" in body else "Go and see the otters."
    )
    await penny.say("/council --rounds 1 Shall I go and see the otters?")

    saved = await command("deliberate", "save")

    assert saved.exit_code == 0 and "Decided: Go and see the otters" in saved.stdout


@pytest.mark.slow
def test_ask_sends_nothing_to_whatever_has_the_port_of_a_killed_penny(world, home):
    home.mkdir()
    (home / "address").write_text(world.searxng.url)
    (home / "token").write_text("the-token")

    assert run("ask", "hello").stdout == "Hello.\n"
    assert not world.searxng.requests


@pytest.mark.slow
async def test_ask_in_a_terminal_draws_a_quick_reply_and_follows_a_slow_turn(penny, caplog):
    def ask(text):
        return pexpect.spawn(sys.executable, ["-m", "penny", "ask", text], encoding="utf-8", timeout=60)

    with ask("/commands") as quick:
        drawn = await asyncio.to_thread(quick.read)
    assert "/mute" in drawn and "`" not in drawn

    done = threading.Event()
    penny.model.script = lambda _: done.wait(60) and "Good **morning**."
    try:
        with ask("hello") as slow:
            await asyncio.to_thread(eventually, lambda: penny.model.chats)
            asking = asyncio.create_task(penny.services.approver.ask("Open example.org"))
            await asyncio.to_thread(slow.expect_exact, "Allow it?")
            slow.send("y\r")
            assert await asking is True
            done.set()
            assert "morning" in await asyncio.to_thread(slow.read)
        assert len(penny.model.chats) == 1

        done.clear()
        with ask("hi") as cancelled:
            await asyncio.to_thread(eventually, lambda: len(penny.model.chats) == 2)
            cancelled.sendintr()
            await asyncio.to_thread(cancelled.read)
        # The command may end before the turn has stored its last word.
        await asyncio.to_thread(eventually, lambda: ": cancelled" in caplog.text)
        assert (await penny.history())[0]["text"] == "Cancelled."
    finally:
        done.set()


@pytest.mark.slow
def test_several_asks_at_once_are_each_answered(world):
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda text: run("ask", text), ["hi", "hello", "hey"]))

    assert [done.stdout for done in results] == ["Hello.\n"] * 3
    assert len(world.model.chats) == 3


@pytest.mark.slow
def test_killed_in_mid_answer_she_answers_once_and_the_waiting_ask_gets_it(world, home):
    world.model.queue(plan("search", "sea otters sleep"), world.model.endless(), "Sea otters hold hands [1].")
    with serving(home) as (process, _), ThreadPoolExecutor() as pool:
        asking = pool.submit(run, "ask", "How do sea otters sleep?")
        eventually(lambda: len(world.model.chats) == 2)
        process.kill()

        assert asking.result().stdout.startswith("Sea otters hold hands [1].")
    with closing(sqlite3.connect(home / "penny.db")) as database:
        assert database.execute("SELECT role FROM messages").fetchall() == [("user",), ("assistant",)]
    with closing(sqlite3.connect(home / "checkpoints.db")) as database:
        assert not database.execute("SELECT * FROM checkpoints").fetchall()
    assert len(world.searxng.queries) == 1


@pytest.mark.slow
def test_a_port_in_use_stops_serve_with_the_cure_but_not_the_chat(world, configure):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        configure(BROWSER_PORT=taken.getsockname()[1], LLM_API_URL="none")

        served = run("serve")
        chatted = run(stdin=b"How do sea otters sleep?\nAda, London\n")

    assert served.returncode == 1 and "in use" in served.stderr and "BROWSER_PORT" in served.stderr
    assert chatted.returncode == 0 and "what should I call you" in chatted.stdout and "hold hands" in chatted.stdout
    assert "\x1b" not in chatted.stdout


@pytest.mark.parametrize(
    ("stdin", "told"), [(b" ", "empty"), (bytes(range(256)), "binary"), (b"x" * 10**6, "limit")], ids=len
)
def test_a_bad_message_is_refused_before_anything_starts(home, stdin, told):
    done = run("ask", "-", stdin=stdin)

    assert done.returncode == 1 and told in done.stderr
    assert not home.exists()


@pytest.mark.slow
def test_a_bad_setting_is_named(monkeypatch):
    monkeypatch.setenv("LLM_API_URL", "localhost:11434")

    done = run("ask", "hello")

    assert done.returncode == 1 and "LLM_API_URL" in done.stderr and "http://" in done.stderr


@pytest.mark.slow
def test_the_real_model_answers_from_a_real_page_with_only_links_that_were_read(
    world, configure, small_model, real_embedder
):
    configure(LLM_API_URL=None, LLM_MODEL_PATH=small_model, EMBEDDING_ONNX_MODEL=real_embedder, ANSWER_MAX_TOKENS=60)

    reply = json.loads(run("ask", "--json", "What do sea otters hold while they sleep?").stdout)

    assert [source["url"] for source in reply["sources"]] == [world.otters]
    assert "hands" in reply["sources"][0]["quotes"][0]
    assert "no model could answer" not in reply["text"] or "unusable" in reply["text"]
