"""From files to syntax trees, and what a tree says before it runs."""
