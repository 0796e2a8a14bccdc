"""OSV and deps.dev."""

from urllib.parse import unquote

from tests.standins.server import Response, StandIn


class Osv(StandIn):
    def __init__(self):
        super().__init__()
        self.advisories = {}
        self.affected = {}
        self.page_size = 1000
        self.faults = []
        """Responses for the next requests."""

    def publish(self, name, package, **fields):
        """`package` is an ecosystem, a name and a version."""
        self.advisories[name] = {"id": name, "modified": "2026-08-01T00:00:00Z", **fields}
        self.affected.setdefault(package, []).append(name)

    def respond(self, request):
        if self.faults:
            return self.faults.pop(0)
        if (request.method, request.path) == ("POST", "/v1/querybatch"):
            if len(queries := request.json()["queries"]) > 1000:
                return Response.json({"code": 3, "message": "Too many queries."}, 400)
            return Response.json({"results": list(map(self._result, queries))})
        advisory = self.advisories.get(request.path.removeprefix("/v1/vulns/"))
        return Response.json(advisory) if advisory else Response.json({"code": 5, "message": "Bug not found."}, 404)

    def _result(self, query):
        """The first page of a long answer holds only its token."""
        names = self.affected.get((query["package"]["ecosystem"], query["package"]["name"], query["version"]), [])
        if len(names) > self.page_size and "page_token" not in query:
            return {"next_page_token": "0"}
        start = int(query.get("page_token", 0))
        end = start + self.page_size
        vulns = [{"id": name, "modified": self.advisories[name]["modified"]} for name in names[start:end]]
        return ({"vulns": vulns} if vulns else {}) | ({"next_page_token": str(end)} if end < len(names) else {})


class DepsDev(StandIn):
    def __init__(self):
        super().__init__()
        self.packages = {}
        self.faults = []

    def release(self, system, name, version, *, default=True):
        versions = self.packages.setdefault((system, name), [])
        for each in versions:
            each["isDefault"] &= not default
        key = {"system": system.upper(), "name": name, "version": version}
        published = f"2026-01-{len(versions) + 1:02}T00:00:00Z"
        versions.append({"versionKey": key, "publishedAt": published, "isDefault": default})

    def respond(self, request):
        if self.faults:
            return self.faults.pop(0)
        match request.path.split("/"):
            case ["", "v3", "systems", system, "packages", name] if (system, unquote(name)) in self.packages:
                versions = sorted(self.packages[system, unquote(name)], key=lambda each: each["versionKey"]["version"])
                return Response.json({"versions": versions})
        return Response("package not found", 404, "text/plain")
