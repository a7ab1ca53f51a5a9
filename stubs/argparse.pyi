from _checker import forget, is_constant, unknown, unknown_int

class Namespace:
    def __init__(self, /, **kwargs):
        vars(self).update(kwargs)

class ArgumentParser:
    """Only an empty list of arguments gives the defaults. A real command line may set any option."""

    def __init__(self, *args, parents=(), **kwargs):
        self._options = [option for parent in parents for option in parent._options]
        self._defaults = {}
    def add_argument(self, *flags, dest=None, action=None, default=None, type=None, nargs=None, required=False, **kwargs):
        name = dest or ([flag for flag in flags if flag.startswith("--")] or flags)[0].lstrip("-").replace("-", "_")
        if default is None and action in ("store_true", "store_false"):
            default = action == "store_false"
        if isinstance(default, str) and type is not None:
            default = type(default) if type in (int, float, str) else unknown()
        always = nargs is None and action is None and (required or default is not None or not flags[0].startswith("-"))
        self._options.append((name, default, type if always else None))
    def add_argument_group(self, *args, **kwargs):
        return self
    def add_mutually_exclusive_group(self, **kwargs):
        return self
    def add_subparsers(self, **kwargs):
        self._options.append((unknown(), unknown(), None))
        return unknown()
    def set_defaults(self, **kwargs):
        self._defaults.update(kwargs)
    def parse_args(self, args=None, namespace=None):
        parsed = Namespace()
        if args in ([], "", ()) and namespace is None:
            for name, default, _ in reversed(self._options):
                setattr(parsed, name, default)
            vars(parsed).update(self._defaults)
            return parsed
        forget(parsed)
        for name, _, kind in self._options:
            if is_constant(name) and kind in (int, float):
                setattr(parsed, name, unknown_int() if kind is int else float(unknown()))
        return parsed
    def parse_known_args(self, args=None, namespace=None):
        return self.parse_args(args, namespace), unknown()
    def print_help(self, file=None) -> None: ...
    def error(self, message):
        raise SystemExit
