"""The verbs by name, and the one way to call one. To add one, define a `Verb` and list it here."""

import asyncio
from collections.abc import Mapping
from functools import partial
from typing import Any

from core.errors import InputError, PennyError
from core.markup import aside
from core.text import shorten
from nodes.routing.choosing import Candidate, Offer, chosen
from nodes.routing.rulebook import Rulebook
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


def _offers(services: Services, verb: Verb[Any], given: Mapping[str, object]) -> tuple[type[Arguments], list[Offer]]:
    """From the owner's files, as they are now, with the schema that the call has to meet."""
    skills, rules = following.offer(services, verb, VERBS), Rulebook(services, VERBS)
    if claimed := rules.claim(verb.name, given):
        return claimed[0], [Offer(claimed[1])]
    return verb.arguments, [skills, rules.offer(verb.name, skills.candidates)]


async def perform(request: Request, name: str, given: Mapping[str, object]) -> Outcome:
    if not (verb := VERBS.get(name)):
        raise InputError(f"There is no verb “{shorten(name, 40)}”. They are {', '.join(VERBS)}.")
    services = request.services
    schema, offers = await asyncio.to_thread(_offers, services, verb, given)
    taker = Candidate("built-in", 0, None, verb.prepare)

    def route(arguments: Arguments) -> Route:
        nonlocal taker
        taker = chosen((each for offer in offers for each in offer.candidates), arguments) or taker
        return Route(taker.name, partial(taker.prepare, request, arguments))

    gateway = Gateway(services.settings, services.memory.audit, services.approver)
    problems = [services.settings.redact(problem) for offer in offers for problem in offer.problems]
    skipped = [f"Skipped: {problem}" for problem in problems[:_PROBLEMS_SHOWN]]
    try:
        outcome = await gateway.call(name, schema, given, request.caller, route)
    except PennyError as error:  # A skipped file may be the very reason.
        error.args = (" ".join([str(error), *skipped]),)
        raise
    if taker.present:
        outcome = await taker.present(request, outcome)
    return outcome.followed_by(*map(aside, skipped))
