"""Where the parts of this installation lie, and its version."""

from __future__ import annotations

import os

import typed_nn

PACKAGE = typed_nn.__path__[0]
# Inside the package once it is built, and beside it in a checkout.
STUBS = os.path.join(typed_nn.__path__[-1], "stubs")
MYPY_PLUGIN = os.path.join(typed_nn.__path__[-1], "mypy_plugin")


def product_version() -> str:
    from importlib.metadata import version

    return version("typed-nn")
