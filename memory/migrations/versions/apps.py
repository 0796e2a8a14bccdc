"""Connected apps and their tokens."""

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    """Not built yet."""
