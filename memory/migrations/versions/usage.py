"""Tokens by day and role."""

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    """Not built yet."""
