"""An index of each year's moments, the most important first."""

from alembic import op
from sqlalchemy import text

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_index(
        "graph_moments_by_year", "graph_moments", [text("((begins + 1000000000) / 10000)"), text("importance DESC")]
    )
