"""Calls the rule that a stub names: picks the overload, binds the arguments, and hands them over.

    def transpose(input: Tensor, dim0: int, dim1: int) -> rules.torch.views.transpose: ...

Each annotation names a coercion, and the rule gets the parameters that it has itself. Overloads are tried in
order, first strictly and then with torch's lenient conversions. Once one might fit an unknown argument, a
later one may not win by a guess, and the result is undecided.
"""

from __future__ import annotations

import ast
import importlib
import os
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, final

from typed_nn.checker.source.parameters import Parameters
from typed_nn.checker.source.parsing import dotted_name
from typed_nn.checker.values.coercions import DOUBTFUL, MISFIT, Coercion, coercion_for
from typed_nn.installation import PACKAGE
from typed_nn.rules.basics import is_sequence, least_rank
from typed_nn.rules.needs import Needs, Undecided
from typed_nn.rules.values import Many, Tensor, Unknown, is_anything
from typed_nn.shapes.axes import Axes

# numpy's names, which torch accepts as keywords and which numpy's stubs use for torch's rules.
_SYNONYMS = {
    "self": "input",
    "a": "input",
    "x": "input",
    "x1": "input",
    "x2": "other",
    "axis": "dim",
    "keepdims": "keepdim",
}
_REQUIRED = object()


def _rule_path(node: ast.expr | None) -> tuple[str, str] | None:
    """The family and the name in `rules.torch.views.transpose`, or in a call of that."""
    match dotted_name(node.func if isinstance(node, ast.Call) else node):
        case ("rules", *family, name) if family:
            return ".".join(family), name
    return None


def _load(family: str, name: str) -> Callable[..., object]:
    rule: Callable[..., object] = getattr(importlib.import_module(_module_of(family)), name)
    return rule


def _module_of(family: str) -> str:
    """A user's stub may name a family without its library, as in `rules.views` or `rules.numpy_views`."""
    if "." in family:
        return f"typed_nn.rules.{family}"
    places = (family.replace("_", ".", 1), f"{family}.operations", f"torch.{family}", f"torch.nn.{family}")
    found = (one for one in places if os.path.isfile(os.path.join(PACKAGE, "rules", *one.split(".")) + ".py"))
    return f"typed_nn.rules.{next(found, family)}"


def _constants(node: ast.expr | None) -> dict[str, object]:
    keywords = node.keywords if isinstance(node, ast.Call) else []
    return {keyword.arg: ast.literal_eval(keyword.value) for keyword in keywords if keyword.arg}


def names_rule(definition: ast.FunctionDef) -> bool:
    return _rule_path(definition.returns) is not None


def rule_constant(node: ast.expr) -> object | None:
    """The value of `rules.family.name(literals)`, or None for any other expression."""
    if not isinstance(node, ast.Call) or (path := _rule_path(node)) is None:
        return None
    return _load(*path)(*map(ast.literal_eval, node.args), **_constants(node))


class _Parameter(NamedTuple):
    name: str
    coercion: Coercion
    default: object
    passed_as: str | None
    names_tensor: bool  # Its annotation does, so it is known what a tensor means there.


