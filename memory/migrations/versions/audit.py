"""The audit log."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "audit",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("time", sa.DateTime(), nullable=False, index=True),
        sa.Column("run_id", sa.String(), index=True),
        sa.Column("verb", sa.String(), nullable=False),
        sa.Column("route", sa.String(), nullable=False),
        sa.Column("chooser", sa.String(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("approved", sa.Boolean(), nullable=False),
        sa.Column("ending", sa.String(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("error", sa.String(), nullable=False),
        sa.Column("result", sa.JSON()),
        sqlite_autoincrement=True,
    )
