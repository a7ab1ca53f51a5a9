"""What the stubs of Lightning import from `_checker`."""

from __future__ import annotations

from itertools import groupby

from typed_nn.checker import limits
from typed_nn.checker.evaluator.calls import calls, havoc, records
from typed_nn.checker.evaluator.operations import attributes, mappings, sequences
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.python import copying
from typed_nn.checker.library.torch import module_tree
from typed_nn.checker.state import flow
from typed_nn.checker.state.frames import Frame
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import (
    CONTENTS,
    MISSING,
    OPEN,
    Bound,
    Choice,
    Collection,
    Dict,
    Instance,
    Keywords,
    Value,
    keyed,
)
from typed_nn.checker.values.tuples import is_tuple, tuple_like
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import ANY_DEVICE, Many, Tensor, Unknown
from typed_nn.shapes.dtypes import FLOATING


@native("_checker.constructor_arguments")
def _constructor_arguments(run: Run, owner: Value) -> Value:
    """The parameters of the constructors that are under way, as they are now. An outer one's come last."""
    found = Dict(run.heap, {})
    if isinstance(owner, Instance) and owner.cls.form == "dataclass":
        found.store.update(
            {name: attributes.get(run, owner, name) for name in records.constructor_fields(owner.cls)}
        )
        return found
    stretches = groupby(reversed(run.stack), key=_is_users_constructor)
    constructors = next((list(frames) for are_such, frames in stretches if are_such), [])
    for frame in constructors:
        assert frame.function
        parameters, variables = frame.function.code.parameters, frame.scope.store
        for name in parameters.names[1:]:
            mappings.put(run, found, name, variables.get(name, Unknown()))
        if parameters.kwarg:
            found.store.update(keyed(mappings.as_keywords(run, variables.get(parameters.kwarg))))
    if not constructors:
        found.store[OPEN] = run.unknown(Cause.NOT_FOLLOWED, "the arguments of a constructor")
    return found


def _is_users_constructor(frame: Frame) -> bool:
    """Lightning finds a constructor by the `__class__` that its use of `super()` gives it."""
    code = frame.function.code if frame.function else None
    if frame.module.stub or not code or code.name != "__init__" or not code.has_class_cell:
        return False
    return isinstance(frame.receiver, Instance) and frame.receiver.cls.extends_stub("HyperparametersMixin")


@native("_checker.overrides")
def _overrides(run: Run, owner: Value, name: Value) -> bool:
    """Whether the object may have a version of a hook other than the stub's."""
    owner = flow.collapse(run, owner)
    if not isinstance(owner, Instance):
        return owner is not None
    found = owner.store.get(name, owner.cls.find(name))
    function = attributes.function_of(found)
    return owner.cls.open if found is MISSING else not (function and function.module.stub)


@native("_checker.has_parameter")
def _has_parameter(run: Run, method: Value, name: Value) -> bool:
    function = attributes.function_of(method)
    return function is not None and name in function.code.parameters.names


@native("_checker.call_hook", raw=True)
def _call_hook(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    """`owner.name(*given)`. Versions differ in their hooks' last parameters, so the call is made to fit."""
    owner, name, *given = args
    if not isinstance(name, str) or owner is None:
        return None
    hook = attributes.get(run, owner, name)
    function = attributes.function_of(hook)
    if function and not function.code.parameters.vararg:
        parameters = function.code.parameters
        names = [one for one in parameters.positional[isinstance(hook, Bound) :] if one not in kwargs]
        lacking = [one for one in names[len(given) :] if one in parameters.required]
        given = given[: len(names)] + [
            run.unknown(Cause.RUN_TIME, f"the `{one}` of a hook") for one in lacking
        ]
    return calls.call(run, hook, given, kwargs)


@native("_checker.keeping_modes")
def _keeping_modes(run: Run, model: Value, action: Value) -> Value:
    """Call an action, and put each module back into the mode that it had."""
    modules = module_tree.modules(run, model) if module_tree.is_module(model) else []
    modes = [(module, flow.present(module.store.get("training", True), True)) for module in modules]
    result = calls.call(run, action, [], {})
    for module, mode in modes:
        run.heap.write(module, "training", mode)
    return result


@native("_checker.moved_batch")
def _moved_batch(run: Run, batch: Value, recasts: Value) -> Value:
    """A copy of a batch on a device that is not known. With `recasts`, so is the precision of its floats."""

    def moved(value: Value, depth: int) -> Value:
        def inner(item: Value) -> Value:
            return moved(item, depth + 1)

        run.budget.spend()
        if depth > limits.CONFIG_DEPTH:
            return Unknown()
        if isinstance(value, Tensor) and value.library == "torch":
            tensor = run.versions.current(value).with_device(ANY_DEVICE)
            is_recast = recasts is not False and tensor.dtype.may_be(FLOATING)
            return tensor.with_dtype(tensor.dtype.union(FLOATING)) if is_recast else tensor
        if isinstance(value, Choice):
            return flow.map_choice(value, inner)
        if isinstance(value, Many):
            return Many(inner(value.item), value.count)
        if is_tuple(value):
            return tuple_like(value, list(map(inner, value)))
        if isinstance(value, Collection) and value.kind == "list":
            return run.new_list(tuple(map(inner, sequences.items_of(run, value))))
        if isinstance(value, Dict):
            return Dict(run.heap, {key: inner(item) for key, item in mappings.entries(value).items()})
        if not isinstance(value, Instance) or value.cls.is_immutable:
            return value
        if isinstance(copy := copying.shallow_copy(run, value), Instance):
            copy.store.update(
                {
                    key: inner(one)
                    for key, one in copy.store.items()
                    if isinstance(key, str) or key is CONTENTS
                }
            )
        else:
            havoc.reachable(run, value)
        return copy

    return moved(batch, 0)
