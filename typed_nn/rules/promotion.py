"""Which dtype and device an operator's result has. A dtype is a set, and each member is followed."""

from __future__ import annotations

from functools import cache

from typed_nn.rules.basics import least_rank
from typed_nn.rules.needs import Fault, Needs, Violation
from typed_nn.rules.values import ANY_DEVICE, CPU, Device, Library, Tensor, UnknownFloat
from typed_nn.shapes.dtypes import (
    ANY_DTYPE,
    BOOL,
    COMPLEX,
    FLOAT64,
    FLOATING,
    INT64,
    INTEGER,
    DType,
    dtype,
)
from typed_nn.shapes.sizes import Expr

INTEGRAL = INTEGER.union(BOOL)
INEXACT = FLOATING.union(COMPLEX)
REAL = INTEGRAL.union(FLOATING)
NUMERIC = INTEGER.union(INEXACT)

PYTHON_NUMBER = int | float | complex | Expr | UnknownFloat
_COMPLEX_OF = {
    "float16": "complex32",
    "bfloat16": "complex64",
    "float32": "complex64",
    "float64": "complex128",
}
_REAL_OF = {"complex32": "float16", "complex64": "float32", "complex128": "float64"}
_BOOLEAN, _INTEGER, _FLOATING, _COMPLEX = range(4)
_KINDS = {
    name: kind for kind, family in enumerate((BOOL, INTEGER, FLOATING, COMPLEX)) for name in family.names
}
_BITS = {name: int(name.lstrip("abcdefghijklmnopqrstuvwxyz") or 8) for name in _KINDS}


FAMILIES = {
    "any": ANY_DTYPE,
    "boolean": BOOL,
    "integer": INTEGER,
    "integer or boolean": INTEGRAL,
    "floating": FLOATING,
    "complex": COMPLEX,
    "floating or complex": INEXACT,
    "real": REAL,
    "numeric": NUMERIC,
}


def named(name: str) -> DType:
    return dtype(name) if name in _KINDS else ANY_DTYPE


def bits_of(name: str) -> int:
    return _BITS[name]


def dtype_fault(text: str) -> Violation:
    return Violation(Fault(text, code="shape-dtype"))


@cache
def _wider(a: str, b: str, library: Library) -> str:
    """The smallest dtype that stands above both: `promote_types`."""
    if a == b:
        return a
    low, high = sorted((a, b), key=lambda name: (_KINDS[name], _BITS[name], name))
    if _KINDS[high] == _COMPLEX:
        return _COMPLEX_OF[_wider(_REAL_OF.get(low, low), _REAL_OF[high], library)]
    if _KINDS[low] == _FLOATING:
        return "float32" if _BITS[high] == 16 else high
    if _KINDS[low] == _BOOLEAN:
        return high
    if _KINDS[high] == _FLOATING:
        return high if library == "torch" else _wider(f"float{min(2 * _BITS[low], 64)}", high, library)
    if high.startswith("u") and not low.startswith("u"):
        return f"int{2 * _BITS[high]}" if _BITS[high] < 64 else "float64"
    return high


def _outranked(strong: str, weak: str) -> str:
    """A scalar changes the dtype of a tensor only if it is of a higher kind."""
    if _KINDS[weak] <= _KINDS[strong]:
        return strong
    return _COMPLEX_OF.get(strong, weak)


@cache
def promote_types(a: DType, b: DType, library: Library = "torch") -> DType:
    return DType(frozenset(_wider(x, y, library) for x in a.names for y in b.names))


@cache
def _with_weak(strong: DType, weak: DType) -> DType:
    return DType(frozenset(_outranked(x, y) for x in strong.names for y in weak.names))


def default_floating(needs: Needs, library: Library = "torch") -> DType:
    return needs.default_dtype if library == "torch" else FLOAT64


def number_dtype(needs: Needs, number: object, library: Library = "torch") -> DType:
    """The dtype that a Python number takes by itself."""
    if isinstance(number, bool):
        return BOOL
    if isinstance(number, (int, Expr)):
        return INT64
    if isinstance(number, (float, UnknownFloat)):
        return default_floating(needs, library)
    return to_complex(default_floating(needs, library)) if isinstance(number, complex) else ANY_DTYPE


def _as_python_number(needs: Needs, scalar: DType) -> DType:
    """torch takes a numpy scalar as it takes a Python number."""
    kinds = [(BOOL, BOOL), (INTEGER, INT64), (INEXACT, needs.default_dtype), (COMPLEX, COMPLEX)]
    return DType(frozenset(name for kind, taken in kinds if scalar.may_be(kind) for name in taken.names))


def library_of(*operands: object) -> Library:
    libraries = [operand.library for operand in operands if isinstance(operand, Tensor)]
    return "numpy" if libraries and "torch" not in libraries else "torch"


def promote(needs: Needs, *operands: object) -> DType:
    """`torch.result_type`: tensors with axes count first, then scalar tensors, then Python numbers."""
    library = library_of(*operands)
    tiers: list[list[DType]] = [[], [], []]
    doubtful: list[DType] = []
    for operand in operands:
        if isinstance(operand, Tensor):
            if operand.library != library:
                if operand.shape:
                    return ANY_DTYPE
                tiers[2].append(_as_python_number(needs, operand.dtype))
            elif library == "numpy" or least_rank(operand.shape):
                tiers[0].append(operand.dtype)
            else:
                (doubtful if operand.shape else tiers[1]).append(operand.dtype)
        elif isinstance(operand, PYTHON_NUMBER):
            tiers[2].append(number_dtype(needs, operand, library))
        elif operand is not None:
            doubtful.append(ANY_DTYPE)
    return needs.recast(_across_tiers(tiers, doubtful, library))


