def is_available():
    """A program that asks is meant to run on a GPU too, and only there can devices clash."""
    return True
