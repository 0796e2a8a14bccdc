"""Thousands of turns through real processes, with background work, a flaky model, search outages and SIGKILLs.

One process lives through the warm-up and the stretch over which memory is measured. The kills come after that.
The seed fixes the messages and the faults, but not what she is doing just then.
"""

import asyncio
import json
import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from subprocess import Popen
from tempfile import TemporaryDirectory

import httpx
import psutil

from benchmarks.report import Figure
from benchmarks.soak import remains
from benchmarks.soak.world import FAULTS, FlakyModel, Web, owner
from tests.daemon import serving
from tests.isolation import own_environment, quiet_environment
from tests.standins.model import ModelServer
from tests.standins.searxng import SearXNG
from tests.standins.site import Site

TURNS, KILLS, WARM_UP, STRETCH, SEED = 5000, 50, 300, 2000, 9
WINDOW = 100
"""Turns over which a median of memory is taken."""
SITTING = 200
"""Turns after which the owner falls silent, and background work has its chance."""
OUTAGE_EVERY, OUTAGE_TURNS = 250, 30
PATIENCE_SECONDS = 120
EAGER = {
    "IDLE_SECONDS": "2",
    "HISTORY_INTERVAL": "10",
    "INNER_MONOLOGUE_INTERVAL": "10",
    "NOTIFY_CHECK_INTERVAL": "10",
    "NOTIFY_COOLDOWN_MIN": "1",
    "NOTIFY_COOLDOWN_MAX": "1",
    "NOTIFY_DAILY_CAP": "1000",
    "QUIET_HOURS": "none",
    "BACKGROUND_DAILY_MODEL_CALLS": "1000000",
    "BACKGROUND_DAILY_SEARCHES": "1000000",
}
"""Weeks of background work have to fit into minutes."""


async def measure(data: Path) -> list[Figure]:
    with TemporaryDirectory() as folder:
        return await asyncio.to_thread(run, Path(folder) / "home", TURNS, KILLS, WARM_UP, STRETCH)


def run(home: Path, turns: int, kills: int, warm_up: int, stretch: int) -> list[Figure]:
    flaky = FlakyModel(random.Random(SEED + 1))
    with Site() as site, ModelServer(script=flaky.reply) as model, SearXNG() as searxng:
        web = Web(site, random.Random(SEED + 2))
        searxng.results, model.dimensions = web.search, 384
        searxng.unresponsive_engines = [["duckduckgo", "timeout"]]
        environment = own_environment()
        environment |= quiet_environment(home) | EAGER | {"LLM_API_URL": model.url, "LLM_EMBEDDING_MODEL": "embed"}
        environment |= {"SEARCH_BACKENDS": "searxng", "SEARXNG_URL": searxng.url, "FETCH_ALLOW_HOSTS": site.host}
        soak = _Soak(home, environment, web)
        soak.run(turns, kills, calm=warm_up + stretch)

    before, after = soak.resident_at(warm_up), soak.resident_at(warm_up + stretch)
    disk = remains.sizes(home)
    return [
        Figure("turns acknowledged", len(soak.acknowledged), at_least=turns),
        Figure("kills", soak.kills, at_least=kills),
        Figure("kills that left a stored message unanswered", soak.interrupted, at_least=1),
        *(Figure(f"model faults: {kind}", flaky.faults[kind], at_least=1) for kind in FAULTS),
        Figure("searches during an outage", web.failed, at_least=1),
        *remains.work(home),
        *remains.messages(home, soak.acknowledged),
        *remains.integrity(home),
        Figure(f"memory after turn {warm_up + stretch:,}, beside turn {warm_up:,}, MB", after, before),
        Figure("its growth, %", 100 * (after / before - 1), at_most=10),
        Figure("disk for each turn, kB", disk.total() / turns / 1000),
        *(Figure(f"  of that, {name}", size / turns / 1000) for name, size in disk.most_common(4)),
    ]


