"""What stubs with bodies import from `_checker`."""

from __future__ import annotations

from typed_nn.checker.evaluator import registry
from typed_nn.checker.evaluator.calls import havoc
from typed_nn.checker.evaluator.operations import mappings, sequences, subscripts, truth
from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.state import flow
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import fresh_like, is_size
from typed_nn.checker.values.objects import OPEN, Bound, Collection, Dict, Instance, Keywords, Marker, Value
from typed_nn.checker.values.tuples import Record, has_many, is_tuple, tuple_like
from typed_nn.checker.values.unknowns import External, OneOf, reason_of, size_of
from typed_nn.rules.layouts import Axis, Layout, new_axis
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import CPU, Drawn, Many, Tensor, Unknown, UnknownFloat
from typed_nn.shapes.claims import all_of
from typed_nn.shapes.dtypes import BOOL, FLOAT64, INT64
from typed_nn.shapes.sizes import Role, Symbol, unknown_size

_SPELLED_OUT = 16
_FIRST_BATCH = Marker("FIRST_BATCH")

registry.KNOWN["_checker"] = External("_checker")


@native("_checker.unknown")
def _unknown(run: Run, reason: Value = "a value that the stubs do not describe") -> Value:
    run.diagnostics.gaps += 1
    return run.unknown(Cause.NOT_FOLLOWED, str(reason))


@native("_checker.unknown_size")
def _unknown_size(run: Run) -> Value:
    return unknown_size()


@native("_checker.unknown_int")
def _unknown_int(run: Run) -> Value:
    return unknown_size(axis=False)


@native("_checker.reaching")
def _reaching(run: Run, tensor: Value, top: Value) -> Value:
    """A tensor or array of labels or tokens, any part of which may hold the index `top`."""
    if not isinstance(tensor, Tensor) or not isinstance(top, int):
        return tensor
    return Tensor(tensor.shape, tensor.dtype, tensor.device, tensor.library, peak=Drawn(top))


@native("_checker.each_below")
def _each_below(run: Run, stop: Value) -> Value:
    """An index or a label that takes each value of `range(stop)`. Collation keeps its range."""
    return subscripts.sweeping(stop) if is_size(stop) else unknown_size()


@native("_checker.sweeps")
def _sweeps(run: Run, index: Value, count: Value) -> bool:
    """Whether the index comes from `each_below(count)`, so that no item is left out."""
    return is_size(count) and subscripts.swept_range(index) == count


@native("_checker.as_label")
def _as_label(run: Run, element: Value) -> Value:
    """`int(element)`, with the range that it has."""
    if isinstance(element, Tensor) and type(element.peak) is Drawn:
        return subscripts.sweeping(element.peak + 1)
    return element if is_size(element) else unknown_size(axis=False)


@native("_checker.repeated")
def _repeated(run: Run, item: Value, count: Value) -> Value:
    if isinstance(count, int) and count <= _SPELLED_OUT:
        return run.new_list(tuple(fresh_like(item) for _ in range(count)))
    return run.new_list((Many(item, size_of(count)),))


@native("_checker.summarised")
def _summarised(run: Run, item: Value, count: Value) -> Value:
    """Like `repeated`, but never spelled out, so that a loop over it costs the same for any count."""
    return run.new_list((Many(item, size_of(count)),) if count != 0 else ())


@native("_checker.forget")
def _forget(run: Run, value: Value) -> None:
    havoc.reachable(run, value)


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


@native("_checker.passes_over")
def passes_over(run: Run, instance: Value, *names: str) -> bool:
    """Pass over a subclass's own versions of these methods, and say whether it has any.

    The real class calls them, so what they assign becomes unknown.
    """
    if not isinstance(instance, Instance) or instance.cls.module.stub:
        return False
    heirs = [cls for cls in instance.cls.mro if not cls.module.stub]
    methods = [cls.store[name] for cls in heirs for name in names if name in cls.store]
    for method in methods:
        havoc.called(run, Bound(method, instance), run.reason(Cause.HAVOC, "a subclass's method changes it"))
    return bool(methods)


@native("_checker.not_followed", raw=True)
def _not_followed(run: Run, args: list[Value], kwargs: Keywords) -> Value:
    """A method that a stub only names. It may change its object."""
    return havoc.call(run, run.unknown(Cause.NOT_FOLLOWED, "a method that is not followed"), args, kwargs)


@native("_checker.batch_up_to")
def _batch_up_to(run: Run, loader: Value, most: Value) -> Value:
    """The size of a loader's first batches. Its data may be too short to fill one, so it is a symbol."""
    if most == 1 or not isinstance(most, int) or not isinstance(loader, Instance) or run.judge.mode != "any":
        return most if most == 1 else unknown_size()
    size = loader.store.get((_FIRST_BATCH, most))
    if not isinstance(size, Symbol):
        size = Symbol("batch", Role.ARGUMENT, True)
        run.heap.write(loader, (_FIRST_BATCH, most), size)
    if not run.judge.decide(bounds := all_of(size >= 1, size <= most)):
        run.path.facts = run.path.facts.assume(bounds)
    return size


@native("_checker.collated")
def _batched(run: Run, item: Value, count: Value) -> Value:
    return _collated(run, item, count, new_axis(size_of(count), "batch"))


def _collated(run: Run, item: Value, count: Value, batch: Axis) -> Value:
    """What torch's default collation makes of `count` such items.

    Labels keep their range, but for a single one, which may be tested before it is used.
    """
    item, size = flow.collapse(run, item), size_of(count)
    if isinstance(item, OneOf):
        item = mappings.covering(run, item.dicts) or item
    if isinstance(item, Tensor) and not item.shape and item.content:
        stop = subscripts.swept_range(item.content[0])
        item = _reaching(run, item, stop - 1) if isinstance(stop, int) else item
    if isinstance(item, Tensor):
        device = item.device if item.library == "torch" else CPU
        is_drawn = type(item.peak) is Drawn and (size != 1 or bool(item.shape))
        layout = Layout((batch, *item.layout.axes))
        return Tensor(
            (size, *item.shape), item.dtype, device, peak=item.peak if is_drawn else None, layout=layout
        )
    if isinstance(stop := subscripts.swept_range(item), int) and size != 1:
        return Tensor((size,), INT64, CPU, peak=Drawn(stop - 1), layout=Layout((batch,)))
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
            layout=Layout((batch,)),
        )
    if isinstance(item, Dict) and OPEN not in item.store:
        return Dict(
            run.heap, {key: _collated(run, one, count, batch) for key, one in mappings.entries(item).items()}
        )
    if (is_tuple(item) or isinstance(item, Collection)) and not has_many(
        items := sequences.items_of(run, item)
    ):
        columns = [_collated(run, one, count, batch) for one in items]
        return tuple_like(item, columns) if isinstance(item, Record) else run.new_list(tuple(columns))
    return Unknown(
        reason_of(item, run.reason(Cause.NOT_FOLLOWED, "the items of a dataset that is not followed"))
    )
