"""Penny as the Hermes plugin sees her, with the faults that the real one cannot be made to have."""

import base64
import hashlib
import secrets
from urllib.parse import parse_qsl, urlencode

from tests.standins.server import Response, StandIn


class Lender(StandIn):
    """`faults` maps a path, or a tool's name, to a function that answers in its place."""

    def __init__(self):
        super().__init__()
        self.faults = {}
        self.metadata = {"issuer": self.url} | {
            f"{name}_endpoint": f"{self.url}/{name}"
            for name in ("authorization", "registration", "token", "revocation")
        }
        self.resource = {"resource": f"{self.url}/mcp", "authorization_servers": [self.url]}
        self.callback = {}
        self.lifetime, self.scope = 3600, None
        self.access, self.refresh = set(), set()
        self.core, self.notes = "Name: Ada", []
        self._asked = {}

    def sent(self, path):
        return [request for request in self.requests if request.path == path]

    def calls(self, tool):
        """The arguments of each."""
        calls = [request.json()["params"] for request in self.sent("/mcp")]
        return [call["arguments"] for call in calls if call["name"] == tool]

    def respond(self, request):
        if fault := self.faults.get(request.path) or self.faults.get(request.headers.get("Mcp-Name")):
            return fault(request)
        return self.soundly(request)

    def soundly(self, request):
        form = dict(parse_qsl(request.body.decode()))
        match request.path:
            case "/.well-known/oauth-protected-resource/mcp":
                return Response.json(self.resource)
            case "/.well-known/oauth-authorization-server":
                return Response.json(self.metadata)
            case "/registration":
                return Response.json(request.json() | {"client_id": secrets.token_hex(8)}, 201)
            case "/authorization":
                self._asked[code := secrets.token_hex(8)] = request.query
                answer = urlencode({"code": code, "state": request.query["state"], "iss": self.url} | self.callback)
                return Response(status=302, headers={"Location": f"{request.query['redirect_uri']}?{answer}"})
            case "/token":
                return self._issue() if self._spend(form) else Response.json({"error": "invalid_grant"}, 400)
            case "/revocation":
                self.refresh.discard(form["token"])
                return Response()
            case "/mcp" if request.headers["Authorization"].removeprefix("Bearer ") in self.access:
                return self._call(**request.json()["params"])
        return Response.json({"error": "invalid_token"}, 401)

    def _spend(self, form):
        if form["grant_type"] == "refresh_token":
            known = form["refresh_token"] in self.refresh
            self.refresh.discard(form["refresh_token"])
            return known
        digest = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        return self._asked.pop(form["code"])["code_challenge"] == digest.decode().rstrip("=")

    def _issue(self):
        self.access.add(access := f"access-{secrets.token_hex(8)}")
        self.refresh.add(refresh := f"refresh-{secrets.token_hex(8)}")
        tokens = {"access_token": access, "refresh_token": refresh, "token_type": "Bearer", "expires_in": self.lifetime}
        return Response.json(tokens | ({"scope": self.scope} if self.scope else {}))

    def _call(self, name, arguments, **_):
        if name == "penny_remember":
            self.notes.append(arguments["content"])
        fields, text = {
            "penny_profile": ({"facts": [self.core]}, self.core),
            "penny_search": ({"results": [{"text": note} for note in self.notes]}, "\n".join(self.notes)),
            "penny_remember": ({"id": len(self.notes)}, "Saved."),
        }[name]
        result = {"content": [{"type": "text", "text": text}], "structuredContent": fields, "isError": False}
        return Response.json({"jsonrpc": "2.0", "id": 1, "result": result})
