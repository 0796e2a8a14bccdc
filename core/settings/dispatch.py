"""The settings of what she may do for the owner: GitHub, git and named commands."""

import re
from typing import Annotated

from pydantic import AfterValidator

from core.settings.base import Group
from core.settings.values import Address, File, Files, Key, Seconds

_REPOSITORY = re.compile(
    r"(?:(?:https?://|git@)?(?:www\.)?github\.com[/:])?(\w[\w-]{0,38}/(?!\.\.?(?:\.git)?/?$)[\w.-]{1,100}?)(?:\.git)?/?",
    re.ASCII | re.IGNORECASE,
)


def repository_name(given: str) -> str:
    """`owner/name`, from that or from the repository's address."""
    if not (match := _REPOSITORY.fullmatch(given)):
        raise ValueError("it should be a GitHub repository, as owner/name")
    return match[1]


class DispatchSettings(Group):
    github_api_url: Address = "https://api.github.com"
    """Address of GitHub's API."""
    github_app_id: str | None = None
    """The GitHub App as which she files issues and pull requests."""
    github_app_private_key_path: File | None = None
    """That App's private key, a `.pem` file."""
    github_app_installation_id: int | None = None
    """That App's installation on your account."""
    penny_github_token: Key | None = None
    """A personal token, used where no App is set. `GITHUB_TOKEN` is never read."""
    github_repo: Annotated[str, AfterValidator(repository_name)] | None = None
    """The `owner/name` in which `/bug` and `/feature` file issues."""
    git_repositories: Files = ()
    """Comma-separated folders in which she may commit and push."""
    git_timeout: Seconds = 120
    """Seconds allowed for one git command."""
