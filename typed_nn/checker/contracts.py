"""What a function's annotations promise: checked of its arguments, its results and its variables."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

from typed_nn.checker import (
    calls,
    conformance,
    display,
    findings,
    flow,
    generics,
    hints,
    loose_names,
    samples,
    type_values,
)
from typed_nn.checker.arguments import Definition
from typed_nn.checker.heap import Value
from typed_nn.checker.joining import is_size
from typed_nn.checker.objects import TYPE_ARGUMENTS, Choice, Class, Function, Instance, Module, Scope, leaves
from typed_nn.checker.run import Frame, Run
from typed_nn.checker.sources import SourceError, parse
from typed_nn.checker.type_values import Applied, Shaped, Variable
from typed_nn.rules.matching import RESULT, Bindings
from typed_nn.rules.needs import Fault, Violation
from typed_nn.rules.values import Tensor, Unknown
from typed_nn.shapes.patterns import Named
from typed_nn.shapes.sizes import Dim, unknown_size


class Signature(NamedTuple):
    parameters: dict[str, Value]
    result: Value
    has_shapes: bool

    def optional_names(self, function: Function) -> set[str]:
        """The jaxtyping names that only optional parameters have."""
        optional, required = set[str](), set[str]()
        for parameter, wanted in self.parameters.items():
            may_be_none = None in (
                *type_values.members_of_union(wanted),
                function.defaults.get(parameter, ...),
            )
            for shaped in type_values.shaped_parts(wanted):
                names = {axis.name for axis in shaped.pattern.axes if isinstance(axis, Named)}
                (optional if may_be_none and not shaped.uses_type_variables else required).update(names)
        return optional - required


_UNANNOTATED = Signature({}, Unknown(), False)


class Contract:
    """One call's bindings. The function that `is_under_check` is held to its promise for all sizes."""

    __slots__ = ("bindings", "broken", "failures", "is_under_check", "signature")

    def __init__(self, run: Run, signature: Signature, bindings: Bindings) -> None:
        self.signature = signature
        self.bindings = bindings
        self.failures = run.failures
        self.broken = False
        self.is_under_check = False


def signature_of(run: Run, function: Function) -> Signature:
    """The types of a function that may have shapes in them. Those of other functions are not read."""
    code = function.code
    if code.signature is None:
        module = function.module
        code.signature = _UNANNOTATED
        if module.may_have_shapes and (not module.stub or code.is_placeholder):
            code.signature = _read_signature(run, function, code.node)
    return code.signature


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
        loose_names.report(run, function, [*annotated, (getattr(node, "returns", node), result)])
    return Signature(parameters, result, has_shapes)


def _overloads(run: Run, function: Function) -> list[Signature]:
    """The signatures of a stub's function, where several stand in a row under its name."""
    code, stub = function.code, function.module.stub
    if function.method_of:
        statements = function.method_of.node.body
    else:
        _, statements = (stub and stub.lookup(code.name)) or (None, [])
    nodes = [node for node in statements if isinstance(node, ast.FunctionDef) and node.name == code.name]
    return [_read_signature(run, function, node) for node in nodes] if len(nodes) > 1 else []


def _fitting_overload(run: Run, frame: Frame, signature: Signature) -> Signature:
    """Only shapes tell overloads apart here, so where several fit, the result is unknown."""
    assert frame.function
    variables, path, fitting = frame.scope.store, run.path, []
    for overload in _overloads(run, frame.function):
        bindings = bindings_for(run, frame.function, dict(variables), frame.receiver)
        with suppress(Violation), _holding_result(run, False):
            conformance.hold(run, _claims(frame, overload), bindings)
            fitting.append(overload)
        run.path = path
    if len(fitting) == 1 and fitting[0].parameters.keys() <= variables.keys():
        return fitting[0]
    return Signature({}, Unknown(), True) if fitting else signature


def bindings_for(run: Run, function: Function, variables: dict[Any, Value], receiver: Value) -> Bindings:
    """Fresh bindings, with the instance's type variables, in which `{name}` reads from `variables`."""
    bindings = Bindings(partial(_braced, run, function.module, Scope(run.heap, variables, function.scope)))
    cls = function.method_of
    if cls and cls.type_variables and isinstance(receiver, Instance):
        bindings.sizes = generics.sizes_of(run, receiver, cls)
        bindings.sources = dict.fromkeys(bindings.sizes, "the constructor")
    return bindings


def _braced(run: Run, module: Module, scope: Scope, text: str) -> Dim:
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


def _claims(frame: Frame, signature: Signature) -> list[tuple[str, Value, Value]]:
    assert frame.function
    code, claims = frame.function.code, []
    for name, wanted in signature.parameters.items():
        if name == code.vararg:
            wanted = Applied(list, (wanted,))
        elif name == code.kwarg:
            wanted = Applied(dict, (str, wanted))
        claims.append((name, wanted, frame.scope.store.get(name)))
    return claims


def hold_arguments(run: Run, frame: Frame, signature: Signature) -> Contract:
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
def _holding_result(run: Run, is_under_check: bool) -> Iterator[None]:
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
        with _holding_result(run, contract.is_under_check):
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


