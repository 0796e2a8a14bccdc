"""The paths under /repos/{owner}/{name}."""

import re
from base64 import encodebytes
from dataclasses import dataclass
from urllib.parse import unquote, urlencode

from tests.standins.github.repository import Repository
from tests.standins.server import Request, Response

_ROUTES = []


def error(status, message, **more):
    return Response.json({"message": message, "status": str(status), **more}, status)


def _route(method, pattern):
    def register(handler):
        _ROUTES.append((method, re.compile(pattern), handler))
        return handler

    return register


@dataclass
class Call:
    url: str
    repo: Repository
    request: Request
    login: str | None

    def answer(self, path):
        for method, pattern, handler in _ROUTES:
            if method == self.request.method and (match := pattern.fullmatch(path)):
                named = {name: int(part) if name == "n" else unquote(part) for name, part in match.groupdict().items()}
                try:
                    return handler(self, **named)
                except KeyError:
                    break
        return error(404, "Not Found")

    @_route("GET", "")
    def about(self):
        repo = self.repo
        clone_url = str(repo.bare or f"{self.url}/{repo.name}.git")
        return Response.json({"full_name": repo.name, "default_branch": repo.branches[0], "clone_url": clone_url})

    @_route("GET", "/(?P<kind>releases|tags)")
    def versions(self, kind):
        return self._page(getattr(self.repo, kind))

    @_route("GET", "/contents/(?P<path>.+)")
    def contents(self, path):
        default = self.repo.branches[0]
        if self.request.query.get("ref", default) != default or (text := self.repo.file(path)) is None:
            return error(404, "Not Found")
        if len(text) > 1_000_000:
            return Response.json({"type": "file", "encoding": "none", "content": ""})
        return Response.json({"type": "file", "encoding": "base64", "content": encodebytes(text.encode()).decode()})

    @_route("GET", "/issues")
    def issues(self):
        query = self.request.query
        wanted = set(filter(None, query.get("labels", "").lower().split(",")))
        return self._page(
            [
                issue
                for issue in self._chosen(self.repo.issues)
                if wanted <= {label["name"].lower() for label in issue["labels"]}
                and query.get("creator") in (None, (issue["user"] or {}).get("login"))
            ]
        )

    @_route("POST", "/issues")
    def create_issue(self):
        fields = self.request.json()
        if not self.repo.has_issues:
            return error(410, "Issues are disabled for this repo")
        labels = fields.get("labels", ()) if self.repo.may_label else ()
        return _invalid(fields) or Response.json(
            self.repo.add_issue(self.login, fields["title"], fields.get("body"), labels), 201
        )

    @_route("GET", r"/issues/(?P<n>\d+)")
    def issue(self, n):
        return Response.json(self.repo.issue(n))

    @_route("PATCH", r"/issues/(?P<n>\d+)")
    def update_issue(self, n):
        return Response.json(self.repo.set_state(n, self.request.json()["state"]))

    @_route("GET", r"/issues/(?P<n>\d+)/comments")
    def comments(self, n):
        return self._page(self.repo.comments.get(self.repo.issue(n)["number"], []))

    @_route("POST", r"/issues/(?P<n>\d+)/comments")
    def comment(self, n):
        if not 0 < len(body := self.request.json().get("body", "").strip()) <= 65_536:
            return _refused("body")
        return Response.json(self.repo.post(self.repo.comments, n, self.login, body), 201)

    @_route("POST", r"/issues/(?P<n>\d+)/labels")
    def add_labels(self, n):
        labels = self.repo.issue(n)["labels"]
        held = {label["name"].lower() for label in labels}
        new = [{"name": name} for name in self.request.json()["labels"] if name.lower() not in held]
        return Response.json(self.repo.change(n, labels=labels + new * self.repo.may_label)["labels"])

    @_route("DELETE", r"/issues/(?P<n>\d+)/labels/(?P<name>.+)")
    def remove_label(self, n, name):
        labels = self.repo.issue(n)["labels"]
        if (kept := [label for label in labels if label["name"].lower() != name.lower()]) == labels:
            return error(404, "Label does not exist")
        return Response.json(self.repo.change(n, labels=kept)["labels"])

    @_route("GET", "/pulls")
    def pulls(self):
        head = self.request.query.get("head", "")
        # GitHub ignores a `head` that names no owner.
        chosen = [pull for pull in self._chosen(self.repo.pulls) if ":" not in head or pull["head"]["label"] == head]
        return self._page([self.repo.pull(pull["number"]) for pull in chosen])

    @_route("POST", "/pulls")
    def create_pull(self):
        fields, repo = self.request.json(), self.repo
        if refusal := _invalid(fields, *(side for side in ("head", "base") if not repo.head(fields.get(side, "")))):
            return refusal
        head, base = fields["head"], fields["base"]
        label = f"{repo.name.partition('/')[0]}:{head}"
        if any(
            (each["state"], each["head"]["label"], each["base"]["ref"]) == ("open", label, base) for each in repo.pulls
        ):
            return error(422, "Validation Failed", errors=[{"message": f"A pull request already exists for {label}."}])
        if not repo.is_ahead(head, base):
            return error(422, "Validation Failed", errors=[{"message": f"No commits between {base} and {head}"}])
        draft = fields.get("draft", False)
        return Response.json(
            repo.add_pull(self.login, fields["title"], fields.get("body"), head, base, draft=draft), 201
        )

    @_route("GET", r"/pulls/(?P<n>\d+)")
    def pull(self, n):
        return Response.json(self.repo.pull(n) | {"mergeable": self.repo.mergeable(n)})

    @_route("GET", r"/pulls/(?P<n>\d+)/(?P<kind>reviews|comments)")
    def feedback(self, n, kind):
        posts = self.repo.reviews if kind == "reviews" else self.repo.line_comments
        return self._page(posts.get(self.repo.issue(n)["number"], []))

    @_route("GET", "/commits/(?P<sha>[^/]+)/check-runs")
    def check_runs(self, sha):
        return self._page(list(self.repo.checks.get(sha, {}).values()), within="check_runs")

    @_route("GET", r"/actions/jobs/(?P<n>\d+)/logs")
    def log(self, n):
        if self.repo.logs[n] is None:
            return error(410, "Gone")
        return Response("", 302, headers={"Location": f"{self.url}/storage/{self.repo.name}/{n}?sig=signed"})

    def _chosen(self, issues):
        query = self.request.query
        chosen = [issue for issue in issues if query.get("state", "open") in ("all", issue["state"])]
        return chosen[::-1] if query.get("direction") == "asc" else chosen

    def _page(self, items, within=None):
        query = self.request.query
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        following = f'<{self.url}{self.request.path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
        shown = items[(page - 1) * size : page * size]
        return Response.json(
            {"total_count": len(items), within: shown} if within else shown,
            headers={"Link": following} if page * size < len(items) else {},
        )


def _invalid(fields, *wrong):
    wrong += ("title",) * (not 0 < len(fields.get("title", "")) <= 256)
    wrong += ("body",) * (len(fields.get("body", "")) > 65_536)
    return _refused(*wrong) if wrong else None


def _refused(*fields):
    return error(422, "Validation Failed", errors=[{"field": each, "code": "invalid"} for each in fields])
