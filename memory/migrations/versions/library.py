"""The documents that she was given to keep."""

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    pass
