"""Standing watches, and what each last saw."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "watches",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("target", sa.String(), nullable=False),
        sa.Column("scope", sa.String(), nullable=False),
        sa.Column("look_for", sa.String(), nullable=False),
        sa.Column("seconds", sa.Double()),
        sa.Column("origin", sa.String(), nullable=False),
        sa.Column("time", sa.DateTime(), nullable=False),
        sa.Column("message_id", sa.Integer(), sa.ForeignKey("messages.id", ondelete="CASCADE"), index=True),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("summary", sa.String(), nullable=False),
        sa.Column("state", sa.JSON()),
        sa.Column("checks", sa.Integer(), nullable=False),
        sa.Column("checked", sa.DateTime()),
        sa.Column("retry", sa.DateTime()),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("error", sa.String(), nullable=False),
        sa.Column("failure_told", sa.Boolean(), nullable=False),
        sa.UniqueConstraint("target", "scope", "look_for", name="uq_watches_target"),
        sqlite_autoincrement=True,
    )
