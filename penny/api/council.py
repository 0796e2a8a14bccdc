"""What a council decided, for programs."""

from fastapi import APIRouter, HTTPException

from nodes.council.report import verdict_of
from nodes.council.state import Verdict
from penny.api.dependencies import ThePenny

router = APIRouter(prefix="/api")


@router.get("/council/{run_id}")
async def verdict(penny: ThePenny, run_id: str) -> Verdict:
    """`run_id` is that of a reply to `/council`."""
    if not (found := await verdict_of(penny.services, run_id)):
        raise HTTPException(404, "No council sat in that run. It may be forgotten, or older than RUN_LOG_DAYS.")
    return found
