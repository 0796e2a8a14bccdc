"""The verbs by name, and the one way to call one. To add one, define a `Verb` and list it here."""

import asyncio
from collections.abc import Mapping
from functools import partial
from typing import Any

from core.errors import InputError
from core.markup import aside
from core.text import shorten
from nodes.routing.choosing import Candidate, Offer, chosen
from nodes.routing.skills import following
from nodes.services import Services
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

_PROBLEMS_SHOWN = 3


def _offers(services: Services, verb: Verb[Any]) -> list[Offer]:
    """From the owner's files, as they are now."""
    return [
        following.offer(services, verb, VERBS),
    ]


async def perform(request: Request, name: str, given: Mapping[str, object]) -> Outcome:
    if not (verb := VERBS.get(name)):
        raise InputError(f"There is no verb “{shorten(name, 40)}”. They are {', '.join(VERBS)}.")
    services = request.services
    offers = await asyncio.to_thread(_offers, services, verb)
    taker = Candidate("built-in", 0, None, verb.prepare)

    def route(arguments: Arguments) -> Route:
        nonlocal taker
        taker = chosen((each for offer in offers for each in offer.candidates), arguments) or taker
        return Route(taker.name, partial(taker.prepare, request, arguments))

    gateway = Gateway(services.settings, services.memory.audit, services.approver)
    outcome = await gateway.call(name, verb.arguments, given, request.caller, route)
    if taker.present:
        outcome = await taker.present(request, outcome)
    problems = [services.settings.redact(problem) for offer in offers for problem in offer.problems]
    return outcome.followed_by(*(aside(f"Skipped: {problem}") for problem in problems[:_PROBLEMS_SHOWN]))
