"""What `@checked` looks at, and what it leaves alone."""

import collections
import dataclasses
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, NotRequired, TypedDict, Unpack, no_type_check

import jaxtyping
import numpy
import pytest
import torch
from jaxtyping import Float, Int, Shaped
from torch import zeros
from typing_extensions import TypeAliasType

from tests.guards.common import B, Batch, D, H, T, rejected
from typed_nn import ShapeError, Tensor, checked, nn
from typed_nn.guards import calls


def taking(annotation):
    @checked
    def take(x: annotation):
        return x

    return take


def test_the_error_lists_each_binding_and_its_source():
    @checked
    def f(x: Tensor[*Batch, D], weight: Float[torch.Tensor, "H D"]) -> Tensor[*Batch, "H // 2"]:
        return x @ weight.T

    with pytest.raises(ShapeError) as caught:
        f(zeros(2, 3, 5), zeros(4, 5))
    assert str(caught.value).splitlines() == [
        "f returns Tensor[2, 3, 4], not Tensor[*Batch, H // 2]",
        "  note: H // 2 = 2",
        "  note: H = 4, from weight",
        "  note: D = 5, from x",
        "  note: *Batch = [2, 3], from x",
    ]
    with rejected("f takes weight: Float[H, D], but gets Tensor[4, 6]\n  note: D = 5, from x"):
        f(zeros(5), weight=zeros(4, 6))


def test_what_was_accepted_hides_nothing():
    @checked
    def f(x: Float[Tensor, "n _"], extra: int) -> Float[Tensor, "n _"]:
        return zeros(len(x) + extra, 1)

    for _ in range(2):
        assert f(zeros(2, 1), 0).shape == (2, 1)
        with rejected("returns Tensor[3, 1]"):
            f(zeros(2, 1), 1)
        with rejected("but gets Tensor[2, 1] of int64"):
            f(zeros(2, 1, dtype=torch.int64), 0)
        with rejected("but gets list"):
            f([0.0, 0.0], 0)
        with rejected("but gets ndarray"):
            f(numpy.zeros((2, 1)), 0)


def test_every_kind_of_parameter():
    @checked
    def f(a: Tensor[B], /, *rest: Tensor[B], mask: Tensor[B] = None, **named: Tensor[B, 2]):
        return len(rest), mask, list(named)

    assert f(zeros(3), zeros(3), a=zeros(3, 2)) == (1, None, ["a"])
    with rejected("rest[1]"):
        f(zeros(3), zeros(3), zeros(4))
    with rejected("takes mask"):
        f(zeros(3), mask=zeros(4))
    with rejected("named['k']"):
        f(zeros(3), k=zeros(4, 2))
    with pytest.raises(TypeError, match=r"f\(\) missing 1 required positional argument: 'a'"):
        f()


def test_ints_bind_type_variables_that_are_sizes():
    @checked
    def f(x: Tensor[*Batch, D], width: D, batch: tuple[*Batch], *same: *Batch) -> D:
        return x.numel()

    assert f(zeros(1, 5), numpy.int64(5), (1,), 1) == 5
    with rejected("takes width: D, but gets 6"):
        f(zeros(1, 5), 6, (1,), 1)
    with rejected("takes batch: tuple[*Batch], but gets (2,)"):
        f(zeros(1, 5), 5, (2,), 1)
    with rejected("takes same"):
        f(zeros(1, 5), 5, (1,))
    with rejected("returns 10, not D"):
        f(zeros(2, 5), 5, (2,), 2)


def test_annotations_without_a_shape_are_left_alone():
    @checked
    def f(a: H, b: H, c: T, d: T, e: list[int], g: Tensor, h: Callable[[int], int], x: Tensor[B]) -> str:
        return 0

    assert f(1, 2, 3, 4, "no list", "no tensor", None, zeros(1)) == 0


def test_braces_read_the_arguments():
    @checked
    def f(x: Float[Tensor, "n {len(names)}"], names: list, grow: int) -> Float[Tensor, "n+{grow} _"]:
        return zeros(3, 1)

    assert f(zeros(2, 1), ["a"], 1).shape == (3, 1)
    with rejected("{len(names)} = 2"):
        f(zeros(2, 1), ["a", "b"], 1)
    with rejected("n+{grow} = 4"):
        f(zeros(2, 1), ["a"], 2)
    with rejected("{len(names)} gives no number: TypeError"):
        f(zeros(2, 1), None, 1)


