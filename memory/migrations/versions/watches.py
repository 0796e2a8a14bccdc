"""Standing watches, and what each last saw."""

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    pass
