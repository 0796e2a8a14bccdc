from collections.abc import AsyncIterator

from team.shift import Job, Shift


async def jobs(shift: Shift) -> AsyncIterator[Job]:
    job: Job
    for job in ():
        yield job
