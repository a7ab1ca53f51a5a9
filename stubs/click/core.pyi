"""A command is called with the values of its parameters. A group that is given no command calls nothing, so its commands are checked as functions."""

import os

from _checker import forget, here, is_constant, is_known, refuse, set_as, surely, unknown
from _options import any_value, refuse_option, split, words_of

from .types import Tuple, _converted, _type_of

_contexts = []
_HARMLESS_SETTINGS = ("help_option_names", "show_default", "max_content_width", "terminal_width", "color")

class Context:
    def __init__(self, command, parent=None, info_name=None, obj=None, **settings):
        self.command, self.parent, self.params, self.invoked_subcommand = command, parent, {}, None
        self.obj = parent.obj if obj is None and parent is not None else obj
        self.default_map, self.resilient_parsing = None, False
        self._is_plain = surely(all(name in _HARMLESS_SETTINGS for name in settings)) and (parent is None or parent._has_defaults())
    def _has_defaults(self):
        """Other settings may give options other values, or let unknown ones pass."""
        return surely(self._is_plain and self.default_map is None)
    def ensure_object(self, object_type):
        if self.obj is None:
            self.obj = object_type()
        return self.obj if isinstance(self.obj, object_type) else unknown("an object of a context")
    def invoke(self, callback, /, *args, **kwargs):
        if surely(isinstance(callback, Command)):
            defaults = {param.name: param._value(self, [], True) for param in callback.params if param.expose_value and param.name not in kwargs}
            return callback.callback(*args, **defaults, **kwargs)
        return callback(*args, **kwargs)
    def forward(self, command, /, *args, **kwargs):
        return self.invoke(command, *args, **{**self.params, **kwargs})
    def exit(self, code=0):
        raise SystemExit
    def abort(self):
        raise SystemExit
    def fail(self, message):
        raise SystemExit
    def __getattr__(self, name):
        return unknown("a part of click's context")

class Parameter:
    count = prompt = is_flag = False
    opts = secondary_opts = ()
    def __init__(self, param_decls=None, type=None, required=False, default=None, callback=None, nargs=None, multiple=False, expose_value=True, is_eager=False, envvar=None, **settings):
        self.type = _type_of(type, default)
        self.nargs = nargs if nargs is not None else len(self.type.types) if surely(isinstance(self.type, Tuple)) else 1
        self.required, self.default, self.callback, self.multiple = required, default, callback, multiple
        self.expose_value, self.is_eager, self.envvar, self._place = expose_value, is_eager, envvar, here()
    def _cast(self, ctx, value):
        if self.nargs == 1 or surely(isinstance(self.type, Tuple)):
            return _converted(self.type, value, self, ctx)
        return tuple(_converted(self.type, part, self, ctx) for part in value)
    def _unset(self):
        """The default, before it is converted."""
        default = self.default() if surely(callable(self.default)) else self.default
        if self.envvar is None:
            return default
        if surely(isinstance(self.envvar, str)) and default is not None and surely(os.getenv(self.envvar, default) is default):
            return default
        return os.getenv(self.envvar) if surely(isinstance(self.envvar, str) and self.nargs == 1 and not self.multiple) else unknown("an environment variable")
    def _any(self):
        has_one = surely(self.nargs == 1 and not self.multiple and (self.required or self.default is not None))
        return any_value(self.type if has_one else None)
    def _value(self, ctx, given, has_default):
        if given:
            value = len(given) if self.count else tuple(self._cast(ctx, one) for one in given) if self.multiple else self._cast(ctx, given[-1])
            return set_as(value, f"the run's {self._label}", self._place)
        default = self._unset() if has_default and self.prompt is False else unknown()
        if not is_known(default) or (default is None and self.required):
            return self._any()
        if default is None:
            return () if self.multiple or self.nargs == -1 else None
        value = tuple(self._cast(ctx, one) for one in default) if self.multiple else self._cast(ctx, default)
        return set_as(value, f"the default of {self._label}", self._place)
    def _called_back(self, ctx, value):
        return value if self.callback is None else self.callback(ctx, self, value)

class Option(Parameter):
    def __init__(self, param_decls=None, type=None, default=None, is_flag=None, flag_value=None, count=False, prompt=False, **settings):
        names = [one for one in param_decls if one[:1] not in "-/ "]
        pairs = [one.partition("/") for one in param_decls if one not in names]
        self.opts = [pair[0].strip() for pair in pairs if pair[0].strip()]
        self.secondary_opts = [pair[2].strip() for pair in pairs if pair[2].strip()]
        self._label = [*(flag for flag in self.opts if flag[:2] == "--"), *self.opts, *names][0]
        self.name = names[0] if names else self._label.lstrip("-").replace("-", "_").lower()
        self.is_flag = is_flag or (is_flag is None and (flag_value is not None or len(self.secondary_opts) > 0))
        self.count, self.prompt, self.flag_value = count, prompt, flag_value
        self._may_lack_value = not self.is_flag and (flag_value is not None or is_flag is False or "prompt_required" in settings)
        if self.is_flag and flag_value is None:
            # What a flag that is on by default does depends on the version.
            self.flag_value = True if self.secondary_opts or not default else unknown("a flag that is on by default")
            type, default = bool, False if default is None and "_has_none" not in settings else default
        elif self.is_flag:
            type, default = type or _type_of(None, flag_value), flag_value if default is True else default
        super().__init__(param_decls, int if count else type, default=default or 0 if count else default, **settings)

