"""The guard of one function: checks each call's arguments and result, and remembers what it accepted."""

from __future__ import annotations

import inspect
import re
from collections.abc import Awaitable, Callable, Generator, Hashable
from types import CoroutineType, GenericAlias
from typing import Any, TypeVarTuple, Unpack, get_args

from typed_nn.guards.aliases import is_unpacked, type_parameters
from typed_nn.guards.containers import Stream, is_fresh_generator, with_default
from typed_nn.guards.reading import Reader
from typed_nn.guards.scopes import Scope, class_names, enclosing_names, parameter_names
from typed_nn.guards.specs import UNSEEN, Braces, Demands, Spec, enforce
from typed_nn.guards.wrappers import module_of, signature_of
from typed_nn.rules.matching import RESULT, Bindings

# A full memo is emptied, which costs less on a hit than keeping it in order of use.
MOST_CALLS = 1024
MOST_RESULTS = 8

_UNBOUND = (Bindings(),)
_UNPACK: Any = Unpack


class Call:
    """Arguments that were accepted: the ways in which they bind the names, and the results seen to fit."""

    __slots__ = ("plan", "results", "ways")

    def __init__(self, plan: Plan, ways: list[Bindings]) -> None:
        self.plan = plan
        self.ways = ways
        self.results: set[Hashable] = set()


class Plan:
    """A signature's specs. Each argument has its name and its position among the values."""

    def __init__(self) -> None:
        self.arguments: list[tuple[str, int, Spec]] = []
        self.argument_braces: Braces | None = None
        self.result: Spec | None = None
        self.result_braces: Braces | None = None
        self.calls: dict[Hashable, Call] = {}


class AnnotatedFunction:
    """A function with all that its annotations need to be resolved, which happens on the first call."""

    def __init__(self, function: Callable[..., Any], strict: bool) -> None:
        self.function = function
        self.strict = strict
        self.owner: type | None = None
        self.name: str = function.__qualname__.rpartition("<locals>.")[2]
        self.signature = signature_of(function)
        written = {f"{self.name}'s {name}": one.annotation for name, one in self.signature.parameters.items()}
        written[f"{self.name}'s result"] = self.signature.return_annotation
        self.annotations = {
            place: one for place, one in written.items() if one is not inspect.Signature.empty
        }
        self._enclosing = enclosing_names(function.__qualname__, repr(self.annotations))
        self._plan: Plan | None = None

    def __getstate__(self) -> dict[str, object]:
        # cloudpickle sends a function of `__main__` by value, with its closure.
        return {**vars(self), "_plan": None}

    def scope(self, early: bool = False) -> Scope:
        in_class = class_names(self.owner) if self.owner else {}
        local = {**self._enclosing, **in_class, **parameter_names(self.function)}
        return Scope(module_of(self.function), local, self.strict, early)

    def read_arguments(self, reader: Reader) -> list[tuple[str, int, Spec]]:
        specs = (_read_parameter(reader, self.name, one) for one in self.signature.parameters.values())
        named = enumerate(zip(self.signature.parameters, specs, strict=True))
        return [(name, position, spec) for position, (name, spec) in named if spec is not None]


def _read_parameter(reader: Reader, function: str, parameter: inspect.Parameter) -> Spec | None:
    if parameter.annotation is parameter.empty:
        return None
    place = reader.place = f"{function}'s {parameter.name}"
    annotation: Any = parameter.annotation
    if parameter.kind is parameter.VAR_POSITIONAL:
        annotation = reader.resolved(annotation)
        items = (annotation,) if is_unpacked(annotation) else (annotation, ...)
        return reader.read_at(place, GenericAlias(tuple, items))
    if parameter.kind is parameter.VAR_KEYWORD:
        annotation = reader.resolved(annotation)
        whole = get_args(annotation)[0] if is_unpacked(annotation) else GenericAlias(dict, (str, annotation))
        return reader.read_at(place, whole)
    spec = reader.read_at(place, annotation)
    return (
        spec
        if spec is None or parameter.default is parameter.empty
        else with_default(spec, parameter.default)
    )


