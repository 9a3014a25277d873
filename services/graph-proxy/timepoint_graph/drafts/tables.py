from sqlalchemy import Boolean, Column, Double, Table, Text

from timepoint_graph.tables import metadata

# A key outlives its draft, so that a late repeat cannot bring back what the owner has deleted.
draft_keys = Table(
    "graph_draft_keys",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("key", Text, primary_key=True, index=True),
    Column("path", Text, nullable=False),
    Column("deleted", Boolean, nullable=False, default=False),
)

# In front of Clockchain a link's far end is not in our tables. It waits here until both its ends are public.
draft_links = Table(
    "graph_draft_links",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("source", Text, primary_key=True),
    Column("type", Text, primary_key=True),
    Column("target", Text, primary_key=True),
    Column("reason", Text, nullable=False),
    Column("weight", Double, nullable=False),
    Column("theme", Text, nullable=False),
    Column("created_by", Text, nullable=False),
)
