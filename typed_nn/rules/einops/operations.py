"""einops' functions, on torch tensors and numpy arrays alike."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from typed_nn.rules.einops.patterns import (
    Group,
    Operation,
    Recipe,
    parse_einsum,
    parse_layout,
    parse_packing,
    parse_recipe,
)
from typed_nn.rules.labelling import LinedUp, line_up
from typed_nn.rules.needs import Fault, Needs, Undecided, Violation, Why
from typed_nn.rules.promotion import require_dtype, to_accumulated
from typed_nn.rules.torch import einsum as einstein
from typed_nn.rules.torch.einsum import ELLIPSIS
from typed_nn.rules.torch.joining import cat, stack
from typed_nn.rules.torch.products import product_of
from typed_nn.rules.values import CPU, Many, Tensor, Unknown
from typed_nn.rules.wording import count_axes, show_product
from typed_nn.shapes.axes import Axes, Shape, numel, show_shape, show_size
from typed_nn.shapes.claims import eq
from typed_nn.shapes.dtypes import ANY_DTYPE, BOOL, FLOATING, DType
from typed_nn.shapes.sizes import Dim, Expr, exact_quotient, product, unknown_size

Input = Tensor | Sequence[Tensor | Many[object]]
Lengths = Mapping[str, object]

_REDUCTIONS = ("min", "max", "sum", "mean", "prod", "any", "all")


def _line_up(text: str, tensor: Tensor, labels: int, ellipsis_at: int | None) -> LinedUp:
    lined_up = line_up(tensor.shape, labels, ellipsis_at)
    if lined_up is None:
        rank = "at least " * (ellipsis_at is not None) + count_axes(labels)
        raise Violation(Fault(f'"{text}" takes {rank}, but gets {tensor}'))
    return lined_up


def _split(
    needs: Needs, recipe: Recipe, tensor: Tensor, group: Group, size: Dim, lengths: dict[str, Dim]
) -> None:
    """Holds one axis to its group, and adds the length that this settles."""
    missing = [name for name in group.names if not name.isdecimal() and name not in lengths]
    if missing and len(group.names) == 1:
        lengths[missing[0]] = size
        return
    factors = {name: _length(name, lengths) for name in group.names if name not in missing}
    known = product(_length(name, lengths) for name in group.names if name not in missing)
    clashing = (size, *factors.values())

    def given() -> str:
        named = [f"{name} = {show_size(length)}" for name, length in factors.items() if not name.isdecimal()]
        return " with " + ", ".join(named) if named else ""

    def unlike() -> Fault:
        what = f"{show_size(known)} for {group}{given() if len(group.names) > 1 else ''}"
        return Fault(f'"{recipe.text}" takes {what}, but gets {show_size(size)} in {tensor}', clashing)

    def indivisible() -> Fault:
        cause = f"{show_size(size)} is not a multiple of {show_size(known)}"
        return Fault(f'"{recipe.text}" cannot split {group} of {tensor}{given()}: {cause}', clashing)

    if not missing:
        better = needs.equal(size, known, unlike)
        if len(group.names) == 1 and not group.names[0].isdecimal():
            lengths[group.names[0]] = better
        return
    if known == 0:
        raise Violation(indivisible())
    quotient = exact_quotient(size, known)
    if quotient is None:
        needs.require(eq(size % known, 0), indivisible)
        quotient = needs.simplify(size // known)
    lengths[missing[0]] = quotient


def _length(name: str, lengths: Mapping[str, Dim]) -> Dim:
    return int(name) if name.isdecimal() else lengths[name]


def _given_length(value: object) -> Dim:
    if isinstance(value, Unknown):
        return value.size
    if isinstance(value, Expr) or (isinstance(value, int) and value >= 0):
        return value
    return unknown_size()


def read_left(needs: Needs, recipe: Recipe, tensor: Tensor, given: Lengths) -> tuple[dict[str, Dim], Shape]:
    groups = [group for group in recipe.left if not group.spread]
    ellipsis_at = next((index for index, group in enumerate(recipe.left) if group.spread), None)
    sizes, ellipsis = _line_up(recipe.text, tensor, len(groups), ellipsis_at)
    lengths = {name: _given_length(length) for name, length in given.items()}
    for group, size in zip(groups, sizes, strict=True):
        if group.names != ("_",):
            _split(needs, recipe, tensor, group, size, lengths)
    return lengths, ellipsis


def _merge(needs: Needs, tensor: Tensor, group: Group, lengths: Mapping[str, Dim], ellipsis: Shape) -> Dim:
    factors = [numel(ellipsis) if name == ELLIPSIS else _length(name, lengths) for name in group.names]
    if len(factors) == 1:
        return factors[0]
    merged = needs.simplify(product(factors))
    if not factors:
        return merged
    return needs.explain(merged, lambda: f"{show_product(*factors)}, as {group} of {tensor}")


def _transform(needs: Needs, tensor: Tensor, recipe: Recipe, given: Lengths) -> Tensor:
    lengths, ellipsis = read_left(needs, recipe, tensor, given)
    shape: list[Dim | Axes] = []
    for group in recipe.right:
        shape.extend(ellipsis if group.spread else [_merge(needs, tensor, group, lengths, ellipsis)])
    return tensor.with_shape(tuple(shape))


def _like_inputs(result: Tensor, tensors: Sequence[Tensor | Many[object]]) -> Tensor:
    """Joining went by torch's rules; arrays promote in another way."""
    items = [item.item if isinstance(item, Many) else item for item in tensors]
    arrays = [item for item in items if isinstance(item, Tensor) and item.library == "numpy"]
    if not arrays:
        return result
    alike = len(arrays) == len(items) and len({array.dtype for array in arrays}) == 1
    return Tensor(result.shape, arrays[0].dtype if alike else ANY_DTYPE, CPU, "numpy")


