"""Guards on classes, here under `from __future__ import annotations`."""

from __future__ import annotations

import copy
import dataclasses
import functools
import pickle
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, runtime_checkable

import pytest
import torch
from jaxtyping import Float
from torch import zeros

from tests.guards.common import B, Batch, D, In, Out, T, rejected
from typed_nn import Tensor, checked, guards, nn


class Project(nn.Module, Generic[In, Out]):
    """Its body takes any size, so that only the guard can object."""

    def __init__(self, features: In, width: Out = 4) -> None:
        super().__init__()
        self.width = width

    @torch.no_grad()
    @checked
    def forward(self, x: Tensor[B, In]) -> Tensor[B, Out]:
        return zeros(len(x), self.width)


class Narrow(Project[D, 2]):
    def __init__(self, features: int) -> None:
        super().__init__(features, 2)

    @checked
    def first(self, x: Tensor[B, D]) -> Tensor[D]:
        return x[0]


def test_two_instances_have_their_own_sizes():
    small, large = Project(3), Project(5, width=8)
    for _ in range(2):
        assert small(zeros(2, 3)).shape == (2, 4)
        assert large(zeros(2, 5)).shape == (2, 8)
        with rejected(
            "Project.forward takes x: Tensor[B, In], but gets Tensor[2, 3]\n  note: In = 5, from self"
        ):
            large(zeros(2, 3))
    large.width = 9
    with rejected("Out = 8, from self"):
        large(zeros(2, 5))


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_copies_keep_their_sizes(clone):
    with guards(False):
        original = Project(3)
    twin = clone(original)
    assert twin(zeros(2, 3)).shape == (2, 4)
    assert not twin.state_dict()
    with rejected("In = 3"):
        twin(zeros(2, 5))
    assert clone(Narrow.first) is Narrow.first


def test_a_subclass_takes_its_sizes_from_its_base():
    narrow = Narrow(3)
    assert narrow.first(zeros(1, 3)).shape == (3,)
    with rejected("D = 3, from self"):
        narrow.first(zeros(1, 4))
    with rejected("In = 3, from self"):
        narrow(zeros(1, 4))


def test_instances_as_arguments():
    @checked
    def chain(first: Project[3, D], second: Project[D, "2 * D"]) -> int:
        return 2

    assert chain(Project(3, 4), Project(4, 8)) == 2
    with rejected("takes second: Project[D, 2 * D], but gets Project[5, 8]"):
        chain(Project(3, 4), Project(5, 8))


def test_constructors_bind_through_tensors_layers_and_tuples():
    class Mixer(Generic[In, Out, *Batch]):
        def __init__(self, table: Tensor[In], layer: nn.Linear[int, Out], batch: tuple[*Batch]) -> None: ...

        @checked
        def mix(self, x: Tensor[*Batch, In, Out]) -> int:
            return x.dim()

    mixer = Mixer(zeros(2), nn.Linear(9, 3), (4, 5))
    assert mixer.mix(zeros(4, 5, 2, 3)) == 4
    for shape in [(4, 2, 3), (4, 5, 1, 3), (4, 5, 2, 1)]:
        with rejected("from self"):
            mixer.mix(zeros(shape))


def test_a_type_variable_that_is_no_size():
    @checked
    class Range(Generic[T]):
        def __init__(self, low: T, high: T) -> None: ...

        def clamp(self, value: T, x: Tensor[B]) -> T:
            return value

    assert Range(1, 2).clamp(3, zeros(4)) == 3


@checked
class Everything:
    Vector = Tensor[2]

    def __init__(self, value: Tensor[B]) -> None:
        self.value, self.dim = value, 2

    def method(self, x: Vector) -> Float[Tensor, "... {self.dim}"]:
        return self.value

    @staticmethod
    def static(x: Vector): ...

    @classmethod
    def build(cls, x: Vector) -> Everything:
        return cls(x)

    @property
    def live(self) -> Vector:
        return self.value

    @live.setter
    def live(self, value: Vector) -> None: ...

    @functools.cached_property
    def cached(self) -> Vector:
        return self.value

    def list(self, xs: list[Vector]): ...

    def __add__(self, other: object) -> Vector:
        return NotImplemented


