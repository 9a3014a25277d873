"""People who sign in, and OAuth's clients, flows and tokens."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    instant = sa.DateTime(timezone=True)
    op.create_table(
        "edge_sign_ins",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("user_id", sa.Text, nullable=False),
        sa.Column("person_id", sa.Text, nullable=False),
        sa.Column("name", sa.Text),
        sa.Column("email", sa.Text),
        sa.Column("email_verified", sa.Boolean, nullable=False),
        sa.Column("signed_in_at", instant, nullable=False),
    )
    op.create_table(
        "edge_oauth_clients",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("registration", sa.JSON, nullable=False),
        sa.Column("expires_at", instant, nullable=False, index=True),
    )
    op.create_table(
        "edge_oauth_flows",
        sa.Column("id_hash", sa.Text, primary_key=True),
        sa.Column("browser_hash", sa.Text, nullable=False),
        sa.Column("flow", sa.JSON, nullable=False),
        sa.Column("expires_at", instant, nullable=False, index=True),
    )
    op.create_table(
        "edge_oauth_tokens",
        sa.Column("hash", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("family", sa.Text, nullable=False, index=True),
        sa.Column("sign_in_id", sa.Text, sa.ForeignKey("edge_sign_ins.id"), nullable=False, index=True),
        sa.Column("terms", sa.JSON, nullable=False),
        sa.Column("expires_at", instant, nullable=False, index=True),
        sa.Column("used_at", instant),
        sa.Column("revoked_at", instant, index=True),
        sa.CheckConstraint("kind IN ('code', 'access', 'refresh', 'visit')", name="edge_known_token_kind"),
    )
