"""The team's settings. It reads Penny's too, for GitHub, her log and her database."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from core.settings import Settings
from core.settings.values import File, Key, Seconds

Dollars = Annotated[float, Field(gt=0, le=10_000)]


class TeamSettings(Settings):
    team_home: File | None = None
    """The team's notes, clone and worktrees. Default: `penny-team`, beside Penny's data folder."""
    claude_cli_path: str = "claude"
    """The Claude CLI: a path, or a name on `PATH`."""
    claude_code_oauth_token: Key | None = None
    """From `claude setup-token`. Unset: `ANTHROPIC_API_KEY`, or else the CLI's own login."""
    team_model: str | None = None
    """The model that the CLI uses. Unset: its own choice."""
    team_run_usd: Dollars = 1
    """What one run of the CLI may spend."""
    team_worker_usd: Dollars = 5
    """The same for the worker."""
    team_daily_usd: Dollars = 25
    """What all runs together may spend in a day (UTC)."""
    team_timeout: Seconds = 600
    """Seconds allowed for one run."""
    team_worker_timeout: Seconds = 1800
    """The same for the worker, and again for its `make check`."""
    team_git_url: str | None = None
    """Where the worker fetches and pushes. Default: the HTTPS address that GitHub gives for `GITHUB_REPO`."""
    ollama_background_model: str | None = None
    """The local model that judges her replies. Unset: the quality agent is off."""

    @property
    def folder(self) -> Path:
        """Outside her data folder, so that the worker's code never runs there and no backup holds a clone."""
        return self.team_home or self.penny_home.with_name(f"{self.penny_home.name}-team")
