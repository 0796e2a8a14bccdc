"""The monitor: errors in Penny's log become bug issues."""

from team.monitor.filing import jobs

__all__ = ["jobs"]
