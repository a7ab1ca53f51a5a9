"""What the tensor rules make of named sizes and open runs of axes."""

import pytest

from tests.rules.calling import call
from tests.rules.sights import Assuming
from typed_nn.rules.needs import Violation
from typed_nn.rules.values import CPU, Many, Tensor, Unknown, UnknownFloat
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.claims import eq
from typed_nn.shapes.dtypes import ANY_DTYPE, BOOL, FLOAT32, INT64
from typed_nn.shapes.sizes import Role, Symbol, minimum, unknown_size

b, t, d, h, w, n = (Symbol(name, Role.NAME, axis=True) for name in "btdhwn")
heads, width, context = (Symbol(name, Role.CONSTRUCTOR, axis=False) for name in ("heads", "width", "context"))
batch = Axes("batch")
ALL = slice(None)


class Recording(Assuming):
    def __init__(self):
        super().__init__()
        self.equalities = []
        self.explanations = []

    def equal(self, got, wanted, why):
        self.equalities.append((got, wanted))
        return super().equal(got, wanted, why)

    def explain(self, size, how):
        self.explanations.append(f"{size} = {how()}")
        return size


def of(*shape, dtype=FLOAT32):
    return Tensor(shape, dtype, CPU)


def method(name, *args, needs=None, **kwargs):
    return call(f"torch.Tensor.{name}", *args, needs=needs or Assuming(), **kwargs)


@pytest.mark.parametrize(
    ("name", "args", "shape"),
    [
        ("view", (of(b, 16, 5, 5), b, -1), (b, 400)),
        ("view", (of(b, 16, 5, 5), -1, 400), (b, 400)),
        ("view", (of(b, t, d), -1, d), (b * t, d)),
        ("view", (of(b * heads, t, d), b, -1, t, d), (b, heads, t, d)),
        ("view", (of(batch, heads * width), batch, heads, -1), (batch, heads, width)),
        ("reshape", (of(batch, heads, width), (batch, -1)), (batch, heads * width)),
        ("flatten", (of(b, d, h, w), 2), (b, d, h * w)),
        ("flatten", (of(batch, h, w), -2), (batch, h * w)),
        ("unflatten", (of(b, 3 * d), -1, (3, -1)), (b, 3, d)),
        ("transpose", (of(batch, t, d), -1, -2), (batch, d, t)),
        ("unsqueeze", (of(batch, d), -2), (batch, 1, d)),
        ("squeeze", (of(b, 1, d), 1), (b, d)),
        ("movedim", (of(b, d, batch), 1, -1), (b, batch, d)),
        ("expand", (of(1, 1, d), b, -1, -1), (b, 1, d)),
        ("repeat", (of(1, t), b, 2), (b, 2 * t)),
        ("repeat_interleave", (of(b, h, t), heads, 1), (b, h * heads, t)),
        ("mean", (of(batch, d), -1, True), (batch, 1)),
        ("__add__", (of(batch, t, d), of(t, 1)), (batch, t, d)),
        ("__mul__", (of(b, d), UnknownFloat()), (b, d)),
    ],
)
def test_named_sizes_are_kept(name, args, shape):
    assert method(name, *args).shape == shape


@pytest.mark.parametrize(
    ("name", "args", "shown"),
    [
        ("squeeze", (of(4, b, 1, 3),), "Tensor[4, ..., 3]"),
        ("squeeze", (of(b, 3), 0), "Tensor[..., 3]"),
        ("__mul__", (of(b, 3), Unknown()), "Tensor[..., ?, 3]"),
        ("flatten", (of(Axes()), 1), "Tensor[?, ?]"),
        ("view", (of(Axes()), -1, 8), "Tensor[?, 8]"),
        ("permute", (of(Axes(), 3), 2, 0, 1), "Tensor[3, ?, ?]"),
        ("__getitem__", (of(b, t, d), of(b, t, dtype=BOOL)), "Tensor[?, d]"),
        ("__getitem__", (of(b, t, d), (ALL, Unknown())), "Tensor[b, ...]"),
        ("__getitem__", (of(n, d), of(b, t, dtype=ANY_DTYPE)), "Tensor[b, t, d]"),
        ("__getitem__", (of(b, t), of(b, t, dtype=ANY_DTYPE)), "Tensor[...]"),
    ],
)
def test_what_is_open_stays_open(name, args, shown):
    assert str(method(name, *args)) == shown


def test_a_view_states_only_the_equality_that_remains():
    needs = Recording()
    method("view", of(b, t, d), b, t, heads, width, needs=needs)
    assert needs.equalities == [(d, heads * width)]