def test_an_expression_may_come_before_its_names():
    @checked
    def f(x: Tensor["2 * H"], step: int) -> Tensor[H]:
        return x[::step]

    assert len(f(zeros(6), 2)) == 3
    with rejected("2 * H = 4"):
        f(zeros(6), 3)


class Sample(TypedDict):
    image: Tensor[B, 3]
    label: NotRequired[Tensor[B]]
    transform: NotRequired[Callable[[int], int] | None]


class Pair(NamedTuple, Generic[T]):
    left: T
    right: T


class Digit(jaxtyping.AbstractDtype):
    dtypes = re.compile("u?int8")


Image = TypeAliasType("Image", Tensor[B, 3, H, "2 * H"], type_params=(B, H))
Nested = Tensor[B] | list["Nested"]
GOOD, BAD = zeros(2), zeros(3)


@pytest.mark.parametrize(
    ("annotation", "good", "bad", "text"),
    [
        (list[Tensor[B]], [GOOD] * 99, [GOOD] * 99 + [BAD], "x[99]"),
        (list[Tensor[B]], [], GOOD, "takes x: list[Tensor[B]], but gets Tensor"),
        (tuple[Tensor[B], ...], (GOOD, GOOD), (GOOD, BAD), "x[1]"),
        (tuple[Tensor[B], int], (GOOD, "any"), (GOOD,), "a tuple of 1"),
        (set[Tensor[2]], {GOOD}, {BAD}, "x[0]"),
        (collections.deque[Tensor[2]], collections.deque([GOOD]), collections.deque([BAD]), "x[0]"),
        (Sequence[nn.Linear[2, 2]], nn.ModuleList([nn.Linear(2, 2)]), nn.Sequential(nn.Linear(2, 3)), "x[0]"),
        (Iterable[Tensor[2]], iter([BAD]), [GOOD, BAD], "x[1]"),
        (Iterable[Tensor[2]], zeros(5, 2), zeros(5, 3), "x[0]"),
        (Iterable[Tensor[2]], (), None, "but gets None"),
        (Tensor[2] | Iterable[Tensor[2]], GOOD, BAD, "but gets Tensor[3]"),
        (Tensor[2] | Sequence[Tensor[2]], [GOOD], BAD, "but gets Tensor[3]"),
        (Tensor[B, 2] | B, 4, BAD, "but gets Tensor[3]"),
        (Mapping[str, list[Tensor[B]]], {"a": [GOOD]}, {"a": [GOOD], "b": [BAD]}, "x['b'][0]"),
        (Sample, {"image": zeros(2, 3)}, {"image": zeros(2, 3), "label": BAD}, "x['label']"),
        (Pair[Tensor[B]], Pair(GOOD, GOOD), Pair(GOOD, BAD), "x.right"),
        (Tensor[2] | None, None, BAD, "takes x: Tensor[2], but gets Tensor[3]"),
        (Tensor[2] | None, GOOD, 1.5, "takes x: Tensor[2] | None, but gets float"),
        (Tensor[2] | Sequence[float], [1.0, 2], [1.0, "a"], "but gets list"),
        (Tensor[2] | float, 1, BAD, "but gets Tensor[3]"),
        (Tensor[3] | Tensor[B, 3], zeros(5, 3), zeros(5, 2), "Tensor[B, 3], but gets Tensor[5, 2]"),
        (Image[2, 4], zeros(2, 3, 4, 8), zeros(2, 3, 4, 4), "2 * 4 = 8"),
        (Image | None, None, zeros(2, 3, 4, 4), "H = 4"),
        (Nested, [GOOD, [[GOOD]]], [GOOD, [[BAD]]], "x[1][0][0]"),
        (Float[numpy.ndarray, "n n"], numpy.eye(2), numpy.ones((2, 3)), "gets ndarray[2, 3]"),
        (Int[numpy.ndarray, "n"], numpy.arange(2), numpy.ones(2), "of float64"),
        (Float[Tensor | numpy.ndarray, "2"], numpy.ones(2), BAD, "Tensor[3]"),
        (Float[Tensor, "2"], GOOD.to(torch.float8_e5m2), GOOD.bool(), "of bool"),
        (Shaped[Tensor, "2"], GOOD.to(torch.float8_e5m2), BAD, "Tensor[3]"),
        (Digit[Tensor, "2"], GOOD.byte(), GOOD.long(), "of torch.int64"),
    ],
    ids=lambda value: str(value)[:30] if not isinstance(value, list | dict | Iterator) else "",
)
def test_shapes_are_found_wherever_they_stand(annotation, good, bad, text):
    take = taking(annotation)
    assert take(good) is good
    with rejected(text):
        take(bad)


