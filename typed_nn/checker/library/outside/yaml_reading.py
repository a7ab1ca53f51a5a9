"""YAML as PyYAML reads it, within limits, and with the line of each integer."""

from __future__ import annotations

from typing import Any

import yaml

from typed_nn.checker import limits
from typed_nn.checker.library.outside.config_values import Number, TooLarge


class Loader(yaml.SafeLoader):
    """Builds plain data alone. An entry with any other tag becomes an object that stands for an unknown."""

    _depth = 0

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        self._depth += 1
        if self._depth > limits.CONFIG_DEPTH:
            raise TooLarge
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node

    def construct_document(self, node: yaml.Node) -> Any:
        """Aliases let a small file stand for a vast one, which merging or copying would spell out."""
        pending = [node]
        for inner in pending:
            if isinstance(inner, yaml.MappingNode):
                pending += [part for pair in inner.value for part in pair]
            elif isinstance(inner, yaml.SequenceNode):
                pending += inner.value
            if len(pending) > limits.CONFIG_ENTRIES:
                raise TooLarge
        return super().construct_document(node)

    def construct_number(self, node: yaml.ScalarNode) -> Number:
        return Number(self.construct_yaml_int(node), node.start_mark.line + 1)

    def construct_tuple(self, node: yaml.SequenceNode) -> tuple[object, ...]:
        return tuple(self.construct_sequence(node, deep=True))


Loader.add_constructor("tag:yaml.org,2002:int", Loader.construct_number)
Loader.add_constructor("tag:yaml.org,2002:python/tuple", Loader.construct_tuple)
Loader.add_multi_constructor("", lambda loader, tag, node: object())


def parse(text: str | bytes, loader: type[Loader] = Loader) -> object:
    try:
        return yaml.load(text, loader)
    except yaml.MarkedYAMLError as error:
        line = f" on line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ValueError(f"{error.problem}{line}") from error
    except (yaml.YAMLError, LookupError, AttributeError, TypeError, OverflowError) as error:
        # PyYAML's constructors let Python's own errors through, as for `!!bool maybe`.
        raise ValueError(str(error)) from error
