"""Connected apps and their tokens."""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.create_table(
        "app_clients",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("redirect_uris", sa.JSON(), nullable=False),
        sa.Column("scopes", sa.JSON(), nullable=False),
        sa.Column("registered", sa.DateTime(), nullable=False),
        sa.Column("approved", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "apps",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("scopes", sa.JSON(), nullable=False),
        sa.Column("connected", sa.DateTime(), nullable=False),
        sa.Column("last_used", sa.DateTime()),
        sa.Column("client_id", sa.String(), sa.ForeignKey("app_clients.id", ondelete="CASCADE")),
        sa.Column("issued", sa.DateTime(), nullable=False),
        sa.Column("access_digest", sa.String(), nullable=False),
        sa.Column("access_scopes", sa.JSON(), nullable=False),
        sa.Column("refresh_digest", sa.String()),
        sa.Column("family_digest", sa.String()),
        sa.UniqueConstraint("client_id", name="uq_apps_client_id"),
        sa.UniqueConstraint("access_digest", name="uq_apps_access_digest"),
        sa.UniqueConstraint("family_digest", name="uq_apps_family_digest"),
        sqlite_autoincrement=True,
    )
