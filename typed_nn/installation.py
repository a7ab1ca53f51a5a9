"""Where the parts of this installation lie, and its version."""

from __future__ import annotations

import os

PACKAGE = os.path.dirname(os.path.abspath(__file__))
# A wheel has `mypy_plugin/` and `stubs/` inside the package. A checkout has them beside it.
IS_CHECKOUT = not os.path.isfile(os.path.join(PACKAGE, "mypy_plugin", "__init__.py"))
HOME = os.path.dirname(PACKAGE) if IS_CHECKOUT else PACKAGE
STUBS = os.path.join(HOME, "stubs")
MYPY_PLUGIN = os.path.join(HOME, "mypy_plugin")


def product_version() -> str:
    from importlib.metadata import version

    return version("typed-nn")
