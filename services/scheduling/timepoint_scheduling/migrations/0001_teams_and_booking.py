"""Teams, booking pages, invite links, bookings and read-backs."""

from alembic import op
from sqlalchemy import JSON, Boolean, CheckConstraint, Column, DateTime, ForeignKey, Integer, Text, text

revision = "0001"
down_revision = None


def upgrade() -> None:
    instant = DateTime(timezone=True)
    op.create_table(
        "scheduling_teams",
        Column("owner_id", Text, primary_key=True),
        Column("name", Text, primary_key=True),
        Column("cities", JSON, nullable=False),
    )
    op.create_table(
        "scheduling_pages",
        Column("host_id", Text, primary_key=True),
        Column("handle", Text, nullable=False, unique=True),
        Column("host_email", Text),
        Column("feed_token", Text, nullable=False, unique=True),
        Column("settings", JSON, nullable=False),
    )
    op.create_table(
        "scheduling_invites",
        Column("id", Text, primary_key=True),
        Column("host_id", Text, ForeignKey("scheduling_pages.host_id"), nullable=False, index=True),
        Column("token", Text, nullable=False, unique=True),
        Column("label", Text, nullable=False),
        Column("created_at", instant, nullable=False),
        Column("ends_at", instant),
        Column("revoked", Boolean, nullable=False),
    )
    op.create_table(
        "scheduling_bookings",
        Column("id", Text, primary_key=True),
        Column("host_id", Text, ForeignKey("scheduling_pages.host_id"), nullable=False),
        Column("guest_id", Text, nullable=False),
        Column("guest_name", Text, nullable=False),
        Column("guest_email", Text),
        Column("guest_zone", Text, nullable=False),
        Column("note", Text, nullable=False),
        Column("status", Text, nullable=False),
        Column("starts_at", instant, nullable=False),
        Column("ends_at", instant, nullable=False),
        Column("proposed_starts_at", instant),
        Column("proposed_ends_at", instant),
        Column("answer_by", instant),
        Column("reason", Text, nullable=False),
        Column("cancelled_by", Text),
        Column("sequence", Integer),
        Column("file_token", Text, nullable=False, unique=True),
        Column("updated_at", instant, nullable=False),
        CheckConstraint("status IN ('pending', 'approved', 'declined', 'cancelled')", name="scheduling_known_status"),
        CheckConstraint("starts_at < ends_at", name="scheduling_ends_after_start"),
        CheckConstraint("status <> 'pending' OR answer_by IS NOT NULL", name="scheduling_requests_expire"),
    )
    op.create_index("scheduling_bookings_by_host", "scheduling_bookings", ["host_id", "ends_at"])
    op.create_index("scheduling_bookings_by_guest", "scheduling_bookings", ["guest_id", "ends_at"])
    approved = text("status = 'approved'")
    op.create_index(
        "scheduling_one_booking_a_slot",
        "scheduling_bookings",
        ["host_id", "starts_at"],
        unique=True,
        postgresql_where=approved,
        sqlite_where=approved,
    )
    op.create_table(
        "scheduling_read_backs",
        Column("fingerprint", Text, primary_key=True),
        Column("expires_at", instant, nullable=False),
    )
