"""The documents that she was given to keep."""

from memory.database import Store


class Library(Store):
    pass
