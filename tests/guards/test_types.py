import inspect
import pickle
import typing
from typing import Annotated, Literal

import pytest
import torch
from jaxtyping import Float, Int64
from typing_extensions import TypeAliasType

import typed_nn
from tests.guards.common import B, Batch, H, In, Out, rejected
from typed_nn import ShapeError, Tensor, checked, nn
from typed_nn.guards.layer_types import layer_type_of
from typed_nn.guards.tensor import pattern_of
from typed_nn.shapes.dtypes import FLOATING, INT64
from typed_nn.shapes.patterns import Named


def test_the_whole_public_api_loads():
    assert all(getattr(typed_nn, name) is not None for name in typed_nn.__all__)
    assert inspect.isfunction(typed_nn.guards)
    assert set(typed_nn.__all__) <= set(dir(typed_nn))
    with pytest.raises(AttributeError, match="missing"):
        typed_nn.missing  # noqa: B018


def test_shape_error_is_both_errors_and_pickles():
    error = pickle.loads(pickle.dumps(ShapeError("why")))
    assert isinstance(error, TypeError) and isinstance(error, RuntimeError)
    assert error.args == ("why",)


def test_tensor_stands_for_torchs():
    assert isinstance(torch.zeros(1), Tensor)
    assert not isinstance([1.0], Tensor)
    assert issubclass(torch.nn.Parameter, Tensor) and issubclass(Tensor, torch.Tensor)
    assert type(Tensor([1.0])) is torch.Tensor
    assert isinstance(torch.zeros(2), Float[Tensor, "n"])


def test_forms_of_a_size():
    assert Tensor[B, Literal[3], Literal["H // 2"]] == Tensor[B, 3, "H // 2"]
    assert repr(Tensor[*Batch, 3, "H // 2", int]) == "Tensor[*Batch, 3, H // 2, _]"
    assert repr(Tensor[()]) == "Tensor[()]"
    assert Tensor[*tuple[int, ...], 3] == Tensor[..., 3]
    assert pickle.loads(pickle.dumps(Tensor[2, "n"])) == Tensor[2, "n"]


@pytest.mark.parametrize(
    ("sizes", "cause"),
    [
        (-1, "-1"),
        (2.5, "no size"),
        (True, "no size"),
        ("b c", "several axes"),
        ((..., ...), "only one"),
        (Batch, "star"),
    ],
)
def test_malformed_sizes(sizes, cause):
    with pytest.raises(ValueError, match=cause):
        Tensor[sizes]


def test_get_type_hints_leaves_size_strings_alone():
    def f(x: Tensor[H, "H // 2"], pool: "nn.MaxPool2d[tuple[2, 'k']]") -> "Tensor[()] | None": ...  # noqa: F821

    assert typing.get_type_hints(f) == {
        "x": Tensor[H, "H // 2"],
        "pool": nn.MaxPool2d[tuple[2, "k"]],  # noqa: F821
        "return": Tensor[()] | None,
    }


def test_substitution_reaches_into_strings():
    halved = Tensor[B, H, "H // 2"]
    assert halved[H, B] == Tensor[H, B, "B // 2"]
    assert halved[2, "B + 1"] == Tensor[2, "B + 1", "(B + 1) // 2"]
    assert halved[2, int] == Tensor[2, int, int]
    assert list[halved][2, 8] == list[Tensor[2, 8, "8 // 2"]]
    assert Tensor[*Batch, B][1, 2, 3] == Tensor[1, 2, 3]
    with pytest.raises(TypeError, match="2 type parameters, but gets 1"):
        halved[2]


def test_pattern_of():
    half = TypeAliasType("half", Tensor[B, "H // 2"], type_params=(H, B))
    assert str(pattern_of(half[8, 3])) == "Tensor[3, 8 // 2]"
    assert str(pattern_of(Annotated[Tensor[2], "note"])) == "Tensor[2]"
    assert str(pattern_of(torch.Tensor)) == "Tensor[...]"
    nested = pattern_of(Float[Float[torch.Tensor, "c"], "b"])
    assert (str(nested), nested.dtype) == ("Float[b, c]", FLOATING)
    assert pattern_of(Int64[Tensor, ""]).dtype == INT64
    assert pattern_of(int) is None


