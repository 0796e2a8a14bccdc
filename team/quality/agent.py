from collections.abc import AsyncIterator

from team.shift import Job, Shift


async def jobs(shift: Shift) -> AsyncIterator[Job]:
    none: list[Job] = []
    for job in none:
        yield job
