"""How long `penny` takes to start, and what she costs while she waits. Every figure is of real processes.

The model, search and the pages are stand-ins. The embedder, Chroma and all other settings are the defaults.
"""

import asyncio
import os
import pty
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import httpx
import psutil

from benchmarks.in_process import household
from benchmarks.report import Figure
from tests.daemon import eventually
from tests.household import Household, is_plan, plan

PENNY = str(Path(sys.executable).with_name("penny"))
LIBRARIES = "import langgraph.graph, langchain_openai, chromadb"
COMMAND_RUNS = 15
MODEL_SECONDS = 1
STARTS = 5
QUESTIONS = 10
IDLE_SECONDS = 35
"""Long enough to hold a round of chores."""

_DEFAULTS = ("EMBEDDING_ONNX_MODEL", "BACKUP_TIME", "BACKGROUND_ON_BATTERY", "BACKGROUND_MAX_CPU_PERCENT")
_ANSWER = "It is 41 metres tall [1]."


@dataclass(frozen=True)
class Daemon:
    process: psutil.Process
    api: httpx.Client
    began: float

    def say(self, text: str) -> Any:
        return self.api.post("/api/chat", json={"text": text}).raise_for_status().json()

    def ask_with_sources(self, year: int = 2000) -> None:
        reply = self.say(f"How tall was the Skerry lighthouse in {year}?")
        assert reply["text"] == _ANSWER and reply["sources"], reply

    def index(self) -> None:
        report = self.api.post("/api/reindex", json={}).raise_for_status().text
        assert "by meaning" in report and " 0 by meaning" not in report, report

    def age(self) -> float:
        return time.perf_counter() - self.began

    def family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]


async def measure(data: Path) -> list[Figure]:
    return await asyncio.to_thread(_measure)


def _measure() -> list[Figure]:
    with _among_stand_ins() as (world, folder):
        with _serving(folder / "home") as daemon:
            daemon.ask_with_sources()
            daemon.index()  # The embedder is downloaded by now, if it had to be.
            figures = _commands(daemon) + _slow_turn(daemon, world)
        figures += _starts(folder)
        with _serving(folder / "idle") as daemon:
            return figures + _idle(daemon, folder / "idle")


@contextmanager
def _among_stand_ins() -> Iterator[tuple[Household, Path]]:
    with household() as (world, folder):
        for name in (*_DEFAULTS, "PYTHONDONTWRITEBYTECODE"):
            os.environ.pop(name, None)
        os.environ.update(world.settings, TERM="xterm")
        world.model.script = lambda body: plan("search", "Skerry lighthouse tall") if is_plan(body) else _ANSWER
        for page in range(3):
            log = [
                f"In {1875 + year} the keeper of the lighthouse counted {page + year} ships from the gallery. " * 4
                for year in range(40)
            ]
            world.publish("Skerry", "The Skerry lighthouse was built in 1874. It is 41 metres tall.", *log)
        yield world, folder


@contextmanager
def _serving(home: Path) -> Iterator[Daemon]:
    """From the moment at which /health answers."""
    with httpx.Client(timeout=600, trust_env=False, verify=False) as api:
        began = time.perf_counter()
        environment = os.environ | {"PENNY_HOME": str(home)}
        with subprocess.Popen([PENNY, "serve"], env=environment, stderr=subprocess.PIPE) as process:
            try:
                eventually(lambda: (home / "address").exists() or process.poll() is not None)
                assert process.poll() is None, process.communicate()[1].decode()
                api.base_url = httpx.URL((home / "address").read_text())
                api.headers["Authorization"] = f"Bearer {(home / 'token').read_text()}"
                api.get("/health").raise_for_status()
                yield Daemon(psutil.Process(process.pid), api, began)
            finally:
                process.terminate()


def _commands(daemon: Daemon) -> list[Figure]:
    seconds = _medians(
        {
            "bare": lambda: _run(sys.executable, "-c", "pass"),
            "help": lambda: _run(PENNY, "--help"),
            "turn": lambda: daemon.say("/mute"),
            "piped": lambda: _run(PENNY, "ask", "/mute"),
            "terminal": lambda: _run_in_terminal(PENNY, "ask", "/mute"),
        }
    )
    bare, turn = seconds["bare"], seconds["turn"]
    return [
        *_beside("penny --help", seconds["help"], bare, 15),
        *_beside("penny ask into a pipe, apart from the turn", seconds["piped"] - turn, bare, 15),
        *_beside("penny ask in a terminal, apart from the turn", seconds["terminal"] - turn, bare, 15),
    ]