def _stacked(needs: Needs, tensor: Input) -> Tensor:
    return tensor if isinstance(tensor, Tensor) else _like_inputs(stack(needs, tensor, 0), tensor)


def transform(
    needs: Needs, tensor: Input, pattern: str, axes_lengths: Lengths, operation: Operation
) -> Tensor:
    recipe = parse_recipe(pattern, operation, tuple(axes_lengths))
    return _transform(needs, _stacked(needs, tensor), recipe, axes_lengths)


def reduce(needs: Needs, tensor: Input, pattern: str, reduction: object, axes_lengths: Lengths) -> Tensor:
    if reduction == "rearrange" or reduction == "repeat":
        operation: Operation = "rearrange" if reduction == "rearrange" else "repeat"
        return transform(needs, tensor, pattern, axes_lengths, operation)
    if isinstance(reduction, str) and reduction not in _REDUCTIONS:
        raise Violation(Fault(f'has no reduction "{reduction}"; it has {", ".join(_REDUCTIONS)}'))
    recipe = parse_recipe(pattern, "reduce", tuple(axes_lengths))
    input = _stacked(needs, tensor)
    result = _transform(needs, input, recipe, axes_lengths)
    if not recipe.drops_axes:
        return result
    reduced = _reduced_dtype(needs, input, reduction, ELLIPSIS not in pattern)
    return result.with_dtype(reduced if ELLIPSIS not in pattern else reduced.union(input.dtype))


def _reduced_dtype(needs: Needs, input: Tensor, reduction: object, surely_reduces: bool) -> DType:
    """An ellipsis may cover no axis, and then nothing is reduced."""
    if reduction == "mean" and surely_reduces:
        require_dtype(needs, input, FLOATING, "a floating-point tensor for a mean")
    if reduction in ("min", "max", "mean"):
        return input.dtype
    if reduction in ("any", "all"):
        return BOOL.union(input.dtype) if "uint8" in input.dtype.names else BOOL
    if reduction in ("sum", "prod") and input.dtype.must_be(FLOATING):
        return FLOATING if needs.autocast else input.dtype
    return (
        to_accumulated(input.dtype)
        if reduction in ("sum", "prod") and input.library == "torch"
        else ANY_DTYPE
    )