def frame_bindings(run: Run) -> Bindings:
    frame = run.frame
    if frame.contract:
        return frame.contract.bindings.copy()
    if frame.function:
        return bindings_for(run, frame.function, dict(frame.scope.store), frame.receiver)
    return Bindings(partial(_braced, run, frame.module, frame.scope))


def hold_value(run: Run, what: str, wanted: Value, value: Value, *, is_claim: bool = True) -> Value:
    """Hold a value to a type that stands in a body. One that is no claim is checked at run time instead."""
    contract = run.frame.contract
    is_under_check = is_claim and bool(contract and contract.is_under_check)
    return _held_value(run, what, wanted, value, frame_bindings(run), is_under_check)


def _held_value(
    run: Run, what: str, wanted: Value, value: Value, bindings: Bindings, is_under_check: bool
) -> Value:
    try:
        with _holding_result(run, is_under_check):
            conformance.hold(run, [(RESULT, wanted, value)], bindings)
    except Violation as violation:
        text = violation.fault.text.replace("returns", "is", 1)
        return findings.fail(run, type(violation)(violation.fault._replace(text=text)), what)
    return conformance.refined(run, wanted, value, bindings)


def cast(run: Run, wanted: Value, value: Value) -> Value:
    """The user's word is taken."""
    if not hints.has_shapes(run, wanted):
        return value
    return samples.Sampler(run, frame_bindings(run)).make(wanted, "")


def hold_variable(run: Run, node: ast.AnnAssign, value: Value) -> Value:
    frame = run.frame
    if frame.module.stub or not frame.module.may_have_shapes or frame.scope.is_class_body:
        return value
    wanted = hints.evaluate(run, frame.module, frame.scope, node.annotation)
    if not hints.has_shapes(run, wanted):
        return value
    frame.node = node
    return hold_value(run, findings.excerpt(node.target).removeprefix("self."), wanted, value)


def hold_fields(run: Run, cls: Any, fields: dict[str, Value], instance: Value = None) -> dict[str, Value]:
    """Hold the arguments of a dataclass or named tuple to its annotations, which share their names."""
    if not cls.module.may_have_shapes or not (cls.type_variables or hints.has_shapes(run, cls)):
        return fields
    types, bindings = hints.declared(run, cls), Bindings()
    try:
        conformance.hold(run, [(name, types.get(name), value) for name, value in fields.items()], bindings)
    except Violation as violation:
        lost = findings.fail(run, violation)
        return dict.fromkeys(fields, lost)
    if isinstance(instance, Instance):
        run.heap.write(instance, (TYPE_ARGUMENTS, cls), bindings)
    return {
        name: conformance.refined(run, types.get(name), value, bindings) for name, value in fields.items()
    }


def declared_attribute(run: Run, instance: Instance, name: str) -> Value:
    """A value of the attribute's annotated type, if that has shapes; else None."""
    cls = instance.cls
    if not any(name in base.annotations for base in cls.mro):
        return None
    wanted = hints.declared(run, cls).get(name)
    if not hints.has_shapes(run, wanted) or type_values.members_of_union(wanted):
        return None
    owner = next(base for base in cls.mro if name in base.annotations)
    value = samples.Sampler(run, _attribute_bindings(run, instance, owner)).make(wanted, "")
    run.heap.write(instance, name, value)
    return value


def _attribute_bindings(run: Run, instance: Instance, cls: Class) -> Bindings:
    known = instance.store.get((TYPE_ARGUMENTS, cls))
    bindings = known.copy() if isinstance(known, Bindings) else Bindings()
    bindings.sizes |= generics.sizes_of(run, instance, cls)
    bindings.braced = partial(_braced, run, cls.module, Scope(run.heap, {"self": instance}, cls.scope))
    return bindings


def hold_attributes(run: Run, instance: Instance) -> None:
    """Hold what a constructor has set to the annotations in its class's body."""
    cls = instance.cls
    if cls.form or not cls.annotations or not cls.module.may_have_shapes:
        return
    types, frame = hints.declared(run, cls), Frame(cls.module, cls.scope)
    run.push(frame)
    try:
        for name, annotation in cls.annotations.items():
            value = flow.settle(run, instance.store.get(name))
            # An empty tensor holds the place of one that comes later.
            if not hints.has_shapes(run, types[name]) or (isinstance(value, Tensor) and 0 in value.shape):
                continue
            frame.node, failures = annotation, run.failures
            held = _held_value(run, name, types[name], value, _attribute_bindings(run, instance, cls), True)
            if run.failures > failures:
                run.heap.write(instance, name, held)
    finally:
        run.pop()


def construct_applied(run: Run, wanted: Applied, args: list[Value], kwargs: dict[Any, Value]) -> Value:
    """`Linear[784, 10](784, 10)`."""
    instance = calls.call(run, wanted.origin, args, kwargs)
    if isinstance(instance, Instance):
        hold_value(run, f"this {instance.cls.name}", wanted, instance, is_claim=False)
    return instance
