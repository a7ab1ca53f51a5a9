"""The rules of `torch.nn` and its functional forms."""
