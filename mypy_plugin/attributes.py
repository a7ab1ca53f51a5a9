"""What a module registers by name. To torch's annotations each such attribute is a `Tensor | Module`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from mypy.nodes import (
    AssignmentStmt,
    CallExpr,
    ClassDef,
    Expression,
    FuncDef,
    MemberExpr,
    NameExpr,
    Node,
    StrExpr,
    TypeInfo,
)
from mypy.plugin import AttributeContext, ClassDefContext
from mypy.plugins.common import add_attribute_to_class
from mypy.server.subexpr import get_subexpressions
from mypy.types import AnyType, Instance, Type, TypeOfAny, TypeVarType, UnionType, get_proper_type

from .calls import UNANNOTATED
from .erasure import CONTAINERS, MODULE, TENSOR
from .internals import recheck_upon_change

_REGISTERED_TYPES = {
    "register_buffer": TENSOR,
    "register_parameter": TENSOR,
    "add_module": MODULE,
    "register_module": MODULE,
}
# A member that marks a class which makes up the names of its attributes. Members are cached and inherited.
_OPEN = "<open>"
_BODIES = ("func", "body", "bodies", "else_body", "handlers", "finally_body")


def declare_registered(ctx: ClassDefContext) -> None:
    """Make a member of each name that the class registers on `self`, unless it declares that itself."""
    info = ctx.cls.info
    kinds: dict[str, set[str]] = defaultdict(set)
    for each in get_subexpressions(ctx.cls.defs):
        if isinstance(each, CallExpr) and (registered := _registered(each)):
            kinds[registered[0]].add(registered[1])
    declared = _declared(ctx.cls) if kinds else set()
    for name, classes in kinds.items():
        members = [ctx.api.named_type_or_none(each) for each in sorted(classes)]
        if name not in declared and info.get(name) is None and all(members):
            # `Any` stands for the None that it may be, and for a layer's own attributes.
            meant = UnionType([*filter(None, members), AnyType(TypeOfAny.special_form)])
            add_attribute_to_class(ctx.api, ctx.cls, name, meant, override_allow_incompatible=True)


def undeclared(ctx: AttributeContext) -> Type:
    """Only where the class lists all its attributes does mypy's word on another one count."""
    module = get_proper_type(ctx.type.upper_bound if isinstance(ctx.type, TypeVarType) else ctx.type)
    if not isinstance(module, Instance):
        return ctx.default_attr_type
    recheck_upon_change(f"{module.type.fullname}.{_OPEN}")
    return UNANNOTATED if _is_open(module.type) else ctx.default_attr_type


def is_registered(owner: TypeInfo, name: str) -> bool:
    member = owner.get(name)
    return owner.has_base(MODULE) and (member.plugin_generated if member else _is_open(owner))


def _is_open(cls: TypeInfo) -> bool:
    is_container = any(base.fullname.startswith(CONTAINERS) for base in cls.mro)
    return cls.fullname == MODULE or is_container or cls.get(_OPEN) is not None


def _registered(call: CallExpr) -> tuple[str, str] | None:
    """The attribute's name and class."""
    match call.callee, call.args:
        case MemberExpr(expr=owner, name=method), [_, *_] if _is_self(owner) and method in _REGISTERED_TYPES:
            name = call.args[call.arg_names.index("name") if "name" in call.arg_names else 0]
            return name.value if isinstance(name, StrExpr) else _OPEN, _REGISTERED_TYPES[method]
        case NameExpr(name="setattr"), [owner, _, _] if _is_self(owner):
            return _OPEN, MODULE
    return None


def _declared(cls: ClassDef) -> set[str]:
    """What a method annotates on `self`, or the constructor assigns to. Mypy has not come to these yet."""
    return {
        target.name
        for method in cls.defs.body
        for assignment in _assignments(method)
        if assignment.type or (isinstance(method, FuncDef) and method.name == "__init__")
        for target in assignment.lvalues
        if isinstance(target, MemberExpr) and _is_self(target.expr)
    }


def _assignments(node: Node | list[Node] | None) -> Iterator[AssignmentStmt]:
    if isinstance(node, AssignmentStmt):
        yield node
    elif node:
        for part in node if isinstance(node, list) else (getattr(node, name, None) for name in _BODIES):
            yield from _assignments(part)


def _is_self(owner: Expression) -> bool:
    return isinstance(owner, NameExpr) and owner.name == "self"
