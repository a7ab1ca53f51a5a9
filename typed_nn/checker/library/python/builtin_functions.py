"""Python's conversions and small built-in functions, and the methods of strings."""

from __future__ import annotations

import shlex
import string
from contextlib import suppress
from functools import partial

from typed_nn.checker import limits
from typed_nn.checker.evaluator import registry
from typed_nn.checker.evaluator.calls import calls, tensor_calls
from typed_nn.checker.evaluator.operations import mappings, sequences, strings, truth
from typed_nn.checker.evaluator.registry import constructor, native
from typed_nn.checker.state import raising
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import is_size
from typed_nn.checker.values.objects import (
    MISSING,
    OPEN,
    Class,
    Collection,
    Dict,
    Instance,
    Keywords,
    Native,
    Value,
    by_name,
)
from typed_nn.rules.values import Device, Tensor, Unknown
from typed_nn.shapes.sizes import unknown_size

_STRING_METHODS = (
    *("startswith", "endswith", "lower", "upper", "strip", "lstrip", "rstrip", "split", "rsplit", "replace"),
    *("partition", "rpartition", "isdigit", "isalpha", "isnumeric", "format", "join", "count", "title"),
    *("removeprefix", "removesuffix", "capitalize", "casefold", "splitlines", "find", "rfind", "index"),
)
_ALPHABETS = ("ascii_letters", "ascii_lowercase", "ascii_uppercase", "digits", "punctuation", "printable")


@native("builtins.len")
def _len(run: Run, value: Value) -> Value:
    if isinstance(value, Tensor):
        return _first_size(run, value)
    if isinstance(value, Instance):
        found = calls.call_method(run, value, "__len__")
        return found if is_size(found) else unknown_size()
    if isinstance(value, Unknown):
        return run.versions.part(value, "len").size
    if isinstance(value, Collection):
        return sequences.length(value.items)
    if isinstance(value, (str, bytes)):
        return len(value)
    return sequences.counted(run, sequences.items_of(run, value))


def _first_size(run: Run, array: Tensor) -> Value:
    if array.library == "torch":
        return calls.call_method(run, array, "size", 0)
    size = sequences.item_at(run, sequences.items_of(run, tensor_calls.attribute(run, array, "shape")), 0)
    return unknown_size() if size is MISSING else size


@native("builtins.print", raw=True)
def _no_effect(run: Run, args: list[Value], kwargs: Keywords) -> None:
    return None


@native("sys.exit", "builtins.exit", "builtins.quit", raw=True)
def _exit(run: Run, args: list[Value], kwargs: Keywords) -> None:
    raising.throw(run, SystemExit)


@constructor(bool)
def _bool(run: Run, value: Value = False) -> Value:
    return truth.of(run, value)


@constructor(str)
def _str(run: Run, value: Value = "") -> Value:
    if isinstance(value, Device) and value.kind == "cpu":
        return value.kind
    plain = strings.constant(strings.as_text(run, value))
    return strings.unknown_text() if plain is MISSING else str(plain)


@native("shlex.split")
def _shell_words(run: Run, s: Value) -> Value:
    with suppress(ValueError):
        if isinstance(s, str):
            return run.new_list(sequences.bounded(tuple(shlex.split(s))))
    return strings.unknown_text()


@native("builtins.ord")
def _ord(run: Run, character: Value) -> Value:
    return ord(character) if isinstance(character, str) and len(character) == 1 else unknown_size()


@constructor(slice)
def _slice(run: Run, first: Value, *rest: Value) -> Value:
    return slice(first, *rest[:2])


@constructor(object)
def _object(run: Run) -> Value:
    frame = run.frame
    return Instance(run.heap, Class(run.heap, "object", frame.module, frame.module, {}, frame.node))


@constructor(dict, raw=True)
def new_dict(run: Run, args: list[Value], kwargs: Keywords) -> Dict:
    mapping = Dict(run.heap, {})
    for source in args:
        mappings.update(run, mapping, source)
    for key, value in kwargs.items():
        mappings.put(run, mapping, Unknown() if key is OPEN else key, value)
    return mapping


def _string_method(name: str, run: Run, args: list[Value], kwargs: Keywords) -> Value:
    if name == "join":
        args = [
            run.new_list(sequences.consume(run, one)) if sequences.is_iterator(one) else one for one in args
        ]
    text, *rest = [strings.constant(strings.as_text(run, value)) for value in args]
    keywords = {key: strings.constant(value) for key, value in by_name(kwargs).items()}
    if (
        not isinstance(text, str)
        or OPEN in kwargs
        or any(value is MISSING for value in (*rest, *keywords.values()))
    ):
        return strings.unknown_text()
    too_long = len(text) * (len(str(rest)) + len(str(keywords))) > limits.STRING_LENGTH * 100
    if too_long or (name == "format" and (not strings.is_modest(text) or ":{" in text)):
        return strings.unknown_text()
    try:
        result = getattr(text, name)(*rest, **keywords)
    except (TypeError, ValueError, LookupError, AttributeError, OverflowError):
        return strings.unknown_text()
    if isinstance(result, list):
        return run.new_list(sequences.bounded(tuple(result)))
    is_constant = strings.constant(result) is not MISSING and len(str(result)) <= limits.STRING_LENGTH
    return result if is_constant else strings.unknown_text()


for _name in _STRING_METHODS:
    registry.KNOWN[f"str.{_name}"] = Native(_name, partial(_string_method, _name), raw=True)
for _name in _ALPHABETS:
    registry.KNOWN[f"string.{_name}"] = getattr(string, _name)
for _name in ("start", "stop", "step"):
    registry.reading(f"slice.{_name}")(lambda run, window, name=_name: getattr(window, name))
registry.KNOWN["builtins.Ellipsis"] = ...
