"""The bytes of a file that a browser sent, until its message is answered."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("attachments", sa.Column("content", sa.LargeBinary()))
