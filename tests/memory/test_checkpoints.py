import asyncio
import sqlite3

import pytest
from langgraph.checkpoint.base import empty_checkpoint

from core.errors import StorageError
from memory.checkpoints import open_checkpoints


async def test_a_cancel_at_any_moment_leaves_no_transaction_open(tmp_path):
    config = {"configurable": {"thread_id": "run", "checkpoint_ns": ""}}
    async with open_checkpoints(tmp_path / "checkpoints.db", ()) as checkpoints:
        for turns in range(1, 60):
            writing = asyncio.create_task(checkpoints.aput(config, empty_checkpoint(), {}, {}))
            for _ in range(turns):
                await asyncio.sleep(0)
            writing.cancel()
            await asyncio.wait([writing])
            assert not checkpoints.conn.in_transaction


async def test_a_step_whose_results_cannot_all_be_saved_leaves_none_of_them(tmp_path):
    config = {"configurable": {"thread_id": "run", "checkpoint_ns": ""}}
    async with open_checkpoints(tmp_path / "checkpoints.db", ()) as checkpoints:
        config = await checkpoints.aput(config, empty_checkpoint(), {}, {})
        checkpoints.conn.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 1000)
        with pytest.raises(StorageError):
            await checkpoints.aput_writes(config, [("outcome", "answered"), ("draft", "word " * 1000)], "task")
        assert not (await checkpoints.aget_tuple(config)).pending_writes
