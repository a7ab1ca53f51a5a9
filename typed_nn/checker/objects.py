"""The checker's values for Python's own objects.

Constants, tuples, slices and built-in classes stand for themselves. Sizes, tensors and unknowns are in
`typed_nn.rules.values`.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from typed_nn.checker import limits
from typed_nn.checker.heap import MISSING, Heap, Marker, Obj, Value
from typed_nn.rules.values import Fields, Many, Unknown, UnknownFloat
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.claims import Cond
from typed_nn.shapes.sizes import Dim, unknown_size

if TYPE_CHECKING:
    from typed_nn.checker.function_code import Code
    from typed_nn.checker.sources import Location
    from typed_nn.checker.stub_index import StubModule

ITEMS = Marker("ITEMS")
STALE = Marker("STALE")  # As a key of a dict: any of its values may have been replaced.
ANNOTATIONS = Marker("ANNOTATIONS")
TYPE_ARGUMENTS = Marker("TYPE_ARGUMENTS")  # With a class, the key of an instance's bindings for that class.


class Scope(Obj):
    """Variables. `parent` is the scope that closures see."""

    __slots__ = ("captured", "is_class_body", "parent")

    def __init__(self, heap: Heap, store: dict[Any, Value], parent: Scope | None) -> None:
        Obj.__init__(self, heap, store)
        self.parent = parent
        self.captured = False
        self.is_class_body = False


class Module(Scope):
    """A source file, a namespace package or a stub.

    `effects` are its top level's writes to other modules' objects. They are replayed for each importer, so
    that a file's results do not depend on which files were checked before it.
    """

    __slots__ = (
        "absent",
        "codes",
        "constants",
        "effects",
        "imported",
        "installed",
        "lines",
        "location",
        "may_have_shapes",
        "name",
        "path",
        "put_off",
        "reads",
        "stars",
        "stub",
        "text",
    )

    def __init__(self, name: str, path: str, location: Location | None, stub: StubModule | None = None):
        # A heap holds on to all that is made on it, so one shared by modules would keep each edit's tree.
        super().__init__(Heap(), {"__name__": name}, None)
        self.name = name
        self.path = path
        self.location = location
        self.stub = stub
        self.installed = location is None or location.installed
        self.text = ""
        self.lines: list[str] = []
        self.may_have_shapes = True
        self.imported: dict[Module, None] = {}
        self.stars: list[Value] = []
        self.codes: dict[ast.AST, Code] = {}
        self.constants: dict[ast.AST, Dim] = {}
        self.effects: list[tuple[Obj, Any, Value, Value]] = []
        self.put_off: list[Module] = []
        self.reads: set[str] = set()
        self.absent: set[str] = set()


class Collection(Obj):
    """A list, a set, a deque or an iterator. Its items may include `Many`."""

    __slots__ = ("kind",)

    def __init__(self, heap: Heap, items: tuple[Value, ...], kind: str = "list") -> None:
        Obj.__init__(self, heap, {ITEMS: items})
        self.kind = kind

    @property
    def items(self) -> tuple[Value, ...]:
        items: tuple[Value, ...] = self.store[ITEMS]
        return items


class Dict(Obj):
    """A dict, or with a `holder`, a view of those attributes of another object that pass `shows`."""

    __slots__ = ("default_factory", "holder", "shows")

    def __init__(self, heap: Heap, entries: dict[Any, Value], holder: Obj | None = None) -> None:
        Obj.__init__(self, heap, entries)
        self.holder = holder or self
        self.shows: Callable[[Value], bool] | None = None
        self.default_factory: Value = None


class Class(Obj):
    """`mro` holds the classes whose source is known, `builtins` the built-in bases."""

    __slots__ = (
        "annotations",
        "builtins",
        "form",
        "intercepts",
        "is_module",
        "module",
        "mro",
        "name",
        "node",
        "open",
        "scope",
        "type_variables",
        "types",
    )

    def __init__(
        self, heap: Heap, name: str, module: Module, scope: Scope, store: dict[Any, Value], node: Any
    ) -> None:
        Obj.__init__(self, heap, store)
        self.node = node
        self.is_module = False  # It extends `torch.nn.Module`.
        self.name = name
        self.module = module
        self.scope = scope
        self.mro: tuple[Class, ...] = (self,)
        self.builtins: tuple[type, ...] = ()
        self.open = False  # A base is unknown.
        self.intercepts = False  # It has a `__getattribute__` or a `__setattr__`.
        self.form = ""  # "dataclass", "namedtuple", "enum", "typeddict", "protocol" or "opaque"
        self.annotations: dict[str, ast.expr | None] = {}
        self.type_variables: tuple[str, ...] = ()
        self.types: dict[str, Value] | None = None  # The annotations, once evaluated.

    def find(self, name: Any) -> Value:
        for owner in self.mro:
            if name in owner.store:
                return owner.store[name]
        return MISSING

    def extends_stub(self, name: str) -> bool:
        return any(base.name == name and base.module.stub for base in self.mro)


class Instance(Obj):
    __slots__ = ("cls",)

    def __init__(self, heap: Heap, cls: Class) -> None:
        Obj.__init__(self, heap, {})
        self.cls = cls


class Function(Obj):
    __slots__ = ("code", "defaults", "method_of", "module", "scope")

    def __init__(
        self, heap: Heap, code: Code, module: Module, scope: Scope, defaults: dict[str, Value]
    ) -> None:
        Obj.__init__(self, heap, {})
        self.code = code
        self.module = module
        self.scope = scope
        self.defaults = defaults
        self.method_of: Class | None = None


class Replacements(Obj):
    """What each tensor has become, where an in-place operation changed more than its elements."""

    __slots__ = ()


class Native:
    """A function that the checker carries out itself, as `action(run, *args, **kwargs)`."""

    __slots__ = ("action", "binds", "name", "raw")

    def __init__(self, name: str, action: Callable[..., Value], *, raw: bool = False, binds: bool = False):
        self.name = name
        self.action = action
        self.raw = raw  # It is called as `action(run, args, kwargs)`, whatever is unknown in them.
        self.binds = binds  # In a class, it acts as a method.


class Bound:
    __slots__ = ("function", "receiver")

    def __init__(self, function: Value, receiver: Value) -> None:
        self.function = function
        self.receiver = receiver


class Descriptor:
    """A function under `property`, `cached_property`, `staticmethod` or `classmethod`."""

    __slots__ = ("function", "kind", "setter")

    def __init__(self, kind: str, function: Value, setter: Value = None) -> None:
        self.kind = kind
        self.function = function
        self.setter = setter


class Super:
    __slots__ = ("after", "receiver")

    def __init__(self, after: Class, receiver: Value) -> None:
        self.after = after
        self.receiver = receiver


class External(Unknown):
    """Something from a library that is not followed, known by its dotted name alone."""

    __slots__ = ("path",)

    def __init__(self, path: str) -> None:
        super().__init__(f"no rule for `{path.removesuffix('()')}`")
        self.path = path


class Deferred(Unknown):
    """Stands for a function that code which is not followed may call."""

    __slots__ = ("function",)

    def __init__(self, reason: str, function: Function) -> None:
        super().__init__(reason)
        self.function = function


class DataDependent(Unknown):
    """A condition on the elements of a tensor or on a float. Unlike a setting, it may go either way."""

    __slots__ = ()


class Negation(Unknown):
    __slots__ = ("operand",)

    def __init__(self, operand: Unknown) -> None:
        super().__init__(operand.reason)
        self.operand = operand


class Ratio(UnknownFloat):
    """An exact quotient of sizes, so that `int(dim * 4.0)` and `ceil(h / 2)` stay known."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: Dim, denominator: Dim) -> None:
        super().__init__()
        self.numerator = numerator
        self.denominator = denominator


