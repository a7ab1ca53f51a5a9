"""Whether a call is followed, and under which budget."""

from __future__ import annotations

from typed_nn.checker import limits
from typed_nn.checker.limits import Policy
from typed_nn.checker.state.path import OPAQUE
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import OPEN, Class, Function, Instance, Keywords, Value, leaves
from typed_nn.rules.values import Tensor


def why_not(run: Run, function: Function, args: list[Value], kwargs: Keywords) -> str:
    """The reason to pass over a function's body, if there is one."""
    if function.module.stub:
        return "calls are nested too deeply" if len(run.stack) > 2 * limits.CALL_DEPTH else ""
    if run.budget.is_used_up:
        return "the budget of steps is used up"
    if OPEN in kwargs and _builds_from_unknowns(run, function, args):
        return "its keywords are not known"
    if len(run.stack) > limits.CALL_DEPTH:
        return "calls are nested too deeply"
    if run.path.forks:
        # Recursion that no known condition ends.
        undecided = sum(frame.function is function and frame.forks < run.path.forks for frame in run.stack)
        if undecided > 1 and not _descends(run, function, (*args, *kwargs.values())):
            return "recursion of unknown depth"
    return ""


def _descends(run: Run, function: Function, given: tuple[Value, ...]) -> bool:
    """Whether a recursive call gets a part of a layer that its caller has. A model's tree is finite."""
    caller = next(frame for frame in reversed(run.stack) if frame.function is function)
    layers = [one for one in caller.scope.store.values() if type(one) is Instance and one.cls.is_layer]
    parts = {id(leaf) for layer in layers for member in layer.store.values() for leaf in leaves(member)}
    return any(type(leaf) is Instance and id(leaf) in parts for one in given for leaf in leaves(one))


def _builds_from_unknowns(run: Run, function: Function, args: list[Value]) -> bool:
    """A factory that gets unknown keywords would build something of unknown sizes."""
    is_factory = function.method_of is None and not any(type(value) in (Tensor, Instance) for value in args)
    return is_factory and _has_unknown_inputs(run) and not run.frame.module.stub


def is_worth_building(run: Run, layer: Class) -> bool:
    """Under a condition that is not understood, nothing could be reported of building or using it."""
    if run.path.doubt != OPAQUE or not _has_unknown_inputs(run):
        return True
    initialise = layer.find("__init__")
    return isinstance(initialise, Function) and len(initialise.code.body) <= limits.SHORT_CONSTRUCTOR


def policy_for(run: Run, function: Function, args: list[Value]) -> Policy | None:
    """The budget of a call, or None if it just shares its caller's."""
    if function.module.stub or run.budget.in_limited_call:
        return None
    if run.importer.process.command and not function.module.installed:
        return None
    policy = limits.PACKAGE_CALL if function.module.installed else limits.OWN_CALL
    if run.recorder is None or (len(args) == 1 and _is_being_decorated(run, args[0])):
        return policy._replace(
            allowance=policy.allowance // limits.SETUP_SHARE, ceiling=policy.ceiling // limits.SETUP_SHARE
        )
    return None if function.module is run.recorder.module else policy


def _has_unknown_inputs(run: Run) -> bool:
    return run.budget.policy < limits.KNOWN_INPUTS


def _is_being_decorated(run: Run, value: Value) -> bool:
    node = value.code.node if type(value) is Function else value.node if type(value) is Class else None
    return run.user_frame().node in getattr(node, "decorator_list", ()) if node else False
