"""All SQL: the schema, its migrations, reading and appending."""
