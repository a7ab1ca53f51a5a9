"""The older name of `lightning.pytorch`."""

from typed_nn.checker.library.packages import lightning

__all__ = ["lightning"]