class Argument(Parameter):
    def __init__(self, param_decls, required=None, **settings):
        self.name = self._label = param_decls[0].replace("-", "_").lower()
        super().__init__(param_decls, required=settings.get("default") is None and settings.get("nargs", 1) > 0 if required is None else required, **settings)

class Command:
    commands = None
    def __init__(self, name=None, context_settings=None, callback=None, params=None, **settings):
        self.name, self.context_settings, self.callback, self.params = name, context_settings or {}, callback, params or []
    def __call__(self, *args, **kwargs):
        return self.main(*args, **kwargs)
    def main(self, args=None, prog_name=None, complete_var=None, standalone_mode=True, **settings):
        return self._run(words_of(args), None, settings)
    def _run(self, words, parent, settings):
        if not is_constant(len(self.params)) or not is_known(self.context_settings):
            return self._not_followed()
        ctx = Context(self, parent, **{**self.context_settings, **settings})
        matched = self._match(words, ctx)
        if not is_known(matched) and self.commands is not None:
            return self._not_followed()
        _contexts.append(ctx)
        given, rest = matched if is_known(matched) else ({}, ())
        self._fill(ctx, given, is_known(matched))
        result = self._invoke(ctx, rest)
        _contexts.pop()
        return result
    def _not_followed(self):
        for command in (self, *(self.commands or {}).values()):
            forget(command.callback)
        return unknown("a command that is not followed")
    def _match(self, words, ctx):
        """What each parameter is given, by position, and the words of a group's command."""
        options = [(position, param) for position, param in enumerate(self.params) if isinstance(param, Option)]
        if not is_known(words) or not ctx._has_defaults() or any(type(param) not in (Option, Argument) and not hasattr(param, "_is_typers") for param in self.params):
            return unknown("the command line")
        if words and (any(param._may_lack_value for _, param in options) or (self.commands is not None and len(options) < len(self.params))):
            return unknown("the command line")
        forms = [([*param.opts, *param.secondary_opts], 0 if param.is_flag or param.count else None if param.nargs == 1 else param.nargs) for _, param in options]
        matched = split(forms if self.commands is None else [*forms, ([], "A...")], words)
        if not is_known(matched):
            return matched
        given, inner, (uses, rest) = {}, (), matched
        for word in rest:
            if word[:1] == "-" and len(word) > 1:
                refuse_option(word)
        for index, flag, values in uses:
            if index == len(options):
                inner = values
                continue
            position, param = options[index]
            value = False if flag in param.secondary_opts else param.flag_value if param.is_flag else values[0] if len(values) == 1 else values
            given[position] = [*given.get(position, ()), value]
        self._share_out(list(rest), given)
        return given, inner
    def _share_out(self, words, given):
        arguments = [(position, param.nargs) for position, param in enumerate(self.params) if isinstance(param, Argument)]
        spare = len(words) - sum(max(count, 0) for _, count in arguments)
        for position, count in arguments:
            size = max(spare, 0) if count == -1 else count
            if 0 < size <= len(words):
                given[position], words = [words[0] if count == 1 else words[:size]], words[size:]
        if words:
            refuse(f"it takes no argument {words[0]}")
    def _fill(self, ctx, given, has_defaults):
        """As click does: eager parameters first, and of the others those that are given."""
        positions = [*given, *(position for position in range(len(self.params)) if position not in given)]
        for eager in (True, False):
            for position in positions:
                param = self.params[position]
                if bool(param.is_eager) is not eager:
                    continue
                value = param._called_back(ctx, param._value(ctx, given.get(position), has_defaults and ctx._has_defaults()))
                # Flags that share a name: one that is given counts, and else the one with a default.
                if param.expose_value and (position in given or ctx.params.get(param.name) is None):
                    ctx.params[param.name] = value
    def _invoke(self, ctx, words):
        return None if self.callback is None else self.callback(**ctx.params)
    def __getattr__(self, name):
        return unknown("a part of a command")

class Group(Command):
    def __init__(self, name=None, commands=None, invoke_without_command=False, chain=False, **settings):
        super().__init__(name, **settings)
        self.commands = dict(commands) if isinstance(commands, dict) else {one.name: one for one in commands or ()}
        self.invoke_without_command, self.chain = invoke_without_command, chain
    def add_command(self, cmd, name=None):
        self.commands[name or cmd.name] = cmd
    def command(self, *args, **kwargs):
        from .decorators import command
        return self._adding(command(*args, **kwargs))
    def group(self, *args, **kwargs):
        from .decorators import group
        return self._adding(group(*args, **kwargs))
    def _adding(self, made):
        if surely(isinstance(made, Command)):
            self.add_command(made)
            return made
        def decorator(function):
            command = made(function)
            self.add_command(command)
            return command
        return decorator
    def _invoke(self, ctx, words):
        if not words:
            return super()._invoke(ctx, words) if self.invoke_without_command else None
        if self.chain or not surely(words[0] in self.commands):
            if type(self) is Group and not self.chain and surely(all(words[0] not in name for name in self.commands)):
                refuse(f"it has no command {words[0]}")
            return self._not_followed()
        ctx.invoked_subcommand = words[0]
        super()._invoke(ctx, words)
        return self.commands[words[0]]._run(list(words[1:]), ctx, {})
