"""Standing watches, and what each last saw."""

from memory.database import Store


class Watches(Store):
    pass
