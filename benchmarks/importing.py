"""Whether an import's memory stays flat as the file grows. Each import has a process and a home of its own."""

import asyncio
import json
import random
import re
import resource
import sys
import time
import zipfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.report import Figure
from core.clock import Clock
from core.settings import Settings
from memory.stores import open_memory
from memory.transfer import import_file

SMALL, LARGE = 10_000, 100_000
TURNS = 20
"""In one conversation."""


async def measure(data: Path) -> list[Figure]:
    figures = []
    for name, write in (("JSON Lines", write_lines), ("ChatGPT zip", write_chatgpt)):
        runs = []
        for size in (SMALL, LARGE):
            with TemporaryDirectory() as folder:
                write(path := Path(folder) / "past", size)
                runs.append(await _in_child(path, size))
        small, large = runs
        figures += [
            Figure(f"{name}: peak MB at {LARGE:,} messages (baseline {SMALL:,})", large["peak"], small["peak"]),
            Figure(f"{name}: ratio of the peaks", large["peak"] / small["peak"], at_most=1.15),
            Figure(f"{name}: messages a second, before embedding", LARGE / large["seconds"], SMALL / small["seconds"]),
        ]
    return figures


async def _in_child(path: Path, size: int) -> dict[str, float]:
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-m", __name__, path, stdout=asyncio.subprocess.PIPE, cwd=Path(__file__).parents[1]
    )
    run: dict[str, float] = json.loads((await child.communicate())[0])
    if run["stored"] != size:
        raise RuntimeError(f"{run['stored']} of {size} messages were imported")
    return run


def _messages(size: int) -> Iterator[tuple[str, float, str, str]]:
    """Short questions and longer answers, in made-up words."""
    chance = random.Random(0)
    words = ["".join(chance.choices("aeioubdgklmnprst", k=chance.randint(2, 9))) for _ in range(20_000)]
    for number in range(size):
        role, longest = ("assistant", 200) if number % 2 else ("user", 40)
        yield f"m{number}", 1.7e9 + 30 * number, role, " ".join(chance.choices(words, k=chance.randint(3, longest)))


def write_lines(path: Path, size: int) -> None:
    with path.open("w") as file:
        for name, seconds, role, text in _messages(size):
            when = datetime.fromtimestamp(seconds, UTC).isoformat()
            print(json.dumps({"id": name, "time": when, "role": role, "text": text}), file=file)


def write_chatgpt(path: Path, size: int) -> None:
    """One array on one line, which is the form that tempts a reader to load it whole."""
    messages = _messages(size)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("conversations.json", "w") as file:
        for start in range(0, size, TURNS):
            mapping: dict[str, Any] = {}
            last = None
            for name, seconds, role, text in (next(messages) for _ in range(TURNS)):
                content = {"content_type": "text", "parts": [text]}
                message = {"id": name, "author": {"role": role}, "create_time": seconds, "content": content}
                mapping[name], last = {"id": name, "parent": last, "message": message}, name
            file.write(f"{',' if start else '['}{json.dumps({'current_node': last, 'mapping': mapping})}".encode())
        file.write(b"]")


async def _import(path: Path) -> dict[str, float]:
    async with open_memory(Settings.load({"PENNY_HOME": str(path.parent / "home")}), {}, Clock()) as memory:
        began = time.perf_counter()
        await import_file(memory, path, zone=UTC)
        return {"seconds": time.perf_counter() - began, "peak": _peak_mb(), "stored": await memory.messages.count()}


def _peak_mb() -> float:
    """On Linux, `getrusage` would count the parent's memory at the time of the fork."""
    if sys.platform == "linux":
        return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


if __name__ == "__main__":
    print(json.dumps(asyncio.run(_import(Path(sys.argv[1])))))
