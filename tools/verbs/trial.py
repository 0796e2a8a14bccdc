"""The file guard of test mode, Studio and the notebooks."""

from pathlib import Path

from core.errors import RefusedError
from core.settings import Settings
from tools.verbs.files import FileGuard


class TrialFiles(FileGuard):
    """Denies all that the real guard does, and saves only in a workspace that is thrown away."""

    def __init__(self, real: Settings, workspace: Path) -> None:
        super().__init__(real)
        self.workspace = workspace.resolve()
        self._writable = [self.workspace]

    def writable(self, given: str | Path) -> Path:
        try:
            return super().writable(given)
        except RefusedError:
            raise RefusedError(
                "While you try things out, I save only in a workspace that is thrown away. Give a plain file name."
            ) from None
