"""Whether the feed and the prompt log open as quickly after years as after a day.

Two Pennys run side by side, each in a tab of one real Firefox, and take turns, so that a busy machine slows both alike.
The time runs from the click on the page's name to the frame in which its first rows are drawn.
"""

import asyncio
import random
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from sqlalchemy import insert
from sqlalchemy.orm import Session

from benchmarks.report import Figure
from memory.database import Database
from memory.schema import MessageRow, ModelCallRow, Row, RunRow, ThoughtRow
from tests.daemon import eventually, serving
from tests.firefox.driving import open_firefox
from tests.isolation import own_environment, quiet_environment

ROUNDS = 15
FEW = {"thoughts": 50, "log": 50}
MANY = {"thoughts": 5000, "log": 50_000}

_NAMES = {"thoughts": "the feed with {:,} thoughts", "log": "the log with {:,} runs"}
_ROWS = {"thoughts": "penny-feed article", "log": "penny-log .runs li", "schedules": "penny-schedules .state"}
_SPAN = timedelta(days=25)
"""Within RUN_LOG_DAYS, so that nothing is pruned."""
_BATCH = 1000
_WORDS = Path(__file__).with_name("small_talk.txt").read_text(encoding="utf-8").split()
_OPEN = """
const [page, rows, done] = arguments;
const began = performance.now();
new MutationObserver((_, observer) => {
  if (!document.querySelector(rows)) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
}).observe(document.body, { childList: true, subtree: true });
document.querySelector(`nav a[href="#${page}"]`).click();
"""

_Values = dict[str, Any]


async def measure(data: Path) -> list[Figure]:
    with TemporaryDirectory() as folder:
        few, many = Path(folder) / "few", Path(folder) / "many"
        await _furnish(few, FEW)
        await _furnish(many, MANY)
        times = await asyncio.to_thread(_opening_times, [few, many])
    figures = []
    for page, name in _NAMES.items():
        usual, late = median(times[few, page]), median(times[many, page])
        figures += [
            Figure(f"opening {name.format(MANY[page])}, median ms", late, usual),
            Figure(f"that, as a multiple of the time with {FEW[page]}", late / usual, at_most=1.5),
        ]
    return figures


def _opening_times(homes: list[Path]) -> dict[tuple[Path, str], list[float]]:
    environment = own_environment()
    times, tabs = defaultdict[tuple[Path, str], list[float]](list), {}
    with ExitStack() as running:
        firefox = running.enter_context(open_firefox())
        driver = firefox.driver
        for home in homes:
            settings = environment | quiet_environment(home) | {"LLM_API_URL": "none", "IDLE_SECONDS": "86400"}
            process, api = running.enter_context(serving(home, settings))
            # She first indexes what was put into her database.
            eventually(lambda pid=process.pid: psutil.Process(pid).cpu_percent(2) < 5, seconds=600)
            driver.switch_to.new_window("tab")
            driver.get(str(api.base_url.copy_with(fragment=f"pair={api.post('/api/pairing-codes').json()['code']}")))
            firefox.find("penny-shell")
            tabs[home] = driver.current_window_handle
        for turn in range(1 + ROUNDS):
            for home in reversed(homes) if turn % 2 else homes:
                driver.switch_to.window(tabs[home])
                for page in _NAMES:
                    driver.execute_async_script(_OPEN, "schedules", _ROWS["schedules"])
                    times[home, page].append(driver.execute_async_script(_OPEN, page, _ROWS[page]))
    # The first turn warms both up.
    return {key: taken[1:] for key, taken in times.items()}


async def _furnish(home: Path, sizes: dict[str, int]) -> None:
    def write(session: Session) -> None:
        session.execute(insert(ThoughtRow), list(_thoughts(sizes["thoughts"])))
        for first in range(0, sizes["log"], _BATCH):
            for table, rows in _runs(range(first, min(first + _BATCH, sizes["log"])), sizes["log"]).items():
                session.execute(insert(table), rows)

    await asyncio.to_thread(home.mkdir)
    database = Database(home / "penny.db")
    await database.migrate()
    await database.run(write)
    await database.close()


def _words(count: int) -> str:
    return " ".join(random.Random(count).choices(_WORDS, k=count))


def _time(number: int, total: int) -> datetime:
    return datetime.now(UTC) - _SPAN * (1 - number / total)


def _thoughts(total: int) -> Iterator[_Values]:
    """Three in five are new, so that even 50 fill the first page."""
    sources = [
        {"n": n, "url": f"https://site-{n}.example/", "title": _words(8), "quotes": [_words(30)]} for n in (1, 2)
    ]
    text = f"{_words(60)} [1]\n\n{_words(70)} [2]"
    for number in range(total):
        time = _time(number, total)
        about = {"title": f"{_words(6)} {number}", "text": text, "sources": sources, "seed": _words(2)}
        yield about | {"origin": "web", "seed_kind": "like", "time": time, "shared": time if number % 5 > 2 else None}


def _runs(numbers: range, total: int) -> dict[type[Row], list[_Values]]:
    """One in four is a turn, with its message. Each has a model call, with a prompt of about 2 kB."""
    message = {"channel": "browser", "role": "user", "origin": "owner", "kind": "chat", "text": _words(14)}
    call = {"purpose": "answer", "model": "model", "messages": [{"role": "user", "content": _words(400)}]}
    call_result = {"response": _words(60), "thinking": "", "seconds": 2.5, "outcome": "ok", "error": ""}
    trace = {"route": "search", "lookups": [{"query": _words(5), "sent": [_words(5)]}]}
    steps = [{"name": name, "seconds": 0.5, "finished": True} for name in ("plan", "search", "read", "answer")]
    rows: dict[type[Row], list[_Values]] = {MessageRow: [], RunRow: [], ModelCallRow: []}
    for number in numbers:
        run_id, time = random.Random(number).randbytes(16).hex(), _time(number, total)
        graph = ("chat", "history", "thinking", "notify")[number % 4]
        message_id = number + 1 if graph == "chat" else None
        if message_id:
            rows[MessageRow].append({**message, "id": message_id, "run_id": run_id, "time": time})
        ending = {"finished": time + timedelta(seconds=3), "outcome": "done", "trace": trace, "steps": steps}
        rows[RunRow].append({"id": run_id, "graph": graph, "message_id": message_id, "started": time, **ending})
        rows[ModelCallRow].append({**call, **call_result, "run_id": run_id, "time": time})
    return rows
