"""Each field of a dataclass, and each parameter of a function, is an option. A dataclass among them is a group: `--model.width`."""

import dataclasses
import pathlib

from _checker import forget, is_constant, is_known, members_of_enum, parameters_of, set_as, surely, unknown
from _options import any_value, number, refuse_option, split, without_none, words_of

__hides_source__ = True

MISSING = ...
_DEPTH = 6

def _from_word(kind, word, label):
    origin, parts = kind
    if surely(origin is int or origin is float):
        return number(origin, word, label)
    if surely(origin is str or origin is pathlib.Path):
        return origin(word)
    choices = parts if surely(origin == "Literal") else (True, False) if surely(origin is bool) else ()
    named = {**{member.name: member for member in members_of_enum(origin)}, **{str(choice): choice for choice in choices}}
    return named[word] if surely(word in named) else unknown("an option of a type that is not followed")

def _is_simple(kind):
    """Whether it surely makes one option, and no group or sub-command."""
    origin, parts = kind
    if surely(origin in (list, tuple, "Union")):
        return len(parts) > 0 and all(_is_simple(part) for part in parts)
    return surely(origin in (int, float, str, bool, None, ..., "Literal", pathlib.Path)) or len(members_of_enum(origin)) > 0

class _Option:
    def __init__(self, path, declared, default):
        self.kind = declared.kind or (type(default) if is_constant(default) else unknown(), ())
        self.default, self.given = default, None
        self.label = "--" + ".".join(path).replace("_", "-")
        self.is_flag = surely(self.kind[0] is bool and isinstance(default, bool))
        self.off = "--" + ".".join([*path[:-1], "no-" + path[-1]]).replace("_", "-")
        self.is_plain = not declared.metadata and _is_simple(self.kind)
    def options(self):
        return [self]
    def value(self, has_default):
        if self.given is not None:
            return set_as(self._parsed(*self.given), f"the run's {self.label}")
        if has_default and not surely(self.default is ...):
            return set_as(self.default, f"the default of {self.label}")
        return any_value(self.kind[0] if surely(self.default is ... or type(self.default) is self.kind[0]) else None)
    def _parsed(self, flag, words):
        if self.is_flag:
            return flag != self.off if not words else unknown("the command line")
        if words == ("None",) and (self.default is None or self.kind[0] == "Union"):
            return None if without_none(self.kind)[0] in (int, float) else unknown("the command line")
        origin, parts = kind = without_none(self.kind)
        if origin is list or origin is tuple:
            kinds = [parts[0]] * len(words) if origin is list or parts[-1][0] is ... else parts
            is_flat = len(kinds) == len(words) and not any(part[0] in (list, tuple) for part in kinds)
            return origin(_from_word(part, word, self.label) for part, word in zip(kinds, words)) if is_flat else unknown("the command line")
        is_as_declared = self.default is ... or self.default is None or type(self.default) is not float or origin is float
        return _from_word(kind, words[0], self.label) if len(words) == 1 and is_as_declared else unknown("the command line")

class _Group:
    def __init__(self, path, target, parameters, default):
        self.target, self.default, self.members = target, default, {}
        for declared in parameters:
            name, kind = declared.name, declared.kind
            own = declared.default if surely(default is ...) else getattr(default, name)
            cls = None if kind is None else kind[0] if surely(own is ...) else type(own)
            is_nested = len(path) < _DEPTH and surely(dataclasses.is_dataclass(cls) and cls is kind[0]) and not declared.metadata
            inner = parameters_of(cls) if is_nested else unknown()
            self.members[name] = _Group([*path, name], cls, inner, own) if is_known(inner) else _Option([*path, name], declared, own)
    def options(self):
        return [option for member in self.members.values() for option in member.options()]
    def value(self, has_default):
        if has_default and not surely(self.default is ...) and all(option.given is None and not surely(option.default is ...) for option in self.options()):
            return self.default
        return self.target(**{name: member.value(has_default) for name, member in self.members.items()})

def _give(options, words):
    """Hand each option its words. False if it is not certain what they mean."""
    if not is_known(words) or not words:
        return is_known(words)
    if not all(option.is_plain for option in options):
        return False
    parts = [word.partition("=") if word[:2] == "--" else None for word in words]
    spelled = [one for word, part in zip(words, parts) for one in ([word] if part is None else [part[0].replace("_", "-"), *part[2:] * len(part[1])])]
    matched = split([([option.label, option.off] if option.is_flag else [option.label], "*") for option in options], spelled)
    if not is_known(matched):
        return False
    uses, rest = matched
    if rest:
        # Some versions take abbreviations.
        if rest[0][:2] == "--" and not any(flag.startswith(rest[0]) for option in options for flag in (option.label, option.off)) and "tyro" not in rest[0]:
            refuse_option(rest[0])
        return False
    for position, flag, given in uses:
        options[position].given = (flag, given)
    return True

def cli(f, *, args=None, default=..., return_unknown_args=False, config=None, **settings):
    parameters = parameters_of(f)
    if not is_known(parameters) or return_unknown_args is not False or not is_known(default):
        forget(f)
        return unknown("a command line that is not followed")
    top, words = _Group([], f, parameters, ... if default is None else default), words_of(args)
    if (config is not None or "registry" in settings) and not surely(len(words) == 0):
        words = unknown("the command line")
    return top.value(_give(top.options(), words))
