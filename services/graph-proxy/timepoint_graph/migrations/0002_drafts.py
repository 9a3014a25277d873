"""What drafts need beside the graph's own tables."""

from alembic import op
from sqlalchemy import Boolean, CheckConstraint, Column, Double, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "graph_draft_keys",
        Column("owner", Text, primary_key=True),
        Column("key", Text, primary_key=True, index=True),
        Column("path", Text, nullable=False),
        Column("deleted", Boolean, nullable=False),
    )
    op.create_table(
        "graph_draft_links",
        Column("owner", Text, primary_key=True),
        Column("source", Text, primary_key=True),
        Column("type", Text, primary_key=True),
        Column("target", Text, primary_key=True),
        Column("reason", Text, nullable=False),
        Column("weight", Double, nullable=False),
        Column("theme", Text, nullable=False),
        Column("created_by", Text, nullable=False),
        CheckConstraint("source <> target", name="graph_draft_links_have_two_ends"),
    )
