"""JSON catalogs: i18next, ICU and ARB."""
