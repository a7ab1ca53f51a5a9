"""OmegaConf's dialect of YAML, in which `1e-3` is a number and a date is text."""

from __future__ import annotations

import re

from typed_nn.checker.library.outside import config_values, yaml_reading
from typed_nn.checker.library.packages.omegaconf import nodes
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Value


class _Loader(yaml_reading.Loader):
    pass


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+(_\d+)*(\.[\d_]*)?[eE][-+]?\d+$"), list("-+0123456789")
)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda loader, node: node.value)


def parse(run: Run, source: Value) -> Value:
    """The nodes of a text or an open file."""
    return nodes.adopt(run, config_values.load(run, source, lambda text: yaml_reading.parse(text, _Loader)))
