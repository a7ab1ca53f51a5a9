"""Calls: which kind of thing is called, and following a function into its body.

Calls are inlined: the body runs anew on each call's own arguments, in a new frame. One that `call_policy`
passes over, or that runs out of its steps, is undone, and havocs its arguments instead.
"""

from __future__ import annotations

import ast

from typed_nn.checker import limits
from typed_nn.checker.evaluator import registry
from typed_nn.checker.evaluator.annotations import contracts, declarations, signatures
from typed_nn.checker.evaluator.calls import (
    arguments,
    call_memory,
    call_policy,
    constructor_cache,
    havoc,
    instances,
    tensor_calls,
)
from typed_nn.checker.evaluator.operations import attributes
from typed_nn.checker.evaluator.syntax import expressions, statements
from typed_nn.checker.limits import Policy
from typed_nn.checker.source.function_code import Code
from typed_nn.checker.source.parameters import Parameters
from typed_nn.checker.state import flow, raising
from typed_nn.checker.state.budget import OutOfSteps
from typed_nn.checker.state.frames import Frame
from typed_nn.checker.state.join_points import DEAD, JoinPoint
from typed_nn.checker.state.path import OPAQUE, PathEnded
from typed_nn.checker.state.recorder import Recorder
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import (
    MISSING,
    OPEN,
    Applied,
    Bound,
    Choice,
    Class,
    Descriptor,
    Function,
    Instance,
    Keywords,
    Native,
    Scope,
    Value,
    by_name,
)
from typed_nn.checker.values.operators import Operator
from typed_nn.checker.values.tuples import has_many
from typed_nn.checker.values.unknowns import Deferred
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Unknown
from typed_nn.shapes.dtypes import DType


class Executed(set[Code]):
    """The functions whose bodies have run."""

    is_incidental = True


def call(run: Run, function: Value, args: list[Value], kwargs: Keywords) -> Value:
    run.budget.steps += 1
    if type(function) is Bound:
        args, function = [function.receiver, *args], function.function
    if type(function) is Function:
        return follow(run, function, args, kwargs)
    if type(function) is Operator:
        return tensor_calls.apply(run, function, args, kwargs)
    if type(function) is Native:
        return (_try_native if run.handlers else _call_native)(run, function, args, kwargs)
    if type(function) is Class:
        return _construct(run, function, args, kwargs)
    if type(function) is Instance and (method := function.cls.find("__call__")) is not MISSING:
        return call(run, attributes.bind(run, method, function, function.cls), args, kwargs)
    if type(function) is Bound:
        return call(run, function, args, kwargs)
    if type(function) is Descriptor and function.kind == "staticmethod":
        return call(run, function.function, args, kwargs)
    if type(function) is Choice:
        scenario = run.judge.scenario
        always = bool(scenario and scenario.is_forward and not run.path.arms)
        return flow.each(run, function, lambda one: call(run, one, args, kwargs), always=always)
    if isinstance(function, type) and function in registry.CONSTRUCTORS:
        return _try_native(run, registry.CONSTRUCTORS[function], args, kwargs)
    if isinstance(function, type):
        return (
            function
            if issubclass(function, BaseException)
            else run.unknown(Cause.NO_RULE, f"no rule for `{function.__name__}`")
        )
    if type(function) is Applied:
        return declarations.construct_applied(run, function, args, kwargs)
    if type(function) is DType and len(args) == 1:
        return call(run, registry.KNOWN["dtype.__call__"], [function, *args], {})
    if function is None:
        raising.throw(run, TypeError)
    return havoc.call(run, function, [function, *args] if type(function) is Instance else args, kwargs)


def _construct(run: Run, cls: Class, args: list[Value], kwargs: Keywords) -> Value:
    if cls.is_layer and cls.module.stub:
        return constructor_cache.construct(run, cls, args, kwargs)
    if cls.is_layer and not call_policy.is_worth_building(run, cls):
        return havoc.call(
            run, cls, args, kwargs, run.reason(Cause.LIMIT, f"whether a `{cls.name}` is built is not known")
        )
    return instances.construct(run, cls, args, kwargs)


def call_method(run: Run, receiver: Value, name: str, *args: Value) -> Value:
    if isinstance(receiver, Instance) and receiver.cls.find(name) is MISSING:
        return run.unknown(Cause.UNRESOLVED, f"`{receiver.cls.name}.{name}` is not known")
    return call(run, attributes.get(run, receiver, name), list(args), {})


def _try_native(run: Run, native: Native, args: list[Value], kwargs: Keywords) -> Value:
    """One that Python would refuse, such as `int("a")`, gives an unknown, so the result counts too."""
    raising.note_operands(run, *(() if native.binds else args))
    result = _call_native(run, native, args, kwargs)
    if not isinstance(result, Deferred):
        raising.note_operands(run, result)
    return result


def _call_native(run: Run, native: Native, args: list[Value], kwargs: Keywords) -> Value:
    if native.raw:
        return native.action(run, args, kwargs)
    if Choice in map(type, args):
        args = [flow.resolve(run, value) for value in args]
    if args and type(args[0]) is Choice:
        return flow.each(run, args[0], lambda one: _call_native(run, native, [one, *args[1:]], kwargs))
    if has_many(args) or OPEN in kwargs or not _accepts(native, args, kwargs):
        return havoc.call(
            run,
            native,
            args,
            kwargs,
            run.reason(Cause.NOT_FOLLOWED, f"the arguments of `{native.name}` are not understood"),
        )
    return native.action(run, *args, **by_name(kwargs)) if kwargs else native.action(run, *args)


