"""How talking to a server fails."""

from core.errors import PennyError

MAX_BYTES = 10_000_000
"""All that a server may send for one call."""
FLOODED = f"sent over {MAX_BYTES:,} bytes, so I cut it off. Ask it for less."


class ServerError(PennyError):
    """Its text may quote the server."""
