"""Earlier replies, to ask whether they still hold. GitHub does not count a "not modified" against its rate limit."""

from tools.web import Fetched

_MAX_BYTES = 20_000_000
_MAX_REPLIES = 2000


class Kept:
    def __init__(self) -> None:
        self._by_url: dict[str, Fetched] = {}
        self._bytes = 0

    def take(self, url: str) -> Fetched | None:
        if reply := self._by_url.pop(url, None):
            self._bytes -= len(reply.body)
        return reply

    def put(self, url: str, reply: Fetched) -> None:
        """The longest unused make room."""
        self.take(url)
        if reply.status == 200 and "etag" in reply.headers:
            self._by_url[url] = reply
            self._bytes += len(reply.body)
        while self._bytes > _MAX_BYTES or len(self._by_url) > _MAX_REPLIES:
            self.take(next(iter(self._by_url)))
