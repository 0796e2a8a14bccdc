"""The longest that the event loop of `penny serve` stands still during an import, a backup and an ingest.

Each job has a new process and begins the moment that she is ready, so all that is loaded on first use counts. The
embedder and Chroma are real, and the owner chats throughout.
"""

import asyncio
import gzip
import html
import json
import re
import signal
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from subprocess import Popen
from tempfile import TemporaryDirectory
from textwrap import wrap

import httpx

from benchmarks import heartbeat
from benchmarks.importing import write_chatgpt, write_lines
from benchmarks.report import Figure
from tests.daemon import eventually, serving
from tests.isolation import own_environment, quiet_environment
from tests.standins.documents import pdf, word
from tests.standins.model import ModelServer

MESSAGES = 30_000
EMBEDDED = 500
"""An import is followed until all its words are indexed and this many of its vectors. The rest is more of the same."""
PDF_PAGES = 500
IDLE_SECONDS = 10
LIMIT_MS = 100

_PAUSE_SECONDS = 1


@dataclass(frozen=True)
class _Penny:
    home: Path
    process: Popen[bytes]
    api: httpx.Client
    beats: Path

    def longest_stall(self, since: float) -> float:
        self.api.get("/api/messages", params={"limit": 1})  # A stall is noted only once it is over.
        late = (map(float, line.split()) for line in self.beats.read_text().splitlines())
        return 1000 * max((came - due for due, came in late if came > since), default=heartbeat.BEAT_SECONDS)

    def turn(self) -> float:
        sent = time.monotonic()
        reply = self.api.post("/api/chat", json={"text": "Good morning!"}).raise_for_status().json()["text"]
        assert "Hello" in reply, reply
        return time.monotonic() - sent


async def measure(data: Path) -> list[Figure]:
    with TemporaryDirectory() as folder:
        return await asyncio.to_thread(_measure, data, Path(folder))


def _measure(data: Path, folder: Path) -> list[Figure]:
    write_lines(lines := folder / "past.jsonl", MESSAGES)
    write_chatgpt(chatgpt := folder / "chatgpt.zip", MESSAGES)
    _write_documents(data, documents := folder / "documents")
    jobs: list[tuple[str, str, Callable[[_Penny], None], dict[str, str]]] = [
        ("import of JSON Lines", "lines", partial(_import, lines), {}),
        ("import of a ChatGPT zip", "chatgpt", partial(_import, chatgpt), {}),
        ("backup", "chatgpt", _back_up, {}),
        ("encrypted backup", "chatgpt", _back_up, {"BACKUP_PASSPHRASE": "seven herons on a weir"}),
        ("ingest", "library", partial(_ingest, documents), {}),
    ]
    with _running(folder / "idle") as penny:
        usual = median(penny.turn() for _ in range(30))
        time.sleep(IDLE_SECONDS / 2)  # Chroma is still starting.
        since = time.monotonic()
        time.sleep(IDLE_SECONDS)
        idle = penny.longest_stall(since)
    figures = []
    for name, home, job, settings in jobs:
        with _running(folder / home, **settings) as penny:
            stall, turns = _during(job, penny)
        figures += [
            Figure(f"{name}: longest stall, ms (baseline: idle)", stall, idle, at_most=LIMIT_MS),
            Figure(f"  median of {len(turns)} chat turns meanwhile, s", median(turns), usual),
            Figure("  the slowest after her first, s", max(turns[1:]), usual),
        ]
    return figures


@contextmanager
def _running(home: Path, **settings: str) -> Iterator[_Penny]:
    beats = home.with_suffix(".beats")
    with ModelServer() as model:
        environment = own_environment() | quiet_environment(home) | {"LLM_API_URL": model.url} | settings
        del environment["EMBEDDING_ONNX_MODEL"]
        with serving(home, environment, (sys.executable, "-P", heartbeat.__file__, beats)) as (process, api):
            yield _Penny(home, process, api, beats)


def _during(job: Callable[[_Penny], None], penny: _Penny) -> tuple[float, list[float]]:
    since, turns = time.monotonic(), list[float]()
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(job, penny)
        while not running.done() or len(turns) < 2:
            turns.append(penny.turn())
            time.sleep(_PAUSE_SECONDS)
        running.result()
    return penny.longest_stall(since), turns


def _import(path: Path, penny: _Penny) -> None:
    with penny.api.stream("POST", "/api/import", json={"path": str(path)}) as response:
        for line in response.iter_lines():
            if found := re.search(r"Indexed ([\d,]+) of ([\d,]+)", line):
                embedded, entries = (int(count.replace(",", "")) for count in found.groups())
                if EMBEDDED <= embedded < entries >= MESSAGES:
                    return
    raise RuntimeError("The import failed, or nothing was embedded")


def _back_up(penny: _Penny) -> None:
    shelf = penny.home / "backups"
    before = set(shelf.glob("penny-*"))
    penny.process.send_signal(signal.SIGUSR1)
    eventually(lambda: (made := set(shelf.glob("penny-*"))) > before and made == set(shelf.iterdir()))


def _ingest(folder: Path, penny: _Penny) -> None:
    response = penny.api.post("/api/verbs/ingest", json={"source": str(folder)}, timeout=300).raise_for_status()
    if f"{len(list(folder.iterdir()))} added" not in response.text:
        raise RuntimeError(response.text)


def _write_documents(data: Path, folder: Path) -> None:
    """A book in each format, made of the benchmark's articles, and the ten largest of its pages as they were saved."""
    folder.mkdir()
    articles = json.loads((data / "pages" / "expected.json").read_bytes()).values()
    prose = [line for article in articles for line in article["articleBody"].splitlines() if len(line) > 80]
    blocks = [text if n % 20 else f"# Part {n // 20}" for n, text in enumerate(islice(cycle(prose), 6000))]
    lines = cycle(line for text in prose for line in wrap(re.sub(r"[^ -~]|[()\\]", "", text), 90))
    (folder / "book.pdf").write_bytes(pdf(*(list(islice(lines, 45)) for _ in range(PDF_PAGES))))
    (folder / "book.docx").write_bytes(word(*blocks, [[f"{row}.{cell}" for cell in range(5)] for row in range(300)]))
    (folder / "book.md").write_text("\n\n".join(blocks), encoding="utf-8")
    marked = (f"<h2>{text[2:]}</h2>" if text[0] == "#" else f"<p>{html.escape(text)}</p>" for text in blocks)
    (folder / "book.html").write_text(f"<!doctype html><meta charset=utf-8>{''.join(marked)}", encoding="utf-8")
    for page in sorted((data / "pages").glob("*.html.gz"), key=lambda page: page.stat().st_size)[-10:]:
        (folder / page.stem).write_bytes(gzip.decompress(page.read_bytes()))
