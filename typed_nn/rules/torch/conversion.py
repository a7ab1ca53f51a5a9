"""Operators that change a tensor's dtype, device or library, or read Python values from it."""

from __future__ import annotations

from typed_nn.rules.basics import fixed, sizes_in
from typed_nn.rules.broadcasting import same_shape
from typed_nn.rules.needs import Fault, Needs, Violation
from typed_nn.rules.promotion import FAMILIES, bits_of, dtype_fault, named, promote, promote_types
from typed_nn.rules.torch.literals import MOST_ELEMENTS_KEPT, converted
from typed_nn.rules.values import (
    ACCELERATOR,
    ANY_DEVICE,
    CPU,
    Device,
    Fields,
    Many,
    Tensor,
    Unknown,
    UnknownFloat,
    undetermined,
    unknown_tensor,
)
from typed_nn.shapes.axes import numel
from typed_nn.shapes.dtypes import ANY_DTYPE, FLOATING, INTEGER, DType
from typed_nn.shapes.sizes import Dim, unknown_size

_LEGACY_TYPES = {
    "FloatTensor": "float32",
    "DoubleTensor": "float64",
    "HalfTensor": "float16",
    "BFloat16Tensor": "bfloat16",
    "LongTensor": "int64",
    "IntTensor": "int32",
    "ShortTensor": "int16",
    "CharTensor": "int8",
    "ByteTensor": "uint8",
    "BoolTensor": "bool",
}
_UNKNOWN_TO_NUMPY = named("bfloat16").union(named("complex32"))
# The others wrap or round a large index, so that a `peak` does not hold in them.
HOLDS_INDICES = DType(frozenset(("int64", "int32", "float32", "float64")))


def to(needs: Needs, input: Tensor, device: Device | None = None, dtype: DType | None = None) -> Tensor:
    """Also `clone`, `detach` and the like, since it keeps what is known of the elements."""
    dtype = dtype or input.dtype
    peak = input.peak if dtype == input.dtype or dtype.must_be(HOLDS_INDICES) else None
    content = converted(input.content, dtype)
    return Tensor(input.shape, dtype, device or input.device, input.library, content=content, peak=peak)


def to_like(needs: Needs, input: Tensor, other: Tensor | Unknown) -> Tensor:
    needs.operands = (input,)  # The other's shape plays no part.
    like = other if isinstance(other, Tensor) else unknown_tensor()
    return to(needs, input, like.device, like.dtype)


def cast(needs: Needs, input: Tensor, name: str) -> Tensor:
    return to(needs, input, dtype=named(name))


def move(needs: Needs, input: Tensor, kind: str) -> Tensor:
    return to(needs, input, Device(kind))


def to_type(needs: Needs, input: Tensor, dtype: object = None) -> Tensor | Unknown:
    """`x.type(...)`, whose argument may also be a legacy tensor type, which names a device too."""
    if dtype is None:
        return undetermined("the name of a tensor's type")
    if isinstance(dtype, DType):
        return to(needs, input, dtype=dtype)
    if isinstance(dtype, str) and (name := _LEGACY_TYPES.get(dtype.rpartition(".")[2])):
        return to(needs, input, Device("cuda" if ".cuda." in dtype else "cpu"), named(name))
    return to(needs, input, ANY_DEVICE, ANY_DTYPE)


def to_numpy(needs: Needs, input: Tensor, force: object = False) -> Tensor:
    if force is False and input.device.kind not in (None, "cpu"):
        raise Violation(
            Fault(f"takes a tensor on cpu, but gets {input} on {input.device.kind}", code="shape-device")
        )
    if input.dtype.must_be(_UNKNOWN_TO_NUMPY):
        raise dtype_fault(f"takes a dtype that numpy has, but gets {input.dtype} {input}")
    return Tensor(input.shape, input.dtype, CPU, "numpy", content=input.content, peak=input.peak)


def from_numpy(needs: Needs, input: Tensor) -> Tensor:
    return Tensor(input.shape, input.dtype, CPU, content=input.content, peak=input.peak)


def _element(dtype: DType) -> object:
    if dtype.must_be(INTEGER):
        return unknown_size(axis=False)
    return undetermined("an element of a tensor", UnknownFloat if dtype.must_be(FLOATING) else Unknown)


def item(needs: Needs, input: Tensor) -> object:
    for size in sizes_in(input.shape):
        if size != 1:
            needs.equal(size, 1, lambda: Fault(f"takes a tensor with one element, but gets {input}"))
    return input.content[0] if input.content else _element(input.dtype)


def backward(needs: Needs, input: Tensor, gradient: object = None) -> None:
    """Without a gradient to start from, only a single number can be differentiated."""
    if gradient is None:
        item(needs, input)
    elif isinstance(gradient, Tensor):
        same_shape(
            needs,
            gradient.shape,
            input.shape,
            lambda: Fault(f"takes a gradient like {input}, but gets {gradient}"),
        )


def tolist(needs: Needs, input: Tensor) -> object:
    if input.content is not None:
        return list(input.content) if input.shape else input.content[0]

    def nested(sizes: tuple[Dim, ...], room: int) -> object:
        if not sizes:
            return _element(input.dtype)
        count = sizes[0]
        if isinstance(count, int) and count <= room:
            return [nested(sizes[1:], room // count) for _ in range(count)]
        return [Many(nested(sizes[1:], 0), count)]

    return nested(fixed(input), 4 * MOST_ELEMENTS_KEPT)


def count_elements(needs: Needs, input: Tensor) -> Dim:
    return needs.simplify(numel(input.shape))


def element_size(needs: Needs, input: Tensor) -> Dim:
    return bits_of(name) // 8 if (name := input.dtype.exact) else unknown_size()


def float_limits(needs: Needs) -> Fields[object]:
    """`finfo`. What matters is that its fields are numbers, which leave a tensor's shape alone."""
    names = ("eps", "max", "min", "resolution", "smallest_normal", "tiny")
    return Fields.of(**{name: UnknownFloat() for name in names})


def integer_limits(needs: Needs) -> Fields[object]:
    return Fields.of(**{name: unknown_size(axis=False) for name in ("bits", "max", "min")})


def is_of_family(needs: Needs, input: Tensor, family: str) -> bool | Unknown:
    if input.dtype.must_be(FAMILIES[family]):
        return True
    return input.dtype.may_be(FAMILIES[family]) and undetermined("the dtype is not known")


def is_on(needs: Needs, input: Tensor, kind: str) -> bool | Unknown:
    may_be = input.device == ANY_DEVICE or input.device.joined(Device(kind)) == ACCELERATOR
    return input.device.kind == kind or (may_be and undetermined("the device is not known"))


def result_type(needs: Needs, tensor1: object, tensor2: object) -> DType:
    return promote(needs, tensor1, tensor2)


def promoted_type(needs: Needs, type1: DType, type2: DType) -> DType:
    return promote_types(type1, type2)