def test_a_view_into_patches_states_each_side_by_itself():
    needs = Recording()
    method("view", of(b, 3, h, w), b, 3, h // 4, 4, w // 4, 4, needs=needs)
    assert needs.equalities == [(h, h // 4 * 4), (w, w // 4 * 4)]


def test_heads_merge_back_once_they_divide():
    needs = Assuming()
    split = method("view", of(b, t, d), b, t, heads, -1, needs=needs)
    assert needs.decide(eq(d % heads, 0))
    assert method("reshape", split, b, t, -1, needs=needs).shape == (b, t, d)


@pytest.mark.parametrize("args", [("flatten", 1), ("view", b, -1)])
def test_a_flattened_size_says_where_it_came_from(args):
    needs = Recording()
    method(args[0], of(b, 16, 5, 5), *args[1:], needs=needs)
    assert needs.explanations == ["400 = 16 * 5 * 5, flattened from Tensor[b, 16, 5, 5]"]


def test_a_wrong_view_shows_its_arithmetic():
    with pytest.raises(
        Violation, match=r"Tensor\[b, 16, 5, 5\] into \[b, 256\]: 16 \* 5 \* 5 = 400 is not 256"
    ):
        method("view", of(b, 16, 5, 5), b, 256)


@pytest.mark.parametrize(
    ("name", "size", "argument", "pieces"),
    [
        ("chunk", 2 * n, 2, [n, n]),
        ("chunk", n, 2, [(n + 1) // 2, n // 2]),
        ("chunk", 3 * d, 3, [d, d, d]),
        ("split", 3 * d, d, [d, d, d]),
        ("split", d + 4, [d, 4], [d, 4]),
    ],
)
def test_pieces(name, size, argument, pieces):
    assert [piece.shape for piece in method(name, of(b, size), argument, -1)] == [
        (b, size) for size in pieces
    ]


@pytest.mark.parametrize(
    ("cut", "length", "required"),
    [
        (slice(None, -1), n - 1, [n >= 1]),
        (slice(1, None), n - 1, [n >= 1]),
        (slice(2, -2), n - 4, [n >= 4]),
        (slice(None, 3), 3, [n >= 3]),
        (slice(-1, None), 1, [n >= 1]),
        (slice(None, 512), minimum(n, 512), []),
        (slice(None, t), minimum(n, t), []),
        (slice(None, None, 2), (n + 1) // 2, []),
        (slice(None, n // 2), n // 2, []),
        (slice(n // 2, None), n - n // 2, []),
        (slice(-context, None), minimum(n, context), [context >= 1]),
    ],
)
def test_slices(cut, length, required):
    needs = Assuming()
    (got,) = method("__getitem__", of(n), cut, needs=needs).shape
    assert got == length or needs.decide(eq(got, length))
    assert list(needs.facts.claims) == required


def test_a_slice_of_an_unknown_size_assumes_nothing():
    assert str(method("__getitem__", of(unknown_size()), slice(None, 3))) == "Tensor[?]"


def test_a_mask_must_match_the_axes_that_it_covers():
    with pytest.raises(Violation, match=r"mask Tensor\[b, 5\] for axes \[b, 4\]"):
        method("__getitem__", of(b, 4, d), of(b, 5, dtype=BOOL))


def test_joining_any_number_of_tensors():
    steps = [of(b, 1, d), Many(of(b, 2, d), t)]
    assert call("torch.cat", steps, 1).shape == (b, 2 * t + 1, d)
    assert call("torch.stack", [Many(of(b, d), t)], dim=1).shape == (b, t, d)
    assert str(call("torch.cat", [Many(of(unknown_size(), d), 3)])) == "Tensor[?, d]"
    assert call("torch.cat", [of(batch, h), of(batch, w)], -1).shape == (batch, h + w)


def test_cat_passes_over_an_empty_vector():
    assert call("torch.cat", [call("torch.tensor", []), of(b, d)]).shape == (b, d)


def test_ranges_with_symbolic_ends():
    assert call("torch.arange", 0, 2 * d, 2).shape == (d,)
    assert call("torch.arange", 0.0, d, 2.0).shape == ((d + 1) // 2,)
    assert call("torch.linspace", 0, UnknownFloat(), t).shape == (t,)


def test_the_largest_position_is_followed_through_views():
    positions = method("__add__", call("torch.arange", t), 2)
    for name, *args in [("unsqueeze", 0), ("expand", b, -1), ("reshape", -1), ("to", "cuda"), ("long",)]:
        positions = method(name, positions, *args)
    assert positions.peak == t + 1
    assert method("__getitem__", positions, slice(None, 1)).peak is None


def test_positions_must_lie_within_the_axis():
    with pytest.raises(Violation, match="index 7, out of range for size 4"):
        method("__getitem__", of(4, d), call("torch.arange", 8))


def test_small_tensors_of_sizes_keep_their_elements():
    sizes = call("torch.tensor", (16, h, w))
    assert method("item", method("prod", sizes)) == 16 * h * w
    assert method("tolist", method("__floordiv__", sizes, 2)) == [8, h // 2, w // 2]
    assert call("torch.zeros", method("sum", sizes)).shape == (16 + h + w,)
    assert method("zero_", sizes).content is None


def test_elements_of_unknown_value():
    assert isinstance(method("item", of()), UnknownFloat)
    assert method("item", of(1, dtype=INT64)).role is Role.UNKNOWN
