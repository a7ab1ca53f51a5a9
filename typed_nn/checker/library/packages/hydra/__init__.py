"""What the stubs of Hydra import from `_checker`."""

from __future__ import annotations

import os

from typed_nn.checker.evaluator.operations import mappings, strings
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.outside import asking, paths
from typed_nn.checker.library.packages.hydra import composition, instantiation
from typed_nn.checker.library.packages.hydra.defaults import Rejected
from typed_nn.checker.library.packages.hydra.repository import STORED, NotKnown, stem
from typed_nn.checker.library.packages.omegaconf import nodes
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, OPEN, Dict, Marker, Value
from typed_nn.rules.reasons import Cause

__all__ = ["instantiation"]

_SETTING = Marker("SETTING")  # In the process, with a name: a part of Hydra's global state.


@native("_checker.hydra_setting")
def _setting(run: Run, name: Value, value: Value = MISSING) -> Value:
    """Read a part of Hydra's global state, after setting it if a value is given."""
    process = run.importer.process
    if value is not MISSING:
        run.heap.write(process, (_SETTING, name), value)
    found = process.store.get((_SETTING, name), MISSING)
    lost = run.unknown(Cause.RUN_TIME, "a setting of Hydra's own")
    return lost if found is MISSING else flow.present(found, lost)


@native("_checker.calling_folder")
def _calling_folder(run: Run) -> Value:
    return os.path.dirname(run.user_frame().module.path)


@native("_checker.store_config")
def _store(run: Run, group: Value, name: Value, node: Value, package: Value) -> None:
    process = run.importer.process
    if isinstance(name, str) and isinstance(group, str | None):
        path = f"{group}/{stem(name)}" if group else stem(name)
        run.heap.write(process, (STORED, path), (nodes.adopt(run, node), package))
    else:
        run.heap.write(process, STORED, True)


@native("_checker.compose_config")
def _compose(run: Run, folders: Value, name: Value, overrides: Value) -> Value:
    """The config, what it says under `hydra`, and the option of each group."""
    lost = run.unknown(Cause.RUN_TIME, "a config that Hydra composes from what is not known")
    places, words = strings.constant(folders), strings.constant(overrides)
    run.diagnostics.gaps += 1
    if not asking.command_of(run) or not isinstance(name, str | None):
        return lost, lost, lost
    if not isinstance(places, list) or not isinstance(words, list | tuple):
        return lost, lost, lost
    absolute = [str(paths.absolute(run, place)) for place in places]
    try:
        root, choices = composition.compose(run, absolute, name, list(map(str, words)))
    except NotKnown:
        return lost, lost, lost
    except Rejected as error:
        command = asking.command_of(run)
        if command and command.is_named:
            asking.refuse(run, str(error))
        return lost, lost, lost
    run.diagnostics.gaps -= 1
    own = nodes.child(run, root, "hydra")
    mappings.put(run, root, "hydra", MISSING)
    chosen: dict[Value, Value] = {
        key: one for key, one in choices.items() if isinstance(one, str) and one != nodes.MANDATORY
    }
    return (
        nodes.view(run, nodes.Place(root)),
        nodes.view(run, nodes.Place(Dict(run.heap, {}) if own is MISSING else own, (root,))),
        Dict(run.heap, {**chosen, OPEN: lost}),
    )
