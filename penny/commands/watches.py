"""`/watch` and `/unwatch`."""

from core.errors import TooLargeError
from memory.inbox import Result
from nodes.verbs.monitor.speech import typed_request
from penny.commands.call import Call, Command

_MAX_CHARS = 8300
_KINDS = ("page", "feed", "feeds", "github", "package", "packages", "cves")


async def _watch(call: Call) -> Result:
    if len(call.text) > _MAX_CHARS:
        raise TooLargeError(f"/watch takes at most {_MAX_CHARS:,} characters. Give one thing to watch.")
    first, _, rest = " ".join(call.text.split()).partition(" ")
    if (word := first.lower()) in ("", "help"):
        return await call.perform("monitor", action="list")
    if word in ("list", "check", "remove", "stop", "delete"):
        return await call.perform("monitor", action=word, scope=rest)
    if word == "add":
        return await call.perform("monitor", **typed_request(rest) | {"action": word})
    if word in _KINDS and rest:
        return await call.perform("monitor", **typed_request(rest) | {"target": word})
    return await call.perform("monitor", **typed_request(call.text))


async def _unwatch(call: Call) -> Result:
    return await call.perform("monitor", action="remove", scope=call.text)


WATCHING = (
    Command(
        "watch",
        "[THING [below 200 | in stock | WORDS] [every 6 hours] | check]",
        "Watch a page, feed, repository, package or lock file. Alone, it lists the watches.",
        _watch,
    ),
    Command("unwatch", "NUMBER | THING | all", "Stop a watch.", _unwatch),
)
