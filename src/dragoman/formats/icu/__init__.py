"""ICU MessageFormat."""
