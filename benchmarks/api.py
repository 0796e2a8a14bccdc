"""Whether any request that schemathesis makes from /openapi.json gets a 500 or a broken stream. It needs no data."""

from pathlib import Path

from benchmarks.in_process import household
from benchmarks.report import Figure
from tests.fuzz.barrage import barrage
from tests.isolation import forbid_strays, strays

EXAMPLES = 15


async def measure(data: Path) -> list[Figure]:
    """It forbids other addresses for the rest of the process, so it comes last."""
    forbid_strays()
    with household() as (penny, folder):
        tally = await barrage(penny, folder / "files", EXAMPLES)
    for fault in tally.faults:
        print(f"  {fault}")
    return [
        Figure("operations", len(tally.operations)),
        Figure("requests", tally.statuses.total()),
        Figure("those that succeeded", sum(count for status, count in tally.statuses.items() if 200 <= status < 300)),
        Figure("500s, broken streams and replies that own up to a bug", len(tally.faults), at_most=0),
        Figure("tries to dial anything but a stand-in", len(strays), at_most=0),
    ]
