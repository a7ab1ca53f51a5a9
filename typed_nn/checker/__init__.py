"""Follows shapes through Python source, without importing or running it."""
