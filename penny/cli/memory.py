"""The commands that work on her memory. Each is one request to the holder."""

import asyncio
import json
import sys
from collections.abc import Mapping
from typing import Any

from core.environment import read_environment
from core.errors import InputError
from core.markup import printable
from core.messages import checked_text
from penny.client import Client


def job(path: str, body: Mapping[str, object], *, markdown: bool = False) -> None:
    from channels.terminal.screen import Screen

    async def run() -> None:
        async with Client(read_environment(), "api") as client:
            await Screen().follow_job(client.events(path, body), markdown=markdown)

    asyncio.run(run())


def recall(query: str, options: Mapping[str, str | int | None], as_json: bool) -> None:
    given = {name: value for name, value in options.items() if value is not None}

    async def run() -> dict[str, Any]:
        async with Client(read_environment(), "api") as client:
            return dict(await client.request("GET", "/api/recall", None, q=checked_text(query), **given))

    recalled = asyncio.run(run())
    print(json.dumps(recalled) if as_json else printable(_listed(recalled)))


def forget(text: str, confirmed: bool) -> None:
    async def run() -> None:
        async with Client(read_environment(), "api") as client:
            found = await client.request("POST", "/api/forget", {"text": checked_text(text)})
            print(printable(found["text"]))
            if found["count"] and (confirmed or await asyncio.to_thread(_agrees)):
                print((await client.request("POST", "/api/forget", {"text": text, "confirm": True}))["outcome"])
            elif found["count"]:
                print("Nothing was erased.")

    asyncio.run(run())


def _agrees() -> bool:
    try:
        return input("Erase all of that for good? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        print(file=sys.stderr)
        raise InputError("Nothing was erased. Add --yes to erase without being asked.") from None


def _listed(recalled: dict[str, Any]) -> str:
    sections = {
        "Messages": [(item, f"{item['speaker']}: {item['text']}") for item in recalled["messages"]],
        "Facts": [(item, f"{item['kind']}: {item['text']}") for item in recalled["facts"]],
        "Knowledge": [(item, f"{item['title']} ({item['url']}): {item['summary']}") for item in recalled["knowledge"]],
        "Thoughts": [(item, f"{item['title']}: {item['text']}") for item in recalled["thoughts"]],
        "Notes": [(item, f"saved by {item['author']}: {item['text']}") for item in recalled.get("notes", [])],
        "Library": [
            (item, f"{', '.join(filter(None, (item['title'], item['place'])))}: {item['text']}")
            for item in recalled.get("passages", [])
        ],
    }
    blocks = [
        "\n".join([title, *(f"  {item['time'][:10]}  {' '.join(text.split())}" for item, text in items)])
        for title, items in sections.items()
        if items
    ]
    return "\n\n".join(blocks) or "Nothing comes to mind."
