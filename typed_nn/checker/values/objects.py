"""The kinds of abstract value, and `Value`, their closed union.

Constants, tuples, slices and built-in classes stand for themselves. Sizes are in `typed_nn.shapes`, and
tensors and unknowns in `typed_nn.rules.values`. An `Obj` has identity, and state that the heap can undo; all
other values are immutable. The kinds hold one another, which is why they share a file.

To add a kind, add it to `Value`. mypy then names each place that must deal with it: those that end in
`assert_never`, and those that read an attribute which it lacks.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import EllipsisType
from typing import Literal, NamedTuple, Protocol, TypeAlias, final

from typed_nn.checker.source.function_code import Code
from typed_nn.checker.source.loop_code import LoopCode
from typed_nn.checker.source.parameters import Parameters
from typed_nn.checker.source.sources import Location
from typed_nn.checker.source.stub_index import StubModule
from typed_nn.checker.values.operators import Operator
from typed_nn.rules.layouts import Axis
from typed_nn.rules.matching import Bindings
from typed_nn.rules.values import Device, Fields, Library, Many, Tensor, Unknown
from typed_nn.shapes.claims import Cond
from typed_nn.shapes.dtypes import DType
from typed_nn.shapes.patterns import Pattern
from typed_nn.shapes.sizes import Dim, Expr


@final
class Marker:
    """A key or value that no program can spell."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return self.name


MISSING = Marker("MISSING")


OPEN = Marker("OPEN")  # As a key: there may be more entries, which are unknown.
BORN = Marker("BORN")  # In the trail: the object was made here.
ITEMS = Marker("ITEMS")  # The key of a collection's items.
CONTENTS = Marker("CONTENTS")  # The key of the list or dict behind an instance that is a container.
STALE = Marker("STALE")  # As a key of a dict or a list: other code may change it at any time.
TYPE_ARGUMENTS = Marker("TYPE_ARGUMENTS")  # With a class, the key of an instance's bindings for that class.


ClassForm: TypeAlias = Literal["", "dataclass", "namedtuple", "enum", "typeddict", "protocol", "opaque"]


class Allocator(Protocol):
    """What a new object needs of the heap that it is made on."""

    identity: object
    clock: int
    trail: list[tuple[Obj, Value, Value]]


class Obj:
    """Something with identity and state. Once it is in use, its `store` is changed through a Heap alone."""

    __slots__ = ("born", "closed", "owner", "store")

    def __init__(self, heap: Allocator | None, store: dict[Value, Value]) -> None:
        """One that is made on no heap outlives every run, and each takes back what it wrote to it."""
        self.store = store
        self.closed = False  # Nothing can read it any more.
        self.owner: object = None
        self.born = 0
        if heap is not None:
            self.owner, self.born = heap.identity, heap.clock
            heap.trail.append((self, BORN, None))


class Scope(Obj):
    """Variables. `parent` is the scope that closures see."""

    __slots__ = ("captured", "parent")

    def __init__(self, heap: Allocator | None, store: dict[Value, Value], parent: Scope | None) -> None:
        Obj.__init__(self, heap, store)
        self.parent = parent
        self.captured = False


@final
class ClassBody(Scope):
    """The scope of a `class` statement. `annotations` are those that any path through it has met."""

    __slots__ = ("annotations", "cls")

    def __init__(self, heap: Allocator, parent: Scope) -> None:
        super().__init__(heap, {}, parent)
        self.annotations: dict[str, ast.expr] = {}
        self.cls: Class | None = None


@final
class Module(Scope):
    """A source file, a namespace package or a stub.

    `effects` are its top level's writes to other modules' objects. They are replayed for each importer, so
    that a file's results do not depend on which files were checked before it.
    """

    __slots__ = (
        "absent",
        "codes",
        "constants",
        "deferred",
        "effects",
        "imported",
        "installed",
        "lines",
        "location",
        "loops",
        "may_have_shapes",
        "name",
        "needs_run",
        "overlay",
        "path",
        "read_unknowns",
        "reads",
        "signatures",
        "stars",
        "stub",
        "text",
        "tree",
    )

    def __init__(self, name: str, path: str, location: Location | None, stub: StubModule | None = None):
        super().__init__(None, {"__name__": name, "__file__": path}, None)
        self.name = name
        self.path = path
        self.location = location
        self.stub = stub
        self.installed = location is None or location.installed
        self.overlay: Module | None = None  # The stub whose names take the place of this source's.
        self.text = ""
        self.tree: ast.Module | None = None  # Kept where annotations may have shapes.
        self.lines: list[str] = []
        self.may_have_shapes = True
        self.imported: dict[Module, None] = {}
        self.stars: list[Value] = []
        self.codes: dict[ast.AST, Code] = {}
        self.loops: dict[ast.AST, LoopCode] = {}
        self.signatures: dict[Code, Signature] = {}
        self.constants: dict[ast.AST, Dim] = {}
        self.effects: list[tuple[Obj, Value, Value, Value]] = []
        self.deferred: list[Module] = []  # Imports that have not been run yet.
        self.read_unknowns: set[Unknown] = set()
        self.reads: set[str] = set()
        self.absent: set[str] = set()
        self.needs_run = False  # Its top level lacked what a run has: the outside, or more steps.


