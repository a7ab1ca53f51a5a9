"""Statically shape-checked tensors for PyTorch."""
