"""What GitHub keeps of one repository, in the shapes that it sends."""

import hashlib
import itertools
import os
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from core.clock import Clock

_CLOSES = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+#(\d+)", re.IGNORECASE)


@dataclass
class Repository:
    name: str
    clock: Clock
    releases: list = field(default_factory=list)
    tags: list = field(default_factory=list)
    issues: list = field(default_factory=list)
    """Newest first, like the two above. Pull requests too, as on GitHub."""
    branches: tuple = ("trunk",)
    """The first is the default. With `bare`, the others come from there."""
    bare: Path | None = None
    files: dict = field(default_factory=dict)
    """Text by path, on the default branch. They lie over those in `bare`."""
    has_issues: bool = True
    may_label: bool = True
    knows_mergeable: bool = True
    """False while GitHub is still working it out."""
    moved_to: str | None = None

    def __post_init__(self):
        self.comments, self.reviews, self.line_comments, self.checks, self.logs = {}, {}, {}, {}, {}
        self.ids = itertools.count(1001)

    @property
    def pulls(self):
        return [issue for issue in self.issues if "pull_request" in issue]

    def now(self):
        return f"{self.clock.now():%Y-%m-%dT%H:%M:%SZ}"

    def issue(self, number):
        return {issue["number"]: issue for issue in self.issues}[number]

    def pull(self, number):
        """Its head follows the branch for as long as it is open."""
        pull = {pull["number"]: pull for pull in self.pulls}[number]
        if pull["state"] == "open" and pull["head"]["repo"] == {"full_name": self.name}:
            pull["head"]["sha"] = self.head(pull["head"]["ref"]) or pull["head"]["sha"]
        return pull

    def change(self, number, **fields):
        self.issue(number).update(fields, updated_at=self.now())
        return self.issue(number)

    def set_state(self, number, state, reason="completed"):
        if "pull_request" in self.issue(number):
            self.pull(number)
        closed_at, reason = (self.now(), reason) if state == "closed" else (None, "reopened")
        return self.change(number, state=state, closed_at=closed_at, state_reason=reason)

    def add_issue(self, by, title, body, labels=()):
        number = len(self.issues) + 1
        issue = {
            "number": number,
            "html_url": f"https://github.com/{self.name}/issues/{number}",
            "title": title,
            "body": body or None,
            "user": _user(by),
            "labels": [{"name": label} for label in labels],
            "state": "open",
            "created_at": self.now(),
            "updated_at": self.now(),
            "closed_at": None,
            "state_reason": None,
        }
        self.issues.insert(0, issue)
        return issue

    def add_pull(self, by, title, body, branch, base, *, fork=None, draft=False):
        source = fork or self.name
        head = {"ref": branch, "label": f"{source.partition('/')[0]}:{branch}", "repo": {"full_name": source}}
        pull = self.add_issue(by, title, body)
        pull.update(
            html_url=pull["html_url"].replace("/issues/", "/pull/"),
            pull_request={},
            head=head | {"sha": _sha(head["label"]) if fork else self.head(branch)},
            base={"ref": base, "repo": {"full_name": self.name}},
            draft=draft,
            merged_at=None,
        )
        return pull

    def post(self, where, number, by, body, **more):
        self.change(number)
        post = {"id": next(self.ids), "user": _user(by), "body": body, "created_at": self.now(), **more}
        where.setdefault(number, []).append(post)
        return post

    def head(self, branch):
        if self.bare:
            return self.git("rev-parse", "--verify", "--quiet", f"refs/heads/{branch}")
        return _sha(branch) if branch in self.branches else None

    def file(self, path):
        if path in self.files or not self.bare:
            return self.files.get(path)
        return self.git("cat-file", "blob", f"refs/heads/{self.branches[0]}:{path}")

    def is_ahead(self, branch, base):
        return not self.bare or self.git("rev-list", "--count", f"refs/heads/{base}..refs/heads/{branch}") != "0"

    def mergeable(self, number):
        pull = self.pull(number)
        if pull["state"] != "open" or not self.knows_mergeable:
            return None
        return not self._in_git(pull) or self._merged_tree(pull) is not None

    def merge(self, number):
        """With a merge commit. Into the default branch, it closes the issues that its description names."""
        pull = self.pull(number)
        assert pull["state"] == "open", f"#{number} is closed"
        base = pull["base"]["ref"]
        if self._in_git(pull):
            tree = self._merged_tree(pull)
            assert tree, f"#{number} has conflicts"
            parents = "-p", self.head(base), "-p", pull["head"]["sha"]
            commit = self.git("commit-tree", tree, *parents, "-m", f"Merge pull request #{number}")
            assert self.git("update-ref", f"refs/heads/{base}", commit) is not None
        self.change(number, state="closed", merged_at=self.now())
        for named in map(int, _CLOSES.findall(pull["body"] or "") if base == self.branches[0] else ()):
            if named <= len(self.issues):
                self.set_state(named, "closed")

    def git(self, *arguments):
        """What it printed, or None if it failed."""
        identity = "-c", "user.name=GitHub", "-c", "user.email=noreply@example.org"
        alone = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", "--git-dir", self.bare, *identity, *arguments]
        done = subprocess.run(command, env=alone, capture_output=True, text=True, check=False)
        return None if done.returncode else done.stdout.strip()

    def _in_git(self, pull):
        return self.bare and pull["head"]["repo"] == {"full_name": self.name}

    def _merged_tree(self, pull):
        return self.git("merge-tree", "--write-tree", f"refs/heads/{pull['base']['ref']}", pull["head"]["sha"])


def _user(login):
    return login and {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


def _sha(text):
    return hashlib.sha256(text.encode()).hexdigest()[:40]
