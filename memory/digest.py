"""Notices that wait to be sent together."""

from memory.database import Store


class Digest(Store):
    pass
