"""What the stubs of torchvision cannot say."""

from __future__ import annotations

from collections.abc import Hashable

from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, OPEN, Instance, Value
from typed_nn.checker.values.tuples import as_items, is_tuple
from typed_nn.checker.values.unknowns import reason_of
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Unknown

_SIDES = ("sides",)


@native("_checker.with_sides")
def _with_sides(run: Run, image: Value, sides: Value) -> Value:
    """An image that may be PIL's or a tensor. Its sides count once `ToTensor` tells which."""
    known: dict[Hashable, Value] = {_SIDES: sides}
    return Unknown(reason_of(image, run.reason(Cause.NOT_FOLLOWED, "an image of unknown kind")), known=known)


@native("_checker.noted_sides")
def _noted_sides(run: Run, image: Value) -> Value:
    sides = run.versions.known_part(image, _SIDES) if isinstance(image, Unknown) else MISSING
    return None if sides is MISSING else sides


@native("_checker.replaces")
def _replaces(run: Run, instance: Value, names: Value) -> bool:
    """Whether the user's code may have defined or set one of these attributes."""
    if not isinstance(instance, Instance) or not is_tuple(names) or OPEN in instance.store:
        return True
    owners = (instance, *(cls for cls in instance.cls.mro if not cls.module.stub))
    return any(name in owner.store for owner in owners for name in as_items(names))
