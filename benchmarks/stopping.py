"""SIGTERM to a real `penny serve`, whatever she is doing. The built-in runtime's case needs PENNY_TEST_MODEL."""

import asyncio
import json
import os
import sqlite3
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import Any

import httpx
import psutil
from filelock import FileLock, Timeout

from benchmarks.report import Figure
from core.settings import Settings
from tests.daemon import COMMAND, eventually, serving
from tests.household import is_plan, plan
from tests.isolation import own_environment, quiet_environment
from tests.standins.discord import DiscordService
from tests.standins.model import ModelServer
from tests.standins.signal import SignalBridge
from tests.standins.site import Site
from tests.standins.telegram import TelegramService

IMPORTED = 50_000
_EMBEDDER = Settings.model_fields["embedding_onnx_model"].default


@dataclass
class Scene:
    home: Path
    stack: ExitStack
    model: ModelServer
    site: Site
    environment: dict[str, str]
    released: Event = field(default_factory=Event)
    """Whatever hangs does so until this is set."""

    def serve(self, **settings: str) -> "subprocess.Popen[bytes]":
        process: subprocess.Popen[bytes]
        process, self.api = self.stack.enter_context(serving(self.home, self.environment | settings))
        return process

    def stream(self, method: str, path: str, body: object = None) -> list[str]:
        """The lines so far of a stream that stays open."""
        lines: list[str] = []

        def read() -> None:
            with suppress(httpx.HTTPError), self.api.stream(method, path, json=body) as response:
                lines.append("")
                lines.extend(response.iter_lines())

        Thread(target=read, daemon=True).start()
        eventually(lambda: lines)
        return lines

    def say(self, text: str) -> list[str]:
        return self.stream("POST", "/api/chat/stream", {"text": text})

    def count(self, rows: str) -> int:
        with closing(sqlite3.connect(self.home / "penny.db")) as database:
            return int(database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0])


@dataclass(frozen=True)
class Stop:
    seconds: float
    faults: list[str]
    forced: bool


def _starting(until: str) -> Callable[[Scene], "subprocess.Popen[bytes]"]:
    def case(scene: Scene) -> "subprocess.Popen[bytes]":
        process = subprocess.Popen([*COMMAND, "serve"], env=scene.environment, cwd=scene.home.parent)
        scene.stack.callback(process.kill)
        eventually((scene.home / until).exists)
        return process

    return case


def _hung_model(scene: Scene) -> "subprocess.Popen[bytes]":
    process = scene.serve()
    scene.model.script = lambda _: scene.released.wait(120) and "Hello."
    scene.say("hello")
    eventually(lambda: scene.model.chats)
    return process


def _hung_page(scene: Scene) -> "subprocess.Popen[bytes]":
    process = scene.serve()
    url = scene.site.add("/slow", lambda _: scene.released.wait(120) and "<p>The tower is 41 metres tall.</p>")
    scene.say(f"What does {url} say?")
    eventually(lambda: scene.site.requests)
    return process


def _awaiting_approval(scene: Scene) -> "subprocess.Popen[bytes]":
    process = scene.serve()
    (scene.home / "commands.toml").write_text('[greet]\nrun = ["echo", "hello"]')
    lines = scene.say("/run greet")
    eventually(lambda: "event: approval" in lines)
    return process


def _importing(scene: Scene, messages: int = IMPORTED, until: str = "messages", **settings: str) -> Any:
    process, file = scene.serve(**settings), scene.home.parent / "history.jsonl"
    said = ({"role": "user", "text": f"On walk {n} I saw a heron.", "time": 1.7e9 + n} for n in range(messages))
    file.write_text("\n".join(map(json.dumps, said)))
    lines = scene.stream("POST", "/api/import", {"path": str(file)})
    eventually(lambda: scene.count("messages") if until == "messages" else psutil.Process(process.pid).children())
    assert "event: done" not in lines
    return process


