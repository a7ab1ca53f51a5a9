"""Running modules, and reading their members."""
