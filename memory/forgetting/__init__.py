"""Finding what the owner wants forgotten, and erasing it with all that was derived from it."""

from memory.forgetting.needle import Needle, Phrases, Sought
from memory.forgetting.store import Doomed, Eraser

__all__ = ["Doomed", "Eraser", "Needle", "Phrases", "Sought"]
