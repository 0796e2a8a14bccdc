"""`penny serve`."""

import asyncio
import sys
from pathlib import Path

from core.clock import Clock
from core.environment import read_environment
from core.errors import PennyError
from core.process import load
from core.settings import Settings
from penny.cli.notices import report_on, say_how_she_runs
from penny.cli.stopping import leave_at_once, run_until_stopped
from penny.home import Home


def run() -> None:
    leave_at_once()
    environment = read_environment()
    Settings.load(environment)  # A bad setting is told at once, before the slow imports.
    home = Home(Path(environment["PENNY_HOME"]))
    if not home.take():
        where = f" at {address}" if (address := home.address()) else ""
        raise PennyError(f"Penny is already running{where}, on {home.path}. Stop her first, or set another PENNY_HOME.")
    load("penny.holder")  # While a signal can still end it at once.
    asyncio.run(run_until_stopped(_serve(home, environment)))


async def _serve(home: Home, environment: dict[str, str]) -> None:
    from penny.holder import hold

    async with hold(home, environment, Clock(), any_port=False) as holder:
        print(f"Penny is at {holder.address}. Her token is in {home.path / 'token'}.", file=sys.stderr)
        print("`penny open` opens her in a browser.", file=sys.stderr)
        await say_how_she_runs(holder, briefly=False)
        await asyncio.gather(asyncio.Future(), *map(report_on, holder.penny.lines.values()), return_exceptions=True)
