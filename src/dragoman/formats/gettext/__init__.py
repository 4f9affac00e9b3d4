"""Gettext templates and catalogs."""
