"""Corrections, the file drawer, and reading back what changed."""
