"""Checks a call's arguments and results against the function's signature.

The arguments bind the signature's names, and those bindings are the call's `Contract`. The body is followed
all the same, and each result is checked under them. Where the body cannot be followed, or has a fault, the
caller gets the result that the signature promises.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from typed_nn.checker.diagnostics import findings
from typed_nn.checker.evaluator import hooks
from typed_nn.checker.evaluator.annotations import conformance, generics, hints, signatures, symbolic_inputs
from typed_nn.checker.source.parsing import SourceError, parse_expression
from typed_nn.checker.state import flow
from typed_nn.checker.state.frames import Contract, Frame
from typed_nn.checker.state.run import Run
from typed_nn.checker.state.ties import is_name
from typed_nn.checker.values import display, type_values
from typed_nn.checker.values.joining import is_size
from typed_nn.checker.values.objects import (
    Applied,
    Choice,
    Function,
    Instance,
    Module,
    Scope,
    Shaped,
    Signature,
    Value,
    leaves,
)
from typed_nn.checker.values.unknowns import reason_of, size_of
from typed_nn.rules.matching import RESULT, Bindings, mismatch
from typed_nn.rules.needs import Fault, Violation
from typed_nn.rules.values import Tensor, Unknown
from typed_nn.shapes.patterns import Pattern
from typed_nn.shapes.sizes import Dim, unknown_size


def _fitting_overload(run: Run, frame: Frame, signature: Signature) -> Signature:
    """Only shapes tell overloads apart here, so where several fit, the result is unknown."""
    assert frame.function
    variables, path, fitting = frame.scope.store, run.path.condition, []
    for overload in signatures.overloads_of(run, frame.function):
        bindings = bindings_for(run, frame.function, dict(variables), frame.receiver)
        with suppress(Violation), checking_result(run, False):
            conformance.check(run, _claims(frame, overload), bindings)
            fitting.append(overload)
        run.path.condition = path
    if len(fitting) == 1 and fitting[0].parameters.keys() <= variables.keys():
        return fitting[0]
    return Signature({}, Unknown(), True) if fitting else signature


def bindings_for(run: Run, function: Function, variables: dict[Value, Value], receiver: Value) -> Bindings:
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
        expression = parse_expression(text)
    except SourceError:
        return unknown_size(axis=False)
    # The text has no place in the file, so nothing may be recorded for it.
    recorder, checked, run.recorder, run.diagnostics.checked = (
        run.recorder,
        run.diagnostics.checked,
        None,
        None,
    )
    try:
        value = hints.evaluate(run, module, scope, expression)
    finally:
        run.recorder, run.diagnostics.checked = recorder, checked
    return value + 0 if is_size(value) else size_of(value)


def remember_type_arguments(run: Run, function: Function, receiver: Value, bindings: Bindings) -> None:
    cls = function.method_of
    if function.code.name == "__init__" and cls and cls.type_variables and isinstance(receiver, Instance):
        generics.remember(run, receiver, cls, bindings)


def _claims(frame: Frame, signature: Signature) -> list[tuple[str, Value, Value]]:
    assert frame.function
    code, claims = frame.function.code, []
    for name, wanted in signature.parameters.items():
        if name == code.parameters.vararg:
            wanted = type_values.applied(list, (wanted,))
        elif name == code.parameters.kwarg:
            wanted = type_values.applied(dict, (str, wanted))
        claims.append((name, wanted, frame.scope.store.get(name)))
    return claims


def check_arguments(run: Run, frame: Frame, signature: Signature) -> Contract:
    assert frame.function
    if frame.module.stub:
        signature = _fitting_overload(run, frame, signature)
    variables, claims = frame.scope.store, _claims(frame, signature)
    contract = Contract(
        signature, bindings_for(run, frame.function, dict(variables), frame.receiver), run.diagnostics.faults
    )
    try:
        conformance.check(run, claims, contract.bindings)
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
    return symbolic_inputs.InputBuilder(run, contract.bindings.copy()).make(contract.signature.result, "")


@contextmanager
def checking_result(run: Run, is_being_proved: bool) -> Iterator[None]:
    """A callee's own promise is judged where it is under check, so here only the impossible counts."""
    judge, facts = run.judge, run.path.facts
    mode, required = judge.mode, len(judge.requirements)
    judge.mode = "result" if is_being_proved else "any"
    try:
        yield
    finally:
        judge.mode = mode
        if not is_being_proved:
            run.path.facts = facts
            del judge.requirements[required:]


