"""Files that go with a message."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.add_column("messages", sa.Column("files", sa.JSON(), nullable=False, server_default="[]"))