def _accepts(native: Native, args: list[Value], kwargs: Keywords) -> bool:
    parameters = native.parameters = native.parameters or Parameters.of_function(native.action)
    if len(args) + 1 == len(parameters.positional) and not kwargs:
        return True
    bound = parameters.bind([None, *args], kwargs)  # The first argument is the run.
    return bound is not None and parameters.are_given(bound[0])


def _consequence(run: Run, function: Function, args: list[Value]) -> Unknown | None:
    """Outside the file under check, what is computed from a fault's result could only repeat the finding."""
    if run.diagnostics.checked in (function.module, run.frame.module):
        return None
    return next((one for one in args if type(one) is Unknown and one.reason.cause is Cause.REPORTED), None)


def _follow_within(
    run: Run, policy: Policy, function: Function, args: list[Value], kwargs: Keywords
) -> Value:
    start = JoinPoint(run)
    try:
        with run.budget.limited_call(policy):
            try:
                return follow(run, function, args, kwargs)
            finally:
                if run.budget.is_used_up and not function.module.installed:
                    run.stack[0].module.needs_run = True
    except OutOfSteps:
        start.abandon()
    reason = run.reason(Cause.LIMIT, f"the budget of steps ran out in `{function.code.name}`")
    return havoc.call(run, function, args, kwargs, reason)


def follow(run: Run, function: Function, args: list[Value], kwargs: Keywords) -> Value:
    if policy := call_policy.policy_for(run, function, args):
        return _follow_within(run, policy, function, args, kwargs)
    if run.diagnostics.faults and (lost := _consequence(run, function, args)):
        return lost
    if function.module.stub:
        if function.code.does_nothing:
            return None
        if (formula := function.code.formula) and (
            value := _formula(run, function, formula, args, kwargs)
        ) is not MISSING:
            return value
    variables = arguments.bind(run, function, args, kwargs)
    if variables is None:
        if len(run.stack) == 1:
            run.diagnostics.refused = function.qualified_name
        reason = run.reason(Cause.RAISES, f"the arguments do not suit `{function.code.name}`")
        return havoc.call(run, function, args, kwargs, reason)
    frame = Frame(function.module, Scope(run.heap, variables, function.scope), function)
    frame.receiver = args[0] if args else None
    signature = signatures.signature_of(run, function)
    if signature.has_shapes:
        frame.contract = contracts.check_arguments(run, frame, signature)
        if frame.contract.broken:
            return contracts.promised_result(run, frame.contract)
    code = function.code
    if code.is_placeholder or (frame.contract and run.recorder and not run.recorder.trusts(function)):
        return _result_without_body(run, frame, function)
    if limit := call_policy.why_not(run, function, args, kwargs):
        lost = havoc.call(run, function, args, kwargs, run.reason(Cause.LIMIT, limit))
        return contracts.promised_result(run, frame.contract) if frame.contract else lost
    if run.reads is not None and not function.module.stub:
        run.reads.append((function, None))
    result = run_body(run, frame) if function.module.stub else call_memory.run_body(run, frame)
    if result is not DEAD:
        return result
    return _always_raises(run, code)


def _formula(run: Run, function: Function, formula: ast.expr, args: list[Value], kwargs: Keywords) -> Value:
    """A stub's `forward` is mostly one `return`, with no join point. MISSING unless the call is plain."""
    names = function.code.parameters.names
    if kwargs or len(args) != len(names) or has_many(args) or len(run.stack) > limits.CALL_DEPTH:
        return MISSING
    frame = Frame(
        function.module, Scope(run.heap, dict(zip(names, args, strict=True)), function.scope), function
    )
    frame.receiver = args[0]
    run.budget.spend()
    run.push(frame)
    try:
        return expressions.evaluate(run, formula)
    except PathEnded:
        pass
    finally:
        run.pop()
        frame.scope.closed = not frame.scope.captured
    return _always_raises(run, function.code)


def _always_raises(run: Run, code: Code) -> Unknown:
    if run.path.forks:
        raise PathEnded
    run.diagnostics.raised.append(run.progress)
    # With no other path to take, a call that always raises more likely shows something that was not followed.
    run.diagnostics.gaps += 1
    return run.unknown(Cause.RAISES, f"`{code.name}` always raises here")


def _result_without_body(run: Run, frame: Frame, function: Function) -> Value:
    if frame.contract:
        return contracts.promised_result(run, frame.contract)
    if signatures.signature_of(run, function).result is None:
        return None
    run.diagnostics.gaps += 1
    return run.unknown(Cause.NO_RULE, f"`{function.code.name}` has no body or rule")


def run_body(run: Run, frame: Frame) -> Value:
    """The joined results of a function whose variables are bound, or DEAD if it never returns."""
    assert frame.function
    code = frame.function.code
    if code.is_generator:
        frame.yields = run.new_list((), "iterator")
    returns = frame.returns = JoinPoint(run, forks=False)
    run.push(frame)
    if frame.recorder:
        _note_entry(run, frame, frame.recorder, code)
    if run.recorder and not frame.module.stub:
        run.state(Executed).add(code)
    gaps = run.diagnostics.gaps
    try:
        completed = statements.execute(run, code.body)
        if completed and frame.is_under_proof:
            contracts.check_end(run, frame, is_all_followed=run.diagnostics.gaps == gaps)
    except PathEnded:
        completed = False
    finally:
        run.pop()
    frame.scope.closed = not frame.scope.captured
    result = returns.close(None if completed else DEAD)
    return frame.yields or result


def _note_entry(run: Run, frame: Frame, recorder: Recorder, code: Code) -> None:
    if run.path.doubt != OPAQUE:
        recorder.called.add(code.node)
    spec = code.node.args
    for argument in (*spec.posonlyargs, *spec.args, *spec.kwonlyargs) if recorder.observing else ():
        frame.observe(argument, "parameter", frame.scope.store.get(argument.arg))
