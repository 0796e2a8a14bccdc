"""Hugging Face's file routes: a `resolve` address that describes a file, and redirects to a store that obeys Range."""

import hashlib
import re

from tests.standins.server import Response, StandIn

COMMIT = "c0ffee" * 6 + "c0de"


class Hub(StandIn):
    """`files` maps (repository, file name) to bytes."""

    def __init__(self, files):
        super().__init__()
        self.files = files
        self.stall_after = None
        """Bytes after which a transfer goes silent, until this is set to `None` again."""
        self.drop_after = None
        """Bytes after which each transfer's connection is closed."""
        self.corrupts = False
        self.claimed_size = None
        self.starts = []
        """The offset at which each transfer began."""

    def respond(self, request):
        for (repository, name), content in self.files.items():
            digest = hashlib.sha256(content).hexdigest()
            if request.path in (f"/{repository}/resolve/{revision}/{name}" for revision in ("main", COMMIT)):
                size = self.claimed_size or len(content)
                about = {"X-Repo-Commit": COMMIT, "X-Linked-Etag": f'"{digest}"', "X-Linked-Size": str(size)}
                return Response(status=302, headers=about | {"Location": f"{self.url}/store/{digest}"})
            if request.path == f"/store/{digest}":
                return self._transfer(request, content[::-1] if self.corrupts else content)
        return Response("Entry not found", 404, headers={"X-Error-Code": "EntryNotFound"})

    def _transfer(self, request, content):
        asked = re.fullmatch(r"bytes=(\d+)-", request.headers.get("Range", ""))
        start = int(asked[1]) if asked else 0
        if start >= len(content):
            return Response(status=416)
        headers = {"Content-Length": str(len(content) - start)}
        if asked:
            headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
        if request.method == "GET":
            self.starts.append(start)
        return Response(self._pieces(content[start:]), 206 if asked else 200, "application/octet-stream", headers)

    def _pieces(self, content):
        content = content[: self.drop_after]
        if (stall := self.stall_after) is not None:
            yield content[:stall]
            while self.stall_after is not None and not self.closing.wait(0.01):
                pass
        yield content[stall:]