class Head(nn.Linear[In, 10]):
    pass


def test_a_layer_type_is_callable_and_a_base():
    layer = pickle.loads(pickle.dumps(nn.Linear["h", 10](4, 10)))
    assert type(layer) is nn.Linear and layer.in_features == 4

    @checked
    def run(head: Head[B], x: Tensor[B]):
        return head(x)

    assert run(Head(4, 10), torch.zeros(4)).shape == (10,)
    with rejected("B = 4, from head"):
        run(Head(4, 10), torch.zeros(5))


def test_layer_type_of():
    assert layer_type_of(nn.Conv2d[3, Out, tuple[3, Literal[5]]]) == (nn.Conv2d, (3, Named("Out"), (3, 5)))
    assert layer_type_of(nn.Linear[In, Out][2, 3]) == (nn.Linear, (2, 3))
    assert layer_type_of(nn.Linear) == (nn.Linear, ())
    assert layer_type_of(Tensor[2]) is None
    with pytest.raises(TypeError, match=r"at most \(in_features, out_features\)"):
        nn.Linear[1, 2, 3]


@pytest.mark.parametrize(
    ("annotation", "good", "bad"),
    [
        (nn.Linear[4, 2], torch.nn.Linear(4, 2), nn.Linear(2, 4)),
        (nn.Linear[4], nn.Linear(4, 9), nn.Conv1d(4, 9, 1)),
        (nn.Linear[In, "2 * In"], nn.Linear(3, 6), nn.Linear(3, 5)),
        (nn.Linear[4, 2], torch.nn.LazyLinear(2), None),
        (nn.Conv2d[3, 4], nn.Conv2d(3, 4, 5, stride=2), nn.Conv2d(3, 5, 5)),
        (nn.Conv2d[3, 4, 3], nn.Conv2d(3, 4, 3, padding="valid"), nn.Conv2d(3, 4, 3, stride=2)),
        (nn.Conv2d[3, 4, tuple[3, 5]], nn.Conv2d(3, 4, (3, 5)), nn.Conv2d(3, 4, (5, 3))),
        (nn.Conv2d[3, 4, H], nn.Conv2d(3, 4, 3), nn.Conv2d(3, 4, (3, 5))),
        (nn.Conv2d[3, 4, 3, 1, 1], nn.Conv2d(3, 4, 3, padding="same"), nn.Conv2d(3, 4, 3)),
        (nn.Conv2d[3, 4, 3, 1, "same"], nn.Conv2d(3, 4, 3, padding="same"), nn.Conv2d(3, 4, 3)),
        (nn.MaxPool2d[2], nn.MaxPool2d([2, 2]), nn.MaxPool2d(2, stride=1)),
        (nn.AdaptiveAvgPool2d[tuple[None, 2]], nn.AdaptiveAvgPool2d((None, 2)), nn.AdaptiveAvgPool2d(2)),
        (nn.LayerNorm[4], nn.LayerNorm(4), nn.LayerNorm((4, 4))),
        (nn.LSTM[2, 3], nn.LSTM(2, 3), nn.LSTM(2, 3, num_layers=2)),
    ],
    ids=lambda value: str(value)[:40],
)
def test_layers_against_their_types(annotation, good, bad):
    @checked
    def take(layer: annotation):
        return layer

    assert take(good) is good
    with rejected(f"take takes layer: {annotation}, but gets "):
        take(bad)


def test_a_wrong_layer_shows_the_settings_that_differ_from_the_defaults():
    @checked
    def take(conv: nn.Conv2d[3, 4, 3]): ...

    with rejected("takes conv: Conv2d[3, 4, 3], but gets Conv2d[3, 4, 3, tuple[2, 1]]"):
        take(nn.Conv2d(3, 4, 3, stride=(2, 1)))
