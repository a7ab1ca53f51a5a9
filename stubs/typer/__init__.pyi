"""typer makes click's commands of functions."""

import pathlib

import click
from _checker import forget, here, is_constant, is_known, members_of_enum, parameters_of, surely, unknown
from _options import without_none

__hides_source__ = True

Context = click.Context

class _Info:
    def __init__(self, is_option, default, flags, settings):
        self.is_option, self.default, self.flags, self.settings, self.place = is_option, default, flags, settings, here()

def Option(default=..., *param_decls, **settings):
    return _Info(True, default, param_decls, settings)

def Argument(default=..., **settings):
    return _Info(False, default, (), settings)

class _Typed:
    _is_typers = True
    _as_list = False
    def _called_back(self, ctx, value):
        if self._as_list and is_known(value):
            value = list(value) if value or self.default is not None else None
        if self.callback is None:
            return value
        parameters = parameters_of(self.callback)
        if not is_known(parameters):
            forget(self.callback)
            return parameters
        hinted = [one.name for one in parameters if one.kind is not None and surely(one.kind[0] is Context)]
        others = [one.name for one in parameters if one.name not in hinted]
        arguments = {**dict.fromkeys(others, unknown("click's context")), **dict.fromkeys(hinted, ctx)}
        return self.callback(**{**arguments, **dict.fromkeys(others[-1:], value)}) if len(others) < 2 else self.callback(**arguments)

class _Option(_Typed, click.Option): ...
class _Argument(_Typed, click.Argument): ...

def _type(kind):
    origin, parts = kind
    if surely(origin is tuple and len(parts) > 0):
        return tuple(_type(part) for part in parts)
    if surely(origin == "Literal"):
        return click.Choice(parts)
    if members := members_of_enum(origin):
        by_text = {str(member.value): member for member in members}
        return lambda value: value if isinstance(value, origin) else by_text.get(str(value), unknown("a member of an enum"))
    return origin if surely(origin in (int, float, str, bool, pathlib.Path)) else unknown("an option of a type that is not followed")

def _param(declared):
    name, default = declared.name, declared.default
    info = default if surely(isinstance(default, _Info)) else _Info(not surely(default is ...), default, (), {})
    for extra in declared.metadata:
        if not is_known(extra):
            return extra
        if isinstance(extra, _Info):
            info = _Info(extra.is_option, default, extra.flags if extra.default is ... else (extra.default, *extra.flags), extra.settings)
    given = info.settings
    default = given.get("default_factory", ...) if surely(info.default is ...) else info.default
    settings = {key: given[key] for key in ("callback", "envvar", "is_eager", "prompt", "prompt_required", "count") if key in given}
    settings.update(required=surely(default is ...), default=None if surely(default is ...) else default)
    kind = (type(default) if is_constant(default) and default is not None else str, ()) if declared.kind is None else without_none(declared.kind)
    as_list = surely(kind[0] is list and len(kind[1]) == 1)
    settings["type"] = _type(kind[1][0] if as_list else kind)
    if any(key in given for key in ("parser", "click_type", "clamp", "resolve_path")):
        settings["type"] = unknown("an option of a type that is not followed")
    elif given.get("case_sensitive") is False or (declared.kind is None and kind[0] is not str and kind[0] is not bool):
        # Without an annotation, the type depends on the version.
        settings["type"] = lambda value: value if value is default and declared.kind is not None else unknown("an option's value")
    if info.is_option:
        flag, is_flag = "--" + name.lower().replace("_", "-"), surely(kind[0] is bool)
        spellings = [flag] if name == name.lower() else [flag, "--" + name.replace("_", "-")]
        flags = info.flags or [f"{one}/--no-{one[2:]}" if is_flag else one for one in spellings]
        param = _Option([name, *flags], multiple=as_list, is_flag=is_flag or None, flag_value=True if is_flag and default is not None else None, _has_none=True, **settings)
    else:
        param = _Argument([name], nargs=-1 if as_list else None, **settings)
    param.name, param._as_list, param._place = name, as_list, info.place
    return param

def _command(cls, function, name, settings):
    declared = () if function is None else parameters_of(function)
    if not is_known(declared) or "cls" in settings:
        return cls(name, callback=function, params=unknown("a command that is not followed"))
    contexts = [one.name for one in declared if one.kind is not None and surely(one.kind[0] is Context)]
    params = [_param(one) for one in declared if one.name not in contexts]
    def callback(**values):
        return None if function is None else function(**dict.fromkeys(contexts, click.get_current_context()), **values)
    if not all(is_known(param) for param in params):
        return cls(name, callback=function, params=unknown("a command that is not followed"))
    return cls(name, callback=callback, params=params, **settings)

class Typer:
    def __init__(self, *, name=None, callback=None, **settings):
        self._name, self._callback, self._settings, self._commands, self._groups = name, callback, settings, [], []
    def command(self, name=None, **settings):
        def decorator(function):
            self._commands.append((name or function.__name__.lower().replace("_", "-"), function, settings))
            return function
        return decorator
    def callback(self, **settings):
        def decorator(function):
            self._callback, self._settings = function, {**self._settings, **settings}
            return function
        return decorator
    def add_typer(self, typer_instance, *, name=None, **settings):
        self._groups.append((name, typer_instance, settings))
    def _group(self, name, settings):
        settings = {**self._settings, **settings}
        group = _command(click.Group, settings.pop("callback", self._callback), name, settings)
        for called, function, options in self._commands:
            group.add_command(_command(click.Command, function, called, options), called)
        for called, app, options in self._groups:
            group.commands[called or app._name or unknown("a group without a name")] = app._group(called, options)
        return group
    def __call__(self, *args, **kwargs):
        if not is_constant(len(self._commands)) or not is_constant(len(self._groups)):
            return unknown("a command that is not followed")
        if self._callback is not None or self._groups or len(self._commands) != 1:
            return self._group(None, {})(*args, **kwargs)
        name, function, settings = self._commands[0]
        return _command(click.Command, function, name, {"context_settings": self._settings.get("context_settings"), **settings})(*args, **kwargs)
    def __getattr__(self, name):
        return unknown("a part of an application")

def run(function):
    _command(click.Command, function, None, {})()
