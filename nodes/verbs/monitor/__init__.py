"""The monitor verb: standing watches that speak only on a real change."""

from functools import partial
from typing import Annotated, Literal

from pydantic import BeforeValidator

from core.errors import InputError
from core.text import shorten
from memory.schema.watches import Target, WatchRow
from memory.watches import Watch
from nodes.services import Services
from nodes.verbs.monitor import actions, subjects
from nodes.verbs.monitor.speech import heard
from nodes.verbs.monitor.wording import awaited
from nodes.verbs.verb import Arguments, Request, Verb, also_called, at_most
from tools.verbs import Action
from tools.watching.lockfiles import format_of
from tools.watching.wanted import checked_wish
from tools.web.guard import checked_url

_ALIASES = {
    "pages": "page", "url": "page", "feed": "feeds", "rss": "feeds", "atom": "feeds", "opml": "feeds",
    "releases": "github", "package": "packages", "cve": "cves", "vulnerabilities": "cves",
    "watch": "add", "unwatch": "remove", "delete": "remove", "stop": "remove",
}  # fmt: skip
_Text = BeforeValidator(lambda given: str(given) if type(given) is int else given)


class MonitorArguments(Arguments, frozen=True):
    """Watch for changes. scope: URL, owner/repo, npm:name, lock or OPML file. look_for: price, below N, stock, words"""

    target: Annotated[Target, also_called(_ALIASES)] | None = None
    scope: Annotated[str, _Text, at_most(8000)] = ""
    action: Annotated[Literal["add", "check", "list", "remove"], also_called(_ALIASES)] | None = None
    look_for: Annotated[str, at_most(200)] = ""
    every: Annotated[str, _Text, at_most(60)] = ""


async def _prepare(request: Request, given: MonitorArguments) -> Action:
    services, action = request.services, given.action or ("add" if given.scope else "check" if given.target else "list")
    if action == "add":
        return _addition(request, given)
    rows = [row for row in await services.memory.watches.all() if given.target in (None, row.target)]
    if action == "list":
        found = [row for row in rows if given.scope.lower() in f"{row.title} {row.scope}".lower()]
        if rows and not found:
            raise InputError(f"No watch fits “{shorten(given.scope, 80)}”. /watch lists them all.")
        return Action("List the watches", "reads", partial(actions.show, services, found))
    if action == "remove" and not given.scope:
        raise InputError("Say which watch to stop: its number, what it watches, or all. /watch lists them.")
    if not rows:
        raise InputError("There is no such watch yet. To set one, name the thing: /watch https://…")
    rows = subjects.meant_by(given.scope or "all", rows)
    reaches = (given.scope,) * bool(given.scope)
    if action == "remove":
        return Action(f"Stop watching {_named(rows)}", "changes", partial(actions.remove, services, rows), reaches)
    run = partial(actions.check_many, services, rows) if rows[1:] else partial(actions.check_one, services, rows[0])
    return Action(f"Check {_named(rows)}", "changes", run, reaches)


def _addition(request: Request, given: MonitorArguments) -> Action:
    if not (scope := given.scope):
        raise InputError("Say what to watch: a web address, owner/name, a package, a lock file or an OPML file.")
    seconds = subjects.checked_pace(given.every) if given.every else None
    target = given.target or subjects.target_of(scope)
    if target == "packages" and format_of(scope):
        target = "cves"
    look_for = str(checked_wish(given.look_for))
    if look_for and target != "page":
        if request.caller.chooser == "owner":
            raise InputError(
                f"I can look for {look_for} only on a page. Leave that out, and I'll tell of all that is new."
            )
        look_for = ""  # A model fills in every field.
    if target == "feeds" and not subjects.address_in(scope) and "://" not in scope:
        path = request.services.files.readable(scope)
        run = partial(actions.import_feeds, request, path, seconds)
        return Action(f"Watch every feed that is listed in {path}", "changes", run, (scope,))
    watch = Watch(target, _resolved(request.services, target, scope), look_for, seconds)
    text = f"Watch {watch.scope.removeprefix(':')} for {awaited(watch)}"
    text += ", by sending its packages' names and versions to OSV" * (target == "cves")
    return Action(text, "changes", partial(actions.add, request, watch), (scope,))


def _resolved(services: Services, target: Target, scope: str) -> str:
    """One spelling for each thing, so that none is watched twice."""
    match target:
        case "github":
            return subjects.repository_in(scope)
        case "packages":
            return subjects.package_named(scope)
        case "cves":
            return str(subjects.lock_file(services.files, scope))
    address = subjects.address_in(scope)
    if address or "://" in scope:
        checked_url(address or scope)
    if not address:
        raise InputError(f"“{shorten(scope, 80)}” is no web address. Give one that begins with https://.")
    return address


def _named(rows: list[WatchRow]) -> str:
    return shorten(rows[0].scope, 1000) if len(rows) == 1 else f"{len(rows):,} watched things"


MONITOR = Verb("monitor", MonitorArguments, _prepare, lambda text, situation: heard(text, situation.links))
