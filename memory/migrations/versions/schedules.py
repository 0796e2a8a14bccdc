"""Scheduled tasks and reminders."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "schedules",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("task", sa.String(), nullable=False),
        sa.Column("rule", sa.String()),
        sa.Column("zone", sa.String(), nullable=False),
        sa.Column("next_run", sa.DateTime(), nullable=False, index=True),
        sa.Column("message_id", sa.Integer(), sa.ForeignKey("messages.id", ondelete="CASCADE"), index=True),
        sa.Column("run_id", sa.String()),
        sa.Column("failing", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("told", sa.JSON(), nullable=False, server_default="[]"),
        sqlite_autoincrement=True,
    )
