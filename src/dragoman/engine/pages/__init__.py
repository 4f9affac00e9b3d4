"""Reuse for pages, whose units are known by their content and their place."""
