"""What is known of Gymnasium beyond its stubs."""

from __future__ import annotations

from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.registry import KNOWN, native
from typed_nn.checker.state.frames import Frame
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Value


@native("_checker.import_for_user")
def _import_for_user(run: Run, name: Value) -> Value:
    """The module of an entry point. A stub's own imports find only installed packages."""
    user = run.user_frame()
    frame = Frame(user.module, user.module)
    frame.node = user.node
    run.push(frame)
    try:
        return calls.call(run, KNOWN["importlib.import_module"], [name], {})
    finally:
        run.pop()
