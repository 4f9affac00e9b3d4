"""Pushing translations to one branch, and keeping one pull request for it."""
