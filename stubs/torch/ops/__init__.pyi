"""Operators by their registered names."""
