"""Reading a layer's arguments, any of which may be unknown, and refusing what the layer does not take."""

from __future__ import annotations

from collections.abc import Sequence

from typed_nn.rules.basics import is_sequence
from typed_nn.rules.needs import Fault, Needs, Undecided, Violation
from typed_nn.rules.values import Many, Tensor, Unknown
from typed_nn.rules.wording import counted, either, show_tuple
from typed_nn.shapes.axes import Axes, Shape, show_size
from typed_nn.shapes.sizes import Dim, Expr, Role, unknown_size


def as_size(value: object, name: str) -> Dim:
    if isinstance(value, (int, Expr)):
        return value
    if isinstance(value, Unknown):
        return value.size
    if isinstance(value, float):
        raise Violation(Fault(f"takes an int for {name}, but gets the float {value}"))
    return unknown_size(axis=False)


def _is_setting(value: object) -> bool:
    """Where a constructor's caller may choose one size or several, it is taken to choose one."""
    return isinstance(value, Unknown) and value.free is not None and value.free.role is Role.CONSTRUCTOR


def as_flag(value: object) -> bool | None:
    """The truth of an argument, or None where that is open."""
    return bool(value) if value is None or isinstance(value, (int, str)) else None


def as_items(value: object) -> Sequence[object] | None:
    """The items of a tuple or list whose length is known."""
    if not isinstance(value, (tuple, list)):
        return None
    for item in value:
        if isinstance(item, (Axes, Many)):
            return None
    return value


def as_shape(value: object, name: str) -> Shape:
    """An `int | tuple` argument in which a lone size means one axis."""
    if isinstance(value, (int, float, Expr)) or _is_setting(value):
        return (as_size(value, name),)
    if isinstance(value, (tuple, list)) and not any(isinstance(item, Many) for item in value):
        return tuple(item if isinstance(item, Axes) else as_size(item, name) for item in value)
    return (Axes(),)


def as_tuple(value: object, rank: int, name: str) -> tuple[Dim, ...]:
    """An `int | tuple` argument as torch's constructors keep it: a sequence keeps its length."""
    if isinstance(value, (int, Expr, float)) or _is_setting(value):
        return (as_size(value, name),) * rank
    if (items := as_items(value)) is not None:
        return tuple([item if isinstance(item, int) else as_size(item, name) for item in items])
    if isinstance(value, Unknown):
        return tuple(value.part(("side", side)).size for side in range(rank))
    return tuple(unknown_size(axis=False) for _ in range(rank))


def per_side(value: object, rank: int, name: str) -> tuple[Dim, ...]:
    """An `int | tuple` argument as torch's kernels read it: one size for each of `rank` sides."""
    sizes = as_tuple(value, rank, name)
    if len(sizes) == rank:
        return sizes
    if len(sizes) == 1:
        return sizes * rank
    wanted = "1 size" if rank == 1 else f"1 or {rank} sizes"
    raise Violation(Fault(f"takes {wanted} for {name}, but gets {show_tuple(sizes)}"))


def repeated(needs: Needs, value: object, rank: int) -> tuple[object, ...]:
    """torch's `_pair` and its kin, which repeat any value that is not a sequence."""
    if isinstance(value, Unknown) and not _is_setting(value):
        return tuple(value.part(("side", side)) for side in range(rank))
    if is_sequence(value):
        return tuple(value)
    if value is None or isinstance(value, (int, float, Expr, Unknown)):
        return (value,) * rank
    raise Undecided("it is not known whether this is a sequence")


def at_least(needs: Needs, least: int, name: str, *sizes: Dim) -> None:
    for size in sizes:
        if not isinstance(size, int) or size < least:
            _require_at_least(needs, least, name, size)


def refuse_negative(needs: Needs, name: str, *sizes: Dim | Axes) -> None:
    """Only plain numbers are judged, so that each symbolic size does not become a requirement."""
    at_least(needs, 0, name, *(size for size in sizes if isinstance(size, int)))


def _require_at_least(needs: Needs, least: int, name: str, size: Dim) -> None:
    needs.require(
        size >= least, lambda: Fault(f"needs {name} >= {least}, but gets {show_size(size)}", (size,))
    )


def one_of(value: object, name: str, choices: tuple[str, ...]) -> None:
    if isinstance(value, str) and value not in choices:
        raise Violation(Fault(f"takes {either([repr(c) for c in choices])} for {name}, but gets {value!r}"))


def takes(needs: Needs, input: Tensor, got: Dim, wanted: Dim, noun: str, role: str = "") -> Dim:
    """One size of the input against the layer's own: "takes 256 features, but gets Tensor[B, 400]"."""

    def clash() -> Fault:
        misplaced = noun == "channel" and input.shape[-1:] == (wanted,) and wanted != 1
        notes = ("channels come before the other sizes, not last",) if misplaced else ()
        return Fault(f"takes {role}{counted(wanted, noun)}, but gets {input}", (wanted, got), notes)

    return needs.equal(got, wanted, clash)


def wrong_rank(input: Tensor, *layouts: str, role: str = "") -> Violation:
    return Violation(Fault(f"takes {role}{either(layouts)}, but gets {input}"))
