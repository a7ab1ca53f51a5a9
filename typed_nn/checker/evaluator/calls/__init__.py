"""Calls of functions, classes and operators, and of code that is not followed."""
