"""The messages that she sent unasked, and the mute switch."""

from memory.database import Store


class Notices(Store):
    pass
