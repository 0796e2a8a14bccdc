"""Git's own HTTP server, for those who hold a live token of the stand-in GitHub."""

import os
import subprocess
from base64 import b64decode

from tests.standins.server import Response, StandIn


class GitHost(StandIn):
    def __init__(self, github, root):
        super().__init__()
        self.github, self.root, self.tokens = github, root, set()

    def respond(self, request):
        login = b64decode(request.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        if (token := login.removeprefix("x-access-token:")) not in self.github.tokens:
            return Response("Who are you?", 401)
        self.tokens.add(token)
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "team",
            "REQUEST_METHOD": request.method,
            "PATH_INFO": request.path,
            "QUERY_STRING": f"service={request.query.get('service')}",
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        }
        served = subprocess.run(["git", "http-backend"], input=request.body, env=environment, capture_output=True)
        head, _, body = served.stdout.partition(b"\r\n\r\n")
        return Response(body, headers=dict(line.split(": ") for line in head.decode().splitlines()))
