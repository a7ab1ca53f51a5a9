"""To mypy a typed layer is torch's, so torch's class must have the typed one's operators."""

from __future__ import annotations

from collections.abc import Mapping

from mypy.nodes import MDEF, FuncDef, MypyFile, SymbolTableNode, TypeInfo, Var

_LAYERS = "typed_nn.nn"
_LENDER = "typed_nn.nn._arithmetic.ParameterizedLayer"


def lend_to_torch(modules: Mapping[str, MypyFile]) -> None:
    """They are left out of torch's cache, which other projects may share, and lent anew in each run."""
    layers = modules[_LAYERS].names if _LAYERS in modules else {}
    if "Linear" not in layers or not isinstance(linear := layers["Linear"].node, TypeInfo):
        return
    if not linear.bases or "__add__" in linear.bases[0].type.names:
        return
    lender = next((base for base in linear.mro if base.fullname == _LENDER), None)
    if lender is None:
        return
    for symbol in layers.values():
        typed = symbol.node
        if isinstance(typed, TypeInfo) and lender in typed.mro and typed.bases[0].type.name == typed.name:
            _lend(lender, typed.bases[0].type)


def _lend(lender: TypeInfo, borrower: TypeInfo) -> None:
    for name, symbol in lender.names.items():
        if isinstance(symbol.node, FuncDef):
            method = Var(name, symbol.node.type)
            method.info, method._fullname = borrower, f"{borrower.fullname}.{name}"
            method.is_initialized_in_class = method.is_classvar = True
            borrower.names[name] = SymbolTableNode(MDEF, method, no_serialize=True)