class RandomFloat(UnknownFloat):
    """A comparison with it may go either way at any time. One with another float may wait for a state."""

    __slots__ = ()


class OpenTuple:
    """A tuple with `Many` among its items."""

    __slots__ = ("items",)

    def __init__(self, items: tuple[Value, ...]) -> None:
        self.items = items


class ManyAxes(Many):
    """The sizes of a shape's open run of axes."""

    __slots__ = ("axes",)

    def __init__(self, axes: Axes) -> None:
        super().__init__(unknown_size(), unknown_size())
        self.axes = axes


class Record(Fields):
    """An instance of a named tuple class."""

    cls: Class


class Size(Fields):
    """A `torch.Size`."""

    names = ()


class Alternative(NamedTuple):
    """What holds on one way into a merge, beyond what held before the ways parted."""

    claims: tuple[Cond, ...] = ()
    truths: tuple[tuple[object, object], ...] = ()
    doubt: int = 2


class Fork:
    """One merge of paths. Choices made at the same merge go the same way."""

    __slots__ = ("alternatives",)

    def __init__(self, alternatives: tuple[Alternative, ...]) -> None:
        self.alternatives = alternatives


class Choice:
    """One value for each alternative of a fork, where no single value covers them."""

    __slots__ = ("count", "fork", "values")

    def __init__(self, fork: Fork, values: tuple[Value, ...]) -> None:
        self.fork = fork
        self.values = values
        self.count: int = sum([value.count if type(value) is Choice else 1 for value in values])


def leaves(value: Value) -> Iterator[Value]:
    if type(value) is Choice:
        for alternative in value.values:
            yield from leaves(alternative)
    else:
        yield value


class Origin(NamedTuple):
    """Where a size was set, or how it came about. A `measured` one was read off a tensor."""

    path: str
    node: ast.AST | None
    how: Callable[[], str] | None = None
    measured: bool = False


def has_many(items: tuple[Value, ...] | list[Value]) -> bool:
    for item in items:  # noqa: SIM110 (on the path of every call, and twice as fast as a generator)
        if isinstance(item, Many):
            return True
    return False


def make_tuple(items: tuple[Value, ...]) -> Value:
    for item in items:
        if isinstance(item, Many | tuple | OpenTuple):
            break
    else:
        return items
    if _is_huge(items):
        return Unknown("a tuple that is nested too deeply")
    return OpenTuple(items) if has_many(items) else items


def _is_huge(items: tuple[Value, ...]) -> bool:
    """Tuples that share their parts can stand for more items than any walk could visit."""
    pending = list(items)
    for item in pending:
        if type(item) is tuple or isinstance(item, Fields | OpenTuple):
            pending += item.items if isinstance(item, OpenTuple) else item
            if len(pending) > limits.NESTED_ITEMS:
                return True
    return False


def unknown_items(reason: str = "") -> tuple[Value, ...]:
    return (Many(Unknown(reason), unknown_size()),)
