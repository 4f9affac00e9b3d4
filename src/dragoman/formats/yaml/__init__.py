"""YAML catalogs, as Rails has them."""
