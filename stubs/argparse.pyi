"""Python's own argparse splits the words, in `match_options`. What each option then does is followed here."""

import sys

from _checker import (
    forget,
    here,
    is_constant,
    is_known,
    match_options,
    not_given,
    refuse,
    set_as,
    surely,
    unknown,
)

SUPPRESS = "==SUPPRESS=="
OPTIONAL = "?"
ZERO_OR_MORE = "*"
ONE_OR_MORE = "+"
REMAINDER = "..."
PARSER = "A..."

class Namespace:
    def __init__(self, /, **kwargs):
        vars(self).update(kwargs)
    def __contains__(self, key):
        return key in vars(self)
    def _get_kwargs(self):
        return list(vars(self).items())

class Action:
    def __init__(self, option_strings, dest, nargs=None, const=None, default=None, type=None, choices=None, required=False, help=None, metavar=None, **kwargs):
        self.option_strings, self.dest, self.nargs, self.const, self.default = option_strings, dest, nargs, const, default
        self.type, self.choices, self.required, self.help, self.metavar = type, choices, required, help, metavar

class _StoreAction(Action):
    def __call__(self, parser, namespace, values, option_string=None):
        setattr(namespace, self.dest, values)

class _StoreConstAction(Action):
    def __init__(self, option_strings, dest, **kwargs):
        super().__init__(option_strings, dest, 0, **kwargs)
    def __call__(self, parser, namespace, values, option_string=None):
        setattr(namespace, self.dest, self.const)

class _StoreTrueAction(_StoreConstAction):
    def __init__(self, option_strings, dest, default=False, **kwargs):
        super().__init__(option_strings, dest, const=True, default=default, **kwargs)

class _StoreFalseAction(_StoreConstAction):
    def __init__(self, option_strings, dest, default=True, **kwargs):
        super().__init__(option_strings, dest, const=False, default=default, **kwargs)

class _ExtendAction(Action):
    def __call__(self, parser, namespace, values, option_string=None):
        setattr(namespace, self.dest, [*(getattr(namespace, self.dest, None) or ()), *values])

class _AppendAction(_ExtendAction):
    def __call__(self, parser, namespace, values, option_string=None):
        super().__call__(parser, namespace, [values])

class _AppendConstAction(_StoreConstAction):
    def __call__(self, parser, namespace, values, option_string=None):
        _ExtendAction.__call__(self, parser, namespace, [self.const])

class _CountAction(_StoreConstAction):
    def __call__(self, parser, namespace, values, option_string=None):
        setattr(namespace, self.dest, (getattr(namespace, self.dest, None) or 0) + 1)

class _HelpAction(Action):
    def __init__(self, option_strings, dest, **kwargs):
        super().__init__(option_strings, SUPPRESS, 0)
    def __call__(self, parser, namespace, values, option_string=None):
        raise SystemExit

class BooleanOptionalAction(Action):
    def __init__(self, option_strings, dest, **kwargs):
        super().__init__([*option_strings, *("--no-" + flag[2:] for flag in option_strings if flag.startswith("--"))], dest, 0, **kwargs)
    def __call__(self, parser, namespace, values, option_string=None):
        setattr(namespace, self.dest, not option_string.startswith("--no-"))

class _SubParsersAction(Action):
    def __init__(self, dest=SUPPRESS, required=False, parser_class=None, **kwargs):
        super().__init__([], dest, PARSER, choices={}, required=required)
        self._parser_class = parser_class
    def add_parser(self, name, *, aliases=(), help=None, **kwargs):
        parser = self._parser_class(**kwargs)
        self.choices.update(dict.fromkeys([name, *aliases], parser))
        return parser
    def __call__(self, parser, namespace, values, option_string=None):
        if self.dest != SUPPRESS:
            setattr(namespace, self.dest, values[0])
        inner, parser._left_by_command = self.choices[values[0]].parse_known_args(values[1:])
        vars(namespace).update(vars(inner))

