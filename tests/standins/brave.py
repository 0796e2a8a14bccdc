"""Brave's web search API."""

from tests.standins.server import Response, StandIn


class Brave(StandIn):
    """Point `BRAVE_API_URL` at `url`, and set `BRAVE_API_KEY` to `key`."""

    def __init__(self, results=()):
        super().__init__()
        self.key = "BSA-stand-in-key"
        self.results = results if callable(results) else list(results)
        """Dicts with `url`, `title`, `description` and perhaps `page_age`, or a function from the query to them."""
        self.queries = []
        self.too_fast = 0
        """How many of the next requests meet the per-second limit."""
        self.reset_seconds = 1
        self.quota_spent = False

    def respond(self, request):
        if request.path != "/res/v1/web/search":
            return super().respond(request)
        query = request.query.get("q", "")
        self.queries.append(query)
        if request.headers.get("X-Subscription-Token") != self.key:
            return _error(422, "SUBSCRIPTION_TOKEN_INVALID")
        if (
            not 0 < len(query) <= 400
            or len(query.split()) > 50
            or not 1 <= int(request.query.get("count", 20)) <= 20
            or request.query.get("freshness", "pd") not in ("pd", "pw", "pm", "py")
        ):
            return _error(422, "VALIDATION")
        limits = {
            "X-RateLimit-Limit": "1, 2000",
            "X-RateLimit-Remaining": "0, 0" if self.quota_spent else "0, 1500",
            "X-RateLimit-Reset": f"{self.reset_seconds}, 864000",
        }
        if self.quota_spent:
            return _error(429, "QUOTA_LIMITED", limits)
        if self.too_fast:
            self.too_fast -= 1
            return _error(429, "RATE_LIMITED", limits)
        reply = {"type": "search", "query": {"original": query, "more_results_available": False}}
        if results := self.results(query) if callable(self.results) else self.results:
            reply["web"] = {"type": "search", "results": results}
        return Response.json(reply, headers=limits)


def _error(status, code, headers=None):
    return Response.json({"type": "ErrorResponse", "error": {"status": status, "code": code}}, status, headers)
