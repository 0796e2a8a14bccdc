"""Runs cycles: one, or one whenever an agent is due."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from datetime import timedelta

from core.clock import Clock
from team.connection import connected
from team.graph import build
from team.settings import TeamSettings
from team.shift import Agent
from team.steps import Office, Report

WAKE = timedelta(seconds=30)


class Team:
    def __init__(self, office: Office, agents: Sequence[Agent]) -> None:
        self._clock = office.clock
        self._graph = build(office).compile()
        self._agents = agents
        self._next = dict.fromkeys((agent.name for agent in agents), office.clock.now())

    async def cycle(self) -> list[Report]:
        """For the agents that are due. One that did a job may have another, so it stays due."""
        now = self._clock.now()
        due = [agent for agent in self._agents if not now < self._next[agent.name] <= now + _longest_wait(agent)]
        if not due:
            return []
        state = await self._graph.ainvoke({"due": due, "board": None, "found": None, "reports": []})
        reports: list[Report] = state["reports"]
        busy = {report.agent for report in reports if report.kind == "did"}
        now = self._clock.now()
        self._next |= {agent.name: now + agent.every for agent in due if agent.name not in busy}
        if pause := max(report.wait for report in reports):
            self._next = {name: max(time, now + pause) for name, time in self._next.items()}
        return reports

    async def run(self) -> None:
        while True:
            await self.cycle()
            await asyncio.sleep(WAKE.total_seconds())


def _longest_wait(agent: Agent) -> timedelta:
    """Any longer means that the machine's clock was set back."""
    return agent.every + timedelta(hours=1)


@asynccontextmanager
async def open_team(
    settings: TeamSettings, clock: Clock, agents: Sequence[Agent], tell: Callable[[Report], None], *, dry_run: bool
) -> AsyncIterator[Team]:
    async with connected(settings, clock) as project:
        yield Team(Office(settings, clock, project, tell, dry_run), agents)
