"""The server: pages, the JSON API, webhooks and sign-in."""
