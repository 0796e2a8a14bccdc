"""One piece of work on an issue's branch. The agent edits; the orchestrator inspects, checks, commits and pushes."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from pydantic import BaseModel, Field

from core.errors import PennyError
from core.markup import printable, verbatim
from core.text import shorten
from team.claude import bare_environment
from team.posting import safe_text, safe_title
from team.shift import Shift
from team.tether import run_tethered
from team.worker.courier import Tips, courier_for
from team.worker.guard import refusals, unresolved
from team.worker.workshop import Bench, Workshop
from tools.redaction import without_secrets

TOOLS = (
    "Read(./**)",
    "Edit(./**)",
    *(f"Bash(make {target})" for target in ("check", "fix", "test")),
    *(f"Bash(git {words})" for words in ("status", "diff", "diff default...HEAD", "rm:*", "mv:*")),
)
MENDS = 2
LOG_CHARACTERS = 3000
MAX_SUMMARY = 6000


class Outcome(BaseModel):
    summary: str = Field(description="For the reviewer: what you changed and why, or why nothing needs to change.")
    question: str = Field("", description="Only if you cannot go on without a person's answer. Edits are then dropped.")


class Result(BaseModel):
    summary: str = ""
    commit: str = Field("", pattern=r"^[0-9a-f]*$")
    """Empty if there was nothing to push."""
    obstacle: str = ""
    """What to tell a person, if the work cannot go on without one."""
    ahead: bool = False
    """Whether the branch already held commits that the default branch lacks."""


@dataclass(frozen=True)
class Task:
    issue: int
    key: str
    subject: str
    """Of the commit."""
    prompt: str
    wanted: Callable[[], Awaitable[bool]]
    """Asked just before the push, since people go on closing and merging while the agent works."""
    merge: bool = False
    """Whether to merge the default branch in first."""
    only_merge: bool = False
    """Whether that merge is the whole task, and so worth pushing although the agent edits nothing."""


async def attempt(shift: Shift, task: Task) -> Result | None:
    """None if it was closed, parked or taken over meanwhile. A crash repeats neither a push nor a finished run."""
    workshop = Workshop(shift.settings)
    known = await workshop.open()
    async with courier_for(shift, task.issue) as courier:
        tips = await courier.fetch(known)
        if (summary := await courier.pushed_for(task.key, tips)) is not None:
            return Result(summary=summary, commit=tips.branch)
        if task.only_merge and await courier.holds(tips.branch, tips.default):
            raise PennyError("GitHub reports a conflict that git does not find. It may need time to catch up.")
        ahead = bool(tips.branch) and not await courier.holds(tips.default, tips.branch)
        page = f"{task.key}@{tips.branch}"
        result = shift.notebook.answer(page, Result)
        if result and result.commit and not await courier.git.succeeds("cat-file", "-e", result.commit):
            result = None
    if not result:
        result = (await _work(shift, task, workshop, tips)).model_copy(update={"ahead": ahead})
        shift.notebook.keep_answer(page, result)
    issue = await shift.board.issue(task.issue)
    if not (issue.open and issue.state in shift.agent.states and await task.wanted()):
        return None
    if result.commit:
        async with courier_for(shift, task.issue) as courier:
            await courier.push(result.commit, tips)
    return result


def quoted_log(shift: Shift, log: str) -> str:
    """Secrets go first: a key that the cut has halved would not be known for one."""
    return verbatim(printable(without_secrets(shift.settings, log)).strip()[-LOG_CHARACTERS:])


async def _work(shift: Shift, task: Task, workshop: Workshop, tips: Tips) -> Result:
    bench = await workshop.prepare(task.issue, tips.branch or tips.default, tips.default, merge=task.merge)
    brief = task.prompt
    if bench.conflicts:
        brief += "\n\n# Conflicts\n\nThe default branch has been merged in. Resolve these files:\n"
        brief += "\n".join(f"- {path}" for path in bench.conflicts)
    prompt, failure = brief, ""
    for _ in range(1 + MENDS):
        outcome = await shift.ask(prompt, Outcome, folder=bench.folder)
        summary, question = (
            shorten(without_secrets(shift.settings, text).strip(), MAX_SUMMARY)
            for text in (outcome.summary, outcome.question)
        )
        if question:
            return Result(obstacle=f"I need an answer before I can go on.\n\n{question}")
        async with courier_for(shift, task.issue) as courier:
            tree = await courier.snapshot(bench)
            if tree == bench.tree and not task.only_merge and not bench.conflicts:
                return Result(summary=summary)
            if refused := await refusals(courier.git, bench.tree, tree):
                listed = "\n".join(f"- It {reason}." for reason in refused[:10])
                return Result(obstacle=f"I did not push my change, because it needs a person.\n\n{listed}")
            marked = await unresolved(courier.git, tree, bench.conflicts)
            commit = await courier.commit(tree, bench.parents, _message(shift, task, summary), task.key)
        failure = f"Conflict markers remain in {', '.join(marked)}." if marked else await _check(shift, bench)
        if not failure:
            return Result(summary=summary, commit=commit)
        prompt = (
            f"{brief}\n\n# Your work so far\n\nIt is in the worktree. You said of it:\n\n{summary}\n\n{failure}\n\n"
            "Mend that, then sum up the whole change."
        )
    return Result(obstacle=f"I pushed nothing: my change still fails after {MENDS} tries to mend it.\n\n{failure}")


async def _check(shift: Shift, bench: Bench) -> str:
    """What is wrong, if anything. The agent's word for it is not taken."""
    seconds = shift.settings.team_worker_timeout
    ended = await run_tethered(["make", "check"], bench.folder, bare_environment(), seconds, merged=True)
    if ended.status == 0:
        return ""
    how = f"was stopped after {seconds:g} s" if ended.status is None else "failed"
    log = ended.output.decode(errors="replace").replace(str(bench.folder), ".")
    return f"`make check` {how}:\n\n{quoted_log(shift, log)}"


def _message(shift: Shift, task: Task, summary: str) -> str:
    """A commit too can summon people and close issues."""
    subject = shorten(safe_title(shift.settings, task.subject), 72) or f"Work on #{task.issue}"
    return f"{subject}\n\n{safe_text(shift.settings, summary)}"
