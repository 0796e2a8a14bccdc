"""When she spoke unasked, and whether she may."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "notices",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("time", sa.DateTime(), nullable=False, index=True),
        sa.Column("message_id", sa.Integer(), sa.ForeignKey("messages.id", ondelete="SET NULL"), index=True),
    )
    op.create_table("mute", sa.Column("id", sa.Integer(), primary_key=True), sa.Column("until", sa.DateTime()))
    op.create_table(
        "rechecks",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("preference_id", sa.Integer(), sa.ForeignKey("preferences.id", ondelete="CASCADE"), index=True),
        sa.Column("message_id", sa.Integer(), sa.ForeignKey("messages.id", ondelete="CASCADE"), index=True),
        sa.Column(
            "read_to", sa.Integer(), sa.ForeignKey("messages.id", ondelete="CASCADE"), nullable=False, index=True
        ),
        sa.Column("settled", sa.Boolean(), nullable=False),
    )
