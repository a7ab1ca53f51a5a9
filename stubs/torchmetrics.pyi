"""Metrics are not followed. They give unknowns, and leave their arguments as they are."""

__hides_source__ = True
