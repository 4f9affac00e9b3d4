"""Bytes to units, and translations back to bytes. Pure: no I/O and no model."""