class Overload:
    """One signature of an operator. Raises ValueError if the stub does not suit its rule."""

    def __init__(self, definition: ast.FunctionDef) -> None:
        path = _rule_path(definition.returns)
        if path is None:
            raise ValueError(f"an overload of {definition.name} names no rule")
        try:
            self.rule = _load(*path)
        except (ImportError, AttributeError) as error:
            raise ValueError(f"there is no rule {'.'.join(path)}") from error
        self.constants = _constants(definition.returns)
        code, spec = self.rule.__code__, definition.args
        wanted = set(code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]) - set(self.constants)
        ordered = [*spec.posonlyargs, *spec.args]
        declared = {argument.arg for argument in (*ordered, *spec.kwonlyargs)}

        def parameter(argument: ast.arg, default: ast.expr | None) -> _Parameter:
            name = argument.arg
            target = name if name in wanted or _SYNONYMS.get(name) in declared else _SYNONYMS.get(name)
            annotation = argument.annotation or (ast.Name("Tensor") if name == "self" else None)
            value = _REQUIRED if default is None else ast.literal_eval(default)
            names_tensor = name == "self" or (annotation is not None and "Tensor" in ast.unparse(annotation))
            passed_as = target if target in wanted else None
            return _Parameter(name, coercion_for(annotation), value, passed_as, names_tensor)

        defaults = [*[None] * (len(ordered) - len(spec.defaults)), *spec.defaults]
        self._positional = list(map(parameter, ordered, defaults))
        self._rest = parameter(spec.vararg, None) if spec.vararg else None
        every = [*self._positional, *map(parameter, spec.kwonlyargs, spec.kw_defaults)]
        self._parameters = {each.name: each for each in ([*every, self._rest] if self._rest else every)}
        self._keywords = parameter(spec.kwarg, None) if spec.kwarg else None
        self._defaults = {
            each.passed_as: self._coerced_default(each)
            for each in every
            if each.passed_as and each.default is not _REQUIRED
        }
        first_optional = code.co_argcount - len(self.rule.__defaults__ or ())
        passed = {each.passed_as for each in (*self._parameters.values(), self._keywords) if each}
        if missing := [name for name in code.co_varnames[1:first_optional] if name in wanted - passed]:
            raise ValueError(f"its rule takes `{missing[0]}`, which it lacks")
        self._signature = Parameters.of_definition(spec)
        is_plain = not (self._rest or self._keywords) and None not in spec.kw_defaults
        self._plain_counts = range(len(self._signature.required), len(ordered) + 1) if is_plain else range(0)

    @staticmethod
    def _coerced_default(parameter: _Parameter) -> object:
        value = parameter.coercion.apply(parameter.default, True)
        return parameter.default if value is MISFIT or value is DOUBTFUL else value

    def plain_keywords(self, args: Sequence[object]) -> dict[str, object] | None:
        """The rule's keywords in the usual case, where positional arguments all fit as they are."""
        if len(args) not in self._plain_counts:
            return None
        keywords = {**self._defaults, **self.constants}
        for parameter, value in zip(self._positional, args, strict=False):
            if type(value) not in parameter.coercion.passes:
                return None
            if parameter.passed_as:
                keywords[parameter.passed_as] = value
            elif type(value) is Tensor:
                return None
        return keywords

    def bind(self, args: Sequence[object], kwargs: Mapping[str, object]) -> dict[str, object] | None:
        """The arguments by parameter name, or None if they do not suit this signature."""
        keywords = self._renamed(kwargs, self._signature.positional[: len(args)])
        rest = self._rest
        # Unlike Python, torch takes `*size` as a keyword too.
        named_rest = {rest.name: keywords.pop(rest.name)} if rest and rest.name in keywords else {}
        bound = self._signature.bind(args, keywords)
        if bound is None:
            return None
        given, surplus, others = bound
        if surplus and named_rest:
            return None
        if rest is not None:
            packed = len(surplus) == 1 and (is_sequence(surplus[0]) or is_anything(surplus[0]))
            given[rest.name] = surplus[0] if packed and rest.coercion.is_sequence else tuple(surplus)
        if self._keywords and self._keywords.passed_as:
            given[self._keywords.name] = others
        return given | named_rest if self._signature.are_given(given) else None

    def _renamed(self, kwargs: Mapping[str, object], taken: Sequence[str]) -> dict[str, object]:
        """The keywords under the stub's own names. Any operator takes `out`."""
        renamed = {}
        for keyword, value in kwargs.items():
            name = keyword if keyword in self._parameters else _SYNONYMS.get(keyword)
            if name in self._parameters and (name == keyword or name not in (*taken, *kwargs)):
                renamed[name or keyword] = value
            elif keyword != "out" or self._keywords:
                renamed[keyword] = value
        return renamed

    def coerce(self, given: dict[str, object], lenient: bool, wary: bool) -> object:
        """The rule's keywords, MISFIT or DOUBTFUL. When `wary`, an Unknown fits only where it stays one."""
        keywords = {**self._defaults, **self.constants}
        doubtful = False
        for name, value in given.items():
            parameter = self._parameters.get(name) or self._keywords
            assert parameter is not None
            coercion = parameter.coercion
            if parameter is self._keywords and isinstance(value, dict):
                result = _each(coercion, list(value.values()), lenient)
                result = dict(zip(value, result, strict=True)) if isinstance(result, tuple) else result
            elif parameter is self._rest and not coercion.is_sequence:
                result = _each(coercion, value, lenient)
            elif wary and is_anything(value) and parameter not in self._positional[:1]:
                result = value if coercion.keeps_unknown else DOUBTFUL
                doubtful = doubtful or result is DOUBTFUL
            else:
                result = coercion.apply(value, lenient)
            if not parameter.passed_as and not parameter.names_tensor and _has_axes(value):
                doubtful = True  # It may broadcast with the others, which the rule would not see.
            if result is MISFIT and (parameter.passed_as or not isinstance(value, Unknown)):
                return MISFIT
            if parameter.passed_as:
                keywords[parameter.passed_as] = result
                doubtful = doubtful or result is DOUBTFUL
        return DOUBTFUL if doubtful else keywords

    def takes_run_at(self, position: int) -> bool:
        return self._rest is not None and position >= len(self._positional)


