"""What an annotation says about a tensor. `Tensor[...]` and jaxtyping strings both become a `Pattern`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from typed_nn.shapes import dtypes
from typed_nn.shapes.dtypes import ANY_DTYPE, DType
from typed_nn.shapes.formulas import Formula, rename_in
from typed_nn.shapes.formulas import PatternError as PatternError
from typed_nn.shapes.sizes import Dim


class _Axis:
    """Equal to another of the same kind with the same fields."""

    __slots__ = ("broadcast",)
    __match_args__: tuple[str, ...] = ()
    broadcast: bool

    def _fields(self) -> tuple[object, ...]:
        return tuple(getattr(self, name) for name in self.__match_args__)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._fields() == other._fields()

    def __hash__(self) -> int:
        return hash(self._fields())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._fields()))})"


class Fixed(_Axis):
    """`3`, or `#3` for one that may also be 1."""

    __slots__ = ("size",)
    __match_args__ = ("size", "broadcast")

    def __init__(self, size: int, broadcast: bool = False) -> None:
        self.size = size
        self.broadcast = broadcast

    def __str__(self) -> str:
        return "#" * self.broadcast + str(self.size)


class Named(_Axis):
    """A jaxtyping name or a type variable."""

    __slots__ = ("name",)
    __match_args__ = ("name", "broadcast")

    def __init__(self, name: str, broadcast: bool = False) -> None:
        self.name = name
        self.broadcast = broadcast

    def __str__(self) -> str:
        return "#" * self.broadcast + self.name


class Computed(_Axis):
    """A formula on names and on `{...}` parts, which stand for the function's arguments."""

    __slots__ = ("braces", "formula", "names", "text")
    __match_args__ = ("text", "broadcast")

    def __init__(self, text: str, broadcast: bool = False) -> None:
        self.text = text
        self.broadcast = broadcast
        self.formula = Formula(text)
        self.names: frozenset[str] = self.formula.names
        self.braces: tuple[str, ...] = self.formula.braces

    def evaluate(self, size_of: Callable[[str], Dim], braced: Callable[[str], Dim]) -> Dim:
        """Raises PatternError if these sizes give no whole number."""
        return self.formula.evaluate(size_of, braced)

    def rename(self, mapping: Mapping[str, str]) -> Computed:
        return Computed(rename_in(self.text, mapping), self.broadcast)

    def __str__(self) -> str:
        return "#" * self.broadcast + self.text


class AnySize(_Axis):
    """One axis of any size: `_`."""

    __slots__ = ()

    def __init__(self) -> None:
        self.broadcast = False

    def __str__(self) -> str:
        return "_"


class Variadic(_Axis):
    """Any number of axes: `*batch`, or `...` without a name."""

    __slots__ = ("name",)
    __match_args__ = ("name", "broadcast")

    def __init__(self, name: str | None, broadcast: bool = False) -> None:
        self.name = name
        self.broadcast = broadcast

    def __str__(self) -> str:
        return "..." if self.name is None else "*" + "#" * self.broadcast + self.name


AxisPattern: TypeAlias = Fixed | Named | Computed | AnySize | Variadic


class Pattern(NamedTuple):
    """`library` is None where an array of any library will do."""

    axes: tuple[AxisPattern, ...]
    dtype: DType = ANY_DTYPE
    library: Literal["torch", "numpy"] | None = "torch"
    label: str = "Tensor"

    def __str__(self) -> str:
        return f"{self.label}[{', '.join(map(str, self.axes)) or '()'}]"


def checked_axes(axes: Iterable[AxisPattern]) -> tuple[AxisPattern, ...]:
    """The axes of one shape, of which only one may be variadic."""
    axes = tuple(axes)
    variadic = [str(axis) for axis in axes if isinstance(axis, Variadic)]
    if len(variadic) > 1:
        raise PatternError(f"a shape may have only one variadic part, but this has {' and '.join(variadic)}")
    return axes


