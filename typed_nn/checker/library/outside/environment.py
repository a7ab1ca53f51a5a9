"""Environment variables.

A run starts with those that its command sets. For any other, the fallback that the program gives holds, as
the default of an option does. Without a fallback the variable is expected to be set, and is unknown.
"""

from __future__ import annotations

from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.outside import asking
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import MISSING, Keywords, Marker, Value
from typed_nn.checker.values.tuples import is_tuple
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Unknown

_VARIABLE = Marker("VARIABLE")  # With a name, the key of what the program set. Alone: it may have set any.


@native("_checker.variable")
def _variable(run: Run, name: Value, fallback: Value = None) -> Value:
    lost = run.unknown(Cause.RUN_TIME, "an environment variable")
    if run.user_frame().module.installed or not isinstance(name, str):
        return lost
    command, store = asking.command_of(run), run.importer.process.store
    if command is None:
        return lost
    given = dict(command.environment).get(name, lost if fallback is None else fallback)
    start = lost if _VARIABLE in store else given
    found = store.get((_VARIABLE, name), MISSING)
    return start if found is MISSING else flow.present(found, start)


@native("_checker.set_variable")
def _set_variable(run: Run, name: Value, value: Value) -> None:
    process = run.importer.process
    if isinstance(name, str):
        run.heap.write(process, (_VARIABLE, name), value)
        return
    keys: list[Value] = [key for key in process.store if is_tuple(key) and key[0] is _VARIABLE]
    for key in (_VARIABLE, *keys):
        run.heap.write(process, key, Unknown())


@native(
    *("dotenv.load_dotenv", "rootutils.setup_root", "rootutils.set_root", "pyrootutils.setup_root"),
    raw=True,
)
def _load_variables(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    """A `.env` file holds secrets and differs between machines, so it is not read."""
    _set_variable(run, None, None)
    return run.unknown(Cause.RUN_TIME, "what a .env file holds")
