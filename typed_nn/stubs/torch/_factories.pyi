"""Operators that make and convert tensors."""

from typed_nn import rules

def empty(
    *size: Sizes, dtype: DType | None = None, device: Device | None = None, **options: Any
) -> rules.factories.empty: ...
def zeros(
    *size: Sizes, dtype: DType | None = None, device: Device | None = None, **options: Any
) -> rules.factories.empty: ...
def ones(
    *size: Sizes, dtype: DType | None = None, device: Device | None = None, **options: Any
) -> rules.factories.empty: ...
def rand(
    *size: Sizes, dtype: DType | None = None, device: Device | None = None, **options: Any
) -> rules.factories.random: ...
def randn(
    *size: Sizes, dtype: DType | None = None, device: Device | None = None, **options: Any
) -> rules.factories.random: ...
def empty_like(
    input: Tensor, *, dtype: DType | None = None, device: Device | None = None, **options: Any
) -> rules.factories.like: ...
def zeros_like(
    input: Tensor, *, dtype: DType | None = None, device: Device | None = None, **options: Any
) -> rules.factories.like: ...
def ones_like(
    input: Tensor, *, dtype: DType | None = None, device: Device | None = None, **options: Any
) -> rules.factories.like: ...
def rand_like(
    input: Tensor, *, dtype: DType | None = None, device: Device | None = None, **options: Any
) -> rules.factories.like(takes="floating or complex"): ...
def randn_like(
    input: Tensor, *, dtype: DType | None = None, device: Device | None = None, **options: Any
) -> rules.factories.like(takes="floating or complex"): ...
def full_like(
    input: Tensor,
    fill_value: Any,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    **options: Any,
) -> rules.factories.like: ...
def randint_like(
    input: Tensor,
    low: Any = 0,
    high: Any = None,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    **options: Any,
) -> rules.factories.like: ...
def full(
    size: Sizes,
    fill_value: Tensor | float | Unknown,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    **options: Any,
) -> rules.factories.full: ...
def empty_strided(
    size: Sizes, stride: Any, *, dtype: DType | None = None, device: Device | None = None, **options: Any
) -> rules.factories.empty: ...
def empty_permuted(
    size: Sizes,
    physical_layout: Any,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    **options: Any,
) -> rules.factories.empty: ...
def randint(
    low: Any,
    high: Any,
    size: Sizes,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    **options: Any,
) -> rules.factories.randint: ...
def randint(
    high: Any,
    size: Sizes,
    *,
    low: Any = 0,
    dtype: DType | None = None,
    device: Device | None = None,
    **options: Any,
) -> rules.factories.randint: ...
def randperm(
    n: Size, *, dtype: DType | None = None, device: Device | None = None, **options: Any
) -> rules.factories.randperm: ...
def scalar_tensor(
    s: Any, *, dtype: DType | None = None, device: Device | None = None, **options: Any
) -> rules.factories.scalar: ...
def eye(
    n: Size, *, dtype: DType | None = None, device: Device | None = None, **options: Any
) -> rules.factories.eye: ...
def eye(
    n: Size, m: Size, *, dtype: DType | None = None, device: Device | None = None, **options: Any
) -> rules.factories.eye: ...
def arange(
    start: Tensor | float | Unknown,
    end: Tensor | float | Unknown,
    step: Tensor | float | Unknown = 1,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    **options: Any,
) -> rules.factories.arange: ...
def arange(
    end: Tensor | float | Unknown,
    *,
    step: Tensor | float | Unknown = 1,
    dtype: DType | None = None,
    device: Device | None = None,
    **options: Any,
) -> rules.factories.arange: ...
def linspace(
    start: Tensor | float | Unknown,
    end: Tensor | float | Unknown,
    steps: Size,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    **options: Any,
) -> rules.factories.linspace: ...
def logspace(
    start: Tensor | float | Unknown,
    end: Tensor | float | Unknown,
    steps: Size,
    base: float = 10.0,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    **options: Any,
) -> rules.factories.linspace: ...
def tril_indices(
    row: Size,
    col: Size,
    offset: Size = 0,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    **options: Any,
) -> rules.factories.triangle_indices(upper=False): ...
def triu_indices(
    row: Size,
    col: Size,
    offset: Size = 0,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    **options: Any,
) -> rules.factories.triangle_indices(upper=True): ...
def tensor(
    data: Any, *, dtype: DType | None = None, device: Device | None = None, **options: Any
) -> rules.factories.tensor: ...
def as_tensor(
    data: Any, dtype: DType | None = None, device: Device | None = None
) -> rules.factories.tensor: ...
def asarray(
    data: Any, *, dtype: DType | None = None, device: Device | None = None, **options: Any
) -> rules.factories.tensor: ...
def from_numpy(input: Tensor) -> rules.conversion.from_numpy: ...
def frombuffer(buffer: Any, *, dtype: DType, **options: Any) -> rules.factories.from_buffer: ...
def FloatTensor(*size: Any) -> rules.factories.legacy(dtype="float32"): ...
def DoubleTensor(*size: Any) -> rules.factories.legacy(dtype="float64"): ...
def HalfTensor(*size: Any) -> rules.factories.legacy(dtype="float16"): ...
def BFloat16Tensor(*size: Any) -> rules.factories.legacy(dtype="bfloat16"): ...
def LongTensor(*size: Any) -> rules.factories.legacy(dtype="int64"): ...
def IntTensor(*size: Any) -> rules.factories.legacy(dtype="int32"): ...
def ShortTensor(*size: Any) -> rules.factories.legacy(dtype="int16"): ...
def CharTensor(*size: Any) -> rules.factories.legacy(dtype="int8"): ...
def ByteTensor(*size: Any) -> rules.factories.legacy(dtype="uint8"): ...
def BoolTensor(*size: Any) -> rules.factories.legacy(dtype="bool"): ...
def clone(input: Tensor, *, memory_format: Any = None) -> rules.conversion.to: ...
def detach(input: Tensor) -> rules.conversion.to: ...
def alias_copy(input: Tensor) -> rules.conversion.to: ...
def numel(input: Tensor) -> rules.conversion.count_elements: ...
def is_floating_point(input: Tensor) -> rules.conversion.is_of_family(family="floating"): ...
def is_complex(input: Tensor) -> rules.conversion.is_of_family(family="complex"): ...
def result_type(
    tensor1: Tensor | float | Unknown, tensor2: Tensor | float | Unknown
) -> rules.conversion.result_type: ...
def promote_types(type1: DType, type2: DType) -> rules.conversion.promoted_type: ...
def zero_(input: Tensor) -> rules.inplace.refilled: ...
