"""Rules that say which spans of a page are not prose. Each module has those of one family of syntax."""
