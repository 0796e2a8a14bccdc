"""The plugin inside a real hermes-agent. PENNY_TEST_HERMES is the Python of an environment that has it."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from penny.lending.hermes import PLUGIN
from tests import daemon
from tests.conftest import missing

pytestmark = pytest.mark.slow

HOST = Path(__file__).with_name("host.py")
QUESTION = "Where is the spare shed key?"
TRANSCRIPT = "A reply that must stay in Hermes."
NOTE = {
    "content": "The spare shed key is under the blue gnome.",
    "tags": ["home"],
    "confidence": 0.9,
    "questions": [QUESTION, "What is under the gnome?", "How do I get into the shed?"],
}
CONVERSATION = json.dumps([NOTE, QUESTION, TRANSCRIPT])


@pytest.fixture
def hermes(hermes_home):
    """Runs that Python, with nothing of this machine's environment but its programs."""
    if not (python := os.environ.get("PENNY_TEST_HERMES")):
        missing("set PENNY_TEST_HERMES to the Python of an environment with hermes-agent")
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(hermes_home.parent),
        "HERMES_HOME": str(hermes_home),
        "HERMES_BUNDLED_PLUGINS": str(hermes_home / "none"),
    }

    def run(*arguments):
        done = subprocess.run([python, "-I", *arguments], env=environment, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def auth(hermes_home, *arguments, browse=None):
    """The installed script, with no library in reach. Gives what it says last."""
    command = [sys.executable, "-S", hermes_home / "plugins/penny/penny_auth.py", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as script:
        try:
            for line in script.stdout:
                if line.startswith("http"):
                    browse(line.strip())
            return line
        finally:
            script.kill()


async def test_hermes_saves_a_note_finds_it_again_and_pennys_chat_recalls_it(hermes, hermes_home, penny, consent):
    loop = asyncio.get_running_loop()

    def agree(link):
        consent_id = consent(link).url.fragment.removeprefix("connect=")
        answering = penny.api.post(f"/api/consents/{consent_id}", json={"approve": True})
        consent(asyncio.run_coroutine_threadsafe(answering, loop).result().json()["redirect"])

    await penny.say("/remember I keep bees")
    assert "Installed" in (await asyncio.to_thread(daemon.run, "hermes", "install")).stdout
    assert "is logged in" in await asyncio.to_thread(auth, hermes_home, "login", browse=agree)
    penny.clock.advance(days=1)  # The access token expires, so the conversation begins with a real renewal.

    seen = json.loads(await asyncio.to_thread(hermes, HOST, "converse", CONVERSATION))

    assert "keep bees" in seen["system"] and "keep bees" in str(seen["profile"]["facts"])
    assert seen["remember"]["origin"] == "Hermes"
    assert seen["search"]["results"][0]["text"] == NOTE["content"]
    assert QUESTION in seen["recalled"] and NOTE["content"] in seen["recalled"]

    await penny.say(QUESTION)
    assert NOTE["content"] in penny.model.requests[-1].body.decode()

    assert [app["name"] for app in (await penny.api.get("/api/apps")).json()["apps"]] == ["Hermes"]
    assert "has revoked" in await asyncio.to_thread(auth, hermes_home, "logout")
    assert (await penny.api.get("/api/apps")).json()["apps"] == []


def test_hermess_plugin_manager_installs_it_and_no_transcript_leaves(hermes, hermes_home, lender, consent, tmp_path):
    shutil.copytree(PLUGIN, tmp_path / "repository/hermes", ignore=shutil.ignore_patterns("__pycache__"))
    for step in ("init", "add .", "-c user.name=t -c user.email=t@example.org commit -m plugin"):
        subprocess.run(["git", *step.split()], cwd=tmp_path / "repository", check=True, capture_output=True)

    assert "penny_auth.py login" in hermes(HOST, "install", f"{(tmp_path / 'repository').as_uri()}#hermes")
    assert "is logged in" in auth(hermes_home, "login", "--url", lender.url, browse=consent)
    seen = json.loads(hermes(HOST, "converse", CONVERSATION))

    assert seen["listed"]["kind"] == "exclusive" and seen["listed"]["description"]
    assert [schema["name"] for schema in seen["schemas"]] == ["penny_profile", "penny_search", "penny_remember"]
    assert list(json.loads(seen["gateway"])) == ["error"]
    assert [call["query"] for call in lender.calls("penny_search")] == [QUESTION, QUESTION]
    assert not [request for request in lender.requests if TRANSCRIPT.encode() in request.body]
    assert not [path for path in hermes_home.rglob("*") if path.is_file() and b"gnome" in path.read_bytes()]
