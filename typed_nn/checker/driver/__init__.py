"""Chooses the entry points of a file, runs each, and makes the report."""