_ACTIONS = {
    None: _StoreAction, "store": _StoreAction, "store_const": _StoreConstAction, "store_true": _StoreTrueAction,
    "store_false": _StoreFalseAction, "append": _AppendAction, "append_const": _AppendConstAction, "extend": _ExtendAction,
    "count": _CountAction, "help": _HelpAction, "version": _HelpAction,
}

def _name_of(action):
    return action.option_strings[-1] if action.option_strings else action.dest

def _any_value(action):
    """What may be given for an option."""
    is_plain = surely(type(action) is _StoreAction and action.nargs is None)
    return not_given(_name_of(action), action.type if is_plain else None)

def _converted(action, word):
    value = word if action.type is None else action.type(word)
    if surely(action.type in (int, float)) and is_constant(word) and not is_constant(value) and word != "nan":
        refuse(f"{_name_of(action)} takes a number, not {word!r}")
    return value

def _given(action, words):
    values = [_converted(action, word) for word in words]
    for value in values[:1] if action.nargs == PARSER else values:
        if action.choices is not None and surely(value not in action.choices):
            refuse(f"{value!r} is not among the choices of {_name_of(action)}")
    if action.nargs in (None, OPTIONAL):
        values = values[0] if values else _converted(action, action.const) if isinstance(action.const, str) else action.const
    return set_as(values, f"the run's {_name_of(action)}", getattr(action, "_place", None))

