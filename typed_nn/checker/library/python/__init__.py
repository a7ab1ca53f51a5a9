"""Python's built-ins and its standard library."""
