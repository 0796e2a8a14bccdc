"""The verbs by name, and the one way to call one. To add one, define a `Verb` and list it here."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from core.errors import InputError
from core.text import shorten
from nodes.verbs.dispatch import DISPATCH
from nodes.verbs.ingest import INGEST
from nodes.verbs.journal import JOURNAL
from nodes.verbs.monitor import MONITOR
from nodes.verbs.notify import NOTIFY
from nodes.verbs.produce import PRODUCE
from nodes.verbs.recall import RECALL
from nodes.verbs.research import RESEARCH
from nodes.verbs.verb import Arguments, Request, Verb
from tools.verbs import Gateway, Outcome, Route

_LISTED: tuple[Verb[Any], ...] = (RECALL, RESEARCH, INGEST, MONITOR, JOURNAL, PRODUCE, DISPATCH, NOTIFY)
VERBS = {verb.name: verb for verb in _LISTED}


async def perform(request: Request, name: str, given: Mapping[str, object]) -> Outcome:
    if not (verb := VERBS.get(name)):
        raise InputError(f"There is no verb “{shorten(name, 40)}”. They are {', '.join(VERBS)}.")

    def route(arguments: Arguments) -> Route:
        return Route("built-in", partial(verb.prepare, request, arguments))

    services = request.services
    gateway = Gateway(services.settings, services.memory.audit, services.approver)
    return await gateway.call(name, verb.arguments, given, request.caller, route)
