"""Notes, and a caller of the tools who has the owner's token."""

STAGING = {
    "content": "pg-stage listens on 5544 behind the bastion, and only the deploy role may log in.",
    "tags": ["#Shop", "infra"],
    "confidence": "high",
    "questions": [
        "Which port does the staging database use?",
        "Who may connect to pg-stage?",
        "How do I reach the test copy of the shop's data?",
    ],
}
KILN = {
    "content": "Bisque firing goes to cone 04, with a two-hour hold to dry thick pots.",
    "confidence": 0.5,
    "questions": ["How hot is the bisque firing?", "How long is the kiln held?", "Why do thick pots crack?"],
}
RAMBLING = (
    "I am tidying up the repository this afternoon and would like a second pair of eyes. The linter complains about "
    "unused imports in several modules. Please keep the public functions as they are. Our reviewers prefer small "
    "commits with clear messages. The changelog needs an entry for every visible change. Do not use global state. "
) * 5


async def call(penny, tool, client="Hermes", scope=None, **arguments):
    headers = {"Accept": "application/json, text/event-stream", "Penny-Client": client}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    response = await penny.api.post("/mcp", json=request, headers=headers | ({"Penny-Scope": scope} if scope else {}))
    return response.json()["result"]


async def found(penny, query, **arguments):
    return (await call(penny, "penny_search", query=query, **arguments))["structuredContent"]["results"]
