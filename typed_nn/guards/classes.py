"""Guards that belong to a class: the sizes that each instance is built with, and its fields."""

from __future__ import annotations

import inspect
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import is_dataclass
from typing import Any

from torch.compiler import is_dynamo_compiling

from typed_nn.guards.aliases import type_parameters
from typed_nn.guards.calls import MOST_CALLS, AnnotatedFunction, Guard, Plan
from typed_nn.guards.errors import shape_error
from typed_nn.guards.layer_types import layer_name
from typed_nn.guards.objects import SIZES_ATTRIBUTE, Fields, sizes_in
from typed_nn.guards.reading import NOTES_SIZES, Reader, is_size_parameter
from typed_nn.guards.records import has_fields, own_annotations
from typed_nn.guards.scopes import Scope, enclosing_names
from typed_nn.guards.specs import Demands
from typed_nn.guards.switch import resting
from typed_nn.guards.wrappers import wrap
from typed_nn.rules.matching import Bindings
from typed_nn.rules.needs import Violation

METHODS = "__typed_nn_methods__"


class Methods:
    """Put into a class's body by its guarded methods, to learn of the class once it exists.

    A method cannot learn that itself: Python tells only the outermost of its decorators.
    """

    def __init__(self) -> None:
        self.guards: list[Guard] = []

    def __set_name__(self, owner: type, name: str) -> None:
        for guard in self.guards:
            guard.owner = owner
        # It would count as a member of a protocol. Elsewhere it stays, for `slots=True` makes a new class.
        if any(base.__name__ == "Protocol" for base in owner.__bases__):
            delattr(owner, name)
        else:
            note_sizes(owner)


def note_sizes(cls: type) -> None:
    """Have the constructors of a generic class and of its sized bases note what the type variables are."""
    for base in cls.__mro__:
        parameters, constructor = type_parameters(base), vars(base).get("__init__")
        sized = parameters if base is cls else any(map(is_size_parameter, parameters))
        if not sized or layer_name(base) or has_fields(base):
            continue
        if not getattr(base, "_is_protocol", False) and NOTES_SIZES not in vars(base):
            setattr(base, NOTES_SIZES, True)
        if inspect.isfunction(constructor) and not hasattr(constructor, NOTES_SIZES):
            noting = wrap(constructor, _Constructor(constructor, base), is_dynamo_compiling)
            setattr(noting, NOTES_SIZES, True)
            base.__init__ = noting  # type: ignore[misc]


class _Constructor(AnnotatedFunction):
    """Notes sizes and judges nothing. It runs while guards are off too: they may be on for a later call."""

    owner: type

    def __init__(self, function: Any, owner: type) -> None:
        super().__init__(function, strict=False)
        self.owner = owner
        self._variables = [parameter.__name__ for parameter in type_parameters(owner)]

    def enter(self, values: tuple[Any, ...]) -> None:
        if self._plan is None:
            plan = Plan()
            plan.arguments = self.read_arguments(Reader(self.scope(), self._variables))
            self._plan = plan
        ways = [Bindings()]
        for name, position, spec in self._plan.arguments:
            with suppress(Violation):
                demands = Demands()
                demands.add(spec, spec.digest(values[position]), name)
                ways = demands.match(ways)
        known, owner = sizes_in(ways[0]), self.owner.__qualname__
        state = getattr(values[0], "__dict__", {})
        others = [entry for entry in state.get(SIZES_ATTRIBUTE, ()) if entry[0] != owner]
        own = [(owner, name, known[name]) for name in self._variables if name in known]
        if own or SIZES_ATTRIBUTE in state:
            state[SIZES_ATTRIBUTE] = (*others, *own)

    def leave(self, call: None, values: tuple[Any, ...], result: Any) -> Any:
        return result


class FieldGuard:
    """Checks the fields of a dataclass or a NamedTuple once an instance is built."""

    def __init__(self, cls: type, module: dict[str, Any], strict: bool) -> None:
        self.cls = cls
        self.strict = strict
        self._module = module
        self._enclosing = enclosing_names(cls.__qualname__, repr(own_annotations(cls)))
        self._fields: Fields | None = None
        self._accepted: set[Hashable] = set()

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_module": None, "_fields": None, "_accepted": set()}

    def read_fields(self, cls: type, early: bool = False) -> Fields:
        module = self._module or vars(inspect.getmodule(cls))
        return Reader(Scope(module, self._enclosing, self.strict, early)).read_fields(cls)

    def install(self) -> None:
        cls: Any = self.cls
        if issubclass(cls, tuple):
            cls.__new__ = staticmethod(wrap(cls.__new__, self, resting))
        elif inspect.isfunction(cls.__init__):
            cls.__init__ = wrap(cls.__init__, self, resting)

    def install_ahead(self) -> None:
        """For a class that a decorator further out may yet make a dataclass."""
        earlier = getattr(self.cls, "__post_init__", None)

        def __post_init__(instance: Any, *args: Any, **kwargs: Any) -> None:
            if earlier is not None:
                earlier(instance, *args, **kwargs)
            if not resting() and is_dataclass(self.cls):
                self._check(instance)

        self.cls.__post_init__ = __post_init__  # type: ignore[attr-defined]

    def enter(self, values: tuple[Any, ...]) -> None:
        return None

    def leave(self, call: None, values: tuple[Any, ...], result: Any) -> Any:
        self._check(values[0] if result is None else result)
        return result

    def _check(self, instance: object) -> None:
        if self._fields is None:
            self._fields = self.read_fields(self.cls)
        digest = self._fields.digest(instance)
        with suppress(TypeError):
            if digest in self._accepted:
                return
        try:
            self._fields.match(digest, "")
        except Violation as violation:
            raise shape_error(self.cls.__name__, violation.fault) from None
        if len(self._accepted) >= MOST_CALLS:
            self._accepted.clear()
        # A symbolic size cannot be hashed.
        with suppress(TypeError):
            self._accepted.add(digest)
