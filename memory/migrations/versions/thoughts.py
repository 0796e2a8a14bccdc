"""Where a thought came from, and what became of it."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("thoughts", sa.Column("reflection", sa.String(), server_default="", nullable=False))
    op.add_column("thoughts", sa.Column("seed_kind", sa.String(), server_default="free", nullable=False))
    op.add_column("thoughts", sa.Column("seed", sa.String(), server_default="", nullable=False))
    op.add_column("thoughts", sa.Column("withdrawn", sa.String()))
    op.add_column("thoughts", sa.Column("run_id", sa.String()))
    op.create_index("ix_thoughts_run_id", "thoughts", ["run_id"])
    op.execute("ALTER TABLE thoughts ADD COLUMN message_id INTEGER REFERENCES messages (id) ON DELETE CASCADE")
    op.execute("ALTER TABLE thoughts ADD COLUMN shared_in INTEGER REFERENCES messages (id) ON DELETE SET NULL")
    op.create_index("ix_thoughts_message_id", "thoughts", ["message_id"])
    op.create_index("ix_thoughts_shared_in", "thoughts", ["shared_in"])
    op.execute(
        "UPDATE thoughts SET seed_kind = 'like', seed = (SELECT topic FROM preferences WHERE id = preference_id) "
        "WHERE preference_id IS NOT NULL"
    )
    op.create_table(
        "seedings",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("preference_id", sa.Integer(), sa.ForeignKey("preferences.id", ondelete="CASCADE"), index=True),
        sa.Column("message_id", sa.Integer(), sa.ForeignKey("messages.id", ondelete="CASCADE"), index=True),
        sa.Column("time", sa.DateTime(), nullable=False, index=True),
        sa.Column("run_id", sa.String(), index=True),
        sa.Column("outcome", sa.String()),
    )
