"""`penny audit`."""

import asyncio
import json
from collections.abc import Mapping
from typing import Any

from core.environment import read_environment
from core.markup import printable
from core.text import shorten
from penny.client import Client


def run(options: Mapping[str, str | int | None], as_json: bool) -> None:
    given = {name: value for name, value in options.items() if value is not None}

    async def fetch() -> Any:
        async with Client(read_environment(), "api") as client:
            return await client.request("GET", "/api/audit", None, **given)

    page = asyncio.run(fetch())
    lines = "\n".join(map(_line, reversed(page["calls"])))
    print(json.dumps(page) if as_json else printable(lines) or "No call of a verb is on record.")


def _line(call: Mapping[str, Any]) -> str:
    notes = ["chosen by the model"] * (call["chooser"] == "model") + ["approved"] * call["approved"]
    notes += [f"by {call['route']}"] * (call["route"] not in ("", "built-in", "mail"))
    what = shorten(" ".join(call["action"].split()), 160) + f" ({', '.join(notes)})" * bool(notes)
    said = ": ".join(filter(None, [what.strip(), " ".join(call["error"].split())]))
    return f"{call['time'][:16].replace('T', ' ')}  {call['verb']:<8}  {call['ending']:<11}  {said}"