def _has_axes(value: object) -> bool:
    return isinstance(value, Tensor) and least_rank(value.shape) > 0


def _each(coercion: Coercion, values: object, lenient: bool) -> object:
    if not isinstance(values, (tuple, list)):
        return MISFIT
    results = [coercion.apply(value, lenient) for value in values]
    return next((result for result in results if result is MISFIT or result is DOUBTFUL), tuple(results))


@final
class Operator:
    """A function or method whose stub names a rule."""

    __slots__ = ("_overloads", "definitions", "name")

    def __init__(self, name: str, overloads: Sequence[ast.FunctionDef]) -> None:
        self.name = name
        self.definitions = overloads
        self._overloads: list[Overload] | None = None

    def apply(self, needs: Needs, overload: Overload, keywords: dict[str, object], out: object) -> object:
        """The result. Raises Violation if the call is wrong, and Undecided if the rule cannot tell."""
        needs.operands = keywords.values()
        try:
            result = overload.rule(needs, **keywords)
        except ZeroDivisionError:
            raise Undecided(f"{self.name} divides by a size of 0") from None
        if isinstance(result, Tensor):
            if out is not None and "out" not in keywords:
                return result.with_dtype(out.dtype if isinstance(out, Tensor) else result.dtype)
            if any(result is value for value in keywords.values()):
                return result.with_shape(result.shape)
        return result

    def choose(
        self, args: Sequence[object], kwargs: Mapping[str, object]
    ) -> tuple[Overload, dict[str, object]]:
        if self._overloads is None:
            try:
                self._overloads = [Overload(definition) for definition in self.definitions]
            except ValueError as error:
                raise Undecided(f"the stub of {self.name} is malformed: {error}") from error
        if not kwargs and (plain := self._overloads[0].plain_keywords(args)) is not None:
            return self._overloads[0], plain
        run = next((position for position, value in enumerate(args) if isinstance(value, (Many, Axes))), None)
        # Once an earlier overload may have been the one meant, a later one must not win by a guess.
        wary = False
        for lenient in (False, True):
            for overload in self._overloads:
                given = overload.bind(args, kwargs) if run is None or overload.takes_run_at(run) else None
                keywords = MISFIT if given is None else overload.coerce(given, lenient, wary)
                if isinstance(keywords, dict):
                    return overload, keywords
                wary = wary or keywords is DOUBTFUL
            if wary:
                raise Undecided(f"an argument of {self.name} is not known")
        raise Undecided(f"the arguments of {self.name} are not understood")
