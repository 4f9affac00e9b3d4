"""Runs revisions inside the transaction that `store.upgrade` holds."""

from alembic import context

from dragoman.store.schema import whole_schema

context.configure(connection=context.config.attributes["connection"], target_metadata=whole_schema())
context.run_migrations()
