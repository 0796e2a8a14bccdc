"""The files in `firefox/`, as a web app and as an add-on."""

import json
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from penny import __version__

FOLDER = Path(__file__).parents[2] / "firefox"
TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".json": "application/json",
    ".webmanifest": "application/manifest+json",
}
"""Stated here, because the system's own table is wrong about JavaScript on some machines."""
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; media-src blob:; "
    "connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


def files() -> dict[str, Path]:
    return {file.relative_to(FOLDER).as_posix(): file for file in sorted(FOLDER.rglob("*")) if file.suffix in TYPES}


def pack(path: Path) -> None:
    """The same bytes each time, and nothing of the owner's among them."""
    with ZipFile(path, "w") as archive:
        for name, file in files().items():
            content = file.read_text(encoding="utf-8")
            if name == "manifest.json":
                content = json.dumps(json.loads(content) | {"version": __version__}, indent=2)
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)
