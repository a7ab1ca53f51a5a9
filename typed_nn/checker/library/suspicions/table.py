"""Which suspicions look at which operators, and the hook that runs them after each operator.

Those that begin with `note` report nothing themselves. They give the result a trait for a later one.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache

from typed_nn.checker.evaluator import hooks
from typed_nn.checker.library.layouts import strides
from typed_nn.checker.library.layouts.carriers import CARRIERS, Carrier
from typed_nn.checker.library.layouts.steps import Step
from typed_nn.checker.library.suspicions import (
    broadcasts,
    dropped,
    probabilities,
    samples,
    scrambles,
    wrong_axes,
)
from typed_nn.checker.state.run import Run
from typed_nn.rules.needs import Fault, Undecided, Violation
from typed_nn.rules.values import Many, Tensor

Suspicion = Callable[[Step], None]

_PAIRING = "pointwise product join attention class_loss loss"

# Each with the kinds of operators that it looks at (see `layouts/carriers`). They run in this order.
SUSPICIONS: tuple[tuple[Suspicion, str], ...] = (
    (scrambles.scrambling_reshape, "reshape"),
    (scrambles.note_cut, "subscript cut"),
    (scrambles.scrambling_pattern, "pattern"),
    (scrambles.merged_in_two_orders, _PAIRING),
    (scrambles.masks_tiled_over_heads, "sequence"),
    (scrambles.batch_changed, "reshape"),
    (broadcasts.column_meets_row, "pointwise"),
    (broadcasts.loss_compares_all_pairs, "loss"),
    (broadcasts.all_pairs_added_up, "reduce loss"),
    (broadcasts.note_reduction, "reduce"),
    (broadcasts.keepdim_left_out, "pointwise"),
    (broadcasts.input_stretched_to_target, "loss"),
    (samples.batch_taken_as_sequence, "sequence"),
    (samples.note_table_rows, "subscript"),
    (samples.note_positions_added, "pointwise"),
    (samples.one_sample_picked, "subscript"),
    (samples.normalised_over_batch, "softmax normalize"),
    (samples.layer_norm_over_batch, "layer_norm"),
    (samples.note_weighted_sum, "reduce product linear"),
    (samples.note_samples_scored, "class_loss loss"),
    (wrong_axes.axes_crossed, _PAIRING),
    (wrong_axes.layer_on_wrong_axis, "linear layer_norm convolution"),
    (wrong_axes.note_mask, "pointwise"),
    (wrong_axes.mask_constant_along_softmax, "softmax"),
    (wrong_axes.attention_mask_on_queries, "attention"),
    (probabilities.probabilities_for_logits, "class_loss loss draw"),
    (probabilities.softmax_doubled, "softmax"),
    (probabilities.softmax_over_one, "softmax"),
    (probabilities.classes_on_other_axis, "class_loss draw gather"),
    (probabilities.note_normalised, "softmax pointwise"),
    (dropped.result_dropped, "reshape permute squeeze"),
)

# Other stubs get their shapes by any means, so their operators say nothing of the real layouts.
_FAITHFUL_STUBS = ("torch.nn.", "torch.utils.data", "torch.distributions.", "einops.")


@cache
def _plan_for(rule: Callable[..., object]) -> tuple[Carrier, list[Suspicion]] | None:
    carrier = CARRIERS.get(f"{rule.__module__}.{rule.__name__}")
    return carrier and (carrier, [check for check, kinds in SUSPICIONS if carrier.kind in kinds.split()])


def _tensors_in(result: object) -> list[Tensor]:
    if type(result) is Tensor:
        return [result]
    if isinstance(result, (tuple, list)):
        return [tensor for item in result for tensor in _tensors_in(item)]
    return _tensors_in(result.item) if isinstance(result, Many) else []


@hooks.operator_applied.register
def _follow_axes(run: Run, call: hooks.Application, result: object) -> None:
    plan, module = _plan_for(call.rule), run.frame.module
    if not plan or (module.stub and not module.name.startswith(_FAITHFUL_STUBS)):
        return
    given = list(map(id, call.arguments.values()))
    outputs = [tensor for tensor in _tensors_in(result) if id(tensor) not in given]
    if not outputs:
        return
    step, (carrier, suspicions) = Step(run, call, outputs), plan
    if carrier.kind not in ("create", "join", "product") and not step.tensors:
        return
    if call.name in ("view", "view_as"):
        _check_view(step)
    if carrier.carry:
        with suppress(Undecided, Violation):
            carrier.carry(step)
    if call.name.endswith("_copy") or step.output.library != "torch":
        for output in outputs:
            output.layout = output.layout._replace(order=None)
    if run.diagnostics.checked:
        for suspicion in suspicions:
            suspicion(step)


def _check_view(step: Step) -> None:
    input = step.input
    if pair := strides.refusal(step.run.judge, input, step.output.shape):
        text = f"cannot merge dims {pair[0]} and {pair[1]} of {input}, which are no neighbours in memory"
        raise Violation(Fault(f"{text}; use reshape, or contiguous() first"))
