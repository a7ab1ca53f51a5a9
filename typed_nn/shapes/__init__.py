"""Symbolic sizes, facts about them, and the patterns that annotations spell."""