def test_unpacked_keywords():
    @checked
    def f(**sample: Unpack[Sample]):
        return len(sample)

    assert f(image=zeros(2, 3), label=GOOD) == 2
    with rejected("sample['label']"):
        f(image=zeros(2, 3), label=BAD)


def test_a_union_keeps_each_reading_until_one_is_ruled_out():
    @checked
    def f(x: Tensor[B, D] | Tensor[D, B], size: int) -> Tensor[B]:
        return zeros(size)

    assert [len(f(zeros(2, 3), size)) for size in (2, 3)] == [2, 3]
    with rejected("returns Tensor[4]"):
        f(zeros(2, 3), 4)
    assert len(taking(list[Tensor[B, D] | Tensor[D, B]])([zeros(2, 3), zeros(3, 2)] * 50)) == 100


@dataclass
class Rays(Generic[B]):
    origins: Tensor[B, 3]
    lengths: "Tensor[B] | None" = None
    name: str = ""


@dataclass
class Flat(Rays[4]):
    pass


@dataclass
class Node:
    value: Tensor[2]
    parent: "Node | None" = None
    children: "list[Node]" = dataclasses.field(default_factory=list)


def test_fields_of_arguments_and_results():
    @checked
    def f(rays: Rays[D], other: Rays, size: int) -> Rays[D]:
        return Rays(zeros(size, 3))

    assert f(Rays(zeros(2, 3), GOOD), Rays(zeros(5, 3)), 2).origins.shape == (2, 3)
    with rejected("takes other.lengths: Tensor[B], but gets Tensor[3]\n  note: B = 2, from other.origins"):
        f(Rays(zeros(2, 3)), Rays(zeros(2, 3), BAD), 2)
    with rejected("returns Rays[5], not Rays[D]"):
        f(Rays(zeros(2, 3)), Rays(zeros(2, 3)), 5)
    with rejected("x.origins: Tensor[4, 3]"):
        taking(Flat)(Flat(zeros(2, 3)))


def test_a_value_that_contains_itself():
    root, take = Node(GOOD), taking(Node)
    root.children.append(Node(GOOD, root))
    assert take(root) is root
    root.children[0].children.append(Node(BAD, root))
    with rejected("x.children[0].children[0].value"):
        take(root)


@pytest.mark.parametrize("last", ["int", "Tensor[2]"])
def test_many_classes_that_refer_to_one_another(last):
    names = [f"N{index}" for index in range(14)]
    fields = "".join(f"    {name.lower()}: '{name} | None' = None\n" for name in names)
    source = "".join(f"@dataclass\nclass {name}:\n{fields}" for name in names) + f"    leaf: {last} = None\n"
    space = {"__name__": __name__, "dataclass": dataclass, "checked": checked, "Tensor": Tensor}
    exec(source + "@checked\ndef take(x: N0): return x", space)
    value = space["N0"](n13=space["N13"](leaf=BAD))
    if last == "int":
        assert space["take"](value) is value
    else:
        with rejected("x.n13.leaf"):
            space["take"](value)


def test_no_type_check_opts_out():
    @checked
    @no_type_check
    def f(x: Tensor[2]):
        return x

    assert f(BAD) is BAD


@pytest.mark.parametrize("target", [3, None, len, torch.nn.ReLU()])
def test_checked_rejects_what_has_no_annotations_to_read(target):
    with pytest.raises(TypeError, match="checked takes a function, a method or a class"):
        checked(target)


def test_the_memo_is_bounded(monkeypatch):
    monkeypatch.setattr(calls, "MOST_CALLS", 16)

    @checked
    def f(x: Tensor[B], size: int) -> Tensor[D]:
        return zeros(size)

    for size in range(100):
        f(zeros(size), 1)
        f(zeros(1), size)
        remembered = f.__typed_nn_guard__._plan.calls
        assert 0 < len(remembered) <= 16
        assert all(len(call.results) <= calls.MOST_RESULTS for call in remembered.values())
