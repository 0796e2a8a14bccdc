"""Who is on the team. A new agent is one entry here, and its `jobs`."""

from datetime import timedelta

from team import advising, monitor, quality, worker
from team.claude import Grant
from team.settings import TeamSettings
from team.shift import Agent
from team.states import State


def roster(settings: TeamSettings) -> dict[str, Agent]:
    """In the order of a cycle. The worker is last, because it may take half an hour."""
    writing = Grant(settings.team_timeout, settings.team_run_usd)
    agents = (
        Agent("product-manager", "Gathers requirements", advising.jobs, (State.REQUIREMENTS,), grant=writing),
        Agent("architect", "Writes the specification", advising.jobs, (State.SPECIFICATION,), grant=writing),
        Agent("monitor", "Files bugs from Penny's log", monitor.jobs, grant=writing),
        Agent(
            "quality",
            "Judges her recent replies",
            quality.jobs,
            every=timedelta(hours=1),
            off="" if settings.ollama_background_model else "Set OLLAMA_BACKGROUND_MODEL.",
        ),
        Agent(
            "worker",
            "Writes the code and the pull request",
            worker.jobs,
            (State.BUG, State.IN_PROGRESS, State.IN_REVIEW),
            grant=Grant(settings.team_worker_timeout, settings.team_worker_usd, worker.TOOLS),
        ),
    )
    return {agent.name: agent for agent in agents}
