"""The model of each role, and the embedder. One at a time, since a server may have room for only one."""

import asyncio
from contextlib import aclosing

from core.models import Embedder, Model, discovery
from core.models.endpoint import host_of
from core.models.roles import BACKGROUND_ROLES, chat_place, role_place
from core.settings import Settings
from nodes.council.members import roster
from penny.operations.probes import Finding, Outings, bounded, try_role

_SECONDS = 45


async def examine(settings: Settings, model: Model, outings: Outings) -> list[Finding]:
    return [
        *await try_role("model", model, settings),
        *await _other_roles(settings, model),
        *await bounded("vision", _vision(settings, model, outings), _SECONDS, settings),
        *await bounded("embedder", _embedder(settings, model, outings), _SECONDS, settings),
    ]


async def _other_roles(settings: Settings, model: Model) -> list[Finding]:
    """Those that share a model share its findings."""
    roles: list[tuple[str, str | None, str | None]] = [(role, None, None) for role in BACKGROUND_ROLES]

    async def seat_the_council() -> list[Finding]:
        members = (await asyncio.to_thread(roster, settings.penny_home)).members
        roles.extend((member.name, member.model, member.url) for member in members)
        return []

    findings, tried = await bounded("council", seat_the_council(), _SECONDS, settings), {chat_place(settings)}
    for role in roles:
        if (place := role_place(settings, *role)) not in tried:
            tried.add(place)
            findings += await try_role(f"{role[0]} model", model.for_role(*role), settings)
    return findings


async def _vision(settings: Settings, model: Model, outings: Outings) -> list[Finding]:
    if not model.sees:
        return []
    endpoint = await model.endpoint_for("vision")
    await outings.record(host_of(endpoint.url), "vision")
    kind, listed = await discovery.survey(endpoint)
    found = discovery.choose(endpoint, kind, listed, must_be_listed=listed is not None and kind != "llama.cpp")
    return [Finding("vision", "ok", f"{found.model}, from {found.server}. It was shown no image.")]


async def _embedder(settings: Settings, model: Model, outings: Outings) -> list[Finding]:
    async with aclosing(Embedder(settings, outings, model)) as embedder:
        if not embedder.name:
            detail = "It is turned off, so she recalls by keywords alone."
            return [Finding("embedder", "warn", detail, "Remove EMBEDDING_ONNX_MODEL=none.")]
        if embedder.needs_download:
            cure = "She fetches it at her next start. If she cannot, `penny errors` says why."
            return [Finding("embedder", "warn", f"{embedder.name} is not downloaded yet.", cure)]
        await embedder.wait_until_loaded()
        if (vectors := await embedder.embed(["A test."])) is None:
            return [Finding.of("embedder", "fail", embedder.problem, "Check LLM_EMBEDDING_MODEL.")]
        return [Finding("embedder", "ok", f"{embedder.name} gives {vectors.shape[1]:,} dimensions.")]
