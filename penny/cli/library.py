"""`penny ingest`."""

import os
import re
from pathlib import Path

from penny.cli.memory import job


def ingest(source: str) -> None:
    """A relative path is the shell's, which the holder knows nothing of."""
    is_word = source.lower() == "bookmarks" or re.match(r"(?i)[a-z][a-z0-9+.-]*://|www\.", source)
    if source.strip() and (not is_word or os.path.lexists(source)):
        source = str(Path.cwd() / os.path.expanduser(source))  # noqa: PTH111 (pathlib raises for an unknown user)
    job("/api/verbs/ingest/stream", {"source": source}, markdown=True)
