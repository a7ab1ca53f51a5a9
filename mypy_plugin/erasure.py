"""To mypy a shaped tensor is a plain tensor and a sized layer a plain layer, so it never judges a size."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from mypy.nodes import MypyFile, SymbolNode, TypeAlias, TypeInfo
from mypy.plugin import AnalyzeTypeContext, FunctionContext
from mypy.type_visitor import TypeTranslator
from mypy.typeops import get_all_type_vars
from mypy.types import (
    AnyType,
    Instance,
    RawExpressionType,
    Type,
    TypeAliasType,
    TypeOfAny,
    TypeVarLikeType,
    TypeVarTupleType,
    UnboundType,
    get_proper_type,
)

from .internals import DefaultAnalysis, names_a_class, withdraw_undefined_name

TENSOR = "torch._tensor.Tensor"
MODULE = "torch.nn.modules.module.Module"
CONTAINERS = "torch.nn.modules.container."
# These make up most of the names that mypy asks about, and ruling them out by name is quick.
NEVER_SIZED = ("builtins.", "typing.", "typing_extensions.", "torch.", "numpy.")

_TENSOR_HOME = "typed_nn.guards.tensor"
_SHAPED_TENSOR = f"{_TENSOR_HOME}.Tensor"
_LAYERS = "typed_nn.nn."


def takes_sizes(node: SymbolNode | None) -> bool:
    """Whether sizes may stand between the brackets that follow this name."""
    return node is not None and (node.fullname == _SHAPED_TENSOR or any(size_parameters(node)))


def hook_for(
    node: SymbolNode | None, default: DefaultAnalysis
) -> Callable[[AnalyzeTypeContext], Type] | None:
    if node is None or not takes_sizes(node):
        return None
    if node.fullname == _SHAPED_TENSOR:
        return _erase_tensor
    if isinstance(node, TypeInfo) and node.fullname.startswith(_LAYERS):
        return partial(_erase_layer, node)
    return partial(_erase_own_generic, node, default)


def make_tensor_a_class(modules: Mapping[str, MypyFile]) -> None:
    """Other type checkers need `Tensor` to be a `type` alias, but `isinstance` needs a class."""
    symbol = modules[_TENSOR_HOME].names.get("Tensor") if _TENSOR_HOME in modules else None
    if symbol and isinstance(alias := symbol.node, TypeAlias):
        alias.python_3_12_type_alias, alias.no_args = False, True


def erase_result(ctx: FunctionContext) -> Type:
    """What a layer's constructor or `sample` gives has the type that the layer's annotation has."""
    return ctx.default_return_type.accept(_PlainLayers())


def _erase_tensor(ctx: AnalyzeTypeContext) -> Type:
    _pass_over(ctx, ctx.type.args)
    return ctx.api.named_type(TENSOR, [])


def _erase_layer(layer: TypeInfo, ctx: AnalyzeTypeContext) -> Type:
    _pass_over(ctx, ctx.type.args)
    typed = Instance(layer, [any_size() for _ in layer.type_vars], ctx.type.line, ctx.type.column)
    return typed if names_a_class(ctx) else _plain_layer(typed)


def _erase_own_generic(node: SymbolNode, default: DefaultAnalysis, ctx: AnalyzeTypeContext) -> Type:
    """Type variables stay, for the sake of the members that use them. Numbers and formulas go."""
    written, sized = ctx.type, size_parameters(node)
    if all(sized):
        sized = [True] * len(written.args)
    elif len(sized) != len(written.args):
        return default.analyze(ctx, written)
    erased = [is_size and _is_written_out(arg) for arg, is_size in zip(written.args, sized, strict=True)]
    _pass_over(ctx, [arg for arg, goes in zip(written.args, erased, strict=True) if goes])
    args = [any_size() if goes else arg for arg, goes in zip(written.args, erased, strict=True)]
    return default.analyze(ctx, written.copy_modified(args=args))


def size_parameters(node: SymbolNode) -> list[bool]:
    """For each type parameter of a class or alias, whether it stands for a size."""
    if isinstance(node, TypeAlias):
        kept = {variable.fullname for variable in get_all_type_vars(node.target)} if node.alias_tvars else ()
        return [each.fullname not in kept or is_size_variable(each) for each in node.alias_tvars]
    if isinstance(node, TypeInfo) and node.defn.type_vars:
        typed_layer = node.fullname.startswith(_LAYERS)
        return [
            typed_layer
            or is_size_variable(each)
            or (isinstance(each, TypeVarTupleType) and _holds_tensors(node))
            for each in node.defn.type_vars
        ]
    return []


def is_size_variable(variable: TypeVarLikeType) -> bool:
    return is_int(variable.upper_bound)


def is_int(meant: Type | None) -> bool:
    proper = get_proper_type(meant)
    return isinstance(proper, Instance) and proper.type.fullname == "builtins.int"


def is_tensor(meant: Type | None) -> bool:
    proper = get_proper_type(meant)
    return isinstance(proper, Instance) and proper.type.has_base(TENSOR)


def _holds_tensors(cls: TypeInfo) -> bool:
    return cls.has_base(MODULE) or any(is_tensor(member.type) for member in cls.names.values())


def _is_written_out(size: Type) -> bool:
    if not isinstance(size, UnboundType):
        return isinstance(size, RawExpressionType)
    return size.original_str_expr is not None or size.name.rpartition(".")[2] == "Literal"


def _pass_over(ctx: AnalyzeTypeContext, sizes: Iterable[Type]) -> None:
    for size in sizes:
        if isinstance(size, UnboundType) and size.original_str_expr is not None:
            withdraw_undefined_name(ctx, size)
        elif isinstance(size, UnboundType):
            _pass_over(ctx, size.args)


def any_size() -> AnyType:
    return AnyType(TypeOfAny.special_form)


def _plain_layer(layer: Instance) -> Instance:
    """Torch's class for a typed layer that stands for one, since `isinstance` holds both ways."""
    info = layer.type
    if not info.fullname.startswith(_LAYERS):
        return layer
    if info.bases and info.bases[0].type.name == info.name:
        return Instance(info.bases[0].type, [], layer.line, layer.column)
    return layer.copy_modified(args=[any_size() for _ in layer.args])


class _PlainLayers(TypeTranslator):
    def visit_instance(self, t: Instance) -> Type:
        return _plain_layer(t.copy_modified(args=self.translate_type_list(list(t.args))))

    def visit_type_alias_type(self, t: TypeAliasType) -> Type:
        return t