@lru_cache(maxsize=4096)
def parse_axes(text: str) -> tuple[AxisPattern, ...]:
    """A jaxtyping shape string, such as "*batch #n h//2 {self.dim}"."""
    words = text.split()
    for word in words:
        if "," in word and "(" not in word:
            raise PatternError(f'"{text}" has a comma, but axes are separated by spaces')
        if word != "*" and not word.strip("+-*/%"):
            raise PatternError(f'"{text}" has spaces inside an expression, but spaces separate axes')
    return checked_axes(_parse_axis(word, "*#?_") for word in words)


@lru_cache(maxsize=4096)
def parse_size(text: str) -> AxisPattern:
    """One string of `Tensor[...]`, such as "(H + 1) // 2"."""
    word = text.strip()
    if not word:
        raise PatternError("an empty string is no size; a scalar is Tensor[()]")
    if len(words := word.split()) > 1 and all(part.lstrip("*#").isalnum() for part in words):
        raise PatternError(f'"{word}" is several axes, but each string of Tensor[...] is one')
    # Type variables are often called _B, so here only a lone underscore is anonymous.
    return AnySize() if word == "_" else _parse_axis(word, "*#")


def _parse_axis(word: str, markers: str) -> AxisPattern:
    if word == "...":
        return Variadic(None)
    if "..." in word:
        raise PatternError(f'"..." must stand alone, not in "{word}"')
    if word.endswith("#"):
        raise PatternError(f'"#" goes before the name, not after it as in "{word}"')
    marks, body = _split_marks(word, markers)
    broadcast = "#" in marks
    if not body or body.isidentifier():
        if broadcast and "_" in marks:
            raise PatternError(f'"{word}" cannot both be anonymous and broadcast')
        # `?name` is bound anew for each leaf of a jaxtyping PyTree, so it says nothing about one tensor.
        name = None if "_" in marks or "?" in marks else body or None
        if "*" in marks:
            return Variadic(name, broadcast and name is not None)
        return AnySize() if name is None else Named(name, broadcast)
    if misplaced := marks.replace("#", ""):
        raise PatternError(f'"{misplaced[0]}" must be followed by a plain name, not as in "{word}"')
    try:
        size = int(body)
    except ValueError:
        return Computed(body, broadcast)
    if size < 0:
        raise PatternError(f'an axis cannot have the size {size}; "_" stands for any size')
    return Fixed(size, broadcast)


def _split_marks(word: str, markers: str) -> tuple[str, str]:
    """The leading markers and the rest, without the `label=` that only documents an axis."""
    marks, body = "", word
    while body:
        if body[0] in markers:
            if body[0] in marks:
                raise PatternError(f'"{word}" has "{body[0]}" twice')
            marks, body = marks + body[0], body[1:]
        elif body.count("=") == 1:
            body = body.partition("=")[2].lstrip()
        else:
            break
    return marks, body


_EXACT_CLASSES = (
    *("UInt8", "UInt16", "UInt32", "UInt64", "Int8", "Int16", "Int32", "Int64"),
    *("BFloat16", "Float16", "Float32", "Float64", "Complex64", "Complex128"),
)
# The rules know none of these element types, so statically they promise nothing.
_EXOTIC_CLASSES = (
    *("UInt2", "UInt4", "Int2", "Int4", "Key"),
    *("Float8e4m3b11fnuz", "Float8e4m3fn", "Float8e4m3fnuz", "Float8e5m2", "Float8e5m2fnuz"),
)

DTYPE_CLASSES: dict[str, DType] = {
    **{name: dtypes.dtype(name.lower()) for name in _EXACT_CLASSES},
    **dict.fromkeys(_EXOTIC_CLASSES, ANY_DTYPE),
    "Bool": dtypes.BOOL,
    "UInt": dtypes.UNSIGNED,
    "Int": dtypes.SIGNED,
    "Integer": dtypes.INTEGER,
    "Float": dtypes.FLOATING,
    "Complex": dtypes.COMPLEX,
    "Inexact": dtypes.FLOATING.union(dtypes.COMPLEX),
    "Real": dtypes.FLOATING.union(dtypes.INTEGER),
    "Num": dtypes.FLOATING.union(dtypes.INTEGER).union(dtypes.COMPLEX),
    "Shaped": ANY_DTYPE,
}
