"""What is known of typed_nn's own run-time library beyond its stubs."""

from typed_nn.checker.library.packages.typed_nn import tree_layers, trees

__all__ = ["tree_layers", "trees"]