def _checked(run: Run, contract: Contract, wanted: Value, value: Value) -> Value:
    if not hints.has_shapes(run, wanted):
        return value
    value = flow.resolve(run, value)
    if type(value) is Choice:
        # A sum that starts at 0 is a tensor after the loop, unless there was nothing to add.
        sums = [leaf for leaf in leaves(value) if not isinstance(leaf, (int, float))]
        if not isinstance(wanted, Shaped) or len(sums) != 1:
            return flow.each(run, value, partial(_checked, run, contract, wanted))
        value = sums[0]
    bindings, unchecked = contract.bindings.copy(), run.judge.unchecked
    # After a fault in the body, its result says nothing new. A proof goes on past one that is not reported.
    if run.diagnostics.faults > contract.faults and (_has_finding(run) or not contract.is_being_proved):
        if not contract.is_being_proved:
            hooks.annotated_call_failed(run)
        return symbolic_inputs.InputBuilder(run, bindings).make(wanted, "")
    try:
        with checking_result(run, contract.is_being_proved):
            if contract.is_being_proved and _is_written_none(run, wanted):
                raise Violation(Fault(mismatch(RESULT, _promised(wanted), display.show(value) or None)))
            pairs = conformance.check(run, [(RESULT, wanted, value)], bindings)
    except Violation as violation:
        if contract.is_being_proved:
            # Where the path is too doubtful for a finding, this is what is left.
            _report_unproved(run, violation.fault.text.replace("returns", "may return", 1))
        _break_promise(run, contract, violation)
        return symbolic_inputs.InputBuilder(run, contract.bindings.copy()).make(wanted, "")
    if not contract.is_being_proved:
        return conformance.refined(run, wanted, value, bindings)
    notes = [note for _, pattern, tensor in pairs for note in _other_dtypes(contract, pattern, tensor)][:1]
    if notes or run.judge.unchecked > unchecked:
        shown = "None" if value is None else display.show(value) or "an unknown value"
        notes += [f"the shape was lost: {why}"] if (why := reason_of(value).text) else []
        _report_unproved(run, f"returns {shown}, which is not proved to be {_promised(wanted)}", *notes)
    return conformance.refined(run, wanted, value, bindings)


def _other_dtypes(contract: Contract, promised: Pattern, value: Tensor) -> Iterator[str]:
    """Element types that a parameter lets in and the result rules out. One that was only lost is let be."""
    for name, wanted in contract.signature.parameters.items():
        for allowed in (shaped.pattern.dtype for shaped in type_values.shaped_parts(wanted)):
            others = (allowed.names & value.dtype.names) - promised.dtype.names
            if others and allowed.may_be(promised.dtype):
                yield f"`{name}` may hold {max(others)}"


def _has_finding(run: Run) -> bool:
    return any(one.is_fault for one in run.diagnostics.candidates)


def _is_written_none(run: Run, wanted: Value) -> bool:
    """Whether a `return` spells None for a tensor. A variable may be set in a way that is not seen."""

    def spells_none(node: ast.expr | None, wanted: Value) -> bool:
        if isinstance(node, ast.Tuple) and isinstance(wanted, Applied) and wanted.origin is tuple:
            return len(node.elts) == len(wanted.args) and any(map(spells_none, node.elts, wanted.args))
        is_none = node is None or (isinstance(node, ast.Constant) and node.value is None)
        return is_none and conformance.needs_tensors(wanted)

    return isinstance(run.frame.node, ast.Return) and spells_none(run.frame.node.value, wanted)


def _promised(wanted: Value) -> str:
    return ", ".join(str(shaped.pattern) for shaped in type_values.shaped_parts(wanted)) or "as annotated"


def _break_promise(run: Run, contract: Contract, violation: Violation) -> None:
    findings.fail(run, violation, findings.function_name(run))
    contract.faults = run.diagnostics.faults
    run.judge.broken_promises += 1


def _report_unproved(run: Run, text: str, *notes: str) -> None:
    if found := findings.place(run, Fault(text, (), notes, "shape-unknown"), findings.function_name(run)):
        run.diagnostics.candidates.append(found)


def check_result(run: Run, contract: Contract, value: Value) -> Value:
    return _checked(run, contract, contract.signature.result, value)


def check_end(run: Run, frame: Frame, is_all_followed: bool) -> None:
    """A path gets to the end of the function under proof, and so returns None."""
    assert frame.contract and frame.function and frame.returns
    code, wanted = frame.function.code, frame.contract.signature.result
    if frame.yields or not conformance.needs_tensors(wanted) or _has_finding(run):
        return
    frame.node = getattr(code.node, "returns", None) or code.node
    text = f"may end without a return, and so give None, not {_promised(wanted)}"
    _report_unproved(run, text)
    # `if self.kernel == 3: ... elif self.kernel == 5: ...` may cover all the settings that are in use.
    tests = set(run.path.facts.claims).difference(frame.returns.facts.claims, run.judge.requirements)
    is_for_any_setting = all(is_name(symbol) for test in tests for symbol in test.symbols)
    has_body = any(not isinstance(statement, ast.Pass) for statement in code.body)
    if is_all_followed and is_for_any_setting and has_body and not run.path.doubt:
        _break_promise(
            run, frame.contract, Violation(Fault(text.replace("may end", "ends").replace("give", "gives")))
        )


def check_yield(run: Run, contract: Contract, value: Value) -> Value:
    wanted = contract.signature.result
    if isinstance(wanted, Applied) and wanted.origin == "Iterator":
        return _checked(run, contract, wanted.args[0], value)
    return value
