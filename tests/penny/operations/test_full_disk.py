"""A real `penny serve` whose writes fail: on a small tmpfs if one may be mounted, else under a limit on file size."""

import json
import os
import resource
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.daemon import eventually, run, serving
from tests.standins.model import ModelServer
from tests.standins.telegram import TelegramService

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs tmpfs or prlimit")]


@pytest.fixture
def full(home):
    """`with full(process)`, nothing more can be written."""
    home.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=16m,mode=700", "tmpfs", home]
    mounted = os.geteuid() == 0 and subprocess.run(mount, capture_output=True).returncode == 0

    @contextmanager
    def filled(_process):
        with (home / "filler").open("wb", buffering=0) as filler, suppress(OSError):
            while True:
                filler.write(bytes(4096))
        yield
        (home / "filler").unlink()

    @contextmanager
    def limited(process):
        _, most = before = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, most))
        yield
        with suppress(ProcessLookupError):
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, before)

    yield filled if mounted else limited
    if mounted:
        subprocess.run(["umount", "--lazy", home], check=True)


def test_she_says_so_takes_nothing_that_she_cannot_keep_and_carries_on(home, full, configure):
    with ModelServer(models=("chat", "embed")) as model, TelegramService() as telegram:
        configure(LLM_API_URL=model.url, LLM_EMBEDDING_MODEL="embed", CHANNEL_RETRY_SECONDS=0.2, **telegram.settings)
        with serving(home) as (process, api):
            api.post("/api/chat", json={"text": "/profile Ada, London"})
            eventually(lambda: telegram.listening)
            may_answer = threading.Event()
            model.script = lambda _: may_answer.wait(60) and "Good day."

            with api.stream("POST", "/api/chat/stream", json={"text": "hello", "id": "before"}) as stream:
                events = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
                assert next(events)["type"] == "accepted"
                eventually(lambda: model.chats)
                with full(process):
                    may_answer.set()
                    *_, held = events
                    assert "disk" in held["text"] and "Your message is stored" in held["text"]

                    refused = api.post("/api/chat/stream", json={"text": "Is anyone there?"})
                    assert refused.status_code == 503 and "not stored" in refused.text and "disk" in refused.text
                    asked = run("ask", "Is anyone there?")
                    assert asked.returncode == 1 and "disk" in asked.stderr
                    telegram.say("good morning")
                    eventually(lambda: telegram.sent)

                    busy = sum(psutil.Process(process.pid).cpu_times()[:2])
                    time.sleep(1)
                    assert sum(psutil.Process(process.pid).cpu_times()[:2]) - busy < 0.7
                    assert len(model.chats) == 1
                    assert len(telegram.pending) == 1, "it must come again"
                    assert api.get("/api/messages").status_code == 200

            eventually(lambda: len(telegram.sent) > 1 and not telegram.pending)
            assert api.post("/api/chat", json={"text": "hello", "id": "before"}).json()["text"] == "Good day."
            history = [message["text"] for message in reversed(api.get("/api/messages").json()["messages"])]
            assert sorted(history[2:]) == ["Good day.", "Good day.", "good morning", "hello"]
            warning, reply = telegram.sent
            assert "disk" in warning.text and reply.text == "Good day."

            with full(process):
                api.post("/api/chat", json={"text": "Is anyone there?"})
                process.terminate()
                assert process.wait(30) == 0
            assert b"Traceback" not in process.stderr.read()
