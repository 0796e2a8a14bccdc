"""`python -m benchmarks DATA [NAME ...]`. A benchmark is a module with `async def measure(data) -> list[Figure]`."""

import argparse
import asyncio
import importlib
from pathlib import Path

NAMES = (
    "pages",
    "claims",
    "selection",
    "answers",
    "prompt_tokens",
    "crashes",
    "stopping",
    "delivery",
    "recall",
    "recall_speed",
    "turn_speed",
    "importing",
    "stalls",
    "month",
    "giving_way",
    "verbs",
    "council",
    "team",
    "starting",
    "app_speed",
    "soak",
    "installing",
    "api",
)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("data", type=Path, help="the folder of benchmark data (see docs/benchmarks.md)")
    parser.add_argument("names", nargs="*", metavar="name", help=f"any of {', '.join(NAMES)}; all by default")
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder")
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")

    all_hold = True
    for name in arguments.names or NAMES:
        print(f"\n{name}")
        for figure in asyncio.run(importlib.import_module(f"benchmarks.{name}").measure(arguments.data.resolve())):
            print(f"  {figure}")
            all_hold &= figure.holds
    return 0 if all_hold else 1


if __name__ == "__main__":
    raise SystemExit(main())
