"""Places a fault in the file under check, and words it.

A fault often arises deep in a stub or in another file. It is placed at the innermost frame that is in the
checked file, and named after what that line calls: "head[1] (Linear)". Notes say where the sizes were set.
"""

from __future__ import annotations

import ast
import os

from typed_nn.checker.report import Finding, Note, Span
from typed_nn.checker.source import private_names
from typed_nn.checker.source.excerpts import excerpt, span_of
from typed_nn.checker.state import raising
from typed_nn.checker.state.diagnostic_log import AnnotatedCall, Candidate
from typed_nn.checker.state.frames import Frame
from typed_nn.checker.state.inferring_judge import Unsupported
from typed_nn.checker.state.judge import Counterexample
from typed_nn.checker.state.path import POSSIBLE
from typed_nn.checker.state.raising import SHAPE_ERRORS
from typed_nn.checker.state.run import Run
from typed_nn.checker.state.scenario import Restart
from typed_nn.checker.values.objects import Instance, Origin, Value
from typed_nn.rules.needs import Fault, Violation
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Unknown
from typed_nn.shapes.axes import show_size
from typed_nn.shapes.sizes import Dim, origin_of


def function_name(run: Run) -> str:
    function = run.frame.function
    return function.qualified_name if function else "the module"


def fail(run: Run, violation: Violation, subject: str | None = None) -> Unknown:
    """Deal with a need that is not met. The result is unknown, so that one mistake gives one finding."""
    run.diagnostics.faults += 1
    run.diagnostics.last_fault = next(
        (frame.node for frame in reversed(run.stack) if frame.module is run.diagnostics.checked), None
    )
    scenario = run.judge.scenario
    if violation.fault.code == "shape-dtype" and scenario and scenario.lessons.may_get_arrays:
        violation = Unsupported(violation.fault)  # numpy takes the mean of booleans, and mixes any dtypes.
    is_certain = not isinstance(violation, Counterexample)
    if raising.handler_for(run, SHAPE_ERRORS):
        if is_certain:
            raising.throw(run, SHAPE_ERRORS)
        run.diagnostics.gaps += 1
    elif not isinstance(violation, Unsupported) and (is_certain or run.path.doubt != POSSIBLE):
        report(run, violation.fault, subject)
        if scenario and scenario.stops_at_faults and _is_doomed(run):
            scenario.was_stopped = True
            raise Restart
    if not run.path.is_judged or isinstance(violation, Unsupported):
        return run.unknown(Cause.RAISES, "it fails here, on a path that may never run")
    return run.unknown(Cause.REPORTED, "a finding was reported here")


def _is_doomed(run: Run) -> bool:
    """Whether every path has met several faults. One alone mostly leaves little else to follow."""
    found = run.diagnostics.candidates
    return sum(one.stops_a_run and not one.arms for one in found) > 1


def report(run: Run, fault: Fault, subject: str | None = None) -> None:
    if found := place(run, fault, subject):
        (run.diagnostics.candidates if run.path.is_judged else run.diagnostics.withheld).append(found)


def candidate(run: Run, fault: Fault) -> Candidate | None:
    """The finding that a fault would be, if the path is sure enough for one."""
    return place(run, fault, None) if run.path.is_judged else None


