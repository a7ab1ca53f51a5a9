"""Turns annotations that are strings into objects, with the names that were visible where they stand."""

from __future__ import annotations

import builtins
import re
import sys
import warnings
from collections.abc import Iterator, Mapping
from types import FrameType, ModuleType
from typing import Any, ForwardRef, NewType, TypeVar, TypeVarTuple, get_origin

from typed_nn.guards.aliases import is_alias
from typed_nn.guards.import_hook import DEFERRED_IMPORTS
from typed_nn.rules.layers import LAYER_TYPES
from typed_nn.shapes.patterns import DTYPE_CLASSES

_SHAPED_TEXT = re.compile(rf"\b(?:{'|'.join(('Tensor', *DTYPE_CLASSES, *LAYER_TYPES))})\[")


class Unresolved(TypeError):
    """An annotation cannot be turned into a guard."""


class Scope:
    """The names of a module, and above them those of enclosing functions and of a class.

    A `strict` one raises for each annotation that it cannot resolve. Another only warns, unless the text
    plainly has a shape in it. An `early` one serves while its module is loading, and imports nothing.
    """

    def __init__(
        self, module: dict[str, Any], local: Mapping[str, object], strict: bool, early: bool = False
    ) -> None:
        self.module = module
        self.local = local
        self.strict = strict or early
        self.early = early

    def of_class(self, cls: type) -> Scope:
        """The scope of a class's field annotations. Another package's loose ends only draw warnings."""
        own = cls.__module__ == self.module.get("__name__")
        module = self.module if own else getattr(sys.modules.get(cls.__module__), "__dict__", {})
        same_package = cls.__module__.partition(".")[0] == str(self.module.get("__name__")).partition(".")[0]
        enclosing = self.local if own and "<locals>" in cls.__qualname__ else {}
        return Scope(module, {**enclosing, **class_names(cls)}, self.strict and same_package, self.early)

    def __getitem__(self, name: str) -> object:
        for names in (self.local, self.module, vars(builtins)):
            if name in names:
                return names[name]
        if self.early:
            raise KeyError(name)
        imported: dict[str, object] = {}
        exec(self.module.get(DEFERRED_IMPORTS, {})[name], self.module, imported)
        return imported[name]

    def strictly(self) -> Scope:
        """The same names, raising where this one would warn."""
        return Scope(self.module, self.local, strict=True, early=self.early)

    def resolve(self, annotation: object, place: str) -> Any:
        """The annotation itself, unless it is a string."""
        seen = set()
        while isinstance(annotation, str | ForwardRef) and annotation not in seen:
            seen.add(annotation)
            text = annotation if isinstance(annotation, str) else annotation.__forward_arg__
            annotation = self._evaluate(text.strip(), place)
        return annotation

    def _evaluate(self, text: str, place: str) -> object:
        # As the first item of a tuple, `*Batch` is an expression too.
        source = f"({text},)[0]" if text.startswith("*") else f"({text})"
        try:
            return eval(source, self.module, self)  # type: ignore[arg-type]
        except Exception as error:
            self.give_up(text, place, error)
            return Any

    def give_up(self, text: str, place: str, error: Exception) -> None:
        message = f"cannot resolve the annotation {text!r} of {place}: {type(error).__name__}: {error}"
        if self.strict or _SHAPED_TEXT.search(text):
            raise Unresolved(message) from error
        warnings.warn(f"{message}; it is not guarded", RuntimeWarning, stacklevel=1)


def _may_be_in_annotation(value: object) -> bool:
    kinds = (type, int, ModuleType, TypeVar, TypeVarTuple, NewType)
    return isinstance(value, kinds) or get_origin(value) is not None or is_alias(value)


def class_names(cls: type) -> dict[str, object]:
    """The class itself and the types in its body, but not a method or field that hides a type's name."""
    declared = {name: value for name, value in vars(cls).items() if _may_be_in_annotation(value)}
    return {cls.__name__: cls, **parameter_names(cls), **declared}


def parameter_names(generic: object) -> dict[str, object]:
    return {parameter.__name__: parameter for parameter in getattr(generic, "__type_params__", ())}


def _frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        yield frame
        frame = frame.f_back


def enclosing_names(qualname: str, annotations: str) -> dict[str, object]:
    """The locals that annotations may need, of the running functions in which something is being defined."""
    if "<locals>" not in qualname:
        return {}
    mentioned = set(re.findall(r"\w+", annotations))
    names: dict[str, object] = {}
    for frame in _frames():
        if qualname.startswith(f"{frame.f_code.co_qualname}.<locals>."):
            for name, value in frame.f_locals.items():
                if name in mentioned or _may_be_in_annotation(value):
                    names.setdefault(name, value)
    return names


def class_body(qualname: str) -> dict[str, Any] | None:
    """The namespace of the class in whose running body the function of this name is being defined."""
    owner = qualname.rpartition(".")[0]
    if not owner or owner.endswith("<locals>"):
        return None
    return next((frame.f_locals for frame in _frames() if frame.f_code.co_qualname == owner), None)
