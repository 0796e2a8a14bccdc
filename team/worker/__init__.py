"""The agent that turns an issue into a pull request, and looks after it until it is merged."""

from team.worker.agent import jobs
from team.worker.attempt import TOOLS

__all__ = ["TOOLS", "jobs"]