@pytest.mark.parametrize(
    "use",
    [
        lambda x: Everything(x[None] if len(x) == 3 else x),
        lambda x: Everything(zeros(2)).method(x),
        lambda x: Everything(x).method(zeros(2)),
        lambda x: Everything.static(x),
        lambda x: Everything.build(x),
        lambda x: Everything(x).live,
        lambda x: setattr(Everything(x), "live", x),
        lambda x: Everything(x).cached,
        lambda x: Everything(x).list([x]),
    ],
)
def test_a_checked_class_guards_every_kind_of_member(use):
    use(zeros(2))
    with rejected("Everything."):
        use(zeros(3))


def test_not_implemented_passes():
    assert Everything(zeros(2)).__add__(1) is NotImplemented


@pytest.mark.parametrize(
    "decorate",
    [
        lambda cls: checked(dataclass(cls)),
        lambda cls: dataclass(checked(cls)),
        lambda cls: checked(dataclass(frozen=True, slots=True)(cls)),
    ],
)
def test_dataclasses(decorate):
    @decorate
    class Weights(Generic[D]):
        width: D
        matrix: Tensor[D, D]
        bias: Float[Tensor, "... {width}"] = dataclasses.field(default_factory=lambda: zeros(2))

        def apply(self, x: Tensor[D]) -> int:
            return len(x)

    weights = Weights(2, zeros(2, 2))
    assert weights.apply(zeros(2)) == 2
    with rejected("Weights takes matrix: Tensor[D, D], but gets Tensor[2, 3]"):
        dataclasses.replace(weights, matrix=zeros(2, 3))
    with rejected("takes bias"):
        Weights(3, zeros(3, 3))
    with rejected("D = 2, from self"):
        weights.apply(zeros(3))


@checked
class Step(NamedTuple):
    state: Tensor[B, 4]
    reward: Tensor[B]


def test_named_tuples():
    step = pickle.loads(pickle.dumps(Step(zeros(2, 4), reward=zeros(2))))
    assert step.reward.shape == (2,)
    with rejected("Step takes reward"):
        Step(zeros(2, 4), zeros(3))


def test_a_protocol_gains_no_member():
    @runtime_checkable
    class Encoder(Protocol):
        @checked
        def encode(self, x: Tensor[B]) -> Tensor[B]: ...

    assert isinstance("a str has encode", Encoder)


def test_local_names_and_the_class_itself():
    width = 3

    @dataclass
    class Local:
        x: Tensor[width]

        @checked
        def merge(self, other: Local) -> Tensor[width]:
            return self.x

    assert Local(zeros(3)).merge(Local(zeros(3))).shape == (3,)
    with rejected("takes other.x: Tensor[3]"):
        Local(zeros(3)).merge(Local(zeros(4)))


@pytest.mark.parametrize(
    ("annotation", "cause"),
    [
        ("Missing", "'Missing' of f's x: NameError"),
        ("list['Missing']", "'Missing' of f's x: NameError"),
        ("Tensor[Missing, 3]", "name 'Missing' is not defined"),
        ("Tensor['H //']", "not a name, a number or an expression"),
        ("Float[Tensor, 'h // 2']", "spaces inside an expression"),
        ("Tensor['n + 1']", "no axis or argument binds n"),
    ],
)
def test_an_annotation_that_cannot_be_resolved_is_an_error_every_time(annotation, cause):
    def f(x): ...

    f.__annotations__ = {"x": annotation}
    guarded = checked(f)
    for _ in range(2):
        with pytest.raises(TypeError, match="cannot resolve the annotation") as caught:
            guarded(zeros(1))
        assert cause in str(caught.value)


def test_an_unresolved_field_is_an_error():
    @dataclass
    class Broken:
        x: Missing  # noqa: F821

    @checked
    def f(broken: Broken): ...

    with pytest.raises(TypeError, match=r"'Missing' of Broken\.x"):
        f(Broken(1))
