"""One config from a primary config's name and the overrides of a command line."""

from __future__ import annotations

from typing import NamedTuple

from typed_nn.checker.evaluator.operations import mappings
from typed_nn.checker.library.outside import asking, config_values
from typed_nn.checker.library.packages.hydra.defaults import Defaults, Rejected, entry_for
from typed_nn.checker.library.packages.hydra.repository import NotKnown, Repository
from typed_nn.checker.library.packages.omegaconf import grammar, nodes
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, Dict
from typed_nn.rules.reasons import Cause


class Override(NamedTuple):
    """`sign` is "", "+", "++" or "~"."""

    sign: str
    key: str
    value: object


def _override(word: str) -> Override:
    """Of a sweep over several values, the first is taken."""
    name, equals, text = word.partition("=")
    key = name.lstrip("+~")
    sign = name.removesuffix(key)
    if not key or not (equals or sign == "~"):
        raise Rejected(f"the override `{word}` is not of the form key=value")
    try:
        values = grammar.Reader(text, verbatim=True).elements() or [""]
    except ValueError as error:
        raise NotKnown from error
    is_function = isinstance(values[0], str) and "(" in text and text[0] not in "'\"$"
    return Override(sign, key, MISSING if is_function else values[0])


def _numbered(data: object) -> object:
    if isinstance(data, dict):
        return {_numbered(key): _numbered(item) for key, item in data.items()}
    if isinstance(data, list):
        return list(map(_numbered, data))
    return config_values.Number(data, 0) if type(data) is int else data


def _apply(run: Run, root: Dict, override: Override, is_whole: bool) -> None:
    sign, key, data = override
    steps = nodes.split_key(key)
    old = nodes.find(run, root, steps)
    if old is MISSING and sign in ("", "~") and steps[:1] != ["hydra"] and is_whole:
        raise Rejected(f"the config has no key `{key}`" + ("" if sign else f"; `+{key}` would add it"))
    if sign == "~":
        nodes.put(run, nodes.find(run, root, steps[:-1]), steps[-1] if steps else key, MISSING)
    else:
        value = asking.set_as(run, config_values.as_value(run, _numbered(data), None), f"the run's {key}")
        nodes.update(run, root, key, nodes.adopt(run, value))


def _supply_mandatory(run: Run, node: Dict) -> None:
    """A run that the user did not name stands for any that gives the values which must be given."""
    for key, value in list(mappings.entries(node).items()):
        if nodes.is_mandatory(value) and isinstance(key, str):
            mappings.put(run, node, key, run.unknown(Cause.OPTION, f"the run gives no `{key}`"))
        elif isinstance(value, Dict):
            _supply_mandatory(run, value)


def compose(
    run: Run, folders: list[str], name: str | None, words: list[str]
) -> tuple[Dict, dict[str, object]]:
    """The root node, and the option that each group got. It raises Rejected or NotKnown."""
    repository = Repository(run, folders)
    defaults, changes = Defaults(repository), []
    for override in map(_override, words):
        sign, key, value = override
        if key.startswith("hydra/"):
            continue
        repository.is_whole &= key != "hydra.searchpath"
        if isinstance(value, dict) or not repository.has_group(key.partition("@")[0]):
            changes.append(override)
        elif value is MISSING:
            raise NotKnown
        elif sign == "+":
            defaults.appended.append(entry_for(key, value))
        else:
            defaults.overrides[key] = None if sign == "~" else value
    chosen = list(defaults.overrides)
    root = Dict(run.heap, {})
    for package, node in defaults.expand(name):
        for step in reversed(nodes.split_key(package)):
            node = Dict(run.heap, {step: node})
        nodes.merged(run, root, node)
    for key in chosen:
        if key not in defaults.choices and not defaults.is_open:
            raise Rejected(f"no defaults list has the group `{key}`; `+{key}` would add it")
    for override in changes:
        _apply(run, root, override, repository.is_whole)
    command = asking.command_of(run)
    if command and not command.is_named:
        _supply_mandatory(run, root)
    return root, defaults.choices
