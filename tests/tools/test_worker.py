import asyncio
import os
import time
from contextlib import aclosing
from functools import partial

import psutil
import pytest

from tools.worker import Worker


async def test_work_that_fails_dies_or_is_given_up_costs_only_itself():
    async with aclosing(Worker()) as worker:
        first = await worker.run(os.getpid)
        with pytest.raises(ValueError, match="seven"):
            await worker.run(partial(int, "seven"))
        assert await worker.run(partial(os.write, 1, b"noise")) == 5
        assert await worker.run(os.getpid) == first != os.getpid()

        with pytest.raises(TimeoutError):
            await asyncio.wait_for(worker.run(partial(time.sleep, 600)), 0.01)
        assert not psutil.pid_exists(first)
        with pytest.raises(ChildProcessError):
            await worker.run(partial(os._exit, 1))
        last = await worker.run(os.getpid)
    assert not psutil.pid_exists(last)
