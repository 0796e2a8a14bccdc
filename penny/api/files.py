"""The files that she made. One is named by its run and never by a path, so no other can be asked for."""

import asyncio
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Path, Response

from core.messages import Answer
from memory.stores import Memory
from penny.api.dependencies import ThePenny
from tools.verbs import Outcome

router = APIRouter(prefix="/api")


@router.get("/files/{run_id}/{number}", response_class=Response)
async def made_file(penny: ThePenny, run_id: str, number: Annotated[int, Path(ge=0)]) -> Response:
    """`number` is its place in that reply's `files`, from 0. 410 if it has been moved or changed."""
    answer = await _answer(penny.services.memory, run_id)
    if not answer or number >= len(answer.files):
        raise HTTPException(404, "I made no such file.")
    file = answer.files[number]
    if (content := await asyncio.to_thread(file.read)) is None:
        raise HTTPException(410, "This file has been moved or changed since I made it.")
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.name, safe='')}",
        "Content-Security-Policy": "default-src 'none'; sandbox",
    }
    return Response(content, media_type=file.type, headers=headers)


async def _answer(memory: Memory, run_id: str) -> Answer | None:
    """A program's call leaves no message, only its record."""
    if reply := await memory.inbox.reply(run_id):
        return reply
    call = await memory.audit.last_of(run_id, "produce")
    return Outcome.model_validate(call.result).answer if call and call.result else None
