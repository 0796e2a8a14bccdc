"""The owner's journal."""

from memory.database import Store


class Journal(Store):
    pass
