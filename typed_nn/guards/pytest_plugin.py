"""`pytest --typed-nn-packages=my_package`. Every pytest run loads this module, so it imports little."""

from __future__ import annotations

import sys

import pytest

from typed_nn.guards.import_hook import ImportHook, install_import_hook

_HOOK = pytest.StashKey[ImportHook]()


def pytest_addoption(parser: pytest.Parser) -> None:
    description = "packages whose shape annotations are checked at run time"
    parser.getgroup("typed-nn").addoption(
        "--typed-nn-packages", metavar="NAMES", default="", help=f"comma-separated {description}"
    )
    parser.addini("typed_nn_packages", description, type="args")


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Runs before any conftest.py can import the packages."""
    given = early_config.known_args_namespace.typed_nn_packages or ",".join(
        early_config.getini("typed_nn_packages")
    )
    packages = given.replace(",", " ").split()
    if not packages:
        return
    if early := [package for package in packages if package in sys.modules]:
        raise pytest.UsageError(
            f"--typed-nn-packages cannot guard what is already imported: {', '.join(early)}"
        )
    try:
        hook = early_config.stash[_HOOK] = install_import_hook(packages)
    except ValueError as error:
        raise pytest.UsageError(f"--typed-nn-packages: {error}") from None
    early_config.add_cleanup(hook.uninstall)


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    hook = config.stash.get(_HOOK, None)
    # Under xdist the workers do the importing.
    if hook is None or config.pluginmanager.has_plugin("dsession"):
        return
    for package in hook.packages:
        if package not in hook.found:
            terminalreporter.write_line(
                f"typed-nn: {package} was never imported, so none of it was guarded", yellow=True
            )
