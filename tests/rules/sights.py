"""Ways to show the checker only part of a real call. Whatever it then says must still hold for that call."""

from tests.rules.calling import Sight, abstract
from typed_nn.rules.needs import Needs, Undecided, Violation
from typed_nn.rules.values import ANY_DEVICE, Device, Fields, Many, Tensor, Unknown
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.claims import eq, substitute_claim
from typed_nn.shapes.dtypes import ANY_DTYPE, DType
from typed_nn.shapes.facts import Facts
from typed_nn.shapes.sizes import Expr, Role, Symbol, substitute, unknown_size


def each_leaf(change, value):
    if isinstance(value, Fields):
        return Fields.of(**dict(zip(value.names, each_leaf(change, tuple(value)), strict=True)))
    if isinstance(value, tuple | list) and not isinstance(value, DType | Device):
        return type(value)(each_leaf(change, item) for item in value)
    if isinstance(value, dict):
        return {key: each_leaf(change, item) for key, item in value.items()}
    if isinstance(value, slice):
        return slice(*each_leaf(change, (value.start, value.stop, value.step)))
    return change(value)


class Blurred(Sight):
    """Some sizes, runs of axes, dtypes and whole arguments are unknown.

    Rules take a tensor of open rank to have the axes that a call names, and one of unknown size to have
    elements. torch bends its checks for scalars and empty tensors, so those are hidden only on request.
    """

    def __init__(self, chance, hide_scalars=False):
        self._chance = chance
        self._hide_scalars = hide_scalars

    def conceal(self, value):
        return each_leaf(self._blur, abstract(value))

    def _blur(self, value):
        chance = self._chance
        if isinstance(value, Tensor) and (0 in value.shape or not (value.shape or self._hide_scalars)):
            return value
        if chance.random() < 0.05:
            return Unknown()
        if not isinstance(value, Tensor):
            return value
        shape = [unknown_size() if chance.random() < 0.2 else size for size in value.shape]
        if chance.random() < 0.5:
            start = chance.randint(0, len(shape))
            shape[start : chance.randint(start, len(shape))] = [Axes()]
        return Tensor(tuple(shape), ANY_DTYPE if chance.random() < 0.2 else value.dtype, ANY_DEVICE)


class Assuming(Needs):
    """Proves what it can, and takes each need as a fact from there on, as the checker does."""

    def __init__(self):
        self.facts = Facts()

    def decide(self, claim):
        return self.facts.decide(claim)

    def simplify(self, size):
        return self.facts.simplify(size)

    def require(self, claim, why):
        if self.decide(claim) is False:
            raise Violation(why())
        self.facts = self.facts.assume(claim)


class _Witnessed(Assuming):
    """Knows the value behind each symbol, and so whether a need is met."""

    def __init__(self):
        super().__init__()
        self.values = {}

    def _fails(self, claim):
        return substitute_claim(claim, self.values) is False

    def require(self, claim, why):
        if self._fails(claim) and self.decide(claim) is None:
            raise Undecided(f"it requires {claim}")
        super().require(claim, why)

    def equal(self, got, wanted, why):
        if self._fails(eq(got, wanted)):
            raise Violation(why())
        return super().equal(got, wanted, why)


class Symbolic(Sight):
    """Sizes above 1 are names: one name for each number, or a number as it is."""

    def __init__(self, chance):
        self._chance = chance
        self._names = {}
        self.needs = _Witnessed()

    def conceal(self, value):
        return each_leaf(self._name_sizes, abstract(value))

    def name(self, size):
        if size not in self._names:
            self._names[size] = size
            if size > 1 and self._chance.random() < 0.7:
                self._names[size] = Symbol(f"n{size}", Role.NAME, axis=True)
                self.needs.values[self._names[size]] = size
        return self._names[size]

    def _name_sizes(self, value):
        if isinstance(value, Tensor):
            return value.with_shape(tuple(map(self.name, value.shape)))
        if type(value) is int and abs(value) > 1 and self._chance.random() < 0.4:
            return self.name(value) if value > 0 else -self.name(-value)
        return value

    def reveal(self, told):
        return each_leaf(self._evaluate, told)

    def _evaluate(self, value):
        if isinstance(value, Tensor):
            return value.with_shape(self.reveal(value.shape))
        if isinstance(value, Many):
            return Many(self.reveal(value.item), self.reveal(value.count))
        return substitute(value, self.needs.values) if isinstance(value, Expr) else value
