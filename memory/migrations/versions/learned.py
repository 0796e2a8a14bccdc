"""What she learns: facts, preferences, knowledge and thoughts, with the messages that they rest on."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "knowledge",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("origin", sa.String(), nullable=False),
        sa.Column("url", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("summary", sa.String(), nullable=False),
        sa.Column("time", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("url", name=op.f("uq_knowledge_url")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "preferences",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("origin", sa.String(), nullable=False),
        sa.Column("topic", sa.String(), nullable=False),
        sa.Column("valence", sa.String(), nullable=False),
        sa.Column("mentions", sa.Integer(), nullable=False),
        sa.Column("time", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "citations",
        sa.Column("reply_id", sa.Integer(), nullable=False),
        sa.Column("message_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["message_id"], ["messages.id"], name=op.f("fk_citations_message_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["reply_id"], ["messages.id"], name=op.f("fk_citations_reply_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("reply_id", "message_id"),
    )
    op.create_index(op.f("ix_citations_message_id"), "citations", ["message_id"], unique=False)
    op.create_table(
        "facts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("origin", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=True),
        sa.Column("quote", sa.String(), nullable=False),
        sa.Column("message_id", sa.Integer(), nullable=True),
        sa.Column("project", sa.String(), nullable=True),
        sa.Column("time", sa.DateTime(), nullable=False),
        sa.Column("ended", sa.DateTime(), nullable=True),
        sa.Column("superseded_by", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["message_id"], ["messages.id"], name=op.f("fk_facts_message_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["superseded_by"], ["facts.id"], name=op.f("fk_facts_superseded_by"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_facts_message_id"), "facts", ["message_id"], unique=False)
    op.create_index(op.f("ix_facts_superseded_by"), "facts", ["superseded_by"], unique=False)
    op.create_table(
        "mentions",
        sa.Column("preference_id", sa.Integer(), nullable=False),
        sa.Column("message_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["message_id"], ["messages.id"], name=op.f("fk_mentions_message_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["preference_id"], ["preferences.id"], name=op.f("fk_mentions_preference_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("preference_id", "message_id"),
    )
    op.create_index(op.f("ix_mentions_message_id"), "mentions", ["message_id"], unique=False)
    op.create_table(
        "reactions",
        sa.Column("message_id", sa.Integer(), nullable=False),
        sa.Column("emoji", sa.String(), nullable=False),
        sa.Column("time", sa.DateTime(), nullable=False),
        sa.Column("digested", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.ForeignKeyConstraint(
            ["message_id"], ["messages.id"], name=op.f("fk_reactions_message_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("message_id"),
    )
    op.create_table(
        "readings",
        sa.Column("knowledge_id", sa.Integer(), nullable=False),
        sa.Column("message_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["knowledge_id"], ["knowledge.id"], name=op.f("fk_readings_knowledge_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["message_id"], ["messages.id"], name=op.f("fk_readings_message_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("knowledge_id", "message_id"),
    )
    op.create_index(op.f("ix_readings_message_id"), "readings", ["message_id"], unique=False)
    op.create_table(
        "thoughts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("origin", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("sources", sa.JSON(), nullable=False),
        sa.Column("image", sa.String(), nullable=True),
        sa.Column("preference_id", sa.Integer(), nullable=True),
        sa.Column("time", sa.DateTime(), nullable=False),
        sa.Column("shared", sa.DateTime(), nullable=True),
        sa.Column("valence", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["preference_id"], ["preferences.id"], name=op.f("fk_thoughts_preference_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_thoughts_preference_id"), "thoughts", ["preference_id"], unique=False)
    op.create_index(op.f("ix_thoughts_time"), "thoughts", ["time"], unique=False)
    # Alembic would copy the whole table in order to add a foreign key.
    op.execute("ALTER TABLE messages ADD COLUMN quoted_id INTEGER REFERENCES messages (id) ON DELETE SET NULL")
    op.add_column("messages", sa.Column("speaker", sa.String(), nullable=True))
    op.add_column("messages", sa.Column("imported_id", sa.String(), nullable=True))
    op.add_column("messages", sa.Column("digested", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.create_index(op.f("ix_messages_digested"), "messages", ["digested"], unique=False)
    op.create_index(op.f("ix_messages_quoted_id"), "messages", ["quoted_id"], unique=False)
    op.add_column("pages", sa.Column("digested", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.create_index("ix_messages_kind", "messages", ["kind", "time"])
