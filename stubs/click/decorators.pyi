import functools

from _checker import is_known, surely, unknown

from .core import Argument, Command, Group, Option, _contexts

def _params_of(function):
    """`functools.wraps` passes them on."""
    if not is_known(function):
        return unknown("the options of a function that is not followed")
    inner = getattr(function, "__wrapped__", None) if "__wrapped__" in vars(function) else None
    return vars(function)["__click_params__"] if "__click_params__" in vars(function) else [] if inner is None else _params_of(inner)

def _adding(param):
    def decorator(function):
        if surely(isinstance(function, Command)):
            function.params.append(param)
        elif is_known(function):
            function.__click_params__ = [param, *_params_of(function)]
        return function
    return decorator

def option(*param_decls, cls=None, **settings):
    if "default" in settings and surely(settings["default"] is None):
        settings["_has_none"] = True
    return _adding((cls or Option)(param_decls, **settings))

def argument(*param_decls, cls=None, **settings):
    return _adding((cls or Argument)(param_decls, **settings))

def version_option(version=None, *param_decls, **settings):
    return _adding(Option(param_decls or ["--version"], is_flag=True, expose_value=False))

def help_option(*param_decls, **settings):
    return _adding(Option(param_decls or ["--help"], is_flag=True, expose_value=False))

def command(name=None, cls=None, **settings):
    if surely(callable(name)):
        return command(cls=cls, **settings)(name)
    def decorator(function):
        if not is_known(function):
            return function
        called = function.__name__.lower().replace("_", "-")
        stem, _, suffix = called.rpartition("-")
        called = stem if stem and suffix in ("command", "cmd", "group", "grp") else called
        params = [*settings.pop("params", ()), *_params_of(function)]
        return (cls or Command)(name=name or called, callback=function, params=params, **settings)
    return decorator

def group(name=None, cls=None, **settings):
    return command(name, cls or Group, **settings)

def get_current_context(silent=False):
    return _contexts[-1] if _contexts else unknown("click's context")

def pass_context(function):
    return functools.update_wrapper(lambda *args, **kwargs: function(get_current_context(), *args, **kwargs), function)

def pass_obj(function):
    return functools.update_wrapper(lambda *args, **kwargs: function(get_current_context().obj, *args, **kwargs), function)
