"""Markdown and MDX: find the prose, and splice translations into the bytes that it took up."""
