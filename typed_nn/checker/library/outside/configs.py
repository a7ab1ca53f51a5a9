"""The functions that load JSON, TOML, INI and YAML. Each format is read by its usual library."""

from __future__ import annotations

import re
from collections import OrderedDict
from collections.abc import Iterator

from typed_nn.checker.evaluator import registry
from typed_nn.checker.evaluator.calls import havoc
from typed_nn.checker.evaluator.operations import sequences
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.outside import files
from typed_nn.checker.library.outside.config_values import Number, load
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Instance, Value
from typed_nn.checker.values.unknowns import External
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Unknown

_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|(\n)|(-?\d+)(?![\d.eE])|[\d.eE+-]+')
_YAML_LOADERS = ("SafeLoader", "FullLoader", "Loader", "UnsafeLoader")


def _decoded(text: str | bytes) -> str:
    return text if isinstance(text, str) else text.decode("utf-8-sig", errors="replace")


def _lines_of_integers(text: str) -> Iterator[int]:
    line = 1
    for token in _JSON_TOKEN.finditer(text):
        line += bool(token[1])
        if token[2]:
            yield line


def parse_json(text: str | bytes) -> object:
    import json

    lines = _lines_of_integers(_decoded(text))
    return json.loads(text, parse_int=lambda digits: Number(int(digits), next(lines, 0)))


@native("json.load", "json.loads")
def _json(run: Run, source: Value, *, object_hook: Value = None, object_pairs_hook: Value = None) -> Value:
    if object_pairs_hook not in (None, dict, OrderedDict):
        return havoc.call(run, Unknown(), [source, object_pairs_hook], {})
    return load(run, source, parse_json, object_hook)


def _lines_of_keys(text: str) -> dict[str, int]:
    """For formats whose parsers keep no places. A key that stands twice has the line 0."""
    lines: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), 1):
        key = re.split("[=:]", line, maxsplit=1)[0].strip().lower()
        lines[key] = 0 if key in lines else number
    return lines


def _parse_toml(source: str | bytes) -> object:
    import tomllib

    def numbered(data: object, line: int) -> object:
        if isinstance(data, dict):
            return {key: numbered(item, lines.get(key.lower(), line)) for key, item in data.items()}
        if isinstance(data, list):
            return [numbered(item, line) for item in data]
        return Number(data, line) if type(data) is int else data

    text = _decoded(source)
    lines = _lines_of_keys(text)
    return numbered(tomllib.loads(text), 0)


@native("tomllib.load", "tomllib.loads", "tomli.load", "tomli.loads", "toml.loads")
def _toml(run: Run, source: Value) -> Value:
    return load(run, source, _parse_toml)


@native("toml.load")
def _toml_by_name(run: Run, f: Value) -> Value:
    is_open = isinstance(f, Instance) and f.cls.extends_stub("File")
    return _toml(run, f if is_open else files.read_file(run, f, is_config=True))


@native("_checker.parse_ini")
def _ini(run: Run, source: Value, inline_comments: Value = None) -> Value:
    """Each section's own entries, as (text, the same as an integer or None). Nothing is interpolated."""

    def parse(source: str | bytes) -> object:
        import configparser

        prefixes = [str(one) for one in sequences.items_of(run, inline_comments or ())]
        parser = configparser.RawConfigParser(default_section="\n", inline_comment_prefixes=prefixes or None)
        parser.optionxform = str  # type: ignore[method-assign, assignment]
        text = _decoded(source)
        try:
            parser.read_string(text, "")
        except configparser.Error as error:
            raise ValueError(error.message) from error
        lines = _lines_of_keys(text)
        return {
            section: {
                key: (item, Number(int(item), lines.get(key.lower(), 0)) if item.isdecimal() else None)
                for key, item in parser.items(section)
            }
            for section in parser.sections()
        }

    return load(run, source, parse)


@native("yaml.safe_load", "yaml.full_load", "yaml.unsafe_load")
def _yaml(run: Run, stream: Value) -> Value:
    from typed_nn.checker.library.outside import yaml_reading

    return load(run, stream, yaml_reading.parse)


@native("yaml.load")
def _yaml_by_loader(run: Run, stream: Value, Loader: Value = None) -> Value:
    """A loader of the program's own may read any value in another way."""
    names = [name for loader in _YAML_LOADERS for name in (loader, f"C{loader}")]
    if Loader is None or (isinstance(Loader, External) and Loader.path.rpartition(".")[2] in names):
        return _yaml(run, stream)
    return run.unknown(Cause.NOT_FOLLOWED, "a YAML loader that is not followed")


registry.declare_effect(registry.Effect.NONE, "toml.", "tomli_w.")