def _indexing(scene: Scene) -> Any:
    return _importing(scene, IMPORTED // 10, "Chroma", EMBEDDING_ONNX_MODEL=_EMBEDDER)


def _connected(scene: Scene) -> "subprocess.Popen[bytes]":
    services = [scene.stack.enter_context(kind()) for kind in (TelegramService, DiscordService, SignalBridge)]
    process = scene.serve(**{name: value for each in services for name, value in each.settings.items()})
    eventually(lambda: all(each.listening for each in services))
    scene.stream("GET", "/api/approvals/stream")
    return process


def _runtime_busy(scene: Scene) -> "subprocess.Popen[bytes]":
    del scene.environment["LLM_API_URL"]
    process = scene.serve(LLM_MODEL_PATH=os.environ["PENNY_TEST_MODEL"])
    lines = scene.say("Write a long story about a lighthouse keeper.")
    eventually(lambda: "event: draft" in lines)
    scene.environment["LLM_API_URL"] = scene.model.url
    return process


CASES: dict[str, Callable[[Scene], "subprocess.Popen[bytes]"]] = {
    "loading her code": _starting("lock"),
    "making the database": _starting("penny.db"),
    "idle": Scene.serve,
    "in a hung model call": _hung_model,
    "reading a hung page": _hung_page,
    "awaiting approval": _awaiting_approval,
    "importing": _importing,
    "indexing": _indexing,
    "with three services and a stream": _connected,
    "with the built-in runtime writing": _runtime_busy,
}


async def measure(data: Path) -> list[Figure]:
    names = [name for name, case in CASES.items() if case is not _runtime_busy or os.environ.get("PENNY_TEST_MODEL")]
    stops = {name: await asyncio.to_thread(stop_while, name) for name in names}
    faults = [f"{name}: {fault}" for name, stop in stops.items() for fault in stop.faults]
    return [
        *(Figure(f"seconds to exit, {name}", stop.seconds, at_most=5) for name, stop in stops.items()),
        Figure("stops that left a thread behind at the last moment", sum(stop.forced for stop in stops.values())),
        Figure("; ".join(["faults", *faults]), len(faults), at_most=0),
    ]


def stop_while(name: str) -> Stop:
    with _scene() as scene:
        process = CASES[name](scene)
        children = psutil.Process(process.pid).children(recursive=True)
        began = time.monotonic()
        process.terminate()
        code = process.wait(60)
        seconds = time.monotonic() - began
        checks = {
            f"exit {code}": code != 0,
            "the lock is held": not _is_free(scene.home / "lock"),
            "a child is left": any(map(_is_alive, children)),
            "a traceback": bool(process.stderr and b"Traceback" in process.stderr.read()),
        }
        log = scene.home / "logs" / "penny.log"
        forced = log.exists() and "did not end in time" in log.read_text()
        scene.released.set()
        checks["the turn was not answered once"] = not _resumes(scene)
        return Stop(seconds, [fault for fault, found in checks.items() if found], forced)


def _resumes(scene: Scene) -> bool:
    """A turn that was under way must still be waiting, and be answered after a restart."""
    asked = "messages WHERE role = 'user' AND kind != 'imported'"
    if not (hasattr(scene, "api") and scene.count(asked)):
        return True
    waited = scene.count("inbox")
    scene.serve()
    eventually(lambda: not scene.count("inbox"))
    return waited == 1 and scene.count("messages WHERE role = 'assistant'") == 1


@contextmanager
def _scene() -> Iterator[Scene]:
    with ExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory())) / "home"
        site = stack.enter_context(Site())
        model = stack.enter_context(ModelServer(script=lambda body: plan("write") if is_plan(body) else "Hello."))
        environment = own_environment()
        environment |= quiet_environment(home) | {"LLM_API_URL": model.url, "FETCH_ALLOW_HOSTS": site.host}
        yield Scene(home, stack, model, site, environment)


def _is_free(lock: Path) -> bool:
    try:
        with FileLock(lock, timeout=0):
            return True
    except Timeout:
        return False


def _is_alive(child: psutil.Process) -> bool:
    try:
        return bool(child.is_running() and child.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
