"""Finds the worker's jobs, and takes an issue as far as its pull request."""

from collections.abc import AsyncIterator
from functools import partial

from team.board import Issue, Pull, Said
from team.shift import Job, Shift
from team.states import State
from team.transcript import transcript
from team.worker.attempt import Task, attempt
from team.worker.ledger import ENDED, READ, noted, read_mark, unread
from team.worker.review import REPLY, Review
from team.worker.workshop import Workshop, branch_of

_BY_URGENCY = (State.BUG, State.IN_REVIEW, State.IN_PROGRESS)


async def jobs(shift: Shift) -> AsyncIterator[Job]:
    """At most one for each issue: bugs, then the pull requests that people wait on, then new work."""
    issues = [issue for state in _BY_URGENCY for issue in shift.board.issues(state)]
    for issue in issues:
        if job := await _next(shift, issue):
            yield job
    for number in Workshop(shift.settings).issues():
        if all(issue.number != number for issue in issues):
            yield Job(f"{number}:tidy", f"remove the worktree of #{number}", partial(_tidy, shift, number))


async def _next(shift: Shift, issue: Issue) -> Job | None:
    number = issue.number
    pulls = await shift.board.pulls_from(branch_of(number))
    if not pulls and issue.state is State.IN_REVIEW:  # A person set the label, for work of their own.
        return None
    thread = await shift.board.thread(number)
    if pull := next((each for each in pulls if each.open), None):
        if issue.states != (State.IN_REVIEW,):
            return Job(f"{number}:label", f"move #{number} to review", partial(_label, shift, issue))
        return await (await Review.of(shift, issue, thread, pull.number)).next()
    if pulls and _fate(pulls[-1]) not in noted(thread, ENDED):
        last = pulls[-1]
        what = f"wind up #{number}, as #{last.number} was {'merged' if last.merged else 'closed'}"
        return Job(f"{number}:ended:{_fate(last)}", what, partial(_wind_up, shift, issue, thread, last))
    if noted(thread, READ) and not unread(thread):
        return None
    if await _taken(shift, number):
        return None
    key = f"{number}:build:{len(pulls)}:{read_mark(thread).rpartition(':')[2]}"
    what = f"{'fix' if issue.state is State.BUG else 'build'} #{number}"
    return Job(key, what, partial(_build, shift, issue, thread, pulls, key))


async def _taken(shift: Shift, number: int) -> bool:
    return any(
        number in each.closes or each.branch.startswith(f"issue-{number}-") for each in await shift.board.pulls()
    )


async def _build(shift: Shift, issue: Issue, thread: list[Said], earlier: list[Pull], key: str) -> str:
    board, number, branch = shift.board, issue.number, branch_of(issue.number)
    parts = [transcript(issue, thread)]
    if earlier:
        parts.append(transcript(earlier[-1], await board.feedback(earlier[-1].number)))
        order = (
            f"Pull request #{earlier[-1].number}, whose work is on this branch, is no longer open. If the latest "
            "comments on the issue ask for more work, do it. Otherwise change nothing."
        )
    else:
        order = "Fix this bug." if issue.state is State.BUG else "Build what this issue specifies."

    async def wanted() -> bool:
        return not await _taken(shift, number)

    prompt = "\n\n".join([*parts, "# Your task", order])
    result = await attempt(shift, Task(number, key, issue.title, prompt, wanted, merge=True))
    if not result:
        return f"#{number} was closed, moved or given a pull request meanwhile, so nothing was pushed."
    if result.obstacle or not (result.commit or (result.ahead and not earlier)):
        text = result.obstacle or f"I changed nothing.\n\n{result.summary}"
        await board.comment(number, f"{text}\n\n{REPLY}", read_mark(thread))
        return f"Asked a person about #{number}."
    pull = await board.open_pull(branch, issue.title, result.summary, read_mark(thread), closes=number)
    await board.move_to_review(issue)
    return f"Opened #{pull.number} for #{number}."


async def _label(shift: Shift, issue: Issue) -> str:
    await shift.board.move_to_review(issue)
    return f"Moved #{issue.number} to review."


async def _wind_up(shift: Shift, issue: Issue, thread: list[Said], pull: Pull) -> str:
    """An issue that a person reopened, or took back out of review, is not closed over their head."""
    if pull.merged and issue.states == (State.IN_REVIEW,) and not issue.reopened:
        await shift.board.close(issue.number)
        text = f"#{pull.number} is merged. If there is more to do, reopen this issue and say what."
        outcome = f"Closed #{issue.number}."
    else:
        fate = "is merged" if pull.merged else "was closed without being merged"
        text = f"#{pull.number} {fate}, so I have stopped. If you want another pull request, say here what to change."
        outcome = f"Stopped work on #{issue.number}."
    await shift.board.comment(issue.number, text, f"{ENDED}:{_fate(pull)}", read_mark(thread))
    await Workshop(shift.settings).remove(issue.number)
    return outcome


async def _tidy(shift: Shift, number: int) -> str:
    await Workshop(shift.settings).remove(number)
    return f"Removed the worktree of #{number}."


def _fate(pull: Pull) -> str:
    """One that was closed may yet be reopened and merged."""
    return f"{pull.number}:{'merged' if pull.merged else 'closed'}"
