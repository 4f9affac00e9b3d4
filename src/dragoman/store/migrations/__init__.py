"""Alembic's environment and revisions. `store.upgrade` runs them."""
