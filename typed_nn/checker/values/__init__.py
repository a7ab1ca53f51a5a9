"""The abstract values, the heap that holds the mutable ones, and their join."""