class _Self(Spec):
    """The instance, which binds its class's type variables. A static or class method gets none."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec

    def digest(self, value: Any) -> Hashable:
        digest = self.spec.digest(value)
        return UNSEEN if isinstance(digest, type) else digest

    def add_demands(self, digest: Any, what: str, demands: Demands) -> None:
        self.spec.add_demands(digest, what, demands)


class Guard(AnnotatedFunction):
    def read_plan(self, early: bool = False) -> Plan:
        plan, names = Plan(), list(self.signature.parameters)
        reader = Reader.for_annotations(self.scope(early), self.annotations)
        generic = self._generic_class()
        plan.arguments = [*self._read_self(reader, generic), *self.read_arguments(reader)]
        plan.argument_braces = reader.take_braces(names)
        if self.signature.return_annotation is not inspect.Signature.empty:
            plan.result = reader.read_at(f"{self.name}'s result", self.signature.return_annotation)
        plan.result_braces = reader.take_braces(names)
        reader.require_bound(
            parameter.__name__ for parameter in (type_parameters(generic) if generic else ())
        )
        return plan

    def _generic_class(self) -> type | None:
        """Whose type variables the method means: its class's, or those of the method that it overrides."""
        if self.owner is None or type_parameters(self.owner):
            return self.owner
        for base in self.owner.__mro__[1:]:
            overridden = vars(base).get(self.function.__name__)
            words = re.findall(r"\w+", repr(getattr(overridden, "__annotations__", "")))
            if any(parameter.__name__ in words for parameter in type_parameters(base)):
                return base
        return None

    def _read_self(self, reader: Reader, generic: Any) -> list[tuple[str, int, Spec]]:
        parameters = type_parameters(generic) if generic else ()
        if not any(parameter.__name__ in reader.sizes for parameter in parameters):
            return []
        name = self.function.__name__
        unbound = name == "__init__" or isinstance(vars(self.owner).get(name), staticmethod | classmethod)
        if unbound or not self.signature.parameters:
            return []
        own = tuple(_UNPACK[one] if isinstance(one, TypeVarTuple) else one for one in parameters)
        spec = reader.read_at(f"{self.name}'s class", generic[own])
        return [] if spec is None else [(next(iter(self.signature.parameters)), 0, _Self(spec))]

    def enter(self, values: tuple[Any, ...]) -> Call:
        plan = self._plan
        if plan is None:
            plan = self._plan = self.read_plan()
        digests = []
        for _, position, spec in plan.arguments:
            digests.append(spec.digest(values[position]))
        if plan.argument_braces is not None:
            digests.append(plan.argument_braces.digest(values))
        key = tuple(digests)
        try:
            return plan.calls[key]
        except KeyError:
            hashable = True
        except TypeError:
            # A symbolic size cannot be hashed.
            hashable = False
        braced = plan.argument_braces.lookup(key[-1]) if plan.argument_braces else None
        stated = [(name, spec, digest) for (name, _, spec), digest in zip(plan.arguments, key, strict=False)]
        ways, small = enforce(self.name, stated, _UNBOUND, braced)
        call = Call(plan, ways)
        if hashable and small:
            if len(plan.calls) >= MOST_CALLS:
                plan.calls.clear()
            plan.calls[key] = call
        return call

    def leave(self, call: Call, values: tuple[Any, ...], result: Any) -> Any:
        spec = call.plan.result
        if spec is None or result is NotImplemented:
            return result
        if type(spec) is Stream and is_fresh_generator(result):
            return _delegate(_Watched(result, self, call, values, spec))
        if type(result) is CoroutineType:
            return self._await(call, values, result)
        self.check_result(call, values, spec, result, RESULT)
        return result

    async def _await(self, call: Call, values: tuple[Any, ...], pending: Awaitable[Any]) -> Any:
        """A plain decorator around an `async def` hands back its coroutine."""
        return self.leave(call, values, await pending)

    def yielded(self, call: Call, values: tuple[Any, ...], item: object) -> None:
        spec = call.plan.result
        if isinstance(spec, Stream) and spec.item is not None:
            self.check_result(call, values, spec.item, item, f"{RESULT} that it yields")

    def check_result(
        self, call: Call, values: tuple[Any, ...], spec: Spec, result: object, what: str
    ) -> None:
        braces = call.plan.result_braces
        key = (spec, spec.digest(result), braces and braces.digest(values))
        try:
            if key in call.results:
                return
            hashable = True
        except TypeError:
            hashable = False
        braced = braces.lookup(key[2], call.ways[0].braced) if braces else None
        _, small = enforce(self.name, [(what, spec, key[1])], call.ways, braced)
        if hashable and small:
            if len(call.results) >= MOST_RESULTS:
                call.results.clear()
            call.results.add(key)


class _Watched:
    """A generator whose every yield is checked. A name that only the yields use is bound anew for each."""

    def __init__(
        self,
        generator: Generator[Any, Any, Any],
        guard: Guard,
        call: Call,
        values: tuple[Any, ...],
        spec: Stream,
    ) -> None:
        self._generator = generator
        self._guard = guard
        self._call = call
        self._values = values
        self._final = spec.final
        self.close = generator.close

    def __iter__(self) -> _Watched:
        return self

    def __next__(self) -> Any:
        return self._step(self._generator.send, None)

    def send(self, value: object) -> Any:
        return self._step(self._generator.send, value)

    def throw(self, *error: Any) -> Any:
        return self._step(self._generator.throw, *error)

    def _step(self, resume: Callable[..., Any], *arguments: object) -> Any:
        try:
            item = resume(*arguments)
        except StopIteration as stop:
            if self._final is not None:
                self._guard.check_result(self._call, self._values, self._final, stop.value, RESULT)
            raise
        try:
            self._guard.yielded(self._call, self._values, item)
        except BaseException:
            self.close()
            raise
        return item


def _delegate(watched: Any) -> Generator[Any, Any, Any]:
    return (yield from watched)
