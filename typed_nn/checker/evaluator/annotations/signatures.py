"""Reads the types of a function's parameters and result."""

from __future__ import annotations

import ast
from functools import partial

from typed_nn.checker.evaluator.annotations import hints, unbound_names
from typed_nn.checker.source.function_code import Definition
from typed_nn.checker.state.run import Run
from typed_nn.checker.values import type_values
from typed_nn.checker.values.objects import Function, Signature, Variable
from typed_nn.rules.values import Unknown
from typed_nn.shapes.patterns import Named

_UNANNOTATED = Signature({}, Unknown(), False)


def signature_of(run: Run, function: Function) -> Signature:
    """The types of a function that may have shapes in them. Those of other functions are not read."""
    code, module = function.code, function.module
    signature = module.signatures.get(code)
    if signature is None:
        signature = module.signatures[code] = _UNANNOTATED  # For an annotation that calls its own function.
        if module.may_have_shapes and (not module.stub or code.is_placeholder):
            signature = module.signatures[code] = _read_signature(run, function, code.node)
    return signature


def _read_signature(run: Run, function: Function, node: Definition) -> Signature:
    evaluate = partial(hints.evaluate, run, function.module, function.scope)
    spec = node.args
    every = (*spec.posonlyargs, *spec.args, spec.vararg, *spec.kwonlyargs, spec.kwarg)
    parameters = {
        argument.arg: evaluate(argument.annotation) for argument in every if argument and argument.annotation
    }
    result = evaluate(getattr(node, "returns", None))
    own_variables = function.method_of.type_variables if function.method_of else ()
    has_shapes = any(
        hints.has_shapes(run, wanted)
        or (isinstance(wanted, Variable) and wanted.may_be_size and wanted.name in own_variables)
        for wanted in (*parameters.values(), result)
    )
    if has_shapes:
        annotated = [(one.annotation, parameters[one.arg]) for one in every if one and one.annotation]
        unbound_names.report(run, function, [*annotated, (getattr(node, "returns", node), result)])
    return Signature(parameters, result, has_shapes)


def overloads_of(run: Run, function: Function) -> list[Signature]:
    """The signatures of a stub's function, where several stand in a row under its name."""
    code, stub = function.code, function.module.stub
    if function.method_of:
        statements = getattr(function.method_of.node, "body", [])
    else:
        _, statements = (stub and stub.lookup(code.name)) or (None, [])
    nodes = [node for node in statements if isinstance(node, ast.FunctionDef) and node.name == code.name]
    return [_read_signature(run, function, node) for node in nodes] if len(nodes) > 1 else []


def optional_names(signature: Signature, function: Function) -> set[str]:
    """The jaxtyping names that only optional parameters have."""
    optional, required = set[str](), set[str]()
    for parameter, wanted in signature.parameters.items():
        may_be_none = None in (
            *type_values.members_of_union(wanted),
            function.defaults.get(parameter, ...),
        )
        for shaped in type_values.shaped_parts(wanted):
            names = {axis.name for axis in shaped.pattern.axes if isinstance(axis, Named)}
            (optional if may_be_none and not shaped.uses_type_variables else required).update(names)
    return optional - required
