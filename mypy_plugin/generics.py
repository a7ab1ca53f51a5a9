"""The user's classes and functions that are generic in sizes, of which mypy sees only some.

In `Cache(x)` nothing tells mypy the sizes of `x`, so they are `Any`. And `int` stands for any one size, so a
`Cfg[V, D]` is a `Cfg[int, D]`.
"""

from __future__ import annotations

from mypy.nodes import (
    CONTRAVARIANT,
    COVARIANT,
    Decorator,
    Expression,
    FuncBase,
    IndexExpr,
    IntExpr,
    OverloadedFuncDef,
    RefExpr,
    SymbolNode,
    TypeAlias,
    TypeInfo,
    Var,
)
from mypy.plugin import ClassDefContext, FunctionSigContext, MethodSigContext
from mypy.type_visitor import TypeTranslator
from mypy.types import (
    PROTOCOL_NAMES,
    CallableType,
    FunctionLike,
    Instance,
    Type,
    TypeAliasType,
    TypeType,
    TypeVarLikeType,
    TypeVarTupleType,
    TypeVarType,
    get_proper_type,
)

from .erasure import any_size, is_int, is_size_variable, is_tensor, size_parameters
from .internals import type_of


def make_sizes_covariant(ctx: ClassDefContext) -> None:
    cls = ctx.cls
    # Mypy holds a protocol to the variance that its members have.
    bases = [each.base if isinstance(each, IndexExpr) else each for each in cls.removed_base_type_exprs]
    if any(isinstance(base, RefExpr) and base.fullname in PROTOCOL_NAMES for base in bases):
        return
    for place, variable in enumerate(cls.type_vars):
        if (
            isinstance(variable, TypeVarType)
            and is_size_variable(variable)
            and variable.variance != CONTRAVARIANT
        ):
            cls.type_vars[place] = copy = variable.copy_modified()
            copy.variance = COVARIANT


def has_sizes(node: SymbolNode | FuncBase | None) -> bool:
    """Whether `for_any_sizes` changes a call of this class, function or variable."""
    if isinstance(node, TypeAlias):
        target = get_proper_type(node.target)
        return isinstance(target, Instance) and has_sizes(target.type)
    if isinstance(node, TypeInfo):
        return any(size_parameters(node)) or has_sizes(
            node.get_method("__init__") or node.get_method("__new__")
        )
    if isinstance(node, Decorator) and node.func.info and any(size_parameters(node.func.info)):
        return True
    if isinstance(node, OverloadedFuncDef):
        return any(map(has_sizes, node.items))
    called = get_proper_type(node.type) if isinstance(node, FuncBase | Decorator | Var) else None
    if isinstance(called, TypeType):
        return isinstance(called.item, Instance) and has_sizes(called.item.type)
    return isinstance(called, FunctionLike) and any(for_any_sizes(each) is not each for each in called.items)


def call_signature(ctx: FunctionSigContext | MethodSigContext) -> CallableType:
    signature = ctx.default_signature
    return for_any_sizes(_with_plain_sizes(signature, ctx.args) if signature.is_type_obj() else signature)


def _with_plain_sizes(constructor: CallableType, arguments: list[list[Expression]]) -> CallableType:
    """In `Cfg(x.shape[0], dim)` the `int` may be whichever size the code around expects."""
    arg_types, variables = list(constructor.arg_types), list(constructor.variables)
    for place, given in enumerate(arguments):
        size = get_proper_type(arg_types[place])
        if not (isinstance(size, TypeVarType) and is_size_variable(size) and len(given) == 1):
            continue
        if size in constructor.variables and not isinstance(given[0], IntExpr) and is_int(type_of(given[0])):
            arg_types[place] = size.upper_bound
            variables[constructor.variables.index(size)] = size.copy_modified(default=size.upper_bound)
    return constructor.copy_modified(arg_types=arg_types, variables=variables)


def for_any_sizes(signature: CallableType) -> CallableType:
    """A size that the arguments do not tell is `Any`, and a parameter's `int` takes any size."""
    parameters = _IntAsAnySize()
    arg_types = parameters.translate_type_list(signature.arg_types)
    takes_tensors = any(map(is_tensor, arg_types))
    variables = [_any_by_default(each, takes_tensors) for each in signature.variables]
    if parameters.changed or any(
        new is not old for new, old in zip(variables, signature.variables, strict=True)
    ):
        return signature.copy_modified(arg_types=arg_types, variables=variables)
    return signature


def _any_by_default(variable: TypeVarLikeType, takes_tensors: bool) -> TypeVarLikeType:
    if variable.has_default():
        return variable
    if isinstance(variable, TypeVarTupleType) and takes_tensors:
        return variable.copy_modified(default=variable.tuple_fallback.copy_modified(args=[any_size()]))
    is_size = isinstance(variable, TypeVarType) and is_size_variable(variable)
    return variable.copy_modified(id=variable.id, default=any_size()) if is_size else variable


class _IntAsAnySize(TypeTranslator):
    """Covariance does not reach into a list, nor is it there for a `NamedTuple`."""

    changed = False

    def visit_instance(self, t: Instance) -> Type:
        if not t.args:
            return t
        args = self.translate_type_list(list(t.args))
        for place, (variable, arg) in enumerate(zip(t.type.defn.type_vars, args, strict=False)):
            if is_size_variable(variable) and is_int(arg):
                args[place], self.changed = any_size(), True
        return t.copy_modified(args=args)

    def visit_type_alias_type(self, t: TypeAliasType) -> Type:
        return t if t.is_recursive else get_proper_type(t).accept(self)
