"""The built-in ledger, the Gateway's journal, and tiers."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "ledger_entries",
        sa.Column("user_id", sa.Text, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("amount", sa.Integer, nullable=False),
        sa.Column("change", sa.Integer, nullable=False),
        sa.Column("balance", sa.BigInteger, nullable=False),
        sa.Column("description", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.UniqueConstraint("user_id", "kind", "key", name="ledger_entries_once"),
        sa.CheckConstraint("balance >= 0", name="ledger_entries_never_negative"),
    )
    _unique_where("ledger_entries_grant_once", "ledger_entries", "key", "kind = 'grant'")
    _forbid_changes_to_entries()

    op.create_table(
        "ledger_journal",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("user_id", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False, index=True),
        sa.Column("amount", sa.Integer, nullable=False),
        sa.Column("offset_by", sa.Integer, nullable=False),
        sa.Column("balance_before", sa.BigInteger),
        sa.Column("balance_after", sa.BigInteger),
        sa.Column("settled_by", sa.Text),
        sa.Column("description", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.UniqueConstraint("user_id", "kind", "key", name="ledger_journal_once"),
        sa.CheckConstraint("offset_by BETWEEN 0 AND amount", name="ledger_journal_offset_within_amount"),
        sqlite_autoincrement=True,  # A withdrawn entry's id must never name another.
    )
    _unique_where("ledger_journal_grant_once", "ledger_journal", "key", "kind = 'grant'")
    _unique_where(
        "ledger_journal_one_open", "ledger_journal", "user_id", "state IN ('checking', 'sending', 'in_doubt')"
    )

    op.create_table(
        "ledger_tiers",
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("user_id", sa.Text, primary_key=True),
        sa.Column("tier", sa.Text, nullable=False),
    )


def _unique_where(name: str, table: str, column: str, condition: str) -> None:
    op.execute(f"CREATE UNIQUE INDEX {name} ON {table} ({column}) WHERE {condition}")


def _forbid_changes_to_entries() -> None:
    complaint = "'ledger_entries is append-only'"
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            f"CREATE FUNCTION ledger_refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE {complaint}; END $$"
        )
        action = "EXECUTE FUNCTION ledger_refuse()"
    else:
        action = f"BEGIN SELECT RAISE(ABORT, {complaint}); END"
    for change in ("update", "delete"):
        op.execute(f"CREATE TRIGGER ledger_entries_no_{change} BEFORE {change} ON ledger_entries FOR EACH ROW {action}")
