"""The quality agent: a local model judges her recent replies, and a fault becomes a bug with an invented example."""

from team.quality.agent import jobs

__all__ = ["jobs"]
