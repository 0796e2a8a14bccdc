"""Finding what the owner wants forgotten, and erasing it with all that was derived from it."""

from memory.forgetting.doomed import Doomed
from memory.forgetting.files import Files, files_for
from memory.forgetting.needle import Needle, Phrases, Sought
from memory.forgetting.store import Eraser

__all__ = ["Doomed", "Eraser", "Files", "Needle", "Phrases", "Sought", "files_for"]
