"""The rules of numpy's functions. Where numpy and torch agree, they call torch's."""
