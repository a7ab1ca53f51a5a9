"""Calls: which kind of thing is called, and following a function into its body."""

from __future__ import annotations

from typing import Any

from typed_nn.checker import (
    arguments,
    attributes,
    contracts,
    declarations,
    exceptions,
    findings,
    flow,
    following,
    instances,
    layer_memory,
    registry,
    signatures,
    statements,
    tensor_calls,
    type_values,
    unfollowed,
)
from typed_nn.checker.budget import OutOfSteps
from typed_nn.checker.heap import MISSING, OPEN, Value
from typed_nn.checker.join_points import DEAD, JoinPoint
from typed_nn.checker.objects import (
    Bound,
    Choice,
    Class,
    Descriptor,
    Function,
    Instance,
    Native,
    Scope,
    has_many,
)
from typed_nn.checker.operators import Operator
from typed_nn.checker.run import OPAQUE, Frame, PathEnded, Run
from typed_nn.rules.values import Unknown
from typed_nn.shapes.dtypes import DType

_TAKES_MORE_ARGUMENTS, _TAKES_MORE_KEYWORDS = 0x04, 0x08  # Flags of a code object.


def call(run: Run, function: Value, args: list[Value], kwargs: dict[Any, Value]) -> Value:
    run.budget.steps += 1
    kind = type(function)
    if kind is Bound:
        function, args = function.function, [function.receiver, *args]
        kind = type(function)
    if kind is Function:
        return follow(run, function, args, kwargs)
    if kind is Operator:
        return tensor_calls.apply(run, function, args, kwargs)
    if kind is Native:
        return _call_native(run, function, args, kwargs)
    if kind is Class:
        return _construct(run, function, args, kwargs)
    if kind is Instance and (method := function.cls.find("__call__")) is not MISSING:
        return call(run, attributes.bind(run, method, function, function.cls), args, kwargs)
    if kind is Bound or (kind is Descriptor and function.kind == "staticmethod"):
        return call(run, function if kind is Bound else function.function, args, kwargs)
    if kind is Choice:
        return flow.each(run, function, lambda one: call(run, one, args, kwargs))
    if kind is type and function in registry.CONSTRUCTORS:
        return _call_native(run, registry.CONSTRUCTORS[function], args, kwargs)
    if kind is type:
        return (
            function if issubclass(function, BaseException) else Unknown(f"no rule for `{function.__name__}`")
        )
    if kind is type_values.Applied:
        return declarations.construct_applied(run, function, args, kwargs)
    if kind is DType and len(args) == 1:
        return tensor_calls.cast(run, args[0], function)
    if function is None:
        exceptions.throw(run, TypeError)
    return unfollowed.call(run, function, [function, *args] if kind is Instance else args, kwargs)


def _construct(run: Run, cls: Class, args: list[Value], kwargs: dict[Any, Value]) -> Value:
    if cls.is_module and cls.module.stub:
        return layer_memory.construct(run, cls, args, kwargs)
    if cls.is_module and not following.is_worth_building(run, cls):
        return unfollowed.call(run, cls, args, kwargs, f"whether a `{cls.name}` is built is not known")
    return instances.construct(run, cls, args, kwargs)


def call_method(run: Run, receiver: Value, name: str, *args: Value) -> Value:
    if isinstance(receiver, Instance) and receiver.cls.find(name) is MISSING:
        return Unknown(f"`{receiver.cls.name}.{name}` is not known")
    return call(run, attributes.get(run, receiver, name), list(args), {})


def _call_native(run: Run, native: Native, args: list[Value], kwargs: dict[Any, Value]) -> Value:
    if native.raw:
        return native.action(run, args, kwargs)
    if Choice in map(type, args):
        args = [flow.resolve(run, value) for value in args]
    if args and type(args[0]) is Choice:
        return flow.each(run, args[0], lambda one: _call_native(run, native, [one, *args[1:]], kwargs))
    if has_many(args) or OPEN in kwargs or not _accepts(native, len(args), kwargs):
        return unfollowed.call(
            run, native, args, kwargs, f"the arguments of `{native.name}` are not understood"
        )
    return native.action(run, *args, **kwargs)


