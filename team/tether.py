"""Runs a program that cannot outlive the team. An agent that did would go on spending, and editing its worktree."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from core.errors import SettingsError
from tools.programs import Ended, run_program

# Only the team holds the pipe open for writing, so the read ends when the team does, even by SIGKILL.
# The pipe is opened both ways for a moment, or opening it would wait for good if the team were gone already.
_WATCHED = """
exec 3<>"$0" 4<"$0" 3>&-
(trap '' TERM; read -r _ <&4; kill -s TERM 0; sleep 1; kill -s KILL 0) >/dev/null 2>&1 &
exec "$@" 4<&-
"""


async def run_tethered(
    arguments: Sequence[str],
    folder: Path | None,
    environment: Mapping[str, str],
    seconds: float,
    *,
    given: bytes = b"",
    merged: bool = False,
) -> Ended:
    """In `folder`, or an empty one. Its whole process group ends with it."""
    if not shutil.which(arguments[0]):
        raise SettingsError(f"There is no {arguments[0]} on PATH. Install it.")
    with _tether() as pipe:
        command = ["/bin/sh", "-c", _WATCHED, str(pipe), *arguments]
        with TemporaryDirectory() as empty:
            return await run_program(
                command, folder or Path(empty), environment, seconds, given=given, merged=merged, sweep=True
            )


@contextmanager
def _tether() -> Iterator[Path]:
    with TemporaryDirectory(prefix="penny-team-") as name:
        os.mkfifo(pipe := Path(name, "tether"))
        with pipe.open("r+b", buffering=0):
            yield pipe
