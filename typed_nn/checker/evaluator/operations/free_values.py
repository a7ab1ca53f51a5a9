"""Values that a caller chooses: arguments, what is read from them, and formulas of those."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from typed_nn.checker import limits
from typed_nn.checker.state.path import OPAQUE, POSSIBLE
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Alternative, Choice, Fork, Value
from typed_nn.checker.values.unknowns import Among, Constants, Ratio
from typed_nn.rules.values import Free, Unknown, UnknownFloat
from typed_nn.shapes.sizes import Dim, Expr, Role, Symbol, is_known


def as_used(run: Run, value: Unknown) -> Value:
    """The tensor that an argument is, if an earlier run of the function has used it as one."""
    scenario, free = run.judge.scenario, value.free
    if not (scenario and free and free.role is Role.ARGUMENT and free.label in scenario.ranks):
        return value
    tensor = scenario.tensor(free.label)
    if free.label not in scenario.lessons.optional:
        return tensor
    absent, doubt = Among(value, Constants(frozenset({None}))), POSSIBLE if free.varies else OPAQUE
    ways = (Alternative((), ((test.key, test.values),), doubt) for test in (absent.negated(), absent))
    return Choice(Fork(tuple(ways)), (tensor, None))


def part(run: Run, owner: Unknown, key: Hashable, make: Callable[[], Unknown] | None = None) -> Value:
    return as_used(run, run.versions.part(owner, key, make))


def ask_for_tensor(run: Run, value: Unknown) -> None:
    """An argument is used as only a tensor can be."""
    if run.judge.scenario and value.free and value.free.role is Role.ARGUMENT:
        run.judge.scenario.ask_for_tensor(value.free.root or value.free.label)


def is_among(run: Run, value: Unknown, constant: Hashable) -> Among:
    if constant is None and run.judge.scenario and value.free:
        run.judge.scenario.lessons.optional.add(value.free.label)
    return Among(value, Constants(frozenset({constant})))


def as_size(value: Value, other: Value) -> Dim | None:
    """The size that one side of a comparison stands for. An argument counts only if it meets a size."""
    if isinstance(value, (int, Expr)):
        return None if isinstance(value, bool) else value
    if not isinstance(value, Unknown) or isinstance(value, UnknownFloat) or not value.free:
        return None
    role = value.free.role
    return (
        value.size
        if role is Role.CONSTRUCTOR or (role is Role.ARGUMENT and isinstance(other, Expr))
        else None
    )


def _term(value: Value) -> tuple[Hashable, str] | None:
    """What identifies an operand of a formula, and how it is written there. None if it is lost."""
    if isinstance(value, Ratio):
        above, below = _term(value.numerator), _term(value.denominator)
        return ((above[0], below[0]), f"({above[1]} / {below[1]})") if above and below else None
    if isinstance(value, UnknownFloat):
        return (value, _enclosed(value.free.label)) if value.free else None
    size = value.size if isinstance(value, Unknown) else value
    if isinstance(size, float) or (isinstance(size, (int, Expr)) and is_known(size)):
        return size, _enclosed(str(size))
    return None


def _enclosed(text: str) -> str:
    return f"({text})" if " " in text else text


def float_formula(run: Run, sign: str, left: Value, right: Value) -> UnknownFloat:
    """The result of arithmetic on floats: the same one each time, where no operand is lost."""
    first, second = _term(left), _term(right)
    if not first or not second or len(label := f"{first[1]} {sign} {second[1]}") > limits.LABEL_LENGTH:
        return UnknownFloat()
    operands = frozenset({first[0], second[0]}) if sign in ("+", "*") else (first[0], second[0])
    return run.versions.floats.setdefault((sign, operands), UnknownFloat(free=Free(label, Role.UNKNOWN)))


def rounded(run: Run, how: str, value: Unknown) -> Dim | None:
    """`int(dim * ratio)` and its kin, as one size that is equal to itself."""
    if not (term := _term(value)):
        return None
    if isinstance(term[0], Symbol):
        return term[0]
    name = f"{how}({term[1].removeprefix('(').removesuffix(')') if ' ' in term[1] else term[1]})"
    return run.versions.rounded.setdefault((how, term[0]), Symbol(name, Role.ARGUMENT, False))


def derived(sign: str, left: Value, right: Value) -> Free | None:
    """What marks arithmetic on free unknowns. It may be a tensor, if the first argument in it is one."""
    marks = [one.free for one in (left, right) if isinstance(one, Unknown)]
    if not all(marks):
        return None
    texts = [one.free.label if isinstance(one, Unknown) and one.free else str(one) for one in (left, right)]
    label = f" {sign} ".join(map(_enclosed, texts))
    first = max(
        filter(None, marks), key=lambda mark: (mark.role is Role.ARGUMENT, mark.role is not Role.UNKNOWN)
    )
    return (
        first._replace(label=label, root=first.root or first.label)
        if len(label) <= limits.LABEL_LENGTH
        else None
    )
