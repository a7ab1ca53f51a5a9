import json
from argparse import SUPPRESS, ArgumentParser

import yaml
from _checker import is_constant, is_known, options_of, refuse, surely, unknown

from ._training import TrainingArguments

def _flag(word):
    return word.lower() in ("yes", "true", "t", "y", "1")

def _converter(kind):
    kind = kind.strip("'").removeprefix("typing.").removeprefix("optional[").removeprefix("none | ").removesuffix(" | none").rstrip("]")
    return {"int": int, "float": float, "str": str, "bool": _flag}.get(kind.removeprefix("list["), lambda word: unknown("an option of another type"))

class HfArgumentParser(ArgumentParser):
    def __init__(self, dataclass_types=(), **kwargs):
        self.dataclass_types = list(dataclass_types) if isinstance(dataclass_types, (list, tuple)) else [dataclass_types]
        # Most of the library's own options are not described, so any further one may be right.
        self._takes_more = not surely(all(is_known(options_of(cls)) and not issubclass(cls, TrainingArguments) for cls in self.dataclass_types))
        super().__init__(**{**kwargs, "allow_abbrev": not self._takes_more})
        for cls in self.dataclass_types:
            for name, kind, is_required in options_of(cls) if is_known(options_of(cls)) else ():
                convert = _converter(kind)
                shape = {"nargs": "?", "const": True} if convert is _flag else {"nargs": "+"} if "list[" in kind else {}
                if convert is _flag:
                    self.add_argument(f"--no_{name}", f"--no-{name.replace('_', '-')}", action="store_const", const=False, dest=name, default=SUPPRESS)
                flags = dict.fromkeys((f"--{name}", f"--{name.replace('_', '-')}"))
                default = False if is_required and convert is _flag else SUPPRESS
                self.add_argument(*flags, dest=name, type=convert, default=default, required=is_required and convert is not _flag, **shape)
        self._of_fields = len(self._actions)
    def _built(self, values):
        if not is_constant(len(values)):
            return [cls(**unknown("the options of a run")) for cls in self.dataclass_types]
        return [cls(**{option[0]: values[option[0]] for option in options_of(cls) if option[0] in values}) if is_known(options_of(cls)) else unknown("options of a class that is not known") for cls in self.dataclass_types]
    def parse_args_into_dataclasses(self, args=None, return_remaining_strings=False, look_for_args_file=True, args_filename=None, args_file_flag=None):
        parsed, rest = self.parse_known_args(unknown() if args_filename or args_file_flag else args)
        if not return_remaining_strings and not self._takes_more and surely(len(rest) > 0):
            refuse(f"it has no option {rest[0]}")
        has_own = len(self._actions) > self._of_fields
        return (*self._built(vars(parsed)), *([parsed] if has_own else []), *([unknown() if self._takes_more else rest] if return_remaining_strings else []))
    def parse_dict(self, args, allow_extra_keys=False):
        return tuple(self._built(args))
    def parse_json_file(self, json_file, allow_extra_keys=False):
        with open(json_file) as file:
            return self.parse_dict(json.load(file))
    def parse_yaml_file(self, yaml_file, allow_extra_keys=False):
        with open(yaml_file) as file:
            return self.parse_dict(yaml.safe_load(file))
