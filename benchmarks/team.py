"""A feature and a logged error travel through the team: a stand-in GitHub and CLI, and a real bare repository."""

import asyncio
import logging
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from benchmarks.in_process import isolated
from benchmarks.report import Figure
from core.clock import Clock
from core.logs import logging_to_file
from core.text import shorten
from team.agents import roster
from team.connection import connected
from team.running import Team
from team.steps import Office
from tests.standins.github import BOT, GitHub
from tests.team.repository import bare_repository, git
from tests.team.workplace import Workplace

OPEN_ISSUES = 20
REPEATS = 5

_ONCE = "from team.cli import main; main()"


async def measure(data: Path) -> list[Figure]:
    with isolated() as folder, GitHub() as github:
        office = Workplace(folder, github, Clock())
        steps = await journey(office, folder)
        missed = [step for step, held in steps.items() if not held]
        return [
            Figure("; ".join([f"steps missed, of {len(steps)}", *missed]), len(missed), at_most=0),
            *await _idle(office),
        ]


async def journey(office: Workplace, folder: Path) -> dict[str, bool]:
    """Each cycle is that of a team that has just started, and each is run twice, so a repeat would show."""
    github, claude, bare = office.github, office.claude, office.host(bare_repository(folder / "origin.git"))
    first, steps = git(bare, "rev-parse", "main"), {}

    async def after(answer: dict[str, str] | None = None, **tools: Any) -> None:
        if answer:
            claude.will(answer, **tools)
        for _ in range(2):
            await office.cycle()

    issue = github.open_issue("Greet in French", "She should say bonjour.", "requirements")
    await after({"comment": "Summary: she greets in French."})
    steps["requirements"] = len(github.comments(issue, by=BOT)) == 1

    github.relabel(issue, "specification")
    await after({"comment": "Approach: change GREETING."})
    steps["specification"] = len(github.comments(issue, by=BOT)) == 2

    github.relabel(issue, "in-progress")
    await after({"summary": "She greets in French."}, writes={"app.py": 'GREETING = "bonjour"\n'})
    [pull] = github.pulls()
    steps["pull request"] = github.labels(issue) == ["in-review"] and "change GREETING" in claude.runs[-1].prompt

    github.review(pull["number"], "Begin with a capital.")
    await after({"summary": "It has a capital."}, writes={"app.py": 'GREETING = "Bonjour"\n'})
    steps["review"] = "Begin with a capital." in claude.runs[-1].prompt and len(github.comments(pull["number"])) == 1
    steps["the default branch is untouched"] = git(bare, "rev-parse", "main") == first

    github.merge(pull["number"])
    await after()
    steps["closed"] = github.issue(issue)["state"] == "closed" and "Bonjour" in git(bare, "show", "main:app.py")

    _log_errors(office, times=3)
    claude.will({"title": "Shortening fails without a text", "analysis": "It was given None."})
    for _ in range(3):
        await office.cycle("monitor")
        _log_errors(office, times=1)
    bugs = [each for each in github.issues() if "bug" in github.labels(each["number"])]
    steps["exactly one bug"] = len(bugs) == 1 and "core/text.py" in bugs[0]["body"] and "Marta" not in bugs[0]["body"]
    steps["one run of the CLI a step"] = len(claude.runs) == 5
    return steps


def _log_errors(office: Workplace, times: int) -> None:
    nothing: Any = None
    with logging_to_file(office.settings):
        for _ in range(times):
            try:
                shorten(nothing, 10)
            except (TypeError, AttributeError):
                logging.getLogger("penny.turns").exception("The turn of %s failed", "Marta")


async def _idle(office: Workplace) -> list[Figure]:
    """Open issues wait for a person, in each state that an agent watches."""
    github, claude = office.github, office.claude
    github.close(github.issues()[-1]["number"])
    for number in range(OPEN_ISSUES):
        label = ("requirements", "specification", "in-progress", "bug")[number % 4]
        github.open_issue(f"Wish {number}", "", label)
        if label in ("requirements", "specification"):
            claude.will({"comment": "Noted."}, cost=0)
        else:
            claude.will({"summary": "Done."}, writes={f"wish_{number}.py": "WISH = 1\n"}, cost=0)
        await office.cycle()
    while any(report.kind == "did" for report in await office.cycle()):
        pass

    runs, requests = len(claude.runs), len(github.requests)
    cycle = await _median(office.cycle)
    requests = (len(github.requests) - requests) // REPEATS
    async with connected(office.settings, office.clock) as project:
        for _ in range(2):
            before = len(github.requests) - github.unmodified
            agents = [agent for agent in roster(office.settings).values() if not agent.off]
            await Team(Office(office.settings, office.clock, project, lambda _: None), agents).cycle()
        counted = len(github.requests) - github.unmodified - before
    command, imports = [
        await _median(_python(office, *arguments)) for arguments in ((_ONCE, "--once"), ("import langgraph.graph",))
    ]
    return [
        Figure(f"seconds an idle cycle, with {OPEN_ISSUES} open issues", cycle, at_most=1),
        Figure("requests in it, signing in included", requests),
        Figure("requests of the next idle cycle that count against the rate limit", counted),
        Figure("seconds for `penny-team --once`; baseline: importing LangGraph", command, imports),
        Figure("runs of the CLI while idle", len(claude.runs) - runs, at_most=0),
    ]


def _python(office: Workplace, *arguments: str) -> Callable[[], Awaitable[object]]:
    command, environment = [sys.executable, "-c", *arguments], os.environ | office.environment
    return lambda: asyncio.to_thread(subprocess.run, command, env=environment, check=True, capture_output=True)


async def _median(act: Callable[[], Awaitable[object]]) -> float:
    times = []
    for _ in range(REPEATS):
        began = time.perf_counter()
        await act()
        times.append(time.perf_counter() - began)
    return statistics.median(times)
