"""Which files go with what is forgotten, and which are the owner's. All of this blocks, so it runs in a thread."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core.encoding import encoding_of
from core.messages import MadeFile
from memory.forgetting.needle import Sought

_READ_BYTES = 1_000_000
_TO_BE_KEPT = re.compile(r"\b(?:sav|stor|export|keep|download|file)\w*", re.IGNORECASE)


@dataclass(frozen=True)
class Files:
    hers: list[Path]
    owners: list[Path]
    """They are named, and left where they are."""

    def erase(self) -> "Files":
        """What comes back has among the owner's any that could not be deleted."""
        for path in self.hers:
            with suppress(OSError):
                path.unlink()
        stuck = [path for path in self.hers if path.exists()]
        return Files([path for path in self.hers if path not in stuck], self.owners + stuck)


def files_for(made: Mapping[MadeFile, str | None], workspace: Path, needle: Sought) -> Files:
    hers = {Path(file.path) for file, request in made.items() if _was_only_sent(file, request, workspace)}
    others = {Path(file.path) for file in made if Path(file.path).is_file()}.union(_matching(workspace, needle))
    return Files(sorted(hers), sorted(others - hers))


def _was_only_sent(file: MadeFile, request: str | None, workspace: Path) -> bool:
    """Whether she saved it merely to send it. Any doubt, such as an edit since, makes it the owner's."""
    if request is None or _TO_BE_KEPT.search(request) or file.name.lower() in request.lower():
        return False
    return Path(file.path).parent == workspace and file.read() is not None


def _matching(workspace: Path, needle: Sought) -> Iterator[Path]:
    for path in workspace.rglob("*"):
        with suppress(OSError):
            if path.is_file() and needle.is_in(f"{path.relative_to(workspace)}\n{_start_of(path)}"):
                yield path


def _start_of(path: Path) -> str:
    """Nothing, unless it is text."""
    with path.open("rb") as file:
        start = file.read(_READ_BYTES)
    text = start.decode(encoding_of(start), "replace")
    return "" if "\0" in text else text
