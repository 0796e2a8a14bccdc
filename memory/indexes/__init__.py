"""FTS5 holds the words of what she remembers, and Chroma the vectors. Both are rebuilt from the tables at need."""

from memory.indexes.filling import Progress
from memory.indexes.keeper import Indexes, open_indexes

__all__ = ["Indexes", "Progress", "open_indexes"]
