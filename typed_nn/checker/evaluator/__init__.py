"""The abstract interpreter. It knows Python, tensors and layers, and names no library.

Its modules call each other in a circle, as Python's own constructs do, so they import one another as
modules and not by name. Libraries come in through `registry` and `hooks`.
"""
