"""Her memory: recalling, forgetting, and the long jobs that work on it."""

import asyncio
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from core.messages import checked_text
from memory.indexes import Progress
from memory.recall import Recalled
from memory.transfer import export, import_file
from nodes.history.synthesis import synthesize
from nodes.personas import Personas
from penny.api.dependencies import ThePenny
from penny.api.streams import job
from penny.forgetting import Forgotten
from penny.loadouts import bring_loadouts
from tools.web import normalise

router = APIRouter(prefix="/api")

Project = Annotated[str, Field(min_length=1, max_length=100)]


class File(BaseModel):
    path: Annotated[str, Field(min_length=1, max_length=4096, pattern=r"^[^\x00]+$")]
    """On Penny's machine."""


class Forget(BaseModel):
    text: str
    confirm: bool = False


class Synthesize(BaseModel):
    apply: bool = False
    project: Project | None = None


class Reaction(BaseModel):
    emoji: Annotated[str, Field(max_length=40)] | None


@router.get("/recall")
async def recall(
    penny: ThePenny,
    q: Annotated[str, Query(max_length=10_000)],
    budget: Annotated[int | None, Query(ge=0, le=1_000_000)] = None,
    project: Annotated[str | None, Query(min_length=1, max_length=100)] = None,
) -> Recalled:
    """What memory gives for a query. Private turns are left out."""
    services = penny.services
    now = await services.now()
    label = project and project.removeprefix("#").lower()
    return await services.recall.gather(checked_text(q), now=now, budget=budget, project=label)


@router.post("/forget")
async def forget(penny: ThePenny, request: Forget) -> Forgotten:
    """The matches. With `confirm`, they are erased."""
    return await penny.forgetter.forget(request.text, erase=request.confirm)


@router.post("/messages/{message_id}/reaction", status_code=204)
async def react(penny: ThePenny, message_id: Annotated[int, Field(ge=0, lt=2**63)], reaction: Reaction) -> None:
    """`null` takes the reaction back."""
    await penny.services.memory.reactions.set(message_id, reaction.emoji)
    penny.scheduler.heard()


@router.post("/import", response_class=StreamingResponse)
async def bring(penny: ThePenny, file: File) -> StreamingResponse:
    """Ends when all is indexed."""
    services = penny.services

    async def work(progress: Progress) -> str:
        now = await services.now()
        assert now.tzinfo
        try:
            imported = await import_file(
                services.memory,
                Path(file.path),
                zone=now.tzinfo,
                progress=progress,
                redact=services.settings.redact,
                normalise=normalise,
            )
        finally:
            services.indexes.nudge()
        imported.notes += await asyncio.to_thread(bring_loadouts, Path(file.path), Personas(services.owners_home))
        await services.indexes.catch_up(progress)
        waiting = services.embedder.name and services.embedder.problem
        return imported.report + (f"\nKeywords alone find them for now. {waiting}" if waiting else "")

    return job(work)


@router.post("/export", response_class=StreamingResponse)
async def write_out(penny: ThePenny, file: File) -> StreamingResponse:
    return job(lambda progress: export(penny.services.memory, Path(file.path), progress=progress))


@router.post("/reindex", response_class=StreamingResponse)
async def reindex(penny: ThePenny) -> StreamingResponse:
    return job(penny.services.indexes.rebuild)


@router.post("/synthesize", response_class=StreamingResponse)
async def gather(penny: ThePenny, request: Synthesize) -> StreamingResponse:
    return job(lambda _: synthesize(penny.services, apply=request.apply, project=request.project))


@router.post("/run/{graph}", response_class=StreamingResponse)
async def run(penny: ThePenny, graph: Literal["history", "thinking", "notify"]) -> StreamingResponse:
    """One background run, now."""
    return job(lambda progress: penny.background.run(graph, progress))
