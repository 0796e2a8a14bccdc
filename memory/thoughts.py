"""Her thoughts, and the seeds that she tried."""

from memory.database import Store


class Thoughts(Store):
    pass
