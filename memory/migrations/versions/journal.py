"""The owner's journal."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.create_table(
        "journal",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("day", sa.Date(), nullable=False, index=True),
        sa.Column("time", sa.DateTime(), nullable=False),
        sa.Column("origin", sa.String(), nullable=False),
        sa.Column("run_id", sa.String(), index=True),
        sa.Column("message_id", sa.Integer(), index=True),
        sa.Column("wins", sa.JSON(), nullable=False),
        sa.Column("blockers", sa.JSON(), nullable=False),
        sa.Column("mood_score", sa.Integer()),
        sa.Column("energy_score", sa.Integer()),
        sa.Column("mood_text", sa.String(), nullable=False),
        sa.Column("energy_text", sa.String(), nullable=False),
        sa.Column("note", sa.String(), nullable=False),
        sa.Column("remember_tomorrow", sa.String(), nullable=False),
        sa.Column("project", sa.String(), nullable=False),
        sa.Column("weekly_review_flag", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["message_id"], ["messages.id"], name="fk_journal_message_id", ondelete="CASCADE"),
        sqlite_autoincrement=True,
    )
