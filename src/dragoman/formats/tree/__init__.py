"""What JSON and YAML catalogs share: messages at the leaves of a tree, spliced in place."""
