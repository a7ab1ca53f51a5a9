"""Sizes that a type spells hold where it is called, or is a base."""

from dataclasses import dataclass
from typing import Generic, TypeVar, TypeVarTuple

import pytest
import torch

from typed_nn import ShapeError, Tensor, checked, guards, nn, sample

D = TypeVar("D", bound=int)
H = TypeVar("H", bound=int)
T = TypeVar("T")
Batch = TypeVarTuple("Batch")


class Base(nn.Module, Generic[T, D]):
    @checked
    def square(self, n: int) -> Tensor[D, D]:
        return torch.eye(n)


class Fixed(Base[str, 6]): ...


class Heir(Fixed): ...


class Doubled(Base[str, "2 * H"], Generic[H]):
    @checked
    def __init__(self, half: H) -> None:
        super().__init__()


class Through(Doubled[3]):
    def __init__(self):
        nn.Module.__init__(self)


class Override(Base[str, 6]):
    @checked
    def square(self, n: int) -> Tensor[D, D]:
        return torch.eye(n)

    @checked
    def unrelated(self, x: Tensor[D]) -> Tensor[D]:
        return x


@pytest.mark.parametrize("instance", [Fixed(), Heir(), Doubled(3), Through(), Override()])
def test_a_base_binds_its_type_variables(instance):
    instance.square(6)
    with pytest.raises(ShapeError, match="D = 6, from self"):
        instance.square(5)


def test_what_no_base_says_stays_free():
    assert Base().square(5).shape == (5, 5)
    assert Override().unrelated(torch.ones(5)).shape == (5,)


def test_an_argument_has_the_sizes_of_its_bases():
    @checked
    def use(base: Base[str, 5]) -> None: ...

    with pytest.raises(ShapeError, match=r"takes base: Base\[5\], but gets Base\[6\]"):
        use(Fixed())


def test_a_base_counts_for_more_than_the_constructor_or_the_fields():
    class Built(Generic[*Batch]):
        def __init__(self, x: Tensor[*Batch]) -> None:
            self.x = x

        @checked
        def get(self) -> Tensor[*Batch]:
            return self.x

    @dataclass
    class Record(Generic[D]):
        x: Tensor[D, 3]

        @checked
        def get(self) -> Tensor[D, 3]:
            return self.x

    for base in (Built[2, 3], Record[2]):

        class Impl(base): ...

        Impl(torch.ones(2, 3)).get()
        with pytest.raises(ShapeError, match=r"returns Tensor\[4, 3\]"):
            Impl(torch.ones(4, 3)).get()


def test_calling_a_layers_type_compares_the_sizes():
    assert type(nn.Linear[784, 10](784, 10)) is nn.Linear
    assert nn.Linear[D, "2 * D"](3, 6).out_features == 6
    with pytest.raises(ShapeError, match=r"Linear returns Linear\[5, 3\], not Linear\[784, 10\]"):
        nn.Linear[784, 10](5, 3)
    with pytest.raises(ShapeError):
        nn.Linear[D, D](3, 6)
    with guards(False):
        assert nn.Linear[784, 10](5, 3).in_features == 5


@pytest.mark.parametrize(
    ("kind", "sides"),
    [
        (nn.Upsample[None, 2], (8, 12)),
        (nn.Upsample[None, 0.5], (2, 3)),
        (nn.Upsample[None, tuple[1.5, 2]], (6, 12)),
        (nn.Upsample[7], (7, 7)),
    ],
    ids=repr,
)
def test_upsample_is_a_type_by_its_size_or_its_factor(kind, sides):
    @checked
    def run(up: kind):
        return up(torch.ones(1, 1, 4, 6))

    assert run(sample(kind)).shape[2:] == sides
    for other in (nn.Upsample(scale_factor=3), nn.Upsample(5)):
        with pytest.raises(ShapeError, match="takes up: Upsample"):
            run(other)


def test_a_factor_may_be_named_or_left_open():
    @checked
    def run(up: nn.Upsample[None, D], other: nn.Upsample[None], x: Tensor[1, 1, H]) -> Tensor[1, 1, "D * H"]:
        return other(x)

    up, x = torch.nn.Upsample(scale_factor=2), torch.ones(1, 1, 4)
    run(up, up, x)
    with pytest.raises(ShapeError, match="D = 2, from up"):
        run(up, nn.Upsample(scale_factor=3), x)
    with pytest.raises(ShapeError, match="leaves scale_factor open"):
        sample(nn.Upsample[None])
    with pytest.raises(ValueError, match="is no size"):
        nn.Linear[1.5, 2]
