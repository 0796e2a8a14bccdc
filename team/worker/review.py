"""Looks after an open pull request: first a conflict, then feedback, then failing CI."""

from dataclasses import dataclass
from functools import partial
from hashlib import sha256

from team.board import CheckRun, Issue, Pull, Said
from team.shift import Job, Shift
from team.transcript import transcript
from team.worker.attempt import Result, Task, attempt, quoted_log
from team.worker.ledger import HEARD, RESET, STUCK, TRY, Round, noted, read_mark, unheard, unread
from tools.plain import one_line

CI_TRIES = 3
MAX_FEEDBACK = 100
"""Pieces for one run. The rest are the next job."""
MAX_LOGS = 5
REPLY = "Reply here, and I will go on from there."


@dataclass(frozen=True)
class Review:
    shift: Shift
    issue: Issue
    thread: list[Said]
    """The issue's."""
    pull: Pull
    feedback: list[Said]

    @classmethod
    async def of(cls, shift: Shift, issue: Issue, thread: list[Said], pull: int) -> "Review":
        return cls(shift, issue, thread, await shift.board.pull(pull), await shift.board.feedback(pull))

    async def next(self) -> Job | None:
        number = self.pull.number
        if self._conflicts and not self._stuck(key := f"{number}:conflict:{self.pull.sha}"):
            said = sum(not each.ours for each in (*self.thread, *self.feedback))  # A new comment ends a rest.
            return Job(f"{key}:{said}", f"resolve the conflict in #{number}", partial(self._resolve, key))
        on_pull = unheard(self.feedback)[:MAX_FEEDBACK]
        on_issue = unread(self.thread, self.pull, *self.feedback)
        if not self.pull.ours:  # Then no mark says how much of the issue it answers.
            on_issue = [said for said in on_issue if said.time > self.pull.created]
        if on_pull or on_issue:
            key = (
                f"{number}:feedback:{sha256(str([said.key for said in on_pull + on_issue]).encode()).hexdigest()[:12]}"
            )
            return Job(key, f"answer the feedback on #{number}", partial(self._answer, key, on_pull, on_issue))
        return None if self._conflicts else await self._next_for_ci()

    async def _next_for_ci(self) -> Job | None:
        number, sha, tries = self.pull.number, self.pull.sha, Round.of(self.feedback)
        runs = await self.shift.board.checks(sha)
        if not runs or not all(run.done for run in runs):
            return None
        if all(run.passed for run in runs) and tries.tried:
            return Job(f"{number}:green:{tries.number}", f"note that CI passes on #{number}", self._note_green)
        if not (failed := [run for run in runs if run.failed]):
            return None
        if sha in tries.tried or len(tries.tried) < CI_TRIES:
            key = f"{number}:ci:{tries.number}:{sha}"
            job = Job(key, f"mend the failing CI of #{number}", partial(self._mend, key, failed, tries))
        else:
            key = f"{number}:ci:{tries.number}"
            job = Job(key, f"ask for help with the CI of #{number}", partial(self._give_up, key))
        return None if self._stuck(key) else job

    async def _resolve(self, key: str) -> str:
        order = "The branch conflicts with the default branch. Keep the intent of both sides, and change nothing else."
        subject = f"Merge {self.pull.base} into {self.pull.branch}"
        if not (result := await self._attempt(key, subject, order, only_merge=True)):
            return self._gone
        if result.obstacle:
            return await self._ask(key, f"This branch conflicts with `{self.pull.base}`. {result.obstacle}")
        await self._say(f"I merged `{self.pull.base}` in.\n\n{result.summary}", f"worker:merged:{self.pull.sha}")
        return f"Resolved the conflict in #{self.pull.number}."

    async def _answer(self, key: str, on_pull: list[Said], on_issue: list[Said]) -> str:
        fresh = [*on_issue, *on_pull]
        listed = transcript(self.pull, fresh)
        order = f"Act on the feedback that is new, which follows. Where you disagree, say why.\n\n{listed}"
        if not (result := await self._attempt(key, "Answer the review", order, without=fresh)):
            return self._gone
        if result.obstacle:
            text = f"{result.obstacle}\n\n{REPLY}"
        else:
            text = f"{'I pushed a change' if result.commit else 'I changed nothing'}.\n\n{result.summary}"
        heard = (f"{HEARD}:{said.key}" for said in on_pull)
        await self._say(text, f"{RESET}:feedback", read_mark(self.thread), *heard)
        return f"Answered the feedback on #{self.pull.number}."

    async def _mend(self, key: str, failed: list[CheckRun], tries: Round) -> str:
        """A try is announced before it is made, so that no crash leaves one uncounted."""
        sha = self.pull.sha
        logs = [
            f"## {one_line(run.name)}\n{quoted_log(self.shift, await self.shift.board.check_log(run))}"
            for run in failed[:MAX_LOGS]
        ]
        if sha not in tries.tried:
            await self._say(
                f"CI failed on {sha[:7]}. This is try {len(tries.tried) + 1} of {CI_TRIES}.", f"{TRY}:{sha}"
            )
        order = "\n\n".join(["CI fails on this branch. Find the cause and mend it. Each log ends as follows.", *logs])
        if not (result := await self._attempt(key, "Mend the failing checks", order)):
            return self._gone
        if not result.commit:
            return await self._ask(key, result.obstacle or f"I changed nothing.\n\n{result.summary}")
        return f"Pushed a fix for the CI of #{self.pull.number}."

    async def _give_up(self, key: str) -> str:
        return await self._ask(key, f"CI still fails after {CI_TRIES} tries, so it needs a person.")

    async def _note_green(self) -> str:
        await self._say(f"CI passes on {self.pull.sha[:7]}.", f"{RESET}:green")
        return f"CI passes on #{self.pull.number}."

    async def _attempt(
        self, key: str, subject: str, order: str, *, without: list[Said] | None = None, only_merge: bool = False
    ) -> Result | None:
        history = (
            transcript(post, [each for each in said if each not in (without or ())])
            for post, said in ((self.issue, self.thread), (self.pull, self.feedback))
        )
        prompt = "\n\n".join([*history, "# Your task", order])
        task = Task(self.issue.number, key, subject, prompt, self._open, self._conflicts, only_merge)
        return await attempt(self.shift, task)

    async def _open(self) -> bool:
        return (await self.shift.board.pull(self.pull.number)).open

    async def _ask(self, key: str, text: str) -> str:
        await self._say(f"{text}\n\n{REPLY}", f"{STUCK}:{key}")
        return f"Asked a person about #{self.pull.number}."

    async def _say(self, text: str, *marks: str) -> None:
        await self.shift.board.comment(self.pull.number, text, *marks)

    def _stuck(self, key: str) -> bool:
        return key in noted(self.feedback, STUCK)

    @property
    def _conflicts(self) -> bool:
        """A pull request that a person aimed at another branch is theirs to merge."""
        return self.pull.mergeable is False and self.pull.base == self.shift.board.default_branch

    @property
    def _gone(self) -> str:
        return f"#{self.pull.number} was closed meanwhile, or its issue closed or moved, so nothing was pushed."
