"""`penny serve`."""

import asyncio
import signal
import sys
from pathlib import Path

from core.clock import Clock
from core.environment import read_environment
from core.errors import PennyError
from core.settings import Settings
from penny.cli.notices import report_on, say_how_she_runs
from penny.home import Home


def run() -> None:
    environment = read_environment()
    Settings.load(environment)  # A bad setting is told at once, before the slow imports.
    home = Home(Path(environment["PENNY_HOME"]))
    if not home.take():
        where = f" at {address}" if (address := home.address()) else ""
        raise PennyError(f"Penny is already running{where}, on {home.path}. Stop her first, or set another PENNY_HOME.")
    asyncio.run(_serve(home, environment))


async def _serve(home: Home, environment: dict[str, str]) -> None:
    from penny.holder import hold

    stopped = until_stopped()
    async with hold(home, environment, Clock(), any_port=False) as holder:
        print(f"Penny is at {holder.address}. Her token is in {home.path / 'token'}.", file=sys.stderr)
        print("`penny open` opens her in a browser.", file=sys.stderr)
        await say_how_she_runs(holder, briefly=False)
        reports = [asyncio.create_task(report_on(line)) for line in holder.penny.lines.values()]
        await stopped
        for report in reports:
            report.cancel()


def until_stopped() -> "asyncio.Future[bool]":
    """Signals are caught from this call on."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    return asyncio.ensure_future(stop.wait())
