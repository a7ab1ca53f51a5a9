"""Tells whether an operation on tensors was checked, and if not, the root cause.

It is checked when a mistake in it would have been reported: each need of its rules was decided or became a
requirement, on a path that gives findings. A rule passes over what it does not know of a shape, so the
shapes must be known too. One lost part that is only carried along, as a batch's size is, does no harm:

    fc(x)  # checked for Tensor[?, 64] and Tensor[..., 64], but not for Tensor[?, ?] or Tensor[...]
"""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterable, Sequence

from typed_nn.checker.source.excerpts import excerpt
from typed_nn.checker.state import flags, raising
from typed_nn.checker.state.frames import Frame
from typed_nn.checker.state.run import Run
from typed_nn.checker.state.tally import Loss
from typed_nn.checker.values import losses
from typed_nn.checker.values.losses import Part
from typed_nn.checker.values.objects import Choice, Class, Function, Instance, Value, leaves
from typed_nn.checker.values.unknowns import DataDependent, Member, Negation
from typed_nn.rules.reasons import NO_REASON, Cause, Reason
from typed_nn.rules.values import Tensor, Unknown, is_anything
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.claims import Cond

_CONSEQUENCES = (Cause.RUN_TIME, Cause.NOT_FOLLOWED)


def note_rule(run: Run, given: Iterable[object], result: Value, is_decided: bool) -> None:
    """A rule gave a result for these operands. `is_decided` says that it left no need open."""
    if is_decided and losses.are_plainly_whole((result, *given)):
        return
    made = losses.flattened((result,))
    operands = losses.flattened(given)
    tensors = [one for one in operands if type(one) is Tensor]
    old, new = losses.parts_of(tensors), losses.parts_of(made)
    if is_decided and not old and not new:
        return
    unknowns = list(filter(is_anything, operands))
    is_blind = _are_lost(tensors, old)
    is_new = any(not any(part is other for other in old) for part in new)
    is_checked = is_decided and not is_blind and not (is_new and (old or unknowns or _are_lost(made, new)))
    if is_checked and not is_new:
        return
    sizes = losses.parts_of(one for one in operands if type(one) is not Tensor)
    suspects = [*unknowns, *sizes, *_worst_first(old)]
    if is_blind:
        suspects = [*_worst_first(old), *suspects]
    if suspects or is_anything(result):
        reason = _root(run, (*suspects, result)[0])
    else:
        what = "a size that the data decides" if is_decided else "a need that is not decided"
        reason = run.reason(Cause.DATA if is_decided else Cause.RUN_TIME, what)
    losses.blame(new, [*old, *sizes], reason)
    if run.recorder and not is_checked:
        frame = _own_frame(run)
        run.recorder.tally.lapses.setdefault((frame, frame.node), reason)


def has_lapsed(run: Run) -> bool:
    """Whether a rule has fallen short in the user's operation that is under way."""
    frame = _own_frame(run)
    return run.recorder is not None and (frame, frame.node) in run.recorder.tally.lapses


def is_settled(run: Run, node: ast.AST, result: Value) -> bool:
    """Whether nothing more can be noted of an operation that has given a tensor."""
    recorder = run.recorder
    if type(result) is not Tensor or not recorder or recorder.observing or node not in recorder.tally.checked:
        return False
    recorder.tally.lapses.pop((run.frame, node), None)
    return True


def note_operation(run: Run, node: ast.AST, operands: Sequence[Value], result: Value, is_sure: bool) -> None:
    """An operation in one of the user's files has ended. Unless it `is_sure`, it may not be on tensors."""
    recorder, frame = run.recorder, run.frame
    assert recorder
    tally = recorder.tally
    reason = tally.lapses.pop((frame, node), None)
    if isinstance(result, Unknown):
        _trace(run, node, operands, result)
    if recorder.muted:
        return
    if is_sure:
        frame.observe(node, "operation", result)
    if node in tally.checked:
        return
    if run.diagnostics.last_fault is node:
        reason = None
    elif reason is None:
        reason = _why_lost(run, result, operands)
    # What the path hides stays hidden, however well the shapes are known.
    reason = _why_not_judged(run) or reason
    if reason is None:
        tally.checked[node] = frame.module.path
    elif frame.recorder or recorder.in_run:
        command = run.importer.process.command
        is_sure = is_sure or (node in tally.lost and tally.lost[node][1].is_sure)
        loss = Loss(
            reason, is_sure, _entry(run), command.script if command else "", flags.of_arms(run.path.arms)
        )
        tally.lost[node] = frame.module.path, loss


def note_other(run: Run, node: ast.AST, operands: Sequence[Value], result: Value) -> None:
    """An expression has ended that shows no tensor."""
    if not run.recorder or run.frame.module.installed:
        return
    if is_anything(result):
        note_operation(run, node, operands, result, is_sure=False)
    elif run.frame.recorder:
        run.frame.recorder.tally.plain.add(node)


