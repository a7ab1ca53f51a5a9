"""Which of mypy's own messages are only about sizes, or only about torch's missing annotations."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from mypy import errorcodes, message_registry
from mypy.errors import ErrorInfo
from mypy.nodes import (
    AssertTypeExpr,
    CallExpr,
    CastExpr,
    Context,
    Expression,
    IndexExpr,
    MemberExpr,
    MypyFile,
    NameExpr,
    RefExpr,
    StrExpr,
    TypeInfo,
    Var,
)
from mypy.server.subexpr import get_subexpressions
from mypy.types import FunctionLike, Instance, Type, TypeVarType, UnionType, get_proper_type

from .attributes import is_registered
from .calls import stems_from_torch
from .erasure import MODULE, TENSOR, takes_sizes
from .internals import enclosing_class, returned_type, type_of

_ABOUT_TYPE_ARGUMENTS = (errorcodes.VALID_TYPE, errorcodes.TYPE_ARG, errorcodes.MISC, errorcodes.INDEX)
# Torch gives this type to each attribute that it does not know, such as a buffer registered from outside.
_USES_A_BUFFER = re.compile(
    r'to "__call__" of "\w+" has incompatible type "Tensor \| Module"'
    r'|^Unsupported operand types for \S+ \("Tensor" and "?Module"?\)'
    r'|^Right operand is of type "Tensor \| Module"'
)
_ABOUT_A_BUFFER = frozenset(
    (
        "arg-type",
        "assignment",
        "call-overload",
        "has-type",
        "index",
        "no-any-return",
        "operator",
        "return-value",
        "union-attr",
    )
)
_TENSOR_ASSIGNED = re.compile(
    r'expression has type "Tensor(?: \| Any)?", variable has type "(Parameter|Buffer)(?: \| None)?"'
)
_OVERRIDES_AN_OPERATOR = re.compile(
    r'"__(?:r?add|r?sub|r?mul|truediv|neg|abs)__".*'
    r' supertype "(?:typed_nn\.|torch\.nn\.modules\.(?!container))'
)
_COMPARED = re.compile(r'Expression is of type "(?:[\w.]+\.)?(\w+)')


class Excuses:
    """For one module. Its expressions are gathered only if a message calls for it."""

    def __init__(self, tree: MypyFile, needed_ignores: Collection[int] = ()) -> None:
        self._tree = tree
        self._needed_ignores = needed_ignores
        self._own_operators: set[int] = set()

    def after_checking(self) -> Excuses:
        """Mypy frees a module's functions before it looks for unused ignore comments."""
        return Excuses(self._tree, self._ignores_for_buffers())

    def cover(self, info: ErrorInfo) -> bool:
        """Whether the message is to be dropped."""
        code = info.code
        if code == errorcodes.NO_ANY_RETURN:
            return stems_from_torch(returned_type(info.line, info.column)) and not self._is_ignored(info)
        if code == errorcodes.NO_UNTYPED_CALL:
            of_torch = any(_calls_tensor_method(call, info.message) for call in self._calls_at(info))
            return of_torch and not self._is_ignored(info)
        if code in (errorcodes.ARG_TYPE, errorcodes.OPERATOR):
            return _USES_A_BUFFER.search(info.message) is not None and not self._is_ignored(info)
        if code == errorcodes.ASSIGNMENT:
            return self._rebinds_as_tensor(info) and not self._is_ignored(info)
        if code == errorcodes.OVERRIDE:
            # A layer's subclass is free to define operators of its own. The notes follow their error.
            if _OVERRIDES_AN_OPERATOR.search(info.message):
                self._own_operators.add(info.line)
            return info.line in self._own_operators
        if code == errorcodes.UNUSED_IGNORE:
            return info.line in self._needed_ignores or info.line in self._ignores_for_buffers()
        if code == errorcodes.REDUNDANT_CAST:
            return any(map(_is_cast_to_sizes, self._calls_at(info)))
        if code == errorcodes.ASSERT_TYPE:
            return any(_asserts_only_sizes(call, info.message) for call in self._calls_at(info))
        if code == errorcodes.NAME_DEFINED:
            return self._is_among_sizes(info) and any(
                isinstance(each, StrExpr) and _encloses(each, info) for each in self._expressions
            )
        if info.message == message_registry.FUNCTION_PARAMETER_CANNOT_BE_COVARIANT.value:
            # It is the plugin that made the sizes covariant.
            return takes_sizes(enclosing_class())
        return code in _ABOUT_TYPE_ARGUMENTS and self._is_among_sizes(info)

    @cached_property
    def _expressions(self) -> list[Expression]:
        return get_subexpressions(self._tree)

    @cached_property
    def _subscripts(self) -> list[IndexExpr]:
        return [each for each in self._expressions if isinstance(each, IndexExpr)]

    def _is_ignored(self, info: ErrorInfo) -> bool:
        """An ignore comment that is needed without the plugin should not be called unused with it."""
        comments = (self._tree.ignored_lines.get(line) for line in range(info.line, info.end_line + 1))
        return any(codes == [] or (codes and info.code and info.code.code in codes) for codes in comments)

    def _ignores_for_buffers(self) -> set[int]:
        """The lines that use a registered attribute, whose ignore comment is needed without the plugin."""
        lines = {
            line for line, codes in self._tree.ignored_lines.items() if _ABOUT_A_BUFFER.issuperset(codes)
        }
        return {
            each.line
            for each in (self._expressions if lines else ())
            if each.line in lines
            and isinstance(each, MemberExpr)
            and any(is_registered(cls, each.name) for cls in _classes(_declared_type(each.expr)))
        }

    def _rebinds_as_tensor(self, info: ErrorInfo) -> bool:
        """`w = w.t()` after `w = self.weight`. Torch refuses it only where a module's parameter is set."""
        kind = _TENSOR_ASSIGNED.search(info.message)
        return kind is not None and (
            kind[1] == "Buffer"
            or any(
                each.line == info.line and each.column <= info.column and _is_inferred_parameter(each)
                for each in self._expressions
            )
        )

    def _is_among_sizes(self, info: ErrorInfo) -> bool:
        """Where a type stands as an expression, mypy reads its arguments without asking the plugin."""
        return any(
            _encloses(each, info) and isinstance(each.base, RefExpr) and takes_sizes(each.base.node)
            for each in self._subscripts
        )

    @cached_property
    def _calls(self) -> dict[tuple[int, int], list[CallExpr]]:
        calls = defaultdict(list)
        for each in self._expressions:
            if isinstance(each, CallExpr):
                calls[each.line, each.column].append(each)
        return calls

    def _calls_at(self, info: ErrorInfo) -> list[CallExpr]:
        return self._calls.get((info.line, info.column), [])


