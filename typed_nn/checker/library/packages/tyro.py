"""What is known of tyro beyond its stubs."""

from typed_nn.checker.library.outside import declared_options

__all__ = ["declared_options"]
