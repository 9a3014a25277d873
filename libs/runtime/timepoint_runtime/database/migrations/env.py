"""Alembic runs this file, inside the transaction that the caller opened."""

from alembic import context

context.configure(**context.config.attributes, transactional_ddl=True)
context.run_migrations()
