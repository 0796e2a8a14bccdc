"""What the worker's marks on GitHub say has been done. It keeps no other record."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from team.board import Pull, Said
from team.marks import details

READ = "worker:read"
"""The id of the issue's last comment that the agent was shown."""
HEARD = "worker:heard"
"""One piece of feedback on a pull request. Each is named, since a review that was begun early can be sent late."""
ENDED = "worker:ended"
"""A pull request that was merged or closed."""
STUCK = "worker:stuck"
"""A job that waits for a person."""
TRY = "worker:try"
"""A commit whose failing CI the agent was set to mend."""
RESET = "worker:reset"
"""Feedback or green CI, after which tries are counted afresh."""


def noted(posts: Iterable[Said | Pull], kind: str) -> list[str]:
    return [detail for post in posts for detail in details(post.marks, kind)]


def read_mark(thread: Sequence[Said]) -> str:
    return f"{READ}:{max((said.id for said in thread if not said.ours), default=0)}"


def unread(thread: Sequence[Said], *elsewhere: Said | Pull) -> list[Said]:
    """By what the agent was shown, and not by who spoke last: people write while it works."""
    last = max((int(each) for each in noted([*thread, *elsewhere], READ) if each.isdecimal()), default=0)
    return [said for said in thread if not said.ours and said.id > last]


def unheard(feedback: Sequence[Said]) -> list[Said]:
    """An approval asks for nothing, though its comments on lines may."""
    heard = set(noted(feedback, HEARD))
    return [said for said in feedback if not said.ours and said.verdict != "approved" and said.key not in heard]


@dataclass(frozen=True)
class Round:
    """The tries at failing CI since the last reset."""

    number: int
    tried: tuple[str, ...]

    @classmethod
    def of(cls, feedback: Sequence[Said]) -> "Round":
        resets = [position for position, said in enumerate(feedback) if noted([said], RESET)]
        return cls(len(resets), tuple(noted(feedback[max(resets, default=0) :], TRY)))
