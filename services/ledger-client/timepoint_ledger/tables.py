"""The columns that queries use. The constraints, which hold the invariants, are in the migrations."""

from enum import StrEnum

from sqlalchemy import BigInteger, Column, Integer, MetaData, Table, Text

from timepoint_runtime.database import UtcDateTime


class Kind(StrEnum):
    SPEND = "spend"
    REFUND = "refund"  # It has the key of its spend.
    GRANT = "grant"
    SIGNUP = "signup"
    ALLOWANCE = "allowance"


metadata = MetaData()

# The built-in ledger. A user's entries are numbered from 1, and the last one holds the balance.
entries = Table(
    "ledger_entries",
    metadata,
    Column("user_id", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("amount", Integer, nullable=False),  # What was asked for.
    Column("change", Integer, nullable=False),  # What it did to the balance: nothing, if it was declined.
    Column("balance", BigInteger, nullable=False),
    Column("description", Text, nullable=False),
    Column("created_at", UtcDateTime, nullable=False),
)

# What was asked of the Gateway, and what came of it.
journal = Table(
    "ledger_journal",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("user_id", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("amount", Integer, nullable=False),
    Column("offset_by", Integer, nullable=False),  # The part of the amount that was set against another entry.
    Column("balance_before", BigInteger),  # The Gateway's own, just before sending.
    Column("balance_after", BigInteger),  # As the caller was told, so including what is owed.
    Column("settled_by", Text),
    Column("description", Text, nullable=False),
    Column("created_at", UtcDateTime, nullable=False),
    Column("due_at", UtcDateTime, nullable=False),  # When an open entry has waited long enough in its state.
)

tiers = Table(
    "ledger_tiers",
    metadata,
    Column("source", Text, primary_key=True),
    Column("user_id", Text, primary_key=True),
    Column("tier", Text, nullable=False),
)
