"""The product manager and the architect: each answers an issue at first sight, and again whenever a person comments."""

from collections.abc import AsyncIterator, Sequence
from functools import partial
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from team.board import Issue, Said
from team.marks import details
from team.shift import Job, Shift
from team.transcript import transcript


class Advice(BaseModel):
    comment: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)] = Field(
        description="The whole comment, in GitHub Markdown."
    )


async def jobs(shift: Shift) -> AsyncIterator[Job]:
    """A mark names the last comment that the agent read, so one made while it was writing is still answered."""
    kind = f"{shift.agent.name}:read"
    for issue in shift.board.issues(*shift.agent.states):
        thread = await shift.board.thread(issue.number)
        newest = max((said.id for said in thread if not said.ours), default=0)
        read = [int(detail) for said in thread for detail in details(said.marks, kind) if detail.isdecimal()]
        if not read or newest > max(read):
            what = f"answer the feedback on #{issue.number}" if read else f"take up #{issue.number}"
            key = f"{issue.number}:{newest}"
            yield Job(key, what, partial(_advise, shift, issue, thread, key, f"{kind}:{newest}"))


async def _advise(shift: Shift, issue: Issue, thread: Sequence[Said], key: str, mark: str) -> str:
    advice = await shift.ask(transcript(issue, thread), Advice, key=key)
    await shift.board.comment(issue.number, advice.comment, mark)
    return f"Commented on #{issue.number}."
