"""Reductions that pass over the elements outside a mask."""

from typed_nn import rules

def sum(
    input: Tensor,
    dim: int | Sequence[int] | None = None,
    *,
    keepdim: bool | None = False,
    dtype: DType | None = None,
    mask: Any = None,
) -> rules.reductions.reduce(gives="accumulated"): ...
def prod(
    input: Tensor,
    dim: int | Sequence[int] | None = None,
    *,
    keepdim: bool | None = False,
    dtype: DType | None = None,
    mask: Any = None,
) -> rules.reductions.reduce(gives="accumulated"): ...
def amax(
    input: Tensor,
    dim: int | Sequence[int] | None = None,
    *,
    keepdim: bool | None = False,
    dtype: DType | None = None,
    mask: Any = None,
) -> rules.reductions.reduce: ...
def amin(
    input: Tensor,
    dim: int | Sequence[int] | None = None,
    *,
    keepdim: bool | None = False,
    dtype: DType | None = None,
    mask: Any = None,
) -> rules.reductions.reduce: ...
def mean(
    input: Tensor,
    dim: int | Sequence[int] | None = None,
    *,
    keepdim: bool | None = False,
    dtype: DType | None = None,
    mask: Any = None,
) -> rules.reductions.reduce: ...
def logsumexp(
    input: Tensor,
    dim: int | Sequence[int] | None = None,
    *,
    keepdim: bool | None = False,
    dtype: DType | None = None,
    mask: Any = None,
) -> rules.reductions.reduce: ...
def argmax(
    input: Tensor,
    dim: int | None = None,
    *,
    keepdim: bool | None = False,
    dtype: DType | None = None,
    mask: Any = None,
) -> rules.reductions.reduce: ...
def argmin(
    input: Tensor,
    dim: int | None = None,
    *,
    keepdim: bool | None = False,
    dtype: DType | None = None,
    mask: Any = None,
) -> rules.reductions.reduce: ...
def median(
    input: Tensor,
    dim: int = -1,
    *,
    keepdim: bool | None = False,
    dtype: DType | None = None,
    mask: Any = None,
) -> rules.reductions.reduce(gives="floating"): ...
def norm(
    input: Tensor,
    ord: Any = 2.0,
    dim: int | Sequence[int] | None = None,
    *,
    keepdim: bool | None = False,
    dtype: DType | None = None,
    mask: Any = None,
) -> rules.reductions.reduce(gives="real"): ...
def std(
    input: Tensor,
    dim: int | Sequence[int] | None = None,
    unbiased: Any = None,
    *,
    correction: Any = None,
    keepdim: bool | None = False,
    dtype: DType | None = None,
    mask: Any = None,
) -> rules.reductions.reduce(gives="real floating"): ...
def var(
    input: Tensor,
    dim: int | Sequence[int] | None = None,
    unbiased: Any = None,
    *,
    correction: Any = None,
    keepdim: bool | None = False,
    dtype: DType | None = None,
    mask: Any = None,
) -> rules.reductions.reduce(gives="real floating"): ...
def cumsum(
    input: Tensor, dim: Size, *, dtype: DType | None = None, mask: Any = None
) -> rules.reductions.scan: ...
def cumprod(
    input: Tensor, dim: Size, *, dtype: DType | None = None, mask: Any = None
) -> rules.reductions.scan: ...
def softmax(
    input: Tensor, dim: Size, *, dtype: DType | None = None, mask: Any = None
) -> rules.reductions.scan: ...
def log_softmax(
    input: Tensor, dim: Size, *, dtype: DType | None = None, mask: Any = None
) -> rules.reductions.scan: ...
def softmin(
    input: Tensor, dim: Size, *, dtype: DType | None = None, mask: Any = None
) -> rules.reductions.scan: ...
def normalize(
    input: Tensor, ord: float, dim: Size, *, eps: float = 1e-12, dtype: DType | None = None, mask: Any = None
) -> rules.reductions.scan: ...
def logaddexp(
    input: Tensor, other: Tensor, *, input_mask: Any = None, other_mask: Any = None
) -> rules.pointwise.binary: ...
