import asyncio

from langgraph.checkpoint.base import empty_checkpoint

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
            await checkpoints.conn.execute_fetchall("SELECT 1")
            assert not checkpoints.conn.in_transaction
