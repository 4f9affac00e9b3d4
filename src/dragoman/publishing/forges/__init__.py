"""The hosts that have pull requests and webhooks: one module for each API."""
