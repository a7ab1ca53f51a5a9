"""The rules of einops."""