def _calls_tensor_method(call: CallExpr, message: str) -> bool:
    """`loss.backward()` drew no error while a module's result was `Any`."""
    if not isinstance(call.callee, MemberExpr) or f'"{call.callee.name}"' not in message:
        return False
    owners = [each.get_containing_type_info(call.callee.name) for each in _classes(type_of(call.callee.expr))]
    return {owner.fullname for owner in owners if owner} == {TENSOR}


def _classes(meant: Type | None) -> list[TypeInfo]:
    """The classes whose members a value of this type has."""
    match get_proper_type(meant):
        case Instance(type=cls):
            return [cls]
        case UnionType(items=items):
            return [cls for item in items for cls in _classes(item)]
        case TypeVarType(upper_bound=bound):
            return _classes(bound)
        case FunctionLike() as callee if callee.is_type_obj():
            return [callee.type_object()]
    return []


def _declared_type(expression: Expression) -> Type | None:
    return (
        expression.node.type
        if isinstance(expression, NameExpr) and isinstance(expression.node, Var)
        else None
    )


def _is_inferred_parameter(expression: Expression) -> bool:
    match expression:
        case NameExpr(node=Var(is_inferred=True, type=meant)):
            return any(cls.name == "Parameter" for cls in _classes(meant))
    return False


def _is_cast_to_sizes(call: CallExpr) -> bool:
    return isinstance(call.analyzed, CastExpr) and _gives_sizes(call.args[0], call.analyzed.type)


def _asserts_only_sizes(call: CallExpr, message: str) -> bool:
    """The checker judges the sizes. Mypy's word counts where the value is of another kind altogether."""
    if not isinstance(call.analyzed, AssertTypeExpr) or not _gives_sizes(call.args[1], call.analyzed.type):
        return False
    asserted, found = get_proper_type(call.analyzed.type), _COMPARED.match(message)
    kind = asserted.type.name if isinstance(asserted, Instance) else "tuple"
    return found is not None and found[1] in ("Any", "Parameter", "Buffer", kind)


def _gives_sizes(written: Expression, meant: Type) -> bool:
    """Whether a type of tensors or layers says more than the bare name of their class."""
    proper = get_proper_type(meant)
    if isinstance(proper, Instance) and (proper.type.has_base(TENSOR) or proper.type.has_base(MODULE)):
        return not (isinstance(written, NameExpr | MemberExpr) and written.name == proper.type.name)
    return TENSOR in str(meant)


def _encloses(node: Context, info: ErrorInfo) -> bool:
    end = (node.end_line or node.line, node.end_column or node.column)
    if info.column < 0:  # Mypy keeps no column for `...`.
        return node.line <= info.line <= end[0]
    return (node.line, node.column) <= (info.line, info.column) <= end
