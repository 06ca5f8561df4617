"""A file for each summary form: its fields, its numbers and its working."""
