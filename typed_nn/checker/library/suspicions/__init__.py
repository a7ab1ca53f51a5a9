"""Mistakes that run, and change the result. `table` lists them, and each other file holds one kind."""
