"""What one run of an unannotated function takes its tensor arguments to be.

An argument starts as a free unknown. Its first use as a tensor makes it one, with an open run of axes. A use
that needs to know more of that run asks for it here, and the function is run again with the answer:

    def forward(self, x):   # x is unknown, then Tensor[*x.shape], then Tensor[b, t, c]
        b, t, c = x.shape

Each question has several answers that together cover every rank. `driver/inference` tries them.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from typed_nn.checker import limits
from typed_nn.rules.values import Tensor
from typed_nn.shapes.axes import Axes, Shape
from typed_nn.shapes.sizes import Dim, Expr, Role, Symbol


class Rank(NamedTuple):
    """So many axes at the front and at the back, and if it `is_open`, any number between them."""

    front: int = 0
    back: int = 0
    is_open: bool = True

    @property
    def least(self) -> int:
        return self.front + self.back


def exactly(count: int) -> Rank:
    return Rank(count, 0, False)


OPEN_RANKS = tuple(Rank(*ends) for ends in ((0, 0), (0, 1), (1, 0), (1, 1), (0, 2), (2, 0), (1, 2), (2, 1)))
_LIKELIEST_FIRST = (3, 4, 2, *range(5, limits.RANKS_TRIED), 1, 0)
BATCH_NAMES = frozenset({"b", "bs", "bsz", "batch", "batch_size", "batchsize", "n_batch", "nbatches"})


class Question(NamedTuple):
    """Which of the `answers` an argument is, the likeliest first. It `is_guess` where many would do."""

    argument: str
    answers: tuple[Rank, ...]
    is_guess: bool = False

    @property
    def worth(self) -> tuple[bool, bool, int]:
        first = self.answers[0]
        return not first.is_open, not self.is_guess, first.least * first.is_open


class Restart(Exception):
    """The run cannot go on before its question is answered, or has shown that the answers so far fail."""


class Axis(NamedTuple):
    argument: str
    position: int


class Lessons:
    """What the runs of one function learn for one another."""

    def __init__(self) -> None:
        self.names: dict[tuple[Axis, Rank], str] = {}
        self.optional: set[str] = set()  # The arguments that are compared with None.
        self.may_get_arrays = False  # Nothing in the function says that its arguments are torch's.


class Suited(NamedTuple):
    """Ranks that a function ran on without a fault. For the `guessed` arguments, others may do too."""

    ranks: Mapping[str, Rank]
    lessons: Lessons
    guessed: set[str]


class Scenario:
    """With `stretch` 0, what broadcasts is read in the likeliest way. Each higher one is another reading.

    `pinned` axes are made with the size that an earlier run required of them.
    """

    def __init__(
        self,
        ranks: Mapping[str, Rank],
        lessons: Lessons,
        stretch: int = 0,
        pinned: Mapping[Axis, Dim] | None = None,
    ) -> None:
        self.ranks = dict(ranks)
        self.lessons = lessons
        self.stretch = stretch
        self.pinned = dict(pinned or {})
        self.questions: dict[str, Question] = {}
        self.blames: list[set[str]] = []  # For each operator that failed, the arguments in its operands.
        self.effort = 0  # The prover's, in steps. It grows with the facts.
        self.operations = 0  # How many the run has applied.
        self.asks = pinned is None
        self.stops_at_faults = self.was_stopped = False  # A search only needs to know that the run fails.
        self.assumed_stretch = False
        self.is_forward = False  # Every instance runs this function, whatever it was built with.
        self.first_argument = ""
        self.axes: dict[Symbol, Axis] = {}
        self.tensors: dict[str, Tensor] = {}

    def tensor(self, argument: str) -> Tensor:
        if argument not in self.tensors:
            self.tensors[argument] = Tensor(self._shape(argument, self.ranks.setdefault(argument, Rank())))
        return self.tensors[argument]

    def _shape(self, argument: str, rank: Rank) -> Shape:
        front, back, is_open = rank
        window = f"[{front or ''}:{-back or ''}]" if rank.least else ""
        return (
            *(self._size(Axis(argument, position), rank) for position in range(front)),
            *[Axes(f"{argument}.shape{window}", argument)] * is_open,
            *(self._size(Axis(argument, position), rank) for position in range(-back, 0)),
        )

    def _size(self, axis: Axis, rank: Rank) -> Dim:
        if axis in self.pinned:
            return self.pinned[axis]
        name = self.lessons.names.get((axis, rank), _default_name(axis))
        size = Symbol(name, Role.AXIS, True)
        self.axes[size] = axis
        return size

    def is_named(self, size: Symbol) -> bool:
        return str(size) != _default_name(self.axes[size])

    def beside(self, size: Symbol) -> list[Symbol]:
        argument = self.axes[size].argument
        return [one for one, axis in self.axes.items() if axis.argument == argument and one != size]

    def may_stretch(self, size: Dim) -> bool:
        """An argument's axis may be meant to be 1, as a mask's are. Those of a layer's input are not."""
        axis = self.axes.get(size) if isinstance(size, Symbol) else None
        return axis is not None and not (self.is_forward and axis.argument == self.first_argument)

    def is_secondary(self, size: Dim) -> bool:
        """Whether it is an axis of another tensor than the first."""
        axis = self.axes.get(size) if isinstance(size, Symbol) else None
        return axis is not None and axis.argument != next(iter(self.tensors))

    def giving_way(self, left: Dim, right: Dim) -> list[Dim]:
        """Of two sizes that broadcast, the one that may be 1. Where both may, at first the later one."""
        order = list(self.tensors)
        axes = [size for size in (left, right) if isinstance(size, Symbol) and self.may_stretch(size)]
        axes.sort(key=lambda size: order.index(self.axes[size].argument))
        self.assumed_stretch |= len(axes) > 1
        return [*(axes[:1] if self.stretch else axes[-1:])]

    def pin(self, *sizes: Dim) -> None:
        """Of two sizes that must agree, note an axis that must be one of the instance's sizes."""
        for axis, size in (sizes, sizes[::-1]):
            is_own = isinstance(size, int) or all(one.role is Role.CONSTRUCTOR for one in size.symbols)
            if is_own and isinstance(axis, Symbol) and axis in self.axes:
                self.pinned.setdefault(self.axes[axis], size)

    def is_batch(self, size: Dim) -> bool:
        """By its name, or as the first axis of a layer's input."""
        if not isinstance(size, Symbol) or size not in self.axes:
            return False
        is_first = self.is_forward and self.axes[size] == Axis(self.first_argument, 0)
        return str(size).lower() in BATCH_NAMES or (
            is_first and not self.is_named(size) and bool(self.beside(size))
        )

    def name(self, size: Symbol, name: str) -> None:
        """An axis is called after the first variable that holds it, unless another axis is."""
        if size in self.axes and not self.is_named(size) and name not in ("_", *map(str, self.axes)):
            axis = self.axes[size]
            size.rename(name)
            self.lessons.names[axis, self.ranks[axis.argument]] = name

    def pins_in(self, sizes: Iterable[Dim]) -> list[str]:
        """For a finding's notes: what earlier operations have required of the axes in these sizes."""
        symbols = {symbol for size in sizes if isinstance(size, Expr) for symbol in size.symbols}
        pins = ((size, self.pinned.get(axis)) for size, axis in self.axes.items() if size in symbols)
        return [f"an earlier operation needs {size} to be {pin}" for size, pin in pins if pin is not None]

    def ask_for_tensor(self, argument: str) -> None:
        if argument not in self.ranks:
            self.ask_for_open(argument, Rank())

    def ask_for_ends(self, run: Axes, front: int, back: int) -> None:
        """A use reads so many sizes from each end of an open run."""
        now = self.ranks.get(run.argument, Rank())
        enough = (one for one in OPEN_RANKS if one.front >= now.front + front and one.back >= now.back + back)
        if rank := next(enough, None):
            self.ask_for_open(run.argument, rank)
        else:
            self.ask_for_exact(run, range(max(front, back), limits.RANKS_TRIED), is_guess=True)

    def ask_for_open(self, argument: str, rank: Rank) -> None:
        fewer = range(self.ranks.get(argument, Rank()).least, rank.least)
        self._ask(Question(argument, (rank, *map(exactly, reversed(fewer)))))

    def ask_for_exact(self, run: Axes, lengths: Iterable[int], *, is_guess: bool, likely: int = -1) -> None:
        """A use works where an open run has one of these lengths. A guess begins with the `likely` one."""
        least = self.ranks.get(run.argument, Rank()).least
        fitting = sorted((least + length for length in lengths), reverse=True)
        others = [rank.least for rank in self.ranks.values() if not rank.is_open]
        guesses = (count for count in (least + likely, *others[:1], *_LIKELIEST_FIRST) if count in fitting)
        counts = dict.fromkeys((*(guesses if is_guess else fitting), *_LIKELIEST_FIRST))
        answers = tuple(exactly(count) for count in counts if count >= least)
        self._ask(Question(run.argument, answers, is_guess))

    def _ask(self, question: Question) -> None:
        """Early on, starting again is cheap. Later, or for a guess, the rest of the run may tell more."""
        if self.asks and question.argument:
            earlier = self.questions.get(question.argument, question)
            self.questions[question.argument] = max(earlier, question, key=lambda one: one.worth)
            if not question.is_guess and not self.blames and self.operations < limits.CHEAP_RESTART:
                raise Restart


def _default_name(axis: Axis) -> str:
    return f"{axis.argument}.shape[{axis.position}]"
