import json
from contextlib import AsyncExitStack
from datetime import UTC

import pytest
from sqlalchemy import select
from sqlalchemy.orm import undefer

from memory.schema import MessageRow
from memory.stores import open_memory
from memory.transfer import import_file


class Home:
    """One memory, and files to bring into it."""

    def __init__(self, memory, folder):
        self.memory = memory
        self.folder = folder

    def file(self, content):
        """Bytes and text are written as they are, and a list as JSON Lines."""
        if isinstance(content, list):
            content = "".join(f"{json.dumps(line)}\n" for line in content)
        path = self.folder / f"file-{len(list(self.folder.iterdir()))}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    async def bring(self, content, zone=UTC, **options):
        path = self.file(content) if isinstance(content, list | str | bytes) else content
        return await import_file(self.memory, path, zone=zone, **options)

    async def add(self, *rows):
        for row in rows:
            await self.memory.database.run(lambda session, row=row: session.add(row))

    async def rows(self, table=MessageRow):
        query = select(table).options(undefer("*")).order_by(*table.__table__.primary_key)
        return await self.memory.database.run(lambda session: list(session.scalars(query)))

    async def texts(self):
        return [row.text for row in await self.rows()]


@pytest.fixture
async def new_home(tmp_path, configure, clock):
    async with AsyncExitStack() as stack:

        async def make(name):
            settings = configure(PENNY_HOME=tmp_path / name)
            return Home(await stack.enter_async_context(open_memory(settings, {}, clock)), tmp_path / name)

        yield make


@pytest.fixture
async def here(new_home):
    return await new_home("here")
