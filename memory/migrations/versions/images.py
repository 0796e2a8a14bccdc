"""The feed: what has been read in it, and its pictures."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_NEW = "coalesce(shared_in, shared, withdrawn) IS NULL"


def upgrade() -> None:
    op.add_column("thoughts", sa.Column("read", sa.DateTime()))
    op.create_index("ix_thoughts_new", "thoughts", ["time"], sqlite_where=sa.text(_NEW))
    op.create_index("ix_thoughts_archive", "thoughts", ["time"], sqlite_where=sa.text(f"NOT ({_NEW})"))
    op.create_table(
        "images",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("url", sa.String(), nullable=False),
        sa.Column("time", sa.DateTime(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.UniqueConstraint("url", name="uq_images_url"),
    )