class ArgumentParser:
    def __init__(self, prog=None, usage=None, description=None, epilog=None, parents=(), formatter_class=None, prefix_chars="-", fromfile_prefix_chars=None, argument_default=None, conflict_handler="error", add_help=True, allow_abbrev=True, **kwargs):
        self.prefix_chars, self.fromfile_prefix_chars, self.argument_default, self.allow_abbrev = prefix_chars, fromfile_prefix_chars, argument_default, allow_abbrev
        self._actions = [_HelpAction(["-h", "--help"], SUPPRESS)] if add_help and prefix_chars == "-" else []
        self._defaults, self._named, self._replaces = {}, {}, conflict_handler == "resolve"
        for parent in parents:
            self._actions += parent._actions
            self._defaults.update(parent._defaults)
    def register(self, registry_name, value, object):
        self._named[registry_name, value] = object
    def add_argument(self, *flags, action=None, **kwargs):
        is_option = flags[0][0] in self.prefix_chars if flags else False
        if "dest" not in kwargs:
            long_flags = [flag for flag in flags if flag[:2] == 2 * flag[0]] if len(flags) > 1 else flags
            kwargs["dest"] = (long_flags or flags)[0].lstrip(self.prefix_chars).replace("-", "_") if is_option else flags[0]
        if not is_option:
            kwargs["required"] = kwargs.get("nargs") not in (OPTIONAL, ZERO_OR_MORE, REMAINDER)
        if "default" in kwargs:
            kwargs["default"] = set_as(kwargs["default"], f"the default of {flags[-1] if flags else kwargs['dest']}")
        elif kwargs["dest"] in self._defaults or self.argument_default is not None:
            kwargs["default"] = self._defaults.get(kwargs["dest"], self.argument_default)
        if self._named and "type" in kwargs:
            kwargs["type"] = self._named.get(("type", kwargs["type"]), kwargs["type"])
        if is_constant(action):
            action = self._named.get(("action", action)) or _ACTIONS[action]
        made = action(option_strings=list(flags) if is_option else [], **kwargs)
        made._place = here()
        if self._replaces and is_option:
            self._actions = [old for old in self._actions if not old.option_strings or not all(flag in flags for flag in old.option_strings)]
        self._actions.append(made)
        return made
    def add_argument_group(self, *args, **kwargs):
        return _ArgumentGroup(self, False)
    def add_mutually_exclusive_group(self, required=False):
        return _ArgumentGroup(self, required)
    def add_subparsers(self, **kwargs):
        self._actions.append(_SubParsersAction(**{"parser_class": type(self), **kwargs}))
        return self._actions[-1]
    def set_defaults(self, **kwargs):
        self._defaults.update(kwargs)
        for action in self._actions:
            if action.dest in kwargs:
                action.default = kwargs[action.dest]
    def get_default(self, dest):
        for action in self._actions:
            if action.dest == dest and action.default is not None:
                return action.default
        return self._defaults.get(dest)
    def parse_args(self, args=None, namespace=None):
        parsed, rest = self.parse_known_args(args, namespace)
        if surely(len(rest) > 0):
            refuse(f"it has no option {rest[0]}" if rest[0][:1] == "-" else f"it takes no argument {rest[0]}")
        return parsed
    def parse_known_args(self, args=None, namespace=None):
        parsed = Namespace() if namespace is None else namespace
        words = list(sys.argv[1:] if args is None else args)
        matched = ((), ()) if surely(len(words) == 0) else self._match(words)
        if not is_known(matched) or not is_constant(len(self._actions)):
            return self._parse_any(parsed), unknown("the command line")
        uses, rest = matched
        used = [use[0] for use in uses]
        for position, action in enumerate(self._actions):
            if action.dest != SUPPRESS and not surely(action.dest in vars(parsed)):
                self._set_default(action, parsed, position in used)
        for dest, default in self._defaults.items():
            vars(parsed).setdefault(dest, default)
        self._left_by_command = []
        for position, flag, given in uses:
            action = self._actions[position]
            if not is_known(action):
                return self._parse_any(parsed), unknown("the command line")
            action(self, parsed, _given(action, given), flag)
        for position, action in enumerate(self._actions):
            if surely(action.nargs == PARSER) and position not in used:
                self._parse_any_command(action, parsed)
        return parsed, [*rest, *self._left_by_command]
    parse_intermixed_args = parse_args
    parse_known_intermixed_args = parse_known_args
    def _match(self, words):
        if self.fromfile_prefix_chars is not None and not surely(all(word[:1] not in self.fromfile_prefix_chars for word in words)):
            return unknown()
        if not is_constant(len(words)):
            return unknown()
        return match_options([(action.option_strings, action.nargs) for action in self._actions], words, self.allow_abbrev, self.prefix_chars)
    def _set_default(self, action, parsed, is_given):
        default = action.default
        if not is_given and not surely(not action.required):
            default = _any_value(action)
        elif is_constant(default) and default == SUPPRESS:
            return
        elif is_given:
            pass
        elif not is_known(default):
            default = default if action.type is None else _any_value(action)
        elif surely(isinstance(default, str)) and action.type is not None:
            default = action.type(default)
        elif default is None and not action.option_strings and action.nargs in (ZERO_OR_MORE, REMAINDER):
            default = []
        setattr(parsed, action.dest, default)
    def _parse_any(self, parsed):
        forget(parsed)
        for action in self._actions if is_constant(len(self._actions)) else ():
            if is_constant(action.dest) and action.dest != SUPPRESS and surely(action.required or action.default is not None):
                setattr(parsed, action.dest, _any_value(action))
        return parsed
    def _parse_any_command(self, commands, parsed):
        """Without a sub-command, any of them may be meant. Options that none of them sets stay as they are."""
        kept = dict(vars(parsed))
        kept.pop(commands.dest, None)
        for parser in commands.choices.values():
            for dest in [*parser._defaults, *(action.dest for action in parser._actions)]:
                kept.pop(dest, None)
        forget(parsed)
        vars(parsed).update(kept)
    def print_help(self, file=None) -> None: ...
    def print_usage(self, file=None) -> None: ...
    def format_help(self): ...
    def exit(self, status=0, message=None):
        raise SystemExit
    def error(self, message):
        refuse(message)

class _ArgumentGroup:
    def __init__(self, parser, needs_one):
        self._parser, self._needs_one = parser, needs_one
    def add_argument(self, *flags, **kwargs):
        action = self._parser.add_argument(*flags, **kwargs)
        if self._needs_one:
            action.required = True
        return action
    def __getattr__(self, name):
        return getattr(self._parser, name)