class Collection(Obj):
    """A list, a set, a deque or an iterator. Its items may include `Many`."""

    __slots__ = ("kind",)

    def __init__(self, heap: Allocator, items: tuple[Value, ...], kind: str = "list") -> None:
        Obj.__init__(self, heap, {ITEMS: items})
        self.kind = kind

    @property
    def items(self) -> tuple[Value, ...]:
        return self.store[ITEMS]  # type: ignore[return-value]  # Only tuples are written there.


class Suspension(Collection):
    """Takes the place of a generator's items: what is yielded goes to `resume` at once."""

    __slots__ = ("resume",)
    resume: Callable[[Value], None]


@final
class Dict(Obj):
    """A dict, or with a `holder`, a view of those attributes of another object that pass `shows`."""

    __slots__ = ("cls", "default_factory", "holder", "shows")

    def __init__(self, heap: Allocator, entries: dict[Value, Value], holder: Obj | None = None) -> None:
        Obj.__init__(self, heap, entries)
        self.cls: type = dict  # Or one of those in `collections`.
        self.holder = holder or self
        self.shows: Callable[[Value], bool] | None = None
        self.default_factory: Value = None


@final
class Class(Obj):
    """`mro` holds the classes whose source is known, `builtins` the built-in bases."""

    __slots__ = (
        "annotations",
        "array",
        "builtins",
        "fields",
        "form",
        "intercepts",
        "is_built",
        "is_layer",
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
        self,
        heap: Allocator,
        name: str,
        module: Module,
        scope: Scope,
        store: dict[Value, Value],
        node: ast.AST | None,
    ) -> None:
        Obj.__init__(self, heap, store)
        self.node = node
        self.is_layer = False  # Its instances are parts of a model, with weights.
        self.array: Library | None = None  # Its instances are this library's tensors.
        self.is_built = False  # Its `class` statement has ended, so only its `store` may still change.
        self.name = name
        self.module = module
        self.scope = scope
        self.mro: tuple[Class, ...] = (self,)
        self.builtins: tuple[type, ...] = ()
        self.open = False  # A base is unknown.
        self.intercepts = False  # It has a `__getattribute__` or a `__setattr__`.
        self.form: ClassForm = ""
        self.annotations: dict[str, ast.expr] = {}
        self.fields: dict[str, Field] | None = None  # Of a record, where this class itself declares them.
        self.type_variables: tuple[str, ...] = ()
        self.types: dict[str, Value] | None = None  # The annotations, once evaluated.

    def find(self, name: Value) -> Value:
        for owner in self.mro:
            if name in owner.store:
                return owner.store[name]
        return MISSING

    @property
    def is_immutable(self) -> bool:
        """Whether no code can change its instances. A stub says so with `__immutable__ = True`."""
        return self.form == "enum" or self.find("__immutable__") is True

    def extends_stub(self, name: str) -> bool:
        return any(base.name == name and base.module.stub for base in self.mro)


@final
class Instance(Obj):
    __slots__ = ("cls",)

    def __init__(self, heap: Allocator, cls: Class) -> None:
        Obj.__init__(self, heap, {})
        self.cls = cls


@final
class Function(Obj):
    __slots__ = ("class_body", "code", "defaults", "module", "scope")

    def __init__(
        self, heap: Allocator, code: Code, module: Module, scope: Scope, defaults: dict[str, Value]
    ) -> None:
        Obj.__init__(self, heap, {})
        self.code = code
        self.module = module
        self.scope = scope
        self.defaults = defaults
        self.class_body: ClassBody | None = None

    @property
    def method_of(self) -> Class | None:
        return self.class_body.cls if self.class_body else None

    @property
    def qualified_name(self) -> str:
        return f"{self.method_of.name}.{self.code.name}" if self.method_of else self.code.name


class Replacements(Obj):
    """Maps each value that is immutable here, but was changed in the program, to what it has become."""

    __slots__ = ()


@final
class Native:
    """A function that the checker carries out itself, as `action(run, *args, **kwargs)`."""

    __slots__ = ("action", "binds", "name", "parameters", "raw")

    def __init__(self, name: str, action: Callable[..., Value], *, raw: bool = False, binds: bool = False):
        self.name = name
        self.action = action
        self.raw = raw  # It is called as `action(run, args, kwargs)`, whatever is unknown in them.
        self.binds = binds  # In a class, it acts as a method.
        self.parameters: Parameters | None = None  # Read on first use.


@final
class Bound:
    __slots__ = ("function", "receiver")

    def __init__(self, function: Value, receiver: Value) -> None:
        self.function = function
        self.receiver = receiver


@final
class Descriptor:
    """A function under `property`, `cached_property`, `staticmethod` or `classmethod`."""

    __slots__ = ("function", "kind", "setter")

    def __init__(self, kind: str, function: Value, setter: Value = None) -> None:
        self.kind = kind
        self.function = function
        self.setter = setter


