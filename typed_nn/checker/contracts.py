"""Holds a call's arguments and results to what the function's signature promises."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from typed_nn.checker import (
    conformance,
    display,
    findings,
    flow,
    generics,
    hints,
    samples,
    signatures,
    type_values,
)
from typed_nn.checker.heap import Value
from typed_nn.checker.joining import is_size
from typed_nn.checker.objects import Choice, Function, Instance, Module, Scope, leaves
from typed_nn.checker.parsing import SourceError, parse
from typed_nn.checker.run import Frame, Run
from typed_nn.checker.type_values import Applied, Shaped
from typed_nn.rules.matching import RESULT, Bindings
from typed_nn.rules.needs import Fault, Violation
from typed_nn.rules.values import Unknown
from typed_nn.shapes.sizes import Dim, unknown_size


class Contract:
    """One call's bindings. The function that `is_under_check` is held to its promise for all sizes."""

    __slots__ = ("bindings", "broken", "failures", "is_under_check", "signature")

    def __init__(self, run: Run, signature: signatures.Signature, bindings: Bindings) -> None:
        self.signature = signature
        self.bindings = bindings
        self.failures = run.failures
        self.broken = False
        self.is_under_check = False


def _fitting_overload(run: Run, frame: Frame, signature: signatures.Signature) -> signatures.Signature:
    """Only shapes tell overloads apart here, so where several fit, the result is unknown."""
    assert frame.function
    variables, path, fitting = frame.scope.store, run.path, []
    for overload in signatures.overloads_of(run, frame.function):
        bindings = bindings_for(run, frame.function, dict(variables), frame.receiver)
        with suppress(Violation), holding_result(run, False):
            conformance.hold(run, _claims(frame, overload), bindings)
            fitting.append(overload)
        run.path = path
    if len(fitting) == 1 and fitting[0].parameters.keys() <= variables.keys():
        return fitting[0]
    return signatures.Signature({}, Unknown(), True) if fitting else signature


def bindings_for(run: Run, function: Function, variables: dict[Any, Value], receiver: Value) -> Bindings:
    """Fresh bindings, with the instance's type variables, in which `{name}` reads from `variables`."""
    bindings = Bindings(
        partial(braced_size, run, function.module, Scope(run.heap, variables, function.scope))
    )
    cls = function.method_of
    if cls and cls.type_variables and isinstance(receiver, Instance):
        bindings.sizes = generics.sizes_of(run, receiver, cls)
        bindings.sources = dict.fromkeys(bindings.sizes, "the constructor")
    return bindings


def braced_size(run: Run, module: Module, scope: Scope, text: str) -> Dim:
    try:
        (statement,) = parse(f"({text})").body
    except (SourceError, ValueError):
        return unknown_size(axis=False)
    assert isinstance(statement, ast.Expr)
    # The text has no place in the file, so nothing may be recorded for it.
    recorder, watched, run.recorder, run.watched = run.recorder, run.watched, None, None
    try:
        value = hints.evaluate(run, module, scope, statement.value)
    finally:
        run.recorder, run.watched = recorder, watched
    size: Dim = value + 0 if is_size(value) else value.size if isinstance(value, Unknown) else unknown_size()
    return size


def remember_type_arguments(run: Run, function: Function, receiver: Value, bindings: Bindings) -> None:
    cls = function.method_of
    if function.code.name == "__init__" and cls and cls.type_variables and isinstance(receiver, Instance):
        generics.remember(run, receiver, cls, bindings)


def _claims(frame: Frame, signature: signatures.Signature) -> list[tuple[str, Value, Value]]:
    assert frame.function
    code, claims = frame.function.code, []
    for name, wanted in signature.parameters.items():
        if name == code.vararg:
            wanted = Applied(list, (wanted,))
        elif name == code.kwarg:
            wanted = Applied(dict, (str, wanted))
        claims.append((name, wanted, frame.scope.store.get(name)))
    return claims


