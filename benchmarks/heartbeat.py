"""`python heartbeat.py LOG serve`: the real command, with a timer on its loop that notes each late beat.

SIGUSR1 begins the nightly backup, which spares the wait for its hour.
"""

import asyncio
import signal
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

BEAT_SECONDS = 0.002


class _Watched(asyncio.DefaultEventLoopPolicy):
    def __init__(self, log: Path) -> None:
        super().__init__()
        self._log = log.open("w", buffering=1)
        self._backups: list[asyncio.Task[None]] = []

    def new_event_loop(self) -> asyncio.AbstractEventLoop:
        loop = super().new_event_loop()
        loop.call_soon(self._beat, time.monotonic())
        loop.add_signal_handler(signal.SIGUSR1, lambda: self._backups.append(loop.create_task(self._back_up())))
        return loop

    def _beat(self, due: float) -> None:
        if (now := time.monotonic()) - due > BEAT_SECONDS:
            print(due, now, file=self._log)
        asyncio.get_running_loop().call_later(BEAT_SECONDS, self._beat, now + BEAT_SECONDS)

    async def _back_up(self) -> None:
        from core.environment import read_environment
        from core.settings import Settings
        from penny.operations.backups.making import back_up_apart

        await back_up_apart(Settings.load(read_environment()), datetime.now(UTC), "nightly")


if __name__ == "__main__":
    from penny.cli import main

    asyncio.set_event_loop_policy(_Watched(Path(sys.argv.pop(1))))
    main()
