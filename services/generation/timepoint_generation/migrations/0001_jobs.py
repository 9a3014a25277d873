"""Jobs with their idempotency keys, and what outlives them: images, conversations and the scenes hidden on Flash."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "generation_jobs",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("engine", sa.Text, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("order", sa.JSON, nullable=False),
        sa.Column("price", sa.Integer, nullable=False),
        sa.Column("trace", sa.JSON, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("state_since", sa.DateTime(timezone=True), nullable=False),
        sa.Column("setbacks", sa.Integer, nullable=False),
        sa.Column("lease", sa.Text),
        sa.Column("due_at", sa.DateTime(timezone=True), index=True),
        sa.Column("balance", sa.BigInteger),
        sa.Column("charge_in_doubt", sa.Boolean, nullable=False),
        sa.Column("render_id", sa.Text),
        sa.Column("product", sa.JSON),
        sa.Column("path", sa.Text),
        sa.Column("published", sa.Boolean, nullable=False),
        sa.Column("must_publish", sa.Boolean, nullable=False),
        sa.Column("must_hide", sa.Boolean, nullable=False),
        sa.Column("failure", sa.JSON),
        sa.Column("refund", sa.Text),
        sa.CheckConstraint(
            "due_at IS NOT NULL OR (state IN ('saved', 'refused', 'refunded') AND NOT must_publish AND NOT must_hide)",
            name="generation_jobs_work_left_is_due",
        ),
        sa.CheckConstraint(
            "(product IS NOT NULL) = (state IN ('rendered', 'saved'))", name="generation_jobs_product_is_never_refunded"
        ),
        sa.CheckConstraint(
            "(failure IS NOT NULL) = (state IN ('refused', 'refunding', 'refunded'))",
            name="generation_jobs_failure_has_a_reason",
        ),
    )
    op.create_index("generation_jobs_by_owner", "generation_jobs", ["owner", "created_at"])

    op.create_table(
        "generation_keys",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column(
            "job_id", sa.Text, sa.ForeignKey("generation_jobs.id", ondelete="CASCADE"), nullable=False, index=True
        ),
    )
    op.create_table(
        "generation_images",
        sa.Column("token", sa.Text, primary_key=True),
        sa.Column("job_id", sa.Text, nullable=False, unique=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("media_type", sa.Text, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "generation_turns",
        sa.Column("conversation_id", sa.Text, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("character", sa.Text, nullable=False),
        sa.Column("message", sa.Text, nullable=False),
        sa.Column("reply", sa.Text, nullable=False),
    )
    op.create_table("generation_hidden_scenes", sa.Column("flash_id", sa.Text, primary_key=True))
