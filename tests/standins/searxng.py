"""SearXNG's JSON search."""

from tests.standins.server import Response, StandIn


class SearXNG(StandIn):
    def __init__(self, results=()):
        super().__init__()
        self.results = results if callable(results) else list(results)
        """Dicts with `url`, `title`, `content` and perhaps `publishedDate`, or a function from the query to them."""
        self.queries = []
        self.json_enabled = True
        """A stock install has it off, and answers 403."""
        self.unresponsive_engines = []
        """`[name, reason]` pairs. With no results, they mean an outage."""
        self.limited = False
        """Its limiter turns scripts away with 429."""
        self.delay = 0

    def respond(self, request):
        if request.path != "/search":
            return super().respond(request)
        query = request.query.get("q", "")
        self.queries.append(query)
        self.hang(self.delay)
        if self.limited:
            return Response("Too Many Requests", 429)
        if request.query.get("format") != "json":
            return Response("<html><body>Results</body></html>")
        if not self.json_enabled:
            return Response("<h1>Forbidden</h1>", 403)
        if not query:
            return Response.json({"error": "No query"}, 400)
        if request.query.get("time_range", "day") not in ("day", "week", "month", "year"):
            return Response.json({"error": "Invalid value for parameter time_range"}, 400)
        if any(word.startswith("!!") for word in query.split()):
            return Response("", 302, headers={"Location": f"{self.url}/outside"})
        return Response.json(
            {
                "query": query,
                "results": self.results(query) if callable(self.results) else self.results,
                "answers": [],
                "corrections": [],
                "infoboxes": [],
                "suggestions": [],
                "unresponsive_engines": self.unresponsive_engines,
            }
        )
