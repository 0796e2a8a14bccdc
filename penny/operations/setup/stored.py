"""What is set in her database: parameters and the profile. Reading needs no lock; writing goes through the holder."""

import asyncio
import sqlite3
from pathlib import Path
from typing import Any

from memory.file import reading
from penny.home import Home
from penny.operations.setup.configuration import Configuration

RESTART = "She is running, and reads her settings at start. Restart her for the change to count."


def is_running(configuration: Configuration) -> bool:
    home = Home(configuration.home)
    if not home.address():
        return False
    if left_by_a_kill := home.take():
        home.release()
    return not left_by_a_kill


def parameters(configuration: Configuration) -> dict[str, str]:
    return {row["name"]: row["value"] for row in _rows(configuration, "parameters")}


def profile(configuration: Configuration) -> dict[str, str]:
    """Its name, location and zone, each empty if it is not known."""
    row = next(iter(_rows(configuration, "profile")), {})
    return {part: row.get(part) or "" for part in ("name", "location", "zone")}


def send(configuration: Configuration, method: str, route: str, body: object = None) -> None:
    from penny.client import Client

    async def request() -> None:
        async with Client(configuration.values, "api") as client:
            await client.request(method, route, body)

    asyncio.run(request())


def _rows(configuration: Configuration, table: str) -> list[dict[str, Any]]:
    path = Path(configuration.values.get("DB_PATH") or configuration.home / "penny.db").expanduser().absolute()
    if not path.is_file():
        return []
    with reading(path) as database:
        database.row_factory = sqlite3.Row
        exists = database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table]).fetchone()
        return [dict(row) for row in database.execute(f"SELECT * FROM {table}")] if exists else []
