"""One module of tables for each subject. `schema.whole_schema` imports them all."""
