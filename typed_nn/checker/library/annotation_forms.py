"""The two spellings of a tensor's type: `Tensor[B, 3]`, and jaxtyping's `Float[Tensor, "b 3"]`."""

from __future__ import annotations

from typed_nn.checker.evaluator import hooks, registry
from typed_nn.checker.evaluator.annotations import hints
from typed_nn.checker.values.objects import Class, Native, Shaped, Value
from typed_nn.checker.values.operators import Operator
from typed_nn.checker.values.type_values import members_of_union, type_variables_in, union
from typed_nn.checker.values.unknowns import External
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import Unknown
from typed_nn.shapes import patterns
from typed_nn.shapes.dtypes import ANY_DTYPE, DType
from typed_nn.shapes.patterns import Pattern, PatternError

registry.ANNOTATION_PACKAGES.update(("jaxtyping", "typed_nn"))
registry.KNOWN["jaxtyping"] = External("jaxtyping")  # Its source is not followed.
registry.KNOWN["beartype.typing"] = External("typing")


@hooks.type_subscripted.register
def _tensor_type(owner: Value, args: tuple[Value, ...]) -> Value:
    if isinstance(owner, Class) and owner.array and owner.name == "Tensor":
        axes = patterns.checked_axes(map(hints.axis_pattern, args))
        return Shaped(Pattern(axes), True, type_variables_in(args))
    package, _, name = owner.path.rpartition(".") if isinstance(owner, External) else ("", "", "")
    return _jaxtyping(name, args) if package == "jaxtyping" and name in patterns.DTYPE_CLASSES else None


def _jaxtyping(name: str, args: tuple[Value, ...]) -> Value:
    if len(args) != 2:
        raise PatternError(f'{name} takes an array type and a shape, as in {name}[Tensor, "b c"]')
    array, text = args
    if isinstance(text, Unknown):
        return text
    if not isinstance(text, str):
        raise PatternError("the shape must be a string")
    if members := members_of_union(array):
        return union(*(member and _jaxtyping(name, (member, text)) for member in members))
    axes, dtype = patterns.parse_axes(text), patterns.DTYPE_CLASSES[name]
    if isinstance(array, Shaped):
        inner = array.pattern
        dtype = DType(dtype.names & inner.dtype.names)
        if not dtype.names:
            raise PatternError(f"no element type is both {name} and {inner.label}")
        label = inner.label if dtype == inner.dtype != ANY_DTYPE else name
        pattern = Pattern(patterns.checked_axes(axes + inner.axes), dtype, inner.library, label)
        return Shaped(pattern, array.uses_type_variables)
    if isinstance(array, Class) and array.array:
        return Shaped(Pattern(axes, dtype, array.array, name), False)
    is_legacy = isinstance(array, Class | Native | Operator) and array.name.endswith("Tensor")
    return (
        Shaped(Pattern(axes, dtype, "torch", name), False)
        if is_legacy
        else Unknown(Reason(Cause.NOT_FOLLOWED, "another library's array"))
    )
