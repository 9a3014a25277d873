"""Every step of a sign-in is a row, so that any replica can take the next. Tokens and cookies are kept as hashes."""

from sqlalchemy import JSON, Boolean, CheckConstraint, Column, ForeignKey, MetaData, Table, Text

from timepoint_runtime.database import UtcDateTime

metadata = MetaData()

sign_ins = Table(
    "edge_sign_ins",
    metadata,
    Column("id", Text, primary_key=True),
    Column("user_id", Text, nullable=False),
    Column("person_id", Text, nullable=False),
    Column("name", Text),
    Column("email", Text),
    Column("email_verified", Boolean, nullable=False),
    Column("signed_in_at", UtcDateTime, nullable=False),
)

clients = Table(
    "edge_oauth_clients",
    metadata,
    Column("id", Text, primary_key=True),
    Column("registration", JSON, nullable=False),
    Column("expires_at", UtcDateTime, nullable=False, index=True),
)

flows = Table(
    "edge_oauth_flows",
    metadata,
    Column("id_hash", Text, primary_key=True),
    Column("browser_hash", Text, nullable=False),
    Column("flow", JSON, nullable=False),
    Column("expires_at", UtcDateTime, nullable=False, index=True),
)

tokens = Table(
    "edge_oauth_tokens",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("family", Text, nullable=False, index=True),
    Column("sign_in_id", Text, ForeignKey(sign_ins.c.id), nullable=False, index=True),
    Column("terms", JSON, nullable=False),
    Column("expires_at", UtcDateTime, nullable=False, index=True),
    Column("used_at", UtcDateTime),
    Column("revoked_at", UtcDateTime, index=True),
    CheckConstraint("kind IN ('code', 'access', 'refresh', 'visit')", name="edge_known_token_kind"),
)
