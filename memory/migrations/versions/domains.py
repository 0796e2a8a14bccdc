"""Domain permissions."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "domains",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("domain", sa.String(), nullable=False),
        sa.Column("permission", sa.String(), nullable=False),
        sa.Column("time", sa.DateTime(), nullable=False),
        sa.UniqueConstraint("domain", name="uq_domains_domain"),
    )