def _across_tiers(tiers: list[list[DType]], doubtful: list[DType], library: Library) -> DType:
    if len(doubtful) > 3:
        return ANY_DTYPE
    if doubtful:
        axes, scalars, numbers = tiers
        with_axes = _across_tiers([[*axes, doubtful[0]], scalars, numbers], doubtful[1:], library)
        return with_axes.union(_across_tiers([axes, [*scalars, doubtful[0]], numbers], doubtful[1:], library))
    result: DType | None = None
    for tier in reversed(tiers):
        if tier:
            own = tier[0]
            for other in tier[1:]:
                own = promote_types(own, other, library)
            result = own if result is None else _with_weak(own, result)
    return result or ANY_DTYPE


def same_dtype(needs: Needs, *tensors: Tensor | None) -> DType:
    """For operators that do not promote, such as matrix products and convolutions."""
    given = [tensor for tensor in tensors if tensor is not None]
    if library_of(*given) == "numpy":
        return promote(needs, *given)
    common = ANY_DTYPE.names
    for tensor in given:
        names = needs.recast(tensor.dtype).names
        if common.isdisjoint(names):
            first = next((other for other in given if not other.dtype.may_be(tensor.dtype)), given[0])
            raise dtype_fault(
                f"takes tensors of one dtype, but gets {first.dtype} {first} and {tensor.dtype} {tensor}"
            )
        common &= names
    return DType(common)


def require_dtype(needs: Needs, tensor: Tensor, allowed: DType, what: str) -> DType:
    """`what` follows "takes": "an integer index". Returns the dtypes that remain possible."""
    if not tensor.dtype.may_be(allowed):
        raise dtype_fault(f"takes {what}, but gets {tensor.dtype} {tensor}")
    return DType(tensor.dtype.names & allowed.names)


def require_family(needs: Needs, tensor: Tensor, family: str) -> DType:
    """`require_dtype` with one of `FAMILIES`, as a stub names it."""
    if family == "any":
        return tensor.dtype
    article = "an" if family.startswith("i") else "a"
    return require_dtype(needs, tensor, FAMILIES[family], f"{article} {family} tensor")


def result_dtype(needs: Needs, source: DType, gives: str, library: Library = "torch") -> DType:
    """The dtype that a stub's `gives` makes of the operands' common one: a way to derive it, or its name."""
    match gives:
        case "same":
            return source
        case "floating":
            return to_floating(needs, source, library)
        case "real":
            return to_real(source)
        case "real floating":
            return to_real(to_floating(needs, source, library))
        case "complex":
            return to_complex(source)
        case "double":
            return promote_types(source, FLOAT64)
        case "numeric":
            return _with_weak(source, INT64)
        case "accumulated":
            return to_accumulated(source)
        case "truth":
            return BOOL.union(DType(source.names & {"uint8"})) if source.exact != "uint8" else source
    return named(gives)


def to_floating(needs: Needs, dtype: DType, library: Library = "torch") -> DType:
    """Integers become the default floating dtype, as in `sqrt` and true division."""
    if dtype.must_be(INEXACT):
        return dtype
    lifted = default_floating(needs, library)
    if library == "numpy" and dtype != INT64:
        lifted = FLOATING
    return DType(dtype.names & INEXACT.names | lifted.names)


@cache
def to_real(dtype: DType) -> DType:
    return DType(frozenset(_REAL_OF.get(name, name) for name in dtype.names))


@cache
def to_complex(dtype: DType) -> DType:
    return DType(frozenset(_COMPLEX_OF.get(name, name) for name in dtype.names))


def to_accumulated(dtype: DType) -> DType:
    """Integers are summed as int64."""
    return DType(dtype.names - INTEGRAL.names | INT64.names) if dtype.may_be(INTEGRAL) else dtype


def can_cast(source: DType, target: DType) -> bool:
    """Whether a result of dtype `source` may be written into `target`: not into a lower kind."""
    return min(_KINDS[name] for name in source.names) <= max(_KINDS[name] for name in target.names)


def common_device(needs: Needs, *tensors: object) -> Device:
    """The device that all the tensors among the arguments are on. A CPU scalar goes with any device."""
    placed: Tensor | None = None
    in_doubt = False
    for tensor in tensors:
        if not isinstance(tensor, Tensor):
            in_doubt = in_doubt or not (tensor is None or isinstance(tensor, PYTHON_NUMBER))
        elif tensor.library == "numpy" or (tensor.device == CPU and not least_rank(tensor.shape)):
            continue
        elif tensor.device.kind is None:
            in_doubt = True
        elif placed is None:
            placed = tensor
        elif "meta" in (placed.device.kind, tensor.device.kind) and placed.device != tensor.device:
            return ANY_DEVICE
        elif placed.device.joined(tensor.device) == ANY_DEVICE:
            raise Violation(
                Fault(
                    f"takes tensors on one device, but gets {placed} on {placed.device.kind} "
                    f"and {tensor} on {tensor.device.kind}",
                    code="shape-device",
                )
            )
    device = CPU if placed is None else placed.device
    return ANY_DEVICE if in_doubt and device == CPU else device
