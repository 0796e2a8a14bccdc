"""Progress at a pace that can be read."""

import time
from collections.abc import Callable


def paced(progress: Callable[[str], None] | None) -> Callable[[str], None]:
    """Passes on the first line, and then one a second."""
    due = float("-inf")

    def tell(line: str) -> None:
        nonlocal due
        if progress and time.monotonic() >= due:
            due = time.monotonic() + 1
            progress(line)

    return tell
