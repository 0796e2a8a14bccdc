"""The HTTP API. Every process that holds the data folder serves it."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse

from core.errors import PennyError, RefusedError, StoppingError, StorageError, TooLargeError
from core.settings import explain
from penny import __version__
from penny.api import (
    approvals,
    apps,
    chat,
    council,
    devices,
    domains,
    drawing,
    evidence,
    files,
    history,
    images,
    journal,
    learned,
    ledger,
    memory,
    operations,
    pages,
    runs,
    schedules,
    settings,
    thoughts,
    usage,
    verbs,
)
from penny.api.guard import ADD_ON_ORIGIN, Guard
from penny.browser import socket
from penny.companion import Penny
from penny.lending import door
from penny.lending.consent import Consents

_ROUTES = (
    approvals,
    apps,
    chat,
    council,
    devices,
    domains,
    drawing,
    evidence,
    files,
    history,
    images,
    journal,
    learned,
    ledger,
    memory,
    operations,
    runs,
    schedules,
    settings,
    thoughts,
    usage,
    verbs,
)
_STATUS = {TooLargeError: 413, RefusedError: 403, StorageError: 503, StoppingError: 503}


def create_api(penny: Penny, token: str) -> FastAPI:
    # The interactive docs would load scripts from another host.
    api = FastAPI(title="Penny", version=__version__, docs_url=None, redoc_url=None)
    api.state.penny = penny
    api.state.consents = consents = Consents(penny.services.clock)
    lending = door.routes(penny.services, consents, token)
    api.add_middleware(
        Guard,
        token=token,
        settings=penny.services.settings,
        devices=penny.services.memory.devices,
        open_paths={"/health", "/api/pair", *pages.FILES, *(route.path for route in lending)},
    )
    api.add_middleware(CORSMiddleware, allow_origin_regex=ADD_ON_ORIGIN, allow_methods=["*"], allow_headers=["*"])
    # `include_router` would build every route a second time, during the first requests.
    for module in (socket, *_ROUTES):
        api.router.routes.extend(module.router.routes)
    api.router.routes.extend([*pages.ROUTES, *lending])

    @api.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @api.exception_handler(PennyError)
    async def told(_: Request, error: PennyError) -> JSONResponse:
        status = next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 422)
        return JSONResponse({"detail": str(error)}, status)

    @api.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        problem = error.errors()[0]
        if problem["type"] == "json_invalid" or len(problem["loc"]) < 2:
            return JSONResponse({"detail": "Send a JSON object, with Content-Type: application/json."}, 422)
        status = 413 if problem["type"] == "string_too_long" else 422
        return JSONResponse({"detail": f"{problem['loc'][1]}: {explain(problem['msg'])}."}, status)

    return api
