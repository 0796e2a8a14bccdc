"""Whether any request that schemathesis makes from /openapi.json gets a 500 or a broken stream. It needs no data."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from benchmarks.report import Figure
from core.clock import Clock
from tests.fuzz.barrage import barrage
from tests.household import Household
from tests.isolation import forbid_strays, inherited_settings, quiet_environment, strays
from tests.standins.model import ModelServer
from tests.standins.open_meteo import OpenMeteo
from tests.standins.searxng import SearXNG
from tests.standins.site import Site

EXAMPLES = 15


class _StillClock(Clock):
    runs_by_itself = False


async def measure(data: Path) -> list[Figure]:
    """It forbids other addresses for the rest of the process, so it comes last."""
    forbid_strays()
    inherited = {name: value for name, value in os.environ.items() if name not in inherited_settings()}
    with (
        TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, inherited | quiet_environment(Path(folder) / "home"), clear=True),
        Site() as site,
        SearXNG() as searxng,
        ModelServer() as model,
        OpenMeteo() as meteo,
    ):
        tally = await barrage(Household(_StillClock(), site, searxng, model, meteo), Path(folder) / "files", EXAMPLES)
    for fault in tally.faults:
        print(f"  {fault}")
    return [
        Figure("operations", len(tally.operations)),
        Figure("requests", tally.statuses.total()),
        Figure("those that succeeded", sum(count for status, count in tally.statuses.items() if 200 <= status < 300)),
        Figure("500s, broken streams and replies that own up to a bug", len(tally.faults), at_most=0),
        Figure("tries to dial anything but a stand-in", len(strays), at_most=0),
    ]
