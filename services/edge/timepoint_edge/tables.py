"""Both tables keep the names and columns of Timepoint's own MCP server, so that its database works as it is."""

from sqlalchemy import ARRAY, JSON, BigInteger, Boolean, Column, Integer, MetaData, Table, Text, Uuid

from timepoint_runtime.database import UtcDateTime

metadata = MetaData()

api_keys = Table(
    "mcp_api_keys",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("key_hash", Text, nullable=False, unique=True),
    Column("key_prefix", Text, nullable=False),
    Column("user_id", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("scopes", JSON().with_variant(ARRAY(Text), "postgresql")),
    Column("created_at", UtcDateTime),
    Column("last_used_at", UtcDateTime),
    Column("expires_at", UtcDateTime),
    Column("revoked_at", UtcDateTime),
    Column("write_rate_limit", Integer),
)

usage_logs = Table(
    "mcp_usage_logs",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("timestamp", UtcDateTime),
    Column("user_id", Text),
    Column("api_key_id", Uuid),
    Column("tool_name", Text, nullable=False),
    Column("credits_spent", Integer),
    Column("latency_ms", Integer),
    Column("status", Text),
    Column("error_message", Text),
    Column("adopted", Boolean, nullable=False),  # That server wrote the row, so it is not ours to prune.
)
