"""The natives of each package, in a module of its name that is loaded once a program imports the package.

They may only add to `registry.KNOWN`. A hook would also act on files that are checked later.
"""
