"""What the stubs of `transformers` cannot say."""

from typed_nn.checker.library.packages.transformers import hub, reflection

__all__ = ["hub", "reflection"]
