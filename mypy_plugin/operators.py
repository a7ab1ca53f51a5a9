"""To mypy a typed layer is torch's, so torch's class must have the typed one's operators."""

from __future__ import annotations

from collections.abc import Mapping

from mypy.nodes import MDEF, MypyFile, SymbolTable, SymbolTableNode, TypeInfo, Var
from mypy.types import CallableType, get_proper_type

_LAYERS = "typed_nn.nn"
_LENDER = "typed_nn.nn._arithmetic.ParameterizedLayer"


def lend_to_torch(modules: Mapping[str, MypyFile]) -> None:
    """They are left out of torch's cache, which other projects may share, and lent anew in each run."""
    layers = modules[_LAYERS].names if _LAYERS in modules else {}
    if "Linear" not in layers or not isinstance(linear := layers["Linear"].node, TypeInfo):
        return
    if not linear.bases or "__add__" in linear.bases[0].type.names:
        return
    operators = _operators(linear)
    for symbol in layers.values() if operators else ():
        typed = symbol.node
        if isinstance(typed, TypeInfo) and typed.has_base(_LENDER) and typed.bases[0].type.name == typed.name:
            _lend(operators, typed.bases[0].type)


def _operators(layer: TypeInfo) -> dict[str, CallableType]:
    """Empty until mypy has analysed all their signatures."""
    members = next((base.names for base in layer.mro if base.fullname == _LENDER), SymbolTable())
    types = {name: get_proper_type(member.type) for name, member in members.items()}
    methods = {name: meant for name, meant in types.items() if isinstance(meant, CallableType)}
    return methods if all(method.variables for method in methods.values()) else {}


def _lend(operators: dict[str, CallableType], borrower: TypeInfo) -> None:
    for name, signature in operators.items():
        method = Var(name, signature)
        method.info, method._fullname = borrower, f"{borrower.fullname}.{name}"
        method.is_initialized_in_class = method.is_classvar = True
        borrower.names[name] = SymbolTableNode(MDEF, method, no_serialize=True)
