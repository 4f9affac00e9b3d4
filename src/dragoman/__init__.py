"""Keeps a repository's Markdown and message catalogs translated with a language model."""
