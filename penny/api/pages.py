"""The web app. Its files hold nothing of the owner's, so they need no token."""

from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from penny.browser.pages import POLICY, TYPES, files

_HEADERS = {"Content-Security-Policy": POLICY, "Referrer-Policy": "no-referrer", "Cache-Control": "no-cache"}

FILES = {f"/{name}": file for name, file in files().items() if not name.startswith(("addon/", "manifest.json"))}
FILES["/"] = FILES["/index.html"]


async def _serve(request: Request) -> FileResponse:
    file = FILES[request.url.path]
    return FileResponse(file, media_type=TYPES[file.suffix], headers=_HEADERS)


ROUTES = [Route(path, _serve) for path in FILES]
