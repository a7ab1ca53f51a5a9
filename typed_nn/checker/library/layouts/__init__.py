"""Carries layouts (see `rules/layouts`) through operators, once their rules have given the shapes."""
