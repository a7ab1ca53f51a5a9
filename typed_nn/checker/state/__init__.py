"""The state of one run: its path, its stack, its budget and what it has found."""