def hold_arguments(run: Run, frame: Frame, signature: signatures.Signature) -> Contract:
    assert frame.function
    if frame.module.stub:
        signature = _fitting_overload(run, frame, signature)
    variables, claims = frame.scope.store, _claims(frame, signature)
    contract = Contract(run, signature, bindings_for(run, frame.function, dict(variables), frame.receiver))
    try:
        conformance.hold(run, claims, contract.bindings)
    except Violation as violation:
        findings.fail(run, violation, findings.subject_of_call(run, frame))
        contract.bindings = Bindings(contract.bindings.braced)
        contract.broken = True
        return contract
    for name, wanted, value in claims:
        variables[name] = conformance.refined(run, wanted, value, contract.bindings)
    remember_type_arguments(run, frame.function, frame.receiver, contract.bindings)
    return contract


def promised_result(run: Run, contract: Contract) -> Value:
    return samples.Sampler(run, contract.bindings.copy()).make(contract.signature.result, "")


@contextmanager
def holding_result(run: Run, is_under_check: bool) -> Iterator[None]:
    """A callee's own promise is judged where it is under check, so here only the impossible counts."""
    judge, facts = run.judge, run.facts
    stance, required = judge.stance, len(judge.requirements)
    judge.stance = "result" if is_under_check else "any"
    try:
        yield
    finally:
        judge.stance = stance
        if not is_under_check:
            run.facts = facts
            del judge.requirements[required:]


def _held(run: Run, contract: Contract, wanted: Value, value: Value) -> Value:
    if not hints.has_shapes(run, wanted):
        return value
    value = flow.resolve(run, value)
    if type(value) is Choice:
        # A sum that starts at 0 is a tensor after the loop, unless there was nothing to add.
        sums = [leaf for leaf in leaves(value) if not isinstance(leaf, int | float)]
        if not isinstance(wanted, Shaped) or len(sums) != 1:
            return flow.each(run, value, partial(_held, run, contract, wanted))
        value = sums[0]
    bindings, unchecked = contract.bindings.copy(), run.judge.unchecked
    # After a fault in the body, its result says nothing new.
    if run.failures > contract.failures:
        if not contract.is_under_check:
            # Imported here since it starts runs of its own, and so imports this module.
            from typed_nn.checker import refusals

            refusals.explain(run, run.frame)
        return samples.Sampler(run, bindings).make(wanted, "")
    try:
        with holding_result(run, contract.is_under_check):
            conformance.hold(run, [(RESULT, wanted, value)], bindings)
    except Violation as violation:
        findings.fail(run, violation, findings.function_name(run))
        contract.failures = run.failures
        run.judge.broken_promises += 1
        return samples.Sampler(run, contract.bindings.copy()).make(wanted, "")
    if contract.is_under_check and run.judge.unchecked > unchecked:
        _report_unproved(run, wanted, value)
    return conformance.refined(run, wanted, value, bindings)


def _report_unproved(run: Run, wanted: Value, value: Value) -> None:
    shown = display.show(value) or "an unknown value"
    promised = ", ".join(str(shaped.pattern) for shaped in type_values.shaped_parts(wanted))
    text = f"returns {shown}, which is not proved to be {promised or 'as annotated'}"
    notes = (f"the shape was lost: {value.reason}",) if isinstance(value, Unknown) and value.reason else ()
    if found := findings.place(run, Fault(text, (), notes, "shape-unknown"), findings.function_name(run)):
        run.candidates.append(found)


def hold_result(run: Run, contract: Contract, value: Value) -> Value:
    return _held(run, contract, contract.signature.result, value)


def hold_yield(run: Run, contract: Contract, value: Value) -> Value:
    wanted = contract.signature.result
    is_iterator = isinstance(wanted, Applied) and wanted.origin == "Iterator"
    return _held(run, contract, wanted.args[0], value) if is_iterator else value