def _accepts(native: Native, count: int, kwargs: dict[Any, Value]) -> bool:
    code = native.action.__code__
    if count == code.co_argcount - 1 and not kwargs:
        return True
    names = code.co_varnames[1 : code.co_argcount]
    if count > len(names) and not code.co_flags & _TAKES_MORE_ARGUMENTS:
        return False
    required = names[count : len(names) - len(native.action.__defaults__ or ())]
    if not kwargs:
        return not required
    if any(name in kwargs for name in ("run", *names[:count])) or any(
        name not in kwargs for name in required
    ):
        return False
    allowed = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
    return bool(code.co_flags & _TAKES_MORE_KEYWORDS) or all(name in allowed for name in kwargs)


def _consequence(run: Run, function: Function, args: list[Value]) -> Unknown | None:
    """Outside the file under check, what is computed from a fault's result could only repeat the finding."""
    if run.watched in (function.module, run.frame.module):
        return None
    return next(
        (one for one in args if type(one) is Unknown and one.reason == findings.ALREADY_REPORTED), None
    )


def _follow_within(
    run: Run, granted: int, function: Function, args: list[Value], kwargs: dict[Any, Value]
) -> Value:
    start = JoinPoint(run)
    try:
        with run.budget.portion(granted, extends=run.doubt != OPAQUE):
            return follow(run, function, args, kwargs)
    except OutOfSteps:
        start.abandon()
        run.dead_ends[function.code] += 1
    reason = f"the budget of steps ran out in `{function.code.name}`"
    return unfollowed.call(run, function, args, kwargs, reason)


def follow(run: Run, function: Function, args: list[Value], kwargs: dict[Any, Value]) -> Value:
    if granted := following.portion_for(run, function, args):
        return _follow_within(run, granted, function, args, kwargs)
    if run.failures and (lost := _consequence(run, function, args)):
        return lost
    if function.module.stub and function.code.does_nothing:
        return None
    variables = arguments.bind(run, function, args, kwargs)
    if variables is None:
        if len(run.stack) == 1:
            run.refused = findings.qualified_name(function)
        reason = f"the arguments do not suit `{function.code.name}`"
        return unfollowed.call(run, function, args, kwargs, reason)
    frame = Frame(function.module, Scope(run.heap, variables, function.scope), function)
    frame.receiver = args[0] if args else None
    signature = signatures.signature_of(run, function)
    if signature.has_shapes:
        frame.contract = contracts.hold_arguments(run, frame, signature)
        if frame.contract.broken:
            return contracts.promised_result(run, frame.contract)
    code = function.code
    if code.is_placeholder or (frame.contract and run.recorder and not run.recorder.trusts(function)):
        return _result_without_body(run, frame, function)
    if reason := following.why_not(run, function, args, kwargs):
        lost = unfollowed.call(run, function, args, kwargs, reason)
        return contracts.promised_result(run, frame.contract) if frame.contract else lost
    result = run_body(run, frame)
    if result is not DEAD:
        return result
    if run.forks:
        raise PathEnded
    # With no other path to take, a call that always raises more likely shows something that was not followed.
    return Unknown(f"`{code.name}` always raises here")


def _result_without_body(run: Run, frame: Frame, function: Function) -> Value:
    if frame.contract:
        return contracts.promised_result(run, frame.contract)
    if signatures.signature_of(run, function).result is None:
        return None
    run.gaps += 1
    return Unknown(f"`{function.code.name}` has no body or rule")


def run_body(run: Run, frame: Frame) -> Value:
    """The joined results of a function whose variables are bound, or DEAD if it never returns."""
    assert frame.function
    code = frame.function.code
    if code.is_generator:
        frame.yields = run.new_list((), "iterator")
    returns = frame.returns = JoinPoint(run, forks=False)
    run.push(frame)
    if run.entered is not None:
        run.entered.add(code)
    if frame.module is run.watched and run.recorder:
        run.recorder.enter(run, frame)
    try:
        completed = statements.execute(run, code.body)
    except PathEnded:
        completed = False
    finally:
        run.pop()
    frame.scope.closed = not frame.scope.captured
    result = returns.close(None if completed else DEAD)
    return frame.yields or result