def einsum(needs: Needs, arguments: Sequence[object]) -> Tensor:
    if not arguments or not isinstance(pattern := arguments[-1], str):
        raise Undecided("the pattern is not known")
    operands = [einstein.as_operand(operand) for operand in arguments[:-1]]
    equation = parse_einsum(pattern)
    if any(operand.library == "numpy" for operand in operands):
        return _like_inputs(Tensor(einstein.summation(needs, equation, operands).shape), operands)
    return einstein.evaluate(needs, equation, operands)


def parse_shape(needs: Needs, x: Tensor, pattern: str) -> dict[str, Dim]:
    return read_left(needs, parse_layout(pattern), x, {})[0]


def pack(needs: Needs, tensors: Sequence[Tensor | Many[object]], pattern: str) -> tuple[Tensor, list[object]]:
    names, star_at = parse_packing(pattern)
    flattened: list[Tensor | Many[object]] = []
    packed_shapes: list[object] = []
    for item in tensors:
        tensor = einstein.as_operand(item.item) if isinstance(item, Many) else item
        sizes, packed = _line_up(pattern, tensor, len(names), star_at)
        flat = tensor.with_shape((*sizes[:star_at], numel(packed), *sizes[star_at:]))
        flattened.append(Many(flat, item.count) if isinstance(item, Many) else flat)
        packed_shapes.append(Many(Unknown(), item.count) if isinstance(item, Many) else packed)
    return _like_inputs(cat(needs, flattened, star_at), tensors), packed_shapes


def unpack(needs: Needs, tensor: Tensor, packed_shapes: Sequence[Shape], pattern: str) -> list[Tensor]:
    names, star_at = parse_packing(pattern)
    sizes, _ = _line_up(pattern, tensor, len(names) + 1, None)
    total = sizes[star_at]
    inferred = [shape for shape in packed_shapes if -1 in shape]
    if len(inferred) > 1:
        raise Violation(Fault(f'"{pattern}" can infer only one length given as -1'))
    stated: Dim = sum(numel(shape) for shape in packed_shapes if -1 not in shape)

    def why() -> Fault:
        parts = ", ".join(map(show_shape, packed_shapes))
        return Fault(f'"{pattern}" cannot split the {show_size(total)} of {tensor} into {parts}', (total,))

    if not inferred:
        needs.equal(total, stated, why)
    results = []
    for shape in packed_shapes:
        if -1 in shape:
            shape = _infer(needs, shape, total - stated, why)
        results.append(tensor.with_shape((*sizes[:star_at], *shape, *sizes[star_at + 1 :])))
    return results


def _infer(needs: Needs, shape: Shape, elements: Dim, why: Why) -> Shape:
    others = numel(tuple(size for size in shape if size != -1))
    length: Dim = unknown_size()
    if others != 0 and not needs.decide(elements < 0):
        needs.require(eq(elements % others, 0), why)
        length = needs.simplify(elements // others)
    return tuple(length if size == -1 else size for size in shape)


def asnumpy(needs: Needs, tensor: Tensor) -> Tensor:
    return Tensor(tensor.shape, tensor.dtype, CPU, "numpy")


def mix(needs: Needs, tensor: Tensor, weight: Tensor, pattern: str, axes_lengths: Lengths) -> Tensor:
    """What an `EinMix` layer does."""
    return product_of(needs, transform(needs, tensor, pattern, axes_lengths, "mix").shape, tensor, weight)


def mix_bias(needs: Needs, pattern: str, bias_shape: str, axes_lengths: Lengths) -> tuple[Dim, ...]:
    """An `EinMix` bias has an axis for each name on the right."""
    recipe = parse_recipe(pattern, "mix", tuple(axes_lengths))
    names = [name for group in recipe.right for name in group.names if name != ELLIPSIS]
    own = bias_shape.split()
    return tuple(_given_length(axes_lengths.get(name)) if name in own else 1 for name in names)
