"""Notes that other agents save."""

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    """Not built yet."""
