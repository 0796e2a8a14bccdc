"""The worker's side of an office, and the people who step in while it works."""

import json
import shlex
import sys

from tests.standins.github.hub import BOT, PERSONAL_TOKEN
from tests.team import repository
from tests.team.repository import git

BRANCH = "issue-1-worker"
ISSUE, PULL = 1, 2


class Desk:
    """An office whose one issue is ready for the worker."""

    def __init__(self, office, team, bare):
        self.office, self.github, self.claude = office, office.github, office.claude
        self.team, self.bare = team, bare
        self.github.host_repository(office.settings.github_repo, bare)
        self.github.open_issue("Greet warmly", "Say welcome.", ["in-progress"])
        self.worktree = office.settings.folder / "code" / "ada" / "penny" / "worktrees" / "issue-1"

    def edits(self, greeting, **more):
        self.claude.will({"summary": f"Now it says {greeting}."}, writes={"app.py": f"{greeting}\n"}, **more)

    async def work(self):
        self.office.clock.advance(days=1)  # Past any rest.
        report = (await self.team.cycle())[-1]
        assert "broke on my side" not in report.text
        return report

    async def does(self):
        report = await self.work()
        assert report.kind == "did", report.text

    async def idles(self):
        report = await self.work()
        assert report.kind == "idle", report.text

    async def in_review(self):
        self.edits("welcome")
        await self.does()

    def pushed(self, path="app.py"):
        return git(self.bare, "show", f"{BRANCH}:{path}")

    def branches(self):
        return git(self.bare, "branch", "--format=%(refname:short)").split()

    def said(self, number):
        return self.github.comments(number, by=BOT)

    def a_person_says(self, number, text):
        return self.a_person_sends("POST", f"{number}/comments", {"body": text})

    def a_person_sends(self, method, path, fields):
        """A command, for the middle of the agent's run."""
        url = f"{self.github.url}/repos/{self.github.hosted.name}/issues/{path}"
        return _python(
            "from urllib.request import *; build_opener(ProxyHandler({})).open(Request("
            f"{url!r}, {json.dumps(fields).encode()}, "
            f"{{'Authorization': 'Bearer {PERSONAL_TOKEN}'}}, method={method!r}))"
        )

    def a_person_commits(self, files):
        tools = f"__import__('runpy').run_path({repository.__file__!r})"
        return _python(f"{tools}['commit_to']({str(self.bare)!r}, {BRANCH!r}, {files!r})")


def _python(code):
    return shlex.join([sys.executable, "-IS", "-c", code])
