"""FTS5 holds the words of what she remembers, and Chroma the vectors. Both are rebuilt from the tables at need."""

from memory.indexes.keeper import Indexes, Progress, open_indexes

__all__ = ["Indexes", "Progress", "open_indexes"]
