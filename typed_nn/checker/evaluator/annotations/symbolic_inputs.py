"""Makes a value from a type alone: the arguments of an entry point, or a promised result.

    def forward(self, x: Float[Tensor, "b d"], heads: int, mask=None)

gives a tensor of the symbols `b` and `d`, the symbol `heads`, and an unknown. A union leaves a choice,
which a `Variant` makes. Instances are left to `symbolic_objects`.
"""

from __future__ import annotations

import ast
from typing import NamedTuple

from typed_nn.checker.diagnostics import findings
from typed_nn.checker.evaluator.annotations import conformance, hints, signatures, symbolic_objects
from typed_nn.checker.evaluator.annotations.integer_uses import IntegerUses
from typed_nn.checker.evaluator.operations import free_values, sequences
from typed_nn.checker.source.excerpts import excerpt
from typed_nn.checker.state.run import Run
from typed_nn.checker.values import type_values
from typed_nn.checker.values.joining import is_size
from typed_nn.checker.values.objects import (
    OPEN,
    Applied,
    Class,
    Dict,
    Function,
    Keywords,
    Native,
    OpenTuple,
    Shaped,
    Value,
    Variable,
)
from typed_nn.checker.values.unknowns import External
from typed_nn.rules import matching
from typed_nn.rules.matching import Bindings
from typed_nn.rules.needs import Violation
from typed_nn.rules.reasons import Cause, Reason
from typed_nn.rules.values import Free, Many, Tensor, Unknown, UnknownFloat
from typed_nn.shapes.axes import Axes, Shape
from typed_nn.shapes.claims import Claim
from typed_nn.shapes.patterns import AxisPattern, Fixed, Named, Pattern, Variadic
from typed_nn.shapes.sizes import Dim, Role, Symbol, unknown_size

_NESTING = 4
_DEFAULTS_SHOWN = 6


class Variant(NamedTuple):
    """One way to read a signature that leaves a choice.

    The `absent` optional arguments are None, each union gives its member number `member`, and each
    `*batch` has `rank` axes, or any number if that is None. What is `given` holds, and the
    integers in `counts` are `passes`. An instance that `is_new` still has its constructor's tensors. With
    `uses_defaults`, each argument that has a default is left out; if the class `is_part` of another, only
    those that a method compares with None. The axes like `#b` that are `shrunk` are 1.
    """

    absent: frozenset[str] = frozenset()
    member: int = 0
    rank: int | None = None
    training: bool | None = None
    given: tuple[Claim, ...] = ()
    counts: frozenset[Symbol] = frozenset()
    passes: int = 0
    is_new: bool = False
    uses_defaults: bool = False
    is_part: bool = False
    shrunk: frozenset[tuple[str, int]] = frozenset()


class InputSymbols:
    """The symbols of one entry point, which all its variants share, and the choices met on the way."""

    def __init__(self, uses: IntegerUses) -> None:
        self.uses = uses
        # For a symbol such as `cfg.depth`, the name in the code: `depth`.
        self.spellings: dict[str, str] = {}
        self.by_name: dict[tuple[Role, str], Symbol] = {}
        self.optional: dict[str, None] = {}
        self.members = 1
        self.defaults: dict[str, ast.expr] = {}  # Those that were used.
        self.may_shrink: dict[tuple[str, int], None] = {}  # Each axis like `#b`, by its argument and place.
        self.has_state = False
        self.runs: dict[str, str] = {}  # For each `*batch`, the scope that it was first met in.

    @property
    def shown_defaults(self) -> str:
        """Those with a number in them come first, since they are the likeliest to bear on a size."""
        shown = [f"{name}={excerpt(node)}" for name, node in self.defaults.items()]
        shown.sort(key=lambda text: "." in text or not any(map(str.isdigit, text.partition("=")[2])))
        return ", ".join(shown[:_DEFAULTS_SHOWN] + ["..."] * (len(shown) > _DEFAULTS_SHOWN))

    def symbol(self, name: str, role: Role, axis: bool = True) -> Symbol:
        if (role, name) not in self.by_name:
            self.by_name[role, name] = Symbol(name, role, axis)
        return self.by_name[role, name]


