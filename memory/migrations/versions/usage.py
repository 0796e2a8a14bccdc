"""Tokens by day and role, beginning with the calls that the run log still holds."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.create_table(
        "usage",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("time", sa.DateTime(), nullable=False, index=True),
        sa.Column("role", sa.String(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("provider", sa.String(), nullable=False),
        sa.Column("elsewhere", sa.String(), nullable=False),
        sa.Column("prompt_tokens", sa.Integer()),
        sa.Column("reply_tokens", sa.Integer()),
    )
    op.execute(
        """
        INSERT INTO usage (time, role, model, provider, elsewhere, prompt_tokens, reply_tokens)
        SELECT time,
            CASE WHEN purpose = 'vision' THEN 'vision' WHEN graph IN ('history', 'notify') THEN 'history'
                WHEN graph = 'thinking' OR purpose LIKE 'think%' THEN 'thinking' ELSE 'chat' END,
            model, '', '', prompt_tokens, reply_tokens
        FROM model_calls LEFT JOIN runs ON runs.id = run_id
        WHERE model_calls.outcome != 'failed' OR response != '' OR thinking != ''
        """
    )
