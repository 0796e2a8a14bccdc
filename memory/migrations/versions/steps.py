"""The steps that each run took, and an index by which one graph's runs are paged."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("runs", sa.Column("steps", sa.JSON(), nullable=False, server_default="[]"))
    op.create_index("ix_runs_graph", "runs", ["graph", "started"])
