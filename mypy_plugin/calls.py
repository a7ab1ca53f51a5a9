"""`module(x)` has the type of `forward`, and the results that torch leaves unannotated are supplied."""

from __future__ import annotations

from mypy.checkexpr import has_erased_component
from mypy.nodes import SymbolNode, TypeInfo
from mypy.plugin import FunctionContext, MethodContext, MethodSigContext
from mypy.subtypes import find_member, is_subtype
from mypy.typeops import get_all_type_vars
from mypy.types import (
    AnyType,
    CallableType,
    FunctionLike,
    Instance,
    Overloaded,
    ProperType,
    TupleType,
    Type,
    TypeOfAny,
    UnionType,
    get_proper_type,
)

from .erasure import MODULE, TENSOR
from .generics import for_any_sizes
from .internals import recheck_upon_change

# A result that only torch's missing annotation makes `Any`. What is derived from it names it as its source.
UNANNOTATED = AnyType(TypeOfAny.special_form)


def stems_from_torch(result: Type | None) -> bool:
    result = get_proper_type(result)
    return isinstance(result, AnyType) and (result is UNANNOTATED or result.source_any is UNANNOTATED)


def calls_forward(node: SymbolNode | None) -> bool:
    owner = node.get_containing_type_info("__call__") if isinstance(node, TypeInfo) else None
    return owner is not None and owner.fullname == MODULE


def forward_signature(ctx: MethodSigContext) -> FunctionLike:
    module = ctx.type
    if not isinstance(module, Instance) or not calls_forward(module.type):
        return for_any_sizes(ctx.default_signature)
    recheck_upon_change(f"{module.type.fullname}.forward")
    forward = get_proper_type(find_member("forward", module, module))
    if not isinstance(forward, FunctionLike) or _library_forward(module) == "Identity":
        return ctx.default_signature
    signatures = [_as_called(module, signature) for signature in forward.items]
    return Overloaded(signatures) if isinstance(forward, Overloaded) else signatures[0]


def forward_result(ctx: MethodContext) -> Type:
    result = get_proper_type(ctx.default_return_type)
    if not isinstance(ctx.type, Instance) or not calls_forward(ctx.type.type):
        return result
    layer = _library_forward(ctx.type)
    if layer == "MultiheadAttention" and isinstance(result, TupleType):
        # `need_weights` decides whether the weights are there, which a type cannot say.
        output = result.items[0]
        return result.copy_modified(items=[output, UnionType([output, UNANNOTATED])])
    if layer is None or not isinstance(result, AnyType):
        return result
    tensor = _first_tensor(ctx)
    keeps_to_tensors = layer in ("Sequential", "Identity") or "Pool" in layer
    return tensor if tensor and keeps_to_tensors and _may_be(tensor, ctx) else UNANNOTATED


def mark_unannotated(ctx: FunctionContext | MethodContext) -> Type:
    result = get_proper_type(ctx.default_return_type)
    missing = isinstance(result, AnyType) and result.type_of_any == TypeOfAny.unannotated
    return UNANNOTATED if missing else ctx.default_return_type


def mark_item(ctx: MethodContext) -> Type:
    """To torch, a `ParameterList` and a `ParameterDict` hold `Any`."""
    result = get_proper_type(ctx.default_return_type)
    return UNANNOTATED if isinstance(result, AnyType) else ctx.default_return_type


def _library_forward(module: Instance) -> str | None:
    """The name of the class whose `forward` this is, unless the user wrote it."""
    owner = module.type.get_containing_type_info("forward")
    return owner.name if owner and owner.fullname.startswith(("torch.", "typed_nn.")) else None


def _as_called(module: Instance, forward: CallableType) -> CallableType:
    return for_any_sizes(forward).copy_modified(name=f"__call__ of {module.type.name}")


def _first_tensor(ctx: MethodContext) -> Instance | None:
    first = get_proper_type(next((each for group in ctx.arg_types for each in group), None))
    bases = first.type.mro if isinstance(first, Instance) else []
    return next((Instance(base, []) for base in bases if base.fullname == TENSOR), None)


def _may_be(result: ProperType, ctx: MethodContext) -> bool:
    """A pool may give its indices too, and a `Sequential` anything. What the code expects tells."""
    expected = ctx.api.type_context[-1]
    if expected is None or has_erased_component(expected) or get_all_type_vars(expected):
        return True
    return is_subtype(result, expected)