class _Soak:
    """One data folder, and the processes that hold it one after another."""

    def __init__(self, home: Path, environment: dict[str, str], web: Web) -> None:
        self.acknowledged: dict[str, str] = {}
        self.kills = self.interrupted = 0
        self._home, self._environment, self._web = home, environment, web
        self._dice, self._owner = random.Random(SEED + 3), owner(random.Random(SEED))
        self._next = next(self._owner)
        self._resident: list[float] = []
        """Megabytes after each turn that no kill was aimed at."""
        self._began = time.monotonic()

    def run(self, turns: int, kills: int, calm: int) -> None:
        for kill in range(kills):
            with self._life() as (process, api):
                self._talk(process, api, up_to=calm + (turns - calm) * kill // kills)
                self._kill_while_talking(process, api)
        with self._life() as (process, api):
            self._talk(process, api, up_to=turns)
            self._wind_down(api)
            process.terminate()
            process.wait(PATIENCE_SECONDS)

    def resident_at(self, turn: int) -> float:
        return median(self._resident[max(turn - WINDOW, 0) : turn])

    @contextmanager
    def _life(self) -> Iterator[tuple[Popen[bytes], httpx.Client]]:
        with serving(self._home, self._environment) as (process, api):
            assert process.stderr
            threading.Thread(target=process.stderr.read, daemon=True).start()  # A full pipe would hold her up.
            yield process, api

    def _talk(self, process: Popen[bytes], api: httpx.Client, up_to: int) -> None:
        while (turn := len(self.acknowledged)) < up_to:
            if turn and turn % WINDOW == 0:
                self._report(turn)
            if turn and turn % SITTING == 0:
                self._fall_silent()
            self._say(api)
            self._resident.append(_megabytes(process.pid))

    def _say(self, api: httpx.Client) -> None:
        """A message that was not acknowledged is sent again, under the same id. One that was is never sent again."""
        turn = len(self.acknowledged)
        self._web.down = (turn + OUTAGE_TURNS) % OUTAGE_EVERY < OUTAGE_TURNS <= turn
        said = {"text": self._next, "id": f"turn-{turn}", "approvals": False}
        with api.stream("POST", "/api/chat/stream", json=said) as response:
            for line in response.raise_for_status().iter_lines():
                if line.startswith("data:") and json.loads(line[5:])["type"] == "accepted":
                    self.acknowledged[f"turn-{turn}"], self._next = self._next, next(self._owner)

    def _kill_while_talking(self, process: Popen[bytes], api: httpx.Client) -> None:
        threading.Timer(self._dice.uniform(0, 1), process.kill).start()
        with suppress(httpx.TransportError):
            while True:
                self._say(api)
        self.kills += process.wait(PATIENCE_SECONDS) == -9
        self.interrupted += bool(remains.count(self._home, "inbox"))

    def _fall_silent(self) -> None:
        """Until she has been through her round, which thinking ends. One time in four, the owner cuts it short."""
        thought = "runs WHERE graph = 'thinking' AND finished IS NOT NULL"
        before = remains.count(self._home, thought)
        seconds = self._dice.uniform(3, 5) if self._dice.random() < 0.25 else 30
        _wait(lambda: remains.count(self._home, thought) > before, seconds)

    def _wind_down(self, api: httpx.Client) -> None:
        """She finishes what she has begun, and begins nothing new, which stopping her would cut short."""
        for name in ("HISTORY_INTERVAL", "INNER_MONOLOGUE_INTERVAL", "NOTIFY_CHECK_INTERVAL"):
            self._next = f"/config {name} 86400"
            self._say(api)
        busy = ("inbox", "runs WHERE finished IS NULL", "index_changes", "index_entries WHERE stage != 'published'")
        for _ in range(2):  # The second time, for what began just as the first ended.
            _wait(lambda: not any(remains.count(self._home, what) for what in busy), PATIENCE_SECONDS)
            time.sleep(2)

    def _report(self, turn: int) -> None:
        seconds = time.monotonic() - self._began
        print(
            f"  turn {turn:,}: {seconds:.0f} s, {self.kills} kills, {median(self._resident[-WINDOW:]):.1f} MB",
            flush=True,
        )


def _megabytes(pid: int) -> float:
    """Resident, of the process and all below it."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for each in (root := psutil.Process(pid), *root.children(recursive=True)):
            total += each.memory_info().rss
    return total / 1e6


def _wait(probe: Callable[[], bool], seconds: float) -> None:
    """If it never happens, the figures say what is missing."""
    deadline = time.monotonic() + seconds
    while not probe() and time.monotonic() < deadline:
        time.sleep(0.1)
