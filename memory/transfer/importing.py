"""An import from start to end: one thread reads ahead a little, and the database's thread writes."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import tzinfo
from functools import partial
from pathlib import Path

from core.errors import InputError
from memory.stores import Memory
from memory.transfer.found import Found
from memory.transfer.outcome import Imported
from memory.transfer.pace import paced
from memory.transfer.reading import FORMATS, Reader
from memory.transfer.writing import Writer

_AHEAD_ENTRIES = 500
_AHEAD_SECONDS = 0.05


async def import_file(
    memory: Memory,
    path: Path,
    *,
    zone: tzinfo,
    progress: Callable[[str], None] | None = None,
    redact: Callable[[str], str] = lambda text: text,
    normalise: Callable[[str], str] = lambda url: url.partition("#")[0],
) -> Imported:
    """`zone` is for times without an offset, and `normalise` makes the key of a page from its address."""
    outcome = Imported()
    reader = Reader(path, zone, memory.database.path)
    found = reader.read()
    writer = Writer(outcome, redact, normalise, memory.schedules.clock)
    thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="import")
    tell = paced(progress)
    try:
        while waiting := await asyncio.wrap_future(thread.submit(_some, found)):
            while waiting:
                await memory.database.run_batch(partial(writer.write, waiting))
            if reader.format:
                tell(f"Importing {reader.format}: {outcome.added:,} added, {outcome.already_there:,} already there")
    finally:
        # Each is closed by its own thread, which a cancelled import may have left at work.
        thread.submit(found.close)
        thread.shutdown(wait=False)
        await memory.database.run(lambda _: writer.close())
        await memory.parameters.load()
        memory.schedules.changed = True

    outcome.format, outcome.notes = reader.format, reader.notes
    if not outcome.added + outcome.already_there:
        raise InputError(_nothing_usable(path, outcome))
    return outcome


def _some(found: Iterator[Found]) -> deque[Found]:
    """The limit in time keeps long entries from filling the memory."""
    some: deque[Found] = deque()
    deadline = time.monotonic() + _AHEAD_SECONDS
    for entry in found:
        some.append(entry)
        if len(some) >= _AHEAD_ENTRIES or time.monotonic() > deadline:
            break
    return some


def _nothing_usable(path: Path, outcome: Imported) -> str:
    if outcome.format:
        return "\n".join([f"{path} is {outcome.format}, but holds nothing that I can import.", *outcome.remarks])
    if outcome.problems:
        return f"{path} is in no format that I know. {outcome.problems[0]} {FORMATS}"
    return f"{path} is empty. {FORMATS}"
