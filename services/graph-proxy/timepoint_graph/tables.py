"""The built-in graph's tables. Every row names its audience, so that no read or count can show a draft to another."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    false,
    func,
    text,
)

from timepoint_runtime.database import UtcDateTime

metadata = MetaData()

# Compared byte by byte on both databases, so that a prefix is a range of the index.
Key = Text().with_variant(Text(collation="C"), "postgresql")

moments = Table(
    "graph_moments",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Key, nullable=False, unique=True),
    Column("audience", Key, nullable=False),
    Column("begins", Integer, nullable=False),
    Column("ends", Integer, nullable=False),
    Column("day_of_year", Integer),
    Column("is_starter", Boolean, key="is_well_known", nullable=False),
    Column("link_count", Integer, nullable=False, server_default="0"),
    Column("owner", Key),
    Column("path", Key, nullable=False),
    Column("name", Text, nullable=False),
    Column("updated_at", UtcDateTime, nullable=False),
    Column("record", Text, nullable=False),
    Column("instant", BigInteger),  # Null in a row of format 1, which has no claims yet.
    Column("importance", Double, nullable=False, server_default="0"),
    Column("collection", Key),
    Column("has_offset", Boolean, nullable=False, server_default=false()),  # Its instant is known in every zone.
    Index("graph_moments_by_date", "begins", "number", "audience"),
    Index("graph_moments_by_instant", "instant", "number", "audience", "begins"),
    Index("graph_moments_by_owner", "owner", "number"),
    Index("graph_moments_by_path", "path", "audience", unique=True),
    Index("graph_moments_by_update", "updated_at", "audience"),
)
NAME_LENGTH = func.length(moments.c.name)
BEST_KNOWN = (moments.c.importance.desc(), moments.c.link_count.desc(), NAME_LENGTH, moments.c.number)
Index("graph_moments_by_importance", *BEST_KNOWN, moments.c.audience, moments.c.begins, moments.c.ends)
Index("graph_moments_by_day", moments.c.day_of_year, moments.c.importance.desc(), moments.c.audience)
YEAR = "((begins + 1000000000) / 10000)"  # The year plus 100,000, since a negative quotient would be rounded up.
Index("graph_moments_by_year", text(YEAR), moments.c.importance.desc())

# A collection that is read alone has indexes of its own, which hold no other rows.
_COLLECTED = moments.c.collection.is_not(None)
for _name, _columns in {
    "date": (moments.c.begins,),
    "day": (moments.c.day_of_year,),
    "importance": (*BEST_KNOWN, moments.c.begins, moments.c.instant),
    "instant": (moments.c.instant, moments.c.number, moments.c.begins),
    "path": (moments.c.path,),
    "update": (moments.c.updated_at,),
}.items():
    Index(
        f"graph_collected_by_{_name}",
        moments.c.collection,
        *_columns,
        sqlite_where=_COLLECTED,
        postgresql_where=_COLLECTED,
    )

# All that finds a moment exactly: its id, its path, its former paths and other sources' ids.
handles = Table(
    "graph_handles",
    metadata,
    Column("handle", Key, primary_key=True),
    Column("audience", Key, primary_key=True),
    Column("moment", Integer, ForeignKey(moments.c.number), nullable=False),
    Index("graph_handles_by_moment", "moment"),
)

links = Table(
    "graph_links",
    metadata,
    Column("source", Key, ForeignKey(moments.c.id), primary_key=True),
    Column("target", Key, ForeignKey(moments.c.id), primary_key=True),
    Column("type", Key, primary_key=True),
    Column("audience", Key, nullable=False),
    Column("weight", Double, nullable=False),
    Column("reason", Text, nullable=False),
    Column("theme", Text, nullable=False),
    Column("created_by", Text, nullable=False),
    Column("sources", Text),  # Null in a row of format 1.
    Column("cited", Boolean, nullable=False, server_default=false()),
    CheckConstraint("source <> target", name="graph_links_join_two_moments"),
)
Index("graph_links_outward", links.c.source, links.c.type, links.c.weight.desc(), links.c.target, links.c.audience)
Index("graph_links_inward", links.c.target, links.c.type, links.c.weight.desc(), links.c.source, links.c.audience)

# A collection may state a link that is public too, or that another collection states, so here the audience is part of
# the key. `graph_links` keeps its key, on which the first release's writes depend while a deploy rolls.
collection_links = Table(
    "graph_collection_links",
    metadata,
    Column("source", Key, ForeignKey(moments.c.id), primary_key=True),
    Column("target", Key, ForeignKey(moments.c.id), primary_key=True),
    Column("type", Key, primary_key=True),
    Column("audience", Key, primary_key=True),
    Column("weight", Double, nullable=False),
    Column("reason", Text, nullable=False),
    Column("theme", Text, nullable=False),
    Column("created_by", Text, nullable=False),
    Column("sources", Text, nullable=False),
    Column("cited", Boolean, nullable=False),
)
for _name, _near, _far in (("outward", "source", "target"), ("inward", "target", "source")):
    _link = collection_links.c
    Index(f"graph_collection_links_{_name}", _link[_near], _link.type, _link.weight.desc(), _link[_far], _link.audience)

collections = Table(
    "graph_collections",
    metadata,
    Column("id", Key, primary_key=True),
    Column("owner", Key, nullable=False),
    Column("name", Text, nullable=False),
    Column("folded_name", Key, nullable=False),
    Column("description", Text, nullable=False),
    Index("graph_collections_by_name", "owner", "folded_name", unique=True),
)

collection_members = Table(
    "graph_collection_members",
    metadata,
    Column("collection", Key, ForeignKey(collections.c.id), primary_key=True),
    Column("user_id", Key, primary_key=True),
    Column("role", Text, nullable=False),
    Index("graph_collection_members_by_user", "user_id"),
)

# Kept up to date by every write, so that no read counts the whole graph.
counts = Table(
    "graph_counts",
    metadata,
    Column("kind", Key, primary_key=True),
    Column("key", Key, primary_key=True),
    Column("audience", Key, primary_key=True),
    Column("count", BigInteger, nullable=False),
)

vocabulary = Table(
    "graph_vocabulary",
    metadata,
    Column("word", Key, primary_key=True),
    Column("audience", Key, primary_key=True),
    Column("stem", Key, nullable=False),
    Column("sound", Key, nullable=False),
    Column("count", BigInteger, nullable=False),
    Index("graph_vocabulary_by_stem", "stem"),
    Index("graph_vocabulary_by_sound", "sound"),
)

# What each source says. Every moment and link above is derived from these.
claims = Table(
    "graph_claims",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("origin", Key, nullable=False),
    Column("key", Key, nullable=False),
    Column("source", Key, nullable=False),
    # The moment that it is about. A link's claim has both its ends here: for one that is gone, the id that it awaits.
    Column("moment", Key, nullable=False),
    Column("target", Key),
    Column("withdrawn", Boolean, nullable=False),
    Column("since", Integer, nullable=False),
    Column("batch", Integer),  # The last that stated or withdrew it.
    Column("file", Text),  # A digest of the path that it was last read from.
    Column("former_paths", Text),
    Column("record", Text, nullable=False),
    Index("graph_claims_by_key", "origin", "key", unique=True),
    Index("graph_claims_by_moment", "moment", "target"),
    Index(
        "graph_claims_by_target",
        "target",
        sqlite_where=text("target IS NOT NULL"),
        postgresql_where=text("target IS NOT NULL"),
    ),
)

# Digests of the keys by which a claim finds others about its event, so that adding one never reads them all.
match_keys = Table(
    "graph_match_keys",
    metadata,
    Column("key", BigInteger, primary_key=True),
    Column("claim", Integer, primary_key=True),
    sqlite_with_rowid=False,
)

batches = Table(
    "graph_batches",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("started_at", UtcDateTime, nullable=False),
    Column("files", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("summary", Text, nullable=False),
)

# Each time that a batch stated or withdrew a claim, with what undoing that would bring back.
statements = Table(
    "graph_statements",
    metadata,
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("batch", Integer, nullable=False),
    Column("claim", Integer, nullable=False),
    Column("changed", Boolean, nullable=False),
    Column("record_before", Text),  # Null if nothing changed, or there was no such claim.
    Column("withdrawn_before", Boolean, nullable=False),
    Index("graph_statements_by_batch", "batch", "number"),
    Index("graph_statements_by_claim", "claim"),
)

ranks = Table("graph_ranks", metadata, Column("source", Key, primary_key=True), Column("rank", Integer, nullable=False))

# The versions of the index and of the starter graph.
state = Table("graph_state", metadata, Column("name", Key, primary_key=True), Column("value", Text, nullable=False))

# What the loader of format 1 wrote, which tells its own rows from those that a user changed.
starter = Table(
    "graph_starter",
    metadata,
    Column("item", Key, primary_key=True),
    Column("digest", Text, nullable=False),
)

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
    CheckConstraint("source <> target", name="graph_draft_links_have_two_ends"),
)

# Wikipedia's articles, by the title that was asked for. A title with no article has no record.
articles = Table(
    "graph_articles",
    metadata,
    Column("title", Key, primary_key=True),
    Column("checked_at", UtcDateTime, nullable=False),
    Column("size", Integer, nullable=False),
    Column("record", Text),
    Index("graph_articles_by_check", "checked_at", "size", "title"),
)

# When the next request to one of Wikimedia's services may begin, in seconds since 1970.
request_slots = Table(
    "graph_request_slots",
    metadata,
    Column("service", Key, primary_key=True),
    Column("free_at", Double, nullable=False),
)

# The latest sync of each selection from Wikidata, with the queries that it has yet to run.
syncs = Table(
    "graph_syncs",
    metadata,
    Column("selection", Key, primary_key=True),
    Column("batch", Integer, nullable=False),
    Column("listing", Text, nullable=False),
)

# Each item that a selection has ever listed, and what became of it in the last batch that did.
sync_items = Table(
    "graph_sync_items",
    metadata,
    Column("selection", Key, primary_key=True),
    Column("item", Key, primary_key=True),
    Column("batch", Integer, nullable=False),
    Column("revision", BigInteger),
    Column("former_ids", Text, nullable=False),
    Column("skipped_revision", BigInteger),
    Column("outcome", Text),  # Null until it has been dealt with.
)