def note_operator(run: Run, node: ast.AST, operands: Sequence[Value], result: Value) -> None:
    """Arithmetic, a comparison or a subscript has ended."""
    if run.recorder and not run.frame.module.installed and not is_settled(run, node, result):
        kinds = set(map(type, operands))
        if Tensor in kinds or (Choice in kinds and any(Tensor in map(type, leaves(one)) for one in operands)):
            note_operation(run, node, operands, result, is_sure=True)
        else:
            note_other(run, node, operands, result)


def _trace(run: Run, node: ast.AST, operands: Sequence[Value], result: Unknown) -> None:
    """A result that is unknown for want of an operand has the root cause of that operand."""
    reason = result.reason
    if run.recorder and reason.subject.find("(") == len(reason.subject) - 2:
        run.recorder.tally.roots[_first_call(reason)] = reason
    elif run.recorder and reason.cause in _CONSEQUENCES and reason.node in (None, node):
        given = losses.flattened(operands)
        tensors = [one for one in given if type(one) is Tensor]
        parts = losses.parts_of(tensors)
        blind = _worst_first(parts) if _are_lost(tensors, parts) else ()
        for suspect in (*blind, *filter(is_anything, given), *_worst_first(losses.parts_of(given))):
            if suspect is not result:
                run.recorder.tally.roots[reason if reason.node else result] = _root(run, suspect)
                return


def _first_call(reason: Reason) -> str:
    """All that is read from the result of `vendor.load()` goes back to that call."""
    return reason.subject.partition("(")[0]


def _are_lost(values: Iterable[object], parts: list[Part]) -> bool:
    if len(parts) != 1:
        return bool(parts)
    return type(parts[0]) is Axes and any(type(one) is Tensor and one.shape == (*parts,) for one in values)


def _worst_first(parts: list[Part]) -> list[Part]:
    """A first size is often a batch's, which would have done no harm alone."""
    return sorted(parts, key=lambda part: type(part) is Axes)[::-1]


def _why_lost(run: Run, result: Value, operands: Sequence[Value]) -> Reason | None:
    made = losses.flattened((result,))
    tensors = [one for one in made if type(one) is Tensor]
    lost: Sequence[object] = () if tensors else list(filter(is_anything, made))
    for tensor in tensors:
        if _are_lost((tensor,), parts := losses.parts_of((tensor,))):
            lost = _worst_first(parts)
    if not lost:
        return None
    given = losses.flattened(operands)
    suspects = (*lost, *_worst_first(losses.parts_of(given)), *filter(is_anything, given))
    return _root(run, next((one for one in suspects if _reason_in(one).text), lost[0]))


def _why_not_judged(run: Run) -> Reason | None:
    if not run.path.is_judged:
        for key in reversed(run.path.assumptions):
            test = key[0] if type(key) is tuple else key
            if isinstance(test, Cond) and (parts := losses.parts_of(test.symbols)):
                return _root(run, min(parts, key=losses.order))
            if (
                isinstance(test, Unknown)
                and type(test) is not DataDependent
                and not (test.free and test.free.varies)
            ):
                return _root(run, test)
        return _placed(run, run.frame.function, Reason(Cause.JOIN, "it is not known whether this runs"))
    if run.handlers and (handler := raising.handler_for(run, raising.SHAPE_ERRORS)):
        return _placed(run, handler.point, Reason(Cause.CAUGHT, "an `except` clause would catch its error"))
    return None


def _reason_in(unknown: object) -> Reason:
    if isinstance(unknown, Unknown):
        return unknown.reason
    return (isinstance(unknown, Part) and losses.reason_for(unknown)) or NO_REASON


def _root(run: Run, unknown: object) -> Reason:
    """The reason of an unknown or of a lost part, with a text and a place."""
    reason = _reason_in(unknown)
    roots = run.recorder.tally.roots if run.recorder else {}
    if _first_call(reason) in roots:
        return roots[_first_call(reason)]
    if reason.node and reason.text:
        return roots.get(reason, reason)
    while isinstance(unknown, (Member, Negation)) and unknown not in roots:
        unknown = unknown.owner if isinstance(unknown, Member) else unknown.operand
    if unknown in roots:
        return roots[unknown]
    if reason.text:
        return _placed(run, unknown if reason.cause is Cause.JOIN else reason, reason)
    node = _own_frame(run).node
    where = f" in `{excerpt(node)}`" if isinstance(node, ast.expr) else ""
    return _placed(run, unknown, Reason(Cause.RUN_TIME, f"a value{where} is not known"))


def _placed(run: Run, key: Hashable, reason: Reason) -> Reason:
    """What comes without a place gets the one where it is first met."""
    frame = _own_frame(run)
    reason = reason._replace(path=frame.module.path, node=frame.node)
    return run.recorder.tally.roots.setdefault(key, reason) if run.recorder else reason


def _own_frame(run: Run) -> Frame:
    return next((frame for frame in reversed(run.stack) if not frame.module.installed), run.frame)


def _entry(run: Run) -> Class | Function | None:
    """The class or the function that is being followed without a caller."""
    if len(run.stack) == 1 or run.stack[0].node:
        return None
    frame = run.stack[1]
    is_method = frame.function and frame.function.method_of
    return frame.receiver.cls if is_method and isinstance(frame.receiver, Instance) else frame.function
