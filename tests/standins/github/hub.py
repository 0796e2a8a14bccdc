"""The server: who is asking, and what goes wrong."""

import re
import threading
from datetime import timedelta
from functools import cache
from hashlib import sha256
from urllib.parse import urlencode

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from core.clock import Clock
from tests.standins.github.endpoints import Call, error
from tests.standins.github.people import OWNER, People
from tests.standins.github.repository import Repository
from tests.standins.server import Response, StandIn

APP_ID, INSTALLATION_ID, SLUG = "4242", "777", "penny-team"
BOT = f"{SLUG}[bot]"
PERSONAL_TOKEN = "github_pat_stand_in_0123456789abcdef"
"""It is `OWNER`'s."""


@cache
def _key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


class GitHub(People, StandIn):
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
        self.unmodified = 0
        """How many requests got a 304, which the rate limit does not count."""
        self._traps = []
        self._lock = threading.Lock()

    @property
    def writes(self):
        """Each request that would change a repository, as `METHOD /path` below it."""
        sent = [each for each in self.requests if each.method != "GET" and each.path.startswith("/repos/")]
        return [f"{each.method} /{each.path.split('/', 4)[4]}" for each in sent]

    def repo(self, name, **fields):
        return self.repos.setdefault(name, Repository(name, self.clock, **fields))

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

    def fail(self, pattern="", status=502, *, carried_out=False, times=1, headers=None):
        """The next requests whose `METHOD /path` holds `pattern` get `status`. With 429, that is a rate limit."""
        response = Response.json({"message": "Something went wrong"}, status, headers)
        self._traps += [(pattern, response, carried_out)] * times

    def lose_reply(self, pattern="POST /repos"):
        """The next such request is carried out, and its reply breaks off."""
        self._traps.append((pattern, Response("{", 201, headers={"Content-Length": "99"}), True))

    def expire_tokens(self):
        self.tokens = dict.fromkeys(self.tokens, self.clock.now())

    def as_person(self):
        return {"GITHUB_API_URL": self.url, "PENNY_GITHUB_TOKEN": PERSONAL_TOKEN}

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
        with self._lock:
            if self.faults:
                return self.faults.pop(0)
            for position, (pattern, fault, carried_out) in enumerate(self._traps):
                if re.search(pattern, f"{request.method} {request.path}"):
                    del self._traps[position]
                    if carried_out:
                        self._answer(request)
                    return fault
            return self._answer(request)

    def _answer(self, request):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if match := re.fullmatch(r"/storage/(.+)/(\d+)", request.path):  # Another server, on GitHub itself.
            return error(400, "No token is taken here") if token else Response(self.repos[match[1]].logs[int(match[2])])
        if request.path == "/app":
            return self._unproven(token) or Response.json({"id": int(APP_ID), "slug": SLUG})
        if match := re.fullmatch(r"/app/installations/(\d+)/access_tokens", request.path):
            return self._unproven(token) or self._grant(token, match[1])
        live = token in self.tokens and self.tokens[token] > self.clock.now()
        login = OWNER if token == PERSONAL_TOKEN else BOT if live else None
        if not login and (token or request.method != "GET" or request.path == "/user"):
            return error(401, "Bad credentials")
        if request.path == "/user":
            return error(403, "Resource not accessible by integration") if live else Response.json({"login": login})
        match = re.fullmatch(r"/repos/([^/]+/[^/]+)(.*)", request.path)
        if not match or not (repo := self.repos.get(match[1])):
            return error(404, "Not Found")
        if repo.moved_to:
            location = f"{self.url}{request.path.replace(match[1], repo.moved_to)}?{urlencode(request.query)}"
            return Response.json({}, 301 if request.method == "GET" else 307, {"Location": location})
        call = Call(self.url, repo, request, login)
        if request.method == "GET":
            return self._unless_known(request, token, call.answer(match[2]))
        (fault, carried_out), self.write_fault = self.write_fault or (None, True), None
        response = carried_out and call.answer(match[2])
        return fault or response

    def _unless_known(self, request, token, response):
        """As on GitHub, the tag is of the body and the token, and says nothing of further pages."""
        if response.status != 200:
            return response
        response.headers["ETag"] = tag = f'W/"{sha256((token + response.body).encode()).hexdigest()}"'
        if request.headers.get("If-None-Match") != tag:
            return response
        self.unmodified += 1
        return Response("", 304, headers={"ETag": tag})

    def _unproven(self, proof):
        now = self.clock.now()
        checks = {"verify_exp": False, "verify_iat": False, "require": ["iat", "exp"]}  # Times go by `clock`.
        try:
            claims = jwt.decode(proof, _key().public_key(), ["RS256"], issuer=APP_ID, options=checks)
        except jwt.PyJWTError:
            return error(401, "A JSON web token could not be decoded")
        if not claims["iat"] <= now.timestamp() < claims["exp"] <= now.timestamp() + 600:
            return error(401, "'Expiration time' claim ('exp') is not acceptable")
        return None

    def _grant(self, proof, installation):
        if installation != INSTALLATION_ID:
            return error(404, "Not Found")
        token = f"ghs_{APP_ID}_{proof[:-8]}{len(self.requests):08}"
        self.tokens[token] = self.clock.now() + timedelta(hours=1)
        return Response.json({"token": token, "expires_at": self.tokens[token].isoformat(), "permissions": {}}, 201)
