"""Judges what is new, and files what it found. A finding waits in the notebook until GitHub shows an issue for it."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING

from pydantic import BaseModel

from core.text import counted
from team.board import Board
from team.quality.conversation import Conversation, Pair, Position
from team.quality.faults import FAULTS, Category, Facts, facts_of
from team.quality.report import body, gives_away
from team.shift import Job, Shift
from team.states import State

if TYPE_CHECKING:
    from team.quality.judge import Judge

FIRST_LOOK = timedelta(hours=48)
PAIRS_A_JOB = 20
ISSUES_A_JOB = 3
LABEL = "quality"

_PAGE = "progress"


class Finding(BaseModel):
    position: Position
    facts: Facts


class Progress(BaseModel):
    judged: Position | None = None
    findings: dict[Category, Finding] = {}
    """The latest of each kind, since a kind has one open issue at most."""


async def jobs(shift: Shift) -> AsyncIterator[Job]:
    progress, now = shift.notebook.read(_PAGE, Progress), shift.clock.now()
    if progress.findings:
        yield Job("file", f"file {counted(len(progress.findings), 'finding')}", partial(_work, shift, ()))
    after = progress.judged
    if not after or after.time > now:  # Or a clock that was once ahead would hide every reply until that day.
        after = Position(time=now - FIRST_LOOK)
    if pairs := await asyncio.to_thread(Conversation(shift.settings).pairs, after, now, PAIRS_A_JOB):
        yield Job("judge", f"judge {_replies(pairs)}", partial(_work, shift, pairs))


async def _work(shift: Shift, pairs: Sequence[Pair]) -> str:
    from team.quality.judge import open_judge

    progress = shift.notebook.read(_PAGE, Progress)
    await asyncio.to_thread(Conversation(shift.settings).refuse_newer)
    async with open_judge(shift.settings, shift.clock) as judge:
        verdicts = [await _judge(shift, judge, progress, pair) for pair in pairs]
        filed = await _file(shift, judge, progress)
    faulty, unjudged = sum(verdict in FAULTS for verdict in verdicts), verdicts.count(None)
    told = [
        pairs and f"Judged {_replies(pairs)}: {faulty} faulty.",
        unjudged and f"The model failed on {unjudged} of them.",
        f"Filed {', '.join(f'#{number}' for number in filed) or 'nothing'}.",
    ]
    return " ".join(str(part) for part in told if part)


async def _judge(shift: Shift, judge: "Judge", progress: Progress, pair: Pair) -> str | None:
    """One write notes the finding and moves the watermark, so a crash cannot come between them."""
    verdict = await judge.verdict(pair.question, pair.reply)
    facts = facts_of(pair.question, pair.reply, cites_sources=pair.cites_sources)
    if verdict and verdict != "fine":
        if facts.bear_out(verdict):
            progress.findings[verdict] = Finding(position=pair.position, facts=facts)
        else:
            verdict = "fine"
    progress.judged = pair.position
    shift.notebook.write(_PAGE, progress)
    return verdict


async def _file(shift: Shift, judge: "Judge", progress: Progress) -> list[int]:
    filed: list[int] = []
    for category, finding in list(progress.findings.items()):
        if len(filed) == ISSUES_A_JOB:
            break
        if not await _is_known(shift.board, category, finding):
            text = await _report(shift, judge, category, finding)
            issue = await shift.board.file(FAULTS[category].title, text, [State.BUG, LABEL], _mark(category))
            filed.append(issue.number)
        del progress.findings[category]
        shift.notebook.write(_PAGE, progress)
    return filed


async def _is_known(board: Board, category: Category, finding: Finding) -> bool:
    """An issue that was closed after the reply was written covers it too: only a later reply shows a relapse."""
    ours = [issue for issue in await board.filed(LABEL) if _mark(category) in issue.marks]
    if any(issue.not_planned or not issue.closed or issue.closed >= finding.position.time for issue in ours):
        return True
    titles = [issue.title for issue in board.issues()] + [pull.title for pull in await board.pulls()]
    return any(map(FAULTS[category].is_named_in, titles))


async def _report(shift: Shift, judge: "Judge", category: Category, finding: Finding) -> str:
    """A finding is worth filing even without its example."""
    example, conversation = await judge.example(category, finding.facts), Conversation(shift.settings)
    said = await asyncio.to_thread(conversation.said_around, finding.position)
    owner = await asyncio.to_thread(conversation.owner)
    is_safe = example and not gives_away(shift.settings, example, said, owner)
    return body(category, finding.facts, example if is_safe else None)


def _mark(category: Category) -> str:
    return f"quality:fault:{category}"


def _replies(pairs: Sequence[Pair]) -> str:
    return counted(len(pairs), "reply", "replies")
