"""What `plugins = ["typed_nn.mypy"]` loads."""

from __future__ import annotations

import re
from importlib import import_module

from mypy.errors import CompileError

__all__ = ["plugin"]

_OLDEST = (2, 4)


def plugin(version: str) -> type:
    """Mypy's entry point. The rest is imported only once it is known to fit this mypy."""
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST:
        oldest = ".".join(map(str, _OLDEST))
        raise CompileError(
            [f"typed_nn.mypy: error: needs mypy {oldest} or newer, but this is mypy {version}"]
        )

    shape_plugin: type = import_module("typed_nn.mypy_plugin.plugin").ShapePlugin
    return shape_plugin
