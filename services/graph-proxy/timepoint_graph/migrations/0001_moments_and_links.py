"""Moments, links, and the indexes and counts that reads rely on."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, CheckConstraint, Column, DateTime, Double, ForeignKey, Integer, Text, text

revision = "0001"
down_revision = None

Key = Text().with_variant(Text(collation="C"), "postgresql")


def upgrade() -> None:
    _moments()
    _links()
    _counts()
    _full_text()
    op.create_table("graph_starter", Column("item", Key, primary_key=True), Column("digest", Text, nullable=False))
    if op.get_bind().dialect.name == "postgresql":
        # Every read is short, so a parallel worker costs more than it saves. It would also shuffle what a LIMIT keeps.
        for table in ("graph_moments", "graph_links", "graph_search"):
            op.execute(f"ALTER TABLE {table} SET (parallel_workers = 0)")


def _moments() -> None:
    op.create_table(
        "graph_moments",
        Column("number", Integer, primary_key=True),
        Column("id", Key, nullable=False, unique=True),
        Column("audience", Key, nullable=False),
        Column("begins", Integer, nullable=False),
        Column("ends", Integer, nullable=False),
        Column("day_of_year", Integer),
        Column("is_starter", Boolean, nullable=False),
        Column("link_count", Integer, nullable=False, server_default="0"),
        Column("owner", Key),
        Column("path", Key, nullable=False),
        Column("name", Text, nullable=False),
        Column("updated_at", DateTime(timezone=True), nullable=False),
        Column("record", Text, nullable=False),
    )
    op.create_index("graph_moments_by_date", "graph_moments", ["begins", "number", "audience"])
    op.create_index("graph_moments_by_day", "graph_moments", ["day_of_year", "is_starter", "audience"])
    op.create_index("graph_moments_by_origin", "graph_moments", ["is_starter", "begins"])
    op.create_index("graph_moments_by_owner", "graph_moments", ["owner", "number"])
    op.create_index("graph_moments_by_path", "graph_moments", ["path", "audience"], unique=True)
    op.create_index("graph_moments_by_update", "graph_moments", ["updated_at"])
    op.create_table(
        "graph_handles",
        Column("handle", Key, primary_key=True),
        Column("audience", Key, primary_key=True),
        Column("moment", Integer, ForeignKey("graph_moments.number"), nullable=False),
    )
    op.create_index("graph_handles_by_moment", "graph_handles", ["moment"])


def _links() -> None:
    op.create_table(
        "graph_links",
        Column("source", Key, ForeignKey("graph_moments.id"), primary_key=True),
        Column("target", Key, ForeignKey("graph_moments.id"), primary_key=True),
        Column("type", Key, primary_key=True),
        Column("audience", Key, nullable=False),
        Column("weight", Double, nullable=False),
        Column("reason", Text, nullable=False),
        Column("theme", Text, nullable=False),
        Column("created_by", Text, nullable=False),
        CheckConstraint("source <> target", name="graph_links_join_two_moments"),
    )
    op.create_index("graph_links_outward", "graph_links", ["source", "type", text("weight DESC"), "target"])
    op.create_index("graph_links_inward", "graph_links", ["target", "type", text("weight DESC"), "source"])


def _counts() -> None:
    op.create_table(
        "graph_counts",
        Column("kind", Key, primary_key=True),
        Column("key", Key, primary_key=True),
        Column("audience", Key, primary_key=True),
        Column("count", BigInteger, nullable=False),
    )
    op.create_table(
        "graph_vocabulary",
        Column("word", Key, primary_key=True),
        Column("audience", Key, primary_key=True),
        Column("stem", Key, nullable=False),
        Column("sound", Key, nullable=False),
        Column("count", BigInteger, nullable=False),
    )
    op.create_index("graph_vocabulary_by_stem", "graph_vocabulary", ["stem"])
    op.create_index("graph_vocabulary_by_sound", "graph_vocabulary", ["sound"])


def _full_text() -> None:
    if op.get_bind().dialect.name == "sqlite":
        options = """tokenize = "ascii tokenchars '_'", detail = none, columnsize = 0"""
        op.execute(f"CREATE VIRTUAL TABLE graph_search USING fts5(tokens, {options})")
    else:
        op.execute("CREATE TABLE graph_search (rowid integer PRIMARY KEY, tokens tsvector NOT NULL)")
        # Every search reads the whole pending list, so it is kept short.
        op.execute(
            "CREATE INDEX graph_search_tokens ON graph_search USING gin (tokens) WITH (gin_pending_list_limit=256)"
        )
