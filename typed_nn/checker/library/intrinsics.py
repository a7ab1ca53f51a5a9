"""What stubs with bodies import from `_checker`."""

from __future__ import annotations

from typed_nn.checker import flow, mappings, sequences, truth, unfollowed
from typed_nn.checker.heap import OPEN, Value
from typed_nn.checker.joining import another, is_size, is_tuple, like
from typed_nn.checker.objects import Collection, Dict, Record, has_many
from typed_nn.checker.registry import native
from typed_nn.checker.run import Run
from typed_nn.rules.values import CPU, Drawn, Many, Tensor, Unknown, UnknownFloat
from typed_nn.shapes.dtypes import BOOL, FLOAT64, INT64
from typed_nn.shapes.sizes import Dim, unknown_size

_SPELLED_OUT = 16


@native("_checker.unknown")
def _unknown(run: Run, reason: Value = "a value that the stubs do not describe") -> Value:
    run.gaps += 1
    return Unknown(reason)


@native("_checker.unknown_size")
def _unknown_size(run: Run) -> Value:
    return unknown_size()


@native("_checker.unknown_int")
def _unknown_int(run: Run) -> Value:
    return unknown_size(axis=False)


def _as_size(value: Value) -> Dim:
    size: Dim = value if is_size(value) else value.size if isinstance(value, Unknown) else unknown_size()
    return size


@native("_checker.repeated")
def _repeated(run: Run, item: Value, count: Value) -> Value:
    if isinstance(count, int) and count <= _SPELLED_OUT:
        return run.new_list(tuple(another(item) for _ in range(count)))
    return run.new_list((Many(item, _as_size(count)),))


@native("_checker.summarised")
def _summarised(run: Run, item: Value, count: Value) -> Value:
    """Like `repeated`, but never spelled out, so that a loop over it costs the same for any count."""
    return run.new_list((Many(item, _as_size(count)),) if count != 0 else ())


@native("_checker.forget")
def _forget(run: Run, value: Value) -> None:
    unfollowed.forget(run, value)


@native("_checker.is_known")
def _is_known(run: Run, value: Value) -> bool:
    return not isinstance(value, Unknown)


@native("_checker.surely")
def _surely(run: Run, test: Value) -> bool:
    """False where the test is open, so that the path does not fork."""
    return truth.of(run, test) is True


@native("_checker.is_constant")
def _is_constant(run: Run, value: Value) -> bool:
    return value is None or isinstance(value, int | float | str)


@native("_checker.collated")
def _collated(run: Run, item: Value, count: Value) -> Value:
    """What torch's default collation makes of `count` such items."""
    item, size = flow.settle(run, item), _as_size(count)
    if isinstance(item, unfollowed.OneOf):
        item = mappings.covering(run, item.dicts) or item
    if isinstance(item, Tensor):
        device = item.device if item.library == "torch" else CPU
        return Tensor(
            (size, *item.shape), item.dtype, device, peak=item.peak if type(item.peak) is Drawn else None
        )
    if isinstance(item, bool) or is_size(item) or isinstance(item, float | UnknownFloat):
        # numpy's scalars stand as plain numbers, and may be narrower than Python's.
        return Tensor(
            (size,),
            BOOL
            if isinstance(item, bool)
            else INT64
            if is_size(item)
            else FLOAT64.union(run.judge.default_dtype),
            CPU,
        )
    if isinstance(item, Dict) and OPEN not in item.store:
        return Dict(
            run.heap, {key: _collated(run, one, count) for key, one in mappings.entries(item).items()}
        )
    if (is_tuple(item) or isinstance(item, Collection)) and not has_many(
        items := sequences.items_of(run, item)
    ):
        columns = [_collated(run, one, count) for one in items]
        return like(item, columns) if isinstance(item, Record) else run.new_list(tuple(columns))
    return Unknown(getattr(item, "reason", "") or "the items of a dataset that is not followed")