def _slow_turn(daemon: Daemon, world: Household) -> list[Figure]:
    """To show a turn's progress, a terminal loads more libraries, and does so while the model works."""

    def slowly(_: object) -> str:
        time.sleep(MODEL_SECONDS)
        return "Hello."

    usual, world.model.script = world.model.script, slowly
    works: dict[str, Callable[[], object]] = {
        "bare": lambda: _run(sys.executable, "-c", "pass"),
        "turn": lambda: daemon.say("hello"),
        "terminal": lambda: _run_in_terminal(PENNY, "ask", "hello"),
    }
    seconds = _medians(works, runs=7)
    world.model.script = usual
    name = f"the same, when the model takes {MODEL_SECONDS} s"
    return _beside(name, seconds["terminal"] - seconds["turn"], seconds["bare"], 15)


def _starts(folder: Path) -> list[Figure]:
    libraries, ready, answered, first = [], [], [], []
    for start in range(STARTS):
        # It leaves at once: the time that Python takes to put the libraries away is no part of importing them.
        libraries.append(_timed(lambda: _run(sys.executable, "-c", f"{LIBRARIES}, os; os._exit(0)")))
        with _serving(folder / "home") as daemon:
            ready.append(daemon.age())
            daemon.ask_with_sources(1990 + start)
            answered.append(daemon.age())
        with _serving(folder / f"new-{start}") as daemon:
            first.append(daemon.age())
    baseline = median(libraries)
    return [
        *_beside("start to ready", median(ready), baseline, 1.5),
        Figure("start to ready, on a new data folder, s", median(first), baseline),
        Figure("start to the first sourced answer, s", median(answered), baseline),
    ]


def _idle(daemon: Daemon, home: Path) -> list[Figure]:
    daemon.api.put("/api/profile", json={"name": "Ada", "location": "London"}).raise_for_status()
    for question in range(QUESTIONS):
        daemon.ask_with_sources(2001 + question)
    # She would learn from those questions within the minute, and that is work.
    subprocess.run(
        [PENNY, "run", "history"], env=os.environ | {"PENNY_HOME": str(home)}, capture_output=True, check=True
    )
    daemon.index()
    # A new home owes a nightly backup, which is work. It is made at her first round of chores, by a third process.
    eventually(lambda: any(home.glob("backups/*.tar.gz")) and len(daemon.family()) == 2)
    assert "chroma_child.py" in daemon.family()[1].cmdline()[-1]

    def worked() -> float:
        return sum(sum(process.cpu_times()[:4]) for process in daemon.family())

    before = worked()
    time.sleep(IDLE_SECONDS)
    share = (worked() - before) / IDLE_SECONDS
    own, *children = (process.memory_info().rss / 1e6 for process in daemon.family())
    return [
        Figure("idle: resident memory, with her children, MB", own + sum(children), at_most=500),
        Figure("idle: the children's part of that, MB", sum(children)),
        Figure("idle: percent of a core", 100 * share, at_most=1),
    ]


def _beside(name: str, seconds: float, baseline: float, at_most: float) -> list[Figure]:
    return [
        Figure(f"{name}, s", seconds, baseline),
        Figure(f"{name}, × baseline", seconds / baseline, at_most=at_most),
    ]


def _medians(works: Mapping[str, Callable[[], object]], runs: int = COMMAND_RUNS) -> dict[str, float]:
    """They take turns, so that a busy moment of the machine falls on all alike."""
    rounds = [{name: _timed(work) for name, work in works.items()} for _ in range(runs)]
    return {name: median(each[name] for each in rounds) for name in works}


def _timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _run(*command: str) -> None:
    subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)


def _run_in_terminal(*command: str) -> None:
    ours, theirs = pty.openpty()
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        with suppress(OSError):  # How Linux says that the other end has closed.
            while os.read(ours, 65_536):
                pass
    os.close(ours)
    assert process.returncode == 0
