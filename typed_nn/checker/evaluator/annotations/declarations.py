"""Types that stand outside signatures: on variables, fields and attributes, and in casts."""

from __future__ import annotations

import ast
from functools import partial

from typed_nn.checker.diagnostics import findings
from typed_nn.checker.evaluator.annotations import conformance, contracts, generics, hints, symbolic_inputs
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.source.excerpts import excerpt
from typed_nn.checker.state import flow
from typed_nn.checker.state.frames import Frame
from typed_nn.checker.state.run import Run
from typed_nn.checker.values import type_values
from typed_nn.checker.values.objects import (
    TYPE_ARGUMENTS,
    Applied,
    Class,
    ClassBody,
    Instance,
    Keywords,
    Scope,
    Value,
)
from typed_nn.rules.matching import RESULT, Bindings
from typed_nn.rules.needs import Violation
from typed_nn.rules.values import Tensor


def frame_bindings(run: Run) -> Bindings:
    frame = run.frame
    if frame.contract:
        return frame.contract.bindings.copy()
    if frame.function:
        return contracts.bindings_for(run, frame.function, dict(frame.scope.store), frame.receiver)
    return Bindings(partial(contracts.braced_size, run, frame.module, frame.scope))


def check_value(run: Run, what: str, wanted: Value, value: Value, *, is_claim: bool = True) -> Value:
    """Check a value against a type that stands in a body. One that is no claim is left to run time."""
    contract = run.frame.contract
    is_being_proved = is_claim and bool(contract and contract.is_being_proved)
    return _checked_value(run, what, wanted, value, frame_bindings(run), is_being_proved)


def _checked_value(
    run: Run, what: str, wanted: Value, value: Value, bindings: Bindings, is_being_proved: bool
) -> Value:
    try:
        with contracts.checking_result(run, is_being_proved):
            conformance.check(run, [(RESULT, wanted, value)], bindings)
    except Violation as violation:
        text = violation.fault.text.replace("returns", "is", 1)
        return findings.fail(run, type(violation)(violation.fault._replace(text=text)), what)
    return conformance.refined(run, wanted, value, bindings)


def cast(run: Run, wanted: Value, value: Value) -> Value:
    """The user's word is taken."""
    if not hints.has_shapes(run, wanted):
        return value
    return symbolic_inputs.InputBuilder(run, frame_bindings(run)).make(wanted, "")


def check_variable(run: Run, node: ast.AnnAssign, value: Value) -> Value:
    frame = run.frame
    if frame.module.stub or not frame.module.may_have_shapes or type(frame.scope) is ClassBody:
        return value
    wanted = hints.evaluate(run, frame.module, frame.scope, node.annotation)
    if not hints.has_shapes(run, wanted):
        return value
    frame.node = node
    return check_value(run, excerpt(node.target).removeprefix("self."), wanted, value)


def check_fields(run: Run, cls: Class, fields: dict[str, Value], instance: Value = None) -> dict[str, Value]:
    """Check the arguments of a dataclass or named tuple against its annotations, which share their names."""
    if not cls.module.may_have_shapes or not (cls.type_variables or hints.has_shapes(run, cls)):
        return fields
    types, bindings = hints.declared(run, cls), Bindings()
    try:
        conformance.check(run, [(name, types.get(name), value) for name, value in fields.items()], bindings)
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
    value = symbolic_inputs.InputBuilder(run, _attribute_bindings(run, instance, owner)).make(wanted, "")
    run.heap.write(instance, name, value)
    return value


def _attribute_bindings(run: Run, instance: Instance, cls: Class) -> Bindings:
    known = instance.store.get((TYPE_ARGUMENTS, cls))
    bindings = known.copy() if isinstance(known, Bindings) else Bindings()
    bindings.sizes |= generics.sizes_of(run, instance, cls)
    bindings.braced = partial(
        contracts.braced_size, run, cls.module, Scope(run.heap, {"self": instance}, cls.scope)
    )
    return bindings


def check_attributes(run: Run, instance: Instance) -> None:
    """Check what a constructor has set against the annotations in its class's body."""
    cls = instance.cls
    if cls.form or not cls.annotations or not cls.module.may_have_shapes:
        return
    types, frame = hints.declared(run, cls), Frame(cls.module, cls.scope)
    run.push(frame)
    try:
        for name, annotation in cls.annotations.items():
            value = flow.collapse(run, instance.store.get(name))
            # An empty tensor holds the place of one that comes later.
            if not hints.has_shapes(run, types[name]) or (isinstance(value, Tensor) and 0 in value.shape):
                continue
            frame.node, failures = annotation, run.diagnostics.faults
            held = _checked_value(
                run, name, types[name], value, _attribute_bindings(run, instance, cls), True
            )
            if run.diagnostics.faults > failures:
                run.heap.write(instance, name, held)
    finally:
        run.pop()


def construct_applied(run: Run, wanted: Applied, args: list[Value], kwargs: Keywords) -> Value:
    """`Linear[784, 10](784, 10)`."""
    instance = calls.call(run, wanted.origin, args, kwargs)
    if isinstance(instance, Instance):
        check_value(run, f"this {instance.cls.name}", wanted, instance, is_claim=False)
    return instance