def place(run: Run, fault: Fault, subject: str | None = None) -> Candidate | None:
    stack = run.stack
    own = [
        depth for depth, frame in enumerate(stack) if frame.module is run.diagnostics.checked and frame.node
    ]
    if not own:
        return None
    site, user = stack[own[-1]], run.user_frame()
    span = span_of(site.module.path, site.node)
    notes = [Note(span, text) for text in fault.notes]
    cause = None
    if user is not site:
        notes.append(Note(span, f"this is in {_where(user, span.path)}"))
        deepest = next(frame for frame in reversed(stack) if not frame.module.installed)
        cause = None if deepest is site else span_of(deepest.module.path, deepest.node)
    if subject is None:
        subject = _subject(user.node, stack[stack.index(user) + 1 :])
    notes[:0] = [note for size in dict.fromkeys(fault.sizes) if (note := _origin_note(size, span))]
    finding = Finding(
        span, fault.code, f"{subject} {fault.text}".strip(), tuple(notes), _name_of(site), cause
    )
    calls = []
    for depth, frame in enumerate(stack[1:], 1):
        callers = [stack[above] for above in own if above < depth]
        if frame.contract and frame.function and callers and not frame.module.stub:
            call = span_of(span.path, callers[-1].node)
            called = _subject(callers[-1].node, [frame])
            calls.append(
                AnnotatedCall(
                    call, _name_of(callers[-1]), called, frame.function, frame.contract.bindings.sizes
                )
            )
    is_symbolic = run.judge.mode != "any" and not calls
    clash = frozenset(fault.sizes) if len(fault.sizes) > 1 else fault.text
    return Candidate(
        finding, tuple(calls), len(stack), clash if is_symbolic else None, run.path.arms, run.progress
    )


def _name_of(frame: Frame) -> str:
    return frame.function.qualified_name if frame.function else ""


def subject_of_call(run: Run, callee: Frame) -> str:
    """The user's name for a function that is about to be entered."""
    user = run.user_frame()
    return _subject(user.node, [*run.stack[run.stack.index(user) + 1 :], callee])


def _where(frame: Frame, beside: str) -> str:
    name = frame.function.qualified_name if frame.function else frame.module.name
    return f"{name} ({_shown_path(frame.module.path, beside)}:{getattr(frame.node, 'lineno', 1)})"


def _shown_path(path: str, beside: str) -> str:
    """A path that reads the same on every machine."""
    folder = os.path.dirname(beside) + os.sep
    return path.removeprefix(folder) if path.startswith(folder) else "/".join(path.split(os.sep)[-2:])


def _subject(node: ast.AST | None, inner: list[Frame]) -> str:
    """The user's name for what fails: "head[1] (Linear)", "torch.cat", "`x + y`"."""
    if node is None:
        return ""
    if not isinstance(node, ast.Call):
        return f"`{excerpt(node)}`"
    called = node.func
    if isinstance(called, ast.Attribute) and any(isinstance(part, ast.Call) for part in ast.walk(called)):
        name = private_names.as_written(called.attr)
    else:
        built_here = isinstance(called, ast.Call) and excerpt(called.func).rpartition(".")[2][:1].isupper()
        name = excerpt(called.func if built_here and isinstance(called, ast.Call) else called).removeprefix(
            "self."
        )
    layers = list(dict.fromkeys(f.receiver for f in inner if isinstance(f.receiver, Instance)))
    if not layers:
        return name
    shown = layers[0]
    for child in layers[1:]:
        key = _key_of(shown, child)
        if key is None:
            break
        name, shown = name + (f"[{key}]" if key.isdigit() else f".{private_names.as_written(key)}"), child
    return name if name.rpartition(".")[2] == shown.cls.name else f"{name} ({shown.cls.name})"


def _key_of(parent: Instance, child: Value) -> str | None:
    return next((key for key, value in parent.store.items() if value is child and isinstance(key, str)), None)


def _origin_note(size: Dim, site: Span) -> Note | None:
    origin = origin_of(size)
    if not isinstance(origin, Origin) or origin.node is None:
        return None
    span, shown = span_of(origin.path, origin.node), show_size(size)
    if origin.how:
        how = origin.how()
        text = how.replace(", ", " is ", 1) if how.startswith(f"{shown}, ") else f"{shown} = {how}"
    elif origin.label:
        text = f"{shown} is set here, as {origin.label}"
    elif isinstance(origin.node, ast.BinOp) and excerpt(origin.node) != shown:
        text = f"{shown} is set here, as {excerpt(origin.node)}"
    elif span[:2] == site[:2]:
        return None
    else:
        text = f"{shown} is set here"
    if span.path == site.path:
        return Note(span, text)
    place = _shown_path(span.path, site.path)
    if not span.line:
        return Note(site, text.replace("set here", f"set in {place}"))
    place = f"{place}:{span.line}"
    return Note(site, text.replace("set here", f"set at {place}") if not origin.how else f"{text} ({place})")
