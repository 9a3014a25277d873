"""The index from which the best known of many matches are read."""

from alembic import op
from sqlalchemy import text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    most_linked = (text("link_count DESC"), text("length(name)"), "number")
    op.create_index("graph_moments_by_links", "graph_moments", [*most_linked, "audience", "begins", "ends"])
