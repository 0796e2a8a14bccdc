"""GitHub's REST API: App tokens, releases, tags, issues and pull requests."""

import re
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache
from urllib.parse import urlencode

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from core.clock import Clock
from tests.standins.server import Response, StandIn

APP_ID, INSTALLATION_ID = "4242", "777"
PERSONAL_TOKEN = "github_pat_stand_in_0123456789abcdef"


@cache
def _key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


@dataclass
class Repository:
    """Every list is newest first."""

    releases: list = field(default_factory=list)
    tags: list = field(default_factory=list)
    issues: list = field(default_factory=list)
    """Pull requests too, as on GitHub."""
    branches: tuple = ("trunk",)
    """The first is the default."""
    has_issues: bool = True
    may_label: bool = True
    moved_to: str | None = None

    @property
    def pulls(self):
        return [issue for issue in self.issues if "pull_request" in issue]


class GitHub(StandIn):
    """Point `GITHUB_API_URL` at `url`, or take all the settings from `as_app`."""

    def __init__(self, clock=None):
        super().__init__()
        self.clock = clock or Clock()
        self.repos = {}
        self.tokens = {}
        """Each installation token that was handed out, and when it ends."""
        self.faults = []
        """Responses for the next requests."""
        self.write_fault = None
        """A response for the next write, and whether that write is carried out all the same."""

    def repo(self, name, **fields):
        return self.repos.setdefault(name, Repository(**fields))

    def release(self, repo, tag, **fields):
        release = {
            "tag_name": tag,
            "name": tag,
            "body": None,
            "html_url": f"https://github.com/{repo}/releases/tag/{tag}",
            "published_at": self.clock.now().isoformat(),
            "draft": False,
            "prerelease": False,
        }
        self.repo(repo).releases.insert(0, release | fields)
        self.tag(repo, tag)

    def tag(self, repo, name):
        self.repo(repo).tags.insert(0, {"name": name})

    def limit(self, status=403, **headers):
        """The next request meets a rate limit, with headers such as `retry_after=60`."""
        named = {name.replace("_", "-"): str(value) for name, value in headers.items()}
        self.faults.append(Response.json({"message": "You have exceeded a secondary rate limit."}, status, named))

    def as_app(self, folder):
        forms = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        (path := folder / "app.pem").write_bytes(_key().private_bytes(*forms))
        return {
            "GITHUB_API_URL": self.url,
            "GITHUB_APP_ID": APP_ID,
            "GITHUB_APP_PRIVATE_KEY_PATH": path,
            "GITHUB_APP_INSTALLATION_ID": INSTALLATION_ID,
        }

    def respond(self, request):
        if self.faults:
            return self.faults.pop(0)
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if match := re.fullmatch(r"/app/installations/(\d+)/access_tokens", request.path):
            return self._grant(token, match[1])
        known = token == PERSONAL_TOKEN or (token in self.tokens and self.tokens[token] > self.clock.now())
        if not known and (token or request.method != "GET"):
            return _error(401, "Bad credentials")
        match = re.fullmatch(r"/repos/([^/]+/[^/]+)(?:/(releases|tags|issues|pulls))?", request.path)
        if not match or not (repo := self.repos.get(match[1])):
            return _error(404, "Not Found")
        if repo.moved_to:
            location = f"{self.url}{request.path.replace(match[1], repo.moved_to)}?{urlencode(request.query)}"
            return Response.json({}, 301 if request.method == "GET" else 307, {"Location": location})
        if request.method == "GET":
            if not match[2]:
                return Response.json({"default_branch": repo.branches[0]})
            return self._page(request, getattr(repo, match[2]))
        (fault, carried_out), self.write_fault = self.write_fault or (None, True), None
        response = carried_out and _create(match[1], repo, match[2], request.json())
        return fault or response

    def _grant(self, proof, installation):
        now = self.clock.now()
        checks = {"verify_exp": False, "verify_iat": False, "require": ["iat", "exp"]}  # Times go by `clock`.
        try:
            claims = jwt.decode(proof, _key().public_key(), ["RS256"], issuer=APP_ID, options=checks)
        except jwt.PyJWTError:
            return _error(401, "A JSON web token could not be decoded")
        if not claims["iat"] <= now.timestamp() < claims["exp"] <= now.timestamp() + 600:
            return _error(401, "'Expiration time' claim ('exp') is not acceptable")
        if installation != INSTALLATION_ID:
            return _error(404, "Not Found")
        token = f"ghs_{APP_ID}_{proof[:-8]}{len(self.requests):08}"
        self.tokens[token] = now + timedelta(hours=1)
        return Response.json({"token": token, "expires_at": self.tokens[token].isoformat(), "permissions": {}}, 201)

    def _page(self, request, items):
        size, page = min(int(request.query.get("per_page", 30)), 100), int(request.query.get("page", 1))
        following = f'<{self.url}{request.path}?{urlencode(request.query | {"page": page + 1})}>; rel="next"'
        headers = {"Link": following} if page * size < len(items) else {}
        return Response.json(items[(page - 1) * size : page * size], headers=headers)


def _create(name, repo, kind, fields):
    if kind == "issues" and not repo.has_issues:
        return _error(410, "Issues are disabled for this repo")
    invalid = [side for side in ("head", "base") if kind == "pulls" and fields.get(side) not in repo.branches]
    invalid += ["title"] * (not 0 < len(fields.get("title", "")) <= 256)
    invalid += ["body"] * (len(fields.get("body", "")) > 65_536)
    if invalid:
        return _error(422, "Validation Failed", errors=[{"field": each, "code": "invalid"} for each in invalid])
    number = len(repo.issues) + 1
    made = fields | {
        "number": number,
        "html_url": f"https://github.com/{name}/{'pull' if kind == 'pulls' else kind}/{number}",
        "body": fields.get("body") or None,
        "labels": [{"name": label} for label in fields.get("labels", ()) if repo.may_label],
    }
    repo.issues.insert(0, made | {"pull_request": {}} if kind == "pulls" else made)
    return Response.json(made, 201)


def _error(status, message, **more):
    return Response.json({"message": message, "status": str(status), **more}, status)
