"""What Python's operators, attributes and subscripts do to values."""