def _is_dataclass(member: Value) -> bool:
    cls = member.origin if isinstance(member, Applied) else member
    return isinstance(cls, Class) and cls.form == "dataclass"


def _is_dict(member: Value) -> bool:
    if isinstance(member, External):
        return member.path.endswith(("Dict", "Mapping"))
    return (member.origin if isinstance(member, Applied) else member) is dict


class InputBuilder:
    """Without a `symbols`, the sizes that a type leaves open are unknown. With one, they get their names."""

    def __init__(
        self,
        run: Run,
        bindings: Bindings,
        symbols: InputSymbols | None = None,
        variant: Variant = Variant(),  # noqa: B008
        role: Role = Role.ARGUMENT,
        depth: int = _NESTING,
    ) -> None:
        self.run = run
        self.bindings = bindings
        self.symbols = symbols
        self.variant = variant
        self.role = role  # Of a plain integer.
        self.depth = depth
        self._place: tuple[str, ast.AST | None] = "", None  # Of the function whose arguments are made.
        self.builds_objects = True
        self.spells_out_ellipsis = False
        self.scope = "self" if role is Role.CONSTRUCTOR else ""  # Whose names these are.

    def inner(self, bindings: Bindings, scope: str) -> InputBuilder:
        inner = InputBuilder(self.run, bindings, self.symbols, self.variant, self.role, self.depth - 1)
        inner.builds_objects, inner.scope = self.builds_objects, scope
        return inner

    def symbol(self, name: str, role: Role, axis: bool = True) -> Symbol:
        if self.symbols is None or not name:
            return unknown_size(axis)
        return self.symbols.symbol(name, role, axis)

    def _fresh_axes(self, role: Role, name: str | None) -> Shape:
        if self.symbols is None:
            return (Axes(),)
        if name is None:
            return self._anonymous_axes()
        self.symbols.runs.setdefault(name, self.scope)
        if self.variant.rank is None:
            return (Axes(name),)
        return tuple(self.symbol(f"{name}[{axis}]", role) for axis in range(self.variant.rank))

    def _anonymous_axes(self) -> Shape:
        """Each `...` stands alone, so only the signature's first is spelled out."""
        assert self.symbols
        if not self.spells_out_ellipsis:
            return (Axes(),)
        self.spells_out_ellipsis = False
        self.symbols.runs.setdefault("...", self.scope)
        if self.variant.rank is None:
            return (Axes(),)
        sizes = tuple(self.symbol(f"...[{axis}]", Role.NAME) for axis in range(self.variant.rank))
        self.run.judge.names.anonymous.update(sizes)
        return sizes

    def _tensor(self, pattern: Pattern, role: Role) -> Tensor:
        return matching.instantiate(
            pattern,
            self.bindings,
            lambda name: self.symbol(name, role),
            lambda name: self._fresh_axes(role, name) if name or len(pattern.axes) > 1 else (Axes(),),
        )

    def tensor(self, wanted: Shaped) -> Tensor:
        tensor = self._tensor(wanted.pattern, Role.TYPEVAR if wanted.uses_type_variables else Role.NAME)
        if self.symbols:
            self.run.judge.names.declare(tensor.shape, self.scope)
        return tensor

    def _shrunk(self, wanted: Shaped, name: str) -> Shaped:
        places = [
            (name, place)
            for place, axis in enumerate(wanted.pattern.axes)
            if axis.broadcast and not isinstance(axis, Variadic)
        ]
        if not self.symbols or not name or not places:
            return wanted
        self.symbols.may_shrink.update(dict.fromkeys(places))
        axes = [
            Fixed(1) if (name, at) in self.variant.shrunk else one
            for at, one in enumerate(wanted.pattern.axes)
        ]
        return Shaped(
            wanted.pattern._replace(axes=tuple(axes)), wanted.uses_type_variables, wanted.parameters
        )

    def make(self, wanted: Value, name: str) -> Value:
        if isinstance(wanted, Shaped):
            return self.tensor(self._shrunk(wanted, name))
        if (
            isinstance(wanted, Variable)
            and not wanted.variadic
            and (wanted.is_size or not self.run.judge.scenario)
        ):
            size = self.size(Named(wanted.name))
            return size if wanted.is_size else Unknown(size=size)
        if isinstance(wanted, Applied):
            return self._make_applied(wanted, name)
        if isinstance(wanted, Class):
            return symbolic_objects.instance(self, wanted, name)
        if wanted is int:
            symbol = self.symbol(name, self.role, axis=False)
            return self.variant.passes if symbol in self.variant.counts else symbol
        if wanted is float:
            return UnknownFloat(free=self._free(name, Role.UNKNOWN))
        return None if wanted is None else self.unknown(name)

    def unknown(self, name: str) -> Unknown:
        if not name:
            return self.run.unknown(Cause.NOT_FOLLOWED, "a result with no shape in its annotation")
        is_setting = self.role is Role.CONSTRUCTOR and self.symbols
        size = self.symbol(name, self.role, axis=False) if is_setting else None
        reason = self._reason(f"the argument `{name}` is known only to a caller")
        # Under a signature, sizes that it does not name would break its promise by merely differing.
        return Unknown(
            reason, size, free=self._free(name, Role.UNKNOWN if self.builds_objects else self.role)
        )

    def _free(self, name: str, role: Role) -> Free | None:
        return Free(name, role, not self.variant.uses_defaults) if self.symbols and name else None

    def _reason(self, text: str) -> Reason:
        return Reason(Cause.ARGUMENT, text, *self._place)

    def size(self, axis: AxisPattern) -> Dim:
        if isinstance(axis, Fixed):
            return axis.size
        size = self._tensor(Pattern((axis,)), Role.TYPEVAR).shape
        return size[0] if len(size) == 1 and not isinstance(size[0], Axes) else unknown_size()

    def _make_applied(self, wanted: Applied, name: str) -> Value:
        origin, args = wanted.origin, wanted.args
        if origin == "Union":
            return self._make_member(args, name)
        if isinstance(origin, Class):
            return symbolic_objects.sized(self, origin, args, name)
        if origin == "Literal":
            return args[0] if len(args) == 1 else self.unknown(name)
        if origin is tuple and ... not in args and self._is_trusted(wanted):
            return tuple(self.make(item, name and f"{name}[{index}]") for index, item in enumerate(args))
        if not hints.has_shapes(self.run, wanted):
            return self.unknown(name)
        if origin == "Callable":
            return self._make_callable(args[0], args[-1], name)
        if origin is dict:
            return Dict(self.run.heap, {OPEN: self.make(args[-1], "")})
        if origin not in (tuple, list, "Iterator"):
            return self.unknown(name)
        count = self.symbol(name and f"len({name})", self.role)
        items = (Many(self.make(args[0], ""), count),)
        return OpenTuple(items) if origin is tuple else self.run.new_list(items)

    def _is_trusted(self, fixed: Applied) -> bool:
        """Untrue ones are common: `tuple[int]` for any number, `tuple[Tensor, Tensor]` for one tensor."""
        return (len(fixed.args) > 1 and int in fixed.args) or hints.has_shapes(self.run, fixed)

    def _make_member(self, members: tuple[Value, ...], name: str) -> Value:
        """A union is read one member at a time, and only where that shows a size."""
        given = [member for member in members if member is not None]
        given.sort(key=lambda member: not hints.has_shapes(self.run, member))
        if is_record := any(map(_is_dataclass, given)) and all(
            _is_dataclass(one) or _is_dict(one) for one in given
        ):
            given = list(filter(_is_dataclass, given))  # A dict is only another way to give its fields.
        is_worth_reading = (
            is_record or given == [int] or any(hints.has_shapes(self.run, member) for member in given)
        )
        if self.symbols is None or not given or not is_worth_reading or not self.builds_objects:
            return self.unknown(name)
        if len(given) < len(members):
            self.symbols.optional[name] = None
            if name in self.variant.absent:
                return None
        self.symbols.members = max(self.symbols.members, len(given))
        member = given[min(self.variant.member, len(given) - 1)]
        if isinstance(member, Applied) and member.origin == "Literal":
            return member.args[0]
        return self.make(member, name)

    def _make_callable(self, parameters: Value, result: Value, name: str) -> Native:
        def action(run: Run, args: list[Value], kwargs: Keywords) -> Value:
            bindings = self.bindings.copy()
            wanted = parameters.args if isinstance(parameters, Applied) else ()
            claims = [(f"argument {i}", *pair) for i, pair in enumerate(zip(wanted, args, strict=False), 1)]
            try:
                conformance.check(run, claims, bindings)
            except Violation as violation:
                return findings.fail(run, violation)
            return InputBuilder(run, bindings).make(result, "")

        return Native(name, action, raw=True)

    def leaves_out(self, name: str, wanted: Value, default: ast.expr | None) -> bool:
        """Whether an argument gets its default. One that the signature's sizes speak of stays general."""
        if not (self.variant.uses_defaults and self.symbols and default):
            return False
        if isinstance(wanted, Variable) or hints.has_shapes(self.run, wanted):
            return False
        self.symbols.defaults[name] = default
        return True

    def arguments(self, function: Function, variables: dict[Value, Value], prefix: str = "") -> None:
        """Give a value to each parameter that `variables` lacks. Tensors, which may name others, last."""
        code, signature = function.code, signatures.signature_of(self.run, function)
        types, self._place = signature.parameters, (function.module.path, code.node)
        names = [name for name in code.parameters.names if name not in variables]
        for name in sorted(names, key=lambda name: hints.has_shapes(self.run, types.get(name))):
            wanted, default = types.get(name, Unknown()), function.defaults.get(name, ...)
            is_optional = self.role is not Role.CONSTRUCTOR and name in code.optional
            if (is_optional or not self.variant.is_part) and self.leaves_out(
                prefix + name, wanted, code.defaults.get(name)
            ):
                variables[name] = default
                continue
            if default is None and not isinstance(wanted, Unknown):
                wanted = type_values.union(wanted, None)
            elif isinstance(wanted, Unknown) and isinstance(default, float):
                wanted = float
            elif name not in types and self._is_integer(function, name, default):
                wanted = int
            if self.symbols:
                self.symbols.spellings[prefix + name] = name
            value = variables[name] = self.make(wanted, prefix + name)
            if type(value) is Unknown and self.scope == "self" and self.symbols and self.builds_objects:
                variables[name] = symbolic_objects.with_settings(self, function, name, value)
            elif type(value) is Unknown:
                variables[name] = free_values.as_used(self.run, value)
        self._surplus_arguments(function, types, variables)

    def _surplus_arguments(
        self, function: Function, types: dict[str, Value], variables: dict[Value, Value]
    ) -> None:
        code, is_empty = function.code, self.variant.uses_defaults and not self.variant.is_part
        if code.parameters.vararg and self.run.judge.scenario and not is_empty:
            variables[code.parameters.vararg] = self.unknown(code.parameters.vararg)  # Its items are free.
        elif code.parameters.vararg:
            items = self.make(
                type_values.applied(tuple, (types.get(code.parameters.vararg, Unknown()), ...)),
                code.parameters.vararg,
            )
            variables[code.parameters.vararg] = (
                () if is_empty else OpenTuple(sequences.items_of(self.run, items))
            )
        if code.parameters.kwarg:
            variables[code.parameters.kwarg] = Dict(
                self.run.heap, {} if is_empty else {OPEN: Unknown(self.unknown(code.parameters.kwarg).reason)}
            )

    def _is_integer(self, function: Function, name: str, default: Value) -> bool:
        if not self.symbols or function.module.stub:
            return False
        if not self.builds_objects:
            return is_size(default)
        return (default is ... or is_size(default)) and name in self.symbols.uses.integers(self.run, function)
