"""Test mode: which channels are in it, and its messages on their way through the inbox and the outbox."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("messages", sa.Column("sandbox", sa.String()))
    op.add_column("messages", sa.Column("enclosed", sa.JSON()))
    op.create_index("ix_messages_enclosing", "messages", ["channel"], sqlite_where=sa.text("enclosed IS NOT NULL"))
    op.create_table("sandboxed", sa.Column("channel", sa.String(), primary_key=True))
