"""GitHub's REST API: who she is there (`auth`), how she asks (`session`), and what she asks for (`client`)."""

from tools.github.auth import missing_credentials
from tools.github.client import Created, GitHub, Release, github_for
from tools.github.errors import GitHubError, LostReplyError, RateLimitedError

__all__ = [
    "Created",
    "GitHub",
    "GitHubError",
    "LostReplyError",
    "RateLimitedError",
    "Release",
    "github_for",
    "missing_credentials",
]
