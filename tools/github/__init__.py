"""GitHub's REST API: who she is there (`auth`), how she asks (`session`), and what for (`client`, `project`)."""

from tools.github.auth import Identity, missing_credentials
from tools.github.client import GitHub, github_for
from tools.github.errors import GitHubError, LostReplyError, RateLimitedError
from tools.github.project import Project
from tools.github.shapes import CheckRun, Created, Release

__all__ = [
    "CheckRun",
    "Created",
    "GitHub",
    "GitHubError",
    "Identity",
    "LostReplyError",
    "Project",
    "RateLimitedError",
    "Release",
    "github_for",
    "missing_credentials",
]
