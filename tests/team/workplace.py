"""The team among its stand-ins, for tests and for its benchmark."""

from contextlib import asynccontextmanager

from core.environment import read_environment
from team.agents import roster
from team.running import open_team
from team.settings import TeamSettings
from tests.standins.claude import ClaudeCli

REPO = "ada/penny"


class Workplace:
    def __init__(self, folder, github, clock):
        self.github, self.clock, self.claude = github, clock, ClaudeCli(folder / "cli")
        github.host_repository(REPO)
        given = github.as_app(folder) | {"GITHUB_REPO": REPO, "CLAUDE_CLI_PATH": self.claude.path}
        self.environment = {name: str(value) for name, value in given.items()}

    @property
    def settings(self):
        return self.settings_with()

    def settings_with(self, **more):
        given = read_environment() | self.environment | more
        return TeamSettings.load({name: str(value) for name, value in given.items() if value is not None})

    def host(self, bare):
        """From now on, GitHub's branches are those of a real repository."""
        self.github.host_repository(REPO, bare)
        self.environment["TEAM_GIT_URL"] = str(bare)
        return bare

    @asynccontextmanager
    async def team(self, *names, dry_run=False, **more):
        settings = self.settings_with(**more)
        agents = [each for name, each in roster(settings).items() if (name in names if names else not each.off)]
        async with open_team(settings, self.clock, agents, lambda _: None, dry_run=dry_run) as team:
            yield team

    async def cycle(self, *names, dry_run=False, **more):
        """One cycle of a team that has just started. A report has `agent`, `kind` and `text`."""
        async with self.team(*names, dry_run=dry_run, **more) as team:
            reports = await team.cycle()
        assert not [report for report in reports if "broke on my side" in report.text]
        return reports