@final
class Super:
    __slots__ = ("after", "receiver")

    def __init__(self, after: Class, receiver: Value) -> None:
        self.after = after
        self.receiver = receiver


@final
class OpenTuple:
    """A tuple with `Many` among its items."""

    __slots__ = ("items",)

    def __init__(self, items: tuple[Value, ...]) -> None:
        self.items = items


@final
class LazyImport:
    """A name bound by `from owner import name`, looked up when first used.

    `value` is kept from then on, with the modules that the lookup `visited`.
    """

    __slots__ = ("name", "owner", "value", "visited", "visited_by")

    def __init__(self, owner: Module | Unknown, name: str) -> None:
        self.owner = owner
        self.name = name
        self.value: Value = MISSING
        self.visited: Sequence[Module] = ()
        self.visited_by: object = None


@final
class Field:
    """A field of a dataclass or a named tuple."""

    __slots__ = ("default", "factory", "in_init", "keyword_only", "only_in_init")

    def __init__(self, default: Value = MISSING, factory: Value = MISSING, in_init: bool = True) -> None:
        self.default = default
        self.factory = factory
        self.in_init = in_init
        self.keyword_only = False
        self.only_in_init = False


@final
class Shaped:
    """A tensor type. The names in a `Tensor[...]` are type variables; jaxtyping's are not."""

    __slots__ = ("parameters", "pattern", "uses_type_variables")

    def __init__(self, pattern: Pattern, uses_type_variables: bool, parameters: tuple[str, ...] = ()) -> None:
        self.pattern = pattern
        self.uses_type_variables = uses_type_variables
        self.parameters = parameters


@final
class Applied:
    """A subscripted type: a container, a union, a sized layer, or the user's own generic class."""

    __slots__ = ("args", "origin", "parameters")

    def __init__(self, origin: Value, args: tuple[Value, ...], parameters: tuple[str, ...]) -> None:
        self.origin = origin
        self.args = args
        self.parameters = parameters


@final
class Variable:
    """A type variable. Bound to int, it `is_size`. With no bound, it still `may_be_size`."""

    __slots__ = ("is_size", "may_be_size", "name", "variadic")

    def __init__(self, name: str, bound: Value = None, *, variadic: bool = False) -> None:
        self.name = name
        self.is_size = bound is int
        self.may_be_size = bound is int or bound is None
        self.variadic = variadic


class Signature(NamedTuple):
    """A function's annotations, as types."""

    parameters: dict[str, Value]
    result: Value
    has_shapes: bool


class Alternative(NamedTuple):
    """What holds on one way into a merge, beyond what held before the ways parted."""

    claims: tuple[Cond, ...] = ()
    assumptions: tuple[tuple[object, object], ...] = ()
    doubt: int = 2


class Fork:
    """One merge of paths. Choices made at the same merge go the same way."""

    __slots__ = ("alternatives",)

    def __init__(self, alternatives: tuple[Alternative, ...]) -> None:
        self.alternatives = alternatives


@final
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
    """Where a size was set, or how it came about. A `measured` one was read off a tensor.

    `label` says what it was set as: "the default of --width". `axis` is the one that it was read off, and
    `formula` the operator and the operands that it was computed from.
    """

    path: str
    node: ast.AST | None
    how: Callable[[], str] | None = None
    measured: bool = False
    label: str = ""
    axis: Axis = ()
    formula: tuple[type, Dim, Dim] | None = None


Constant: TypeAlias = bool | int | float | complex | str | bytes | EllipsisType | None
Routine: TypeAlias = Function | Native | Operator | Bound
TypeForm: TypeAlias = Shaped | Applied | Variable
# What the checker keeps beside a program's values. No expression gives one of these but a Field.
Bookkeeping: TypeAlias = Marker | LazyImport | Field | Bindings

Value: TypeAlias = (
    Constant
    | type
    | slice
    | tuple["Value", ...]
    | Fields["Value"]
    | OpenTuple
    | Many["Value"]
    | Expr
    | Cond
    | DType
    | Device
    | Tensor
    | Collection
    | Dict
    | Instance
    | Class
    | Module
    | Routine
    | Descriptor
    | Super
    | TypeForm
    | Choice
    | Unknown
    | Bookkeeping
)
Keywords: TypeAlias = dict[str | Marker, Value]  # The key OPEN says that there may be more.


def keyed(entries: Mapping[str, Value] | Mapping[str | Marker, Value]) -> dict[Value, Value]:
    """Entries under names, as a store."""
    return dict(entries.items())


def by_name(kwargs: Keywords) -> dict[str, Value]:
    """The keywords whose names are known."""
    return {name: value for name, value in kwargs.items() if isinstance(name, str)}


# Values that hold none of a program's changing state: immutable ones, and definitions.
Atom: TypeAlias = (
    Constant
    | type
    | slice
    | Expr
    | Cond
    | DType
    | Device
    | Class
    | Module
    | Native
    | Operator
    | Descriptor
    | Super
    | TypeForm
    | Bookkeeping
)
