"""Keys and the usage log. Tables that Timepoint's own MCP server made are adopted in place."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    is_postgres = op.get_bind().dialect.name == "postgresql"
    instant = sa.DateTime(timezone=True)
    op.create_table(
        "mcp_api_keys",
        sa.Column("id", sa.Uuid, primary_key=True, server_default=sa.func.gen_random_uuid() if is_postgres else None),
        sa.Column("key_hash", sa.Text, nullable=False, unique=True),
        sa.Column("key_prefix", sa.Text, nullable=False),
        sa.Column("user_id", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("scopes", sa.ARRAY(sa.Text) if is_postgres else sa.JSON),
        sa.Column("created_at", instant, server_default=sa.func.now()),
        sa.Column("last_used_at", instant),
        sa.Column("expires_at", instant),
        sa.Column("revoked_at", instant),
        if_not_exists=True,
    )
    if all(column["name"] != "write_rate_limit" for column in sa.inspect(op.get_bind()).get_columns("mcp_api_keys")):
        op.add_column("mcp_api_keys", sa.Column("write_rate_limit", sa.Integer, server_default="10"))
    op.create_index("mcp_api_keys_by_revocation", "mcp_api_keys", ["revoked_at"])

    is_adopted = sa.inspect(op.get_bind()).has_table("mcp_usage_logs")
    op.create_table(
        "mcp_usage_logs",
        sa.Column("id", sa.BigInteger if is_postgres else sa.Integer, primary_key=True),
        sa.Column("timestamp", instant, server_default=sa.func.now()),
        sa.Column("user_id", sa.Text),
        sa.Column("api_key_id", sa.Uuid),
        sa.Column("tool_name", sa.Text, nullable=False),
        sa.Column("credits_spent", sa.Integer, server_default="0"),
        sa.Column("latency_ms", sa.Integer),
        sa.Column("status", sa.Text),
        sa.Column("error_message", sa.Text),
        if_not_exists=True,
    )
    # The default marks the rows that are there, and those that the old server adds while it still runs.
    adopted = sa.Column("adopted", sa.Boolean, nullable=False, server_default=sa.true() if is_adopted else sa.false())
    op.add_column("mcp_usage_logs", adopted)
    op.create_index("mcp_usage_logs_by_time", "mcp_usage_logs", ["timestamp"])
