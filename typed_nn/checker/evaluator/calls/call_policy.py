"""Whether a call is worth following, and for how many steps."""

from __future__ import annotations

from typed_nn.checker import limits
from typed_nn.checker.state.path import OPAQUE
from typed_nn.checker.state.run import Run
from typed_nn.checker.values import display
from typed_nn.checker.values.objects import OPEN, Class, Function, Instance, Keywords, Value
from typed_nn.rules.values import Tensor


def why_not(run: Run, function: Function, args: list[Value], kwargs: Keywords) -> str:
    """The reason to pass over a function's body, if there is one."""
    if function.module.stub:
        return "calls are nested too deeply" if len(run.stack) > 2 * limits.CALL_DEPTH else ""
    if run.budget.is_used_up:
        return "the budget of steps is used up"
    if OPEN in kwargs and _is_blind_setup(run, function, args):
        return "its keywords are not known"
    if len(run.stack) > limits.CALL_DEPTH:
        return "calls are nested too deeply"
    if run.path.forks:
        # Recursion that no known condition ends.
        undecided = sum(frame.function is function and frame.forks < run.path.forks for frame in run.stack)
        if undecided > 1:
            return "recursion of unknown depth"
    return ""


def _is_blind_setup(run: Run, function: Function, args: list[Value]) -> bool:
    """A factory that gets unknown keywords would build something of unknown sizes."""
    is_factory = function.method_of is None and not any(type(value) in (Tensor, Instance) for value in args)
    return is_factory and run.budget.is_blind and not run.frame.module.stub


def is_worth_building(run: Run, layer: Class) -> bool:
    """Under a condition that is not understood, nothing could be reported of building or using it."""
    if run.path.doubt != OPAQUE or not run.budget.is_blind:
        return True
    initialise = layer.find("__init__")
    return isinstance(initialise, Function) and len(initialise.code.body) <= limits.LIGHT_CONSTRUCTOR


def portion_for(run: Run, function: Function, args: list[Value]) -> int:
    """The steps that a call starts with, or 0 if it just shares its caller's.

    Such a call goes on while it shows shapes. Downloading, logging and registering show none.
    """
    if function.module.stub or run.budget.in_portion:
        return 0
    granted = _usual_portion(run, function, args)
    is_dead_end = run.recorder and run.recorder.dead_ends[function.code] >= limits.DEAD_END_TRIES
    return granted // limits.DEAD_END_SHARE if is_dead_end and not any(map(_is_whole, args)) else granted


def _is_whole(value: Value) -> bool:
    return type(value) is Tensor and display.is_whole(value)


def _usual_portion(run: Run, function: Function, args: list[Value]) -> int:
    if run.recorder is None or (len(args) == 1 and _is_being_decorated(run, args[0])):
        return limits.IMPORT_CALL_STEPS if function.module.installed else limits.OWN_IMPORT_CALL_STEPS
    if function.module is run.diagnostics.checked:
        return 0
    return limits.LIBRARY_STEPS if function.module.installed else limits.OTHER_FILE_STEPS


def _is_being_decorated(run: Run, value: Value) -> bool:
    node = value.code.node if type(value) is Function else value.node if type(value) is Class else None
    return run.user_frame().node in getattr(node, "decorator_list", ()) if node else False
