"""ATen operators that have no function in `torch`, as exported graphs and custom gradients call them."""

from typed_nn import rules

def slice(
    input: Tensor, dim: int = 0, start: Any = None, end: Any = None, step: Any = 1
) -> rules.indexing.slice_axis: ...
def _safe_softmax(input: Tensor, dim: Size, dtype: DType | None = None) -> rules.reductions.softmax: ...
def max_pool2d_with_indices_backward(
    grad_output: Tensor, input: Tensor, *window: Any, **options: Any
) -> rules.pointwise.unary: ...
def max_pool3d_with_indices_backward(
    grad_output: Tensor, input: Tensor, *window: Any, **options: Any
) -> rules.pointwise.unary: ...
