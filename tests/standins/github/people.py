"""What people and CI do on GitHub, and what they see there. `by=None` is an account that was deleted."""

from tests.standins.github.repository import Repository

OWNER = "ada"


class People:
    hosted: Repository

    def host_repository(self, name, bare=None, *, owners=(OWNER,), **fields):
        """The repository that the rest acts on. With `owners=None`, only `bare` can supply a CODEOWNERS."""
        self.hosted = repo = self.repo(name, **fields)
        if bare:
            repo.bare = bare
            repo.branches = (repo.git("symbolic-ref", "--short", "HEAD"),)
        if owners is not None:
            repo.files[".github/CODEOWNERS"] = " ".join(["*", *(f"@{owner}" for owner in owners)])
        return repo

    def open_issue(self, title, body="", labels=(), *, by=OWNER):
        return self.hosted.add_issue(by, title, body, [labels] if isinstance(labels, str) else labels)["number"]

    def open_pull(self, branch, title, body="", *, by=OWNER, fork=None):
        return self.hosted.add_pull(by, title, body, branch, self.hosted.branches[0], fork=fork)["number"]

    def say(self, number, text, *, by=OWNER):
        return self.hosted.post(self.hosted.comments, number, by, text)["id"]

    def review(self, number, text="", verdict="changes_requested", *, by=OWNER):
        """Or `approved`, `commented`, `dismissed`, or `pending` for a draft."""
        sent = {} if verdict == "pending" else {"submitted_at": self.hosted.now()}
        commit = self.hosted.pull(number)["head"]["sha"]
        more = {"state": verdict.upper(), "commit_id": commit, **sent}
        return self.hosted.post(self.hosted.reviews, number, by, text, **more)["id"]

    def comment_on_line(self, number, path, line, text, *, by=OWNER, review=None):
        """One that stands alone gets an empty review around it, as on GitHub."""
        review = review or self.review(number, "", "commented", by=by)
        more = {"path": path, "line": line, "original_line": line, "pull_request_review_id": review}
        return self.hosted.post(self.hosted.line_comments, number, by, text, **more)["id"]

    def relabel(self, number, *labels):
        self.hosted.change(number, labels=[{"name": label} for label in labels])

    def start_check(self, number, name="check", *, app="github-actions"):
        """On the pull request's present head, in place of an earlier run of that name."""
        sha = self.hosted.pull(number)["head"]["sha"]
        run = {"id": next(self.hosted.ids), "name": name, "head_sha": sha, "app": {"slug": app}}
        run |= {"status": "in_progress", "conclusion": None, "output": {"summary": None, "text": None}}
        self.hosted.checks.setdefault(sha, {})[name] = run
        return run

    def finish_check(self, number, conclusion="success", log="", *, name="check", summary=None, app="github-actions"):
        """With `log=None`, the log has expired."""
        run = self.start_check(number, name, app=app)
        run.update(status="completed", conclusion=conclusion, output={"summary": summary, "text": None})
        self.hosted.logs[run["id"]] = log and "".join(f"{self.hosted.now()} {line}\n" for line in log.split("\n"))
        return run["id"]

    def merge(self, number):
        self.hosted.merge(number)

    def close(self, number=None, reason="completed"):
        """An issue or pull request; or as `not_planned` or `duplicate`. With no number, the server."""
        if number is None:
            super().close()
        else:
            self.hosted.set_state(number, "closed", reason)

    def reopen(self, number):
        self.hosted.set_state(number, "open")

    def issue(self, number):
        return self.hosted.issue(number)

    def issues(self):
        """Open or closed, oldest first, without pull requests."""
        return [issue for issue in reversed(self.hosted.issues) if "pull_request" not in issue]

    def pulls(self):
        return [self.hosted.pull(pull["number"]) for pull in reversed(self.hosted.pulls)]

    def comments(self, number, *, by=None):
        """Their text, marks and all."""
        posts = self.hosted.comments.get(number, [])
        return [post["body"] for post in posts if not by or (post["user"] or {}).get("login") == by]

    def labels(self, number):
        return [label["name"] for label in self.hosted.issue(number)["labels"]]
