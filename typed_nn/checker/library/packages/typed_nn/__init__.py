"""What is known of typed_nn's own run-time library beyond its stubs."""

from typed_nn.checker.library.packages.typed_nn import tree_files, tree_layers, trees

__all__ = ["tree_files", "tree_layers", "trees"]
