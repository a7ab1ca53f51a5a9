import copy
import random

import pytest

from tests.shapes import random_claims
from tests.shapes.notation import SYMBOLS, read
from tests.shapes.random_claims import ours, pythons, random_claim, random_point, random_size
from typed_nn.shapes.claims import Cond, all_of, any_of, eq, negate, substitute_claim
from typed_nn.shapes.sizes import (
    Role,
    Symbol,
    exact_quotient,
    is_known,
    origin_of,
    power,
    product,
    substitute,
    unknown_size,
    with_origin,
)

h, w, p = SYMBOLS["h"], SYMBOLS["w"], SYMBOLS["p"]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("h // 2 // 2", "h // 4"),
        ("(H + 2 - 3) // 2 + 1", "(H + 1) // 2"),
        ("H - 5 + 1", "H - 4"),
        ("(h - p) // p + 1", "h // p"),
        ("b * c * h // b", "c * h"),
        ("x * y % x", "0"),
        ("(2 * n + 1) // 2", "n"),
        ("h + dil * (k - 1) - (k - 1) * dil", "h"),
        ("h // 2 * 2", "2 * (h // 2)"),
        ("h % 16", "h % 16"),
        ("h - h // 16 * 16", "h % 16"),
        ("h // 2 % 2", "(h // 2) % 2"),
        ("w + c * (h % p)", "w + c * (h % p)"),
        ("h + (8 - h % 8) % 8", "8 * ((h + 7) // 8)"),
        ("ceil_div(h, 4)", "(h + 3) // 4"),
        ("3 * h // 4", "3 * h // 4"),
        ("w * h * c + 1", "c * h * w + 1"),
        ("w // p * (h // p) * B", "B * (h // p) * (w // p)"),
        ("10 - h", "10 - h"),
        ("h * h", "h ** 2"),
        ("2 ** (n + 1)", "2 * 2 ** n"),
        ("max(0, h)", "h"),
        ("max(1, p // r)", "max(p // r, 1)"),
        ("min(min(t, 512), 256)", "min(t, 256)"),
        ("h % 16 == 0", "h % 16 == 0"),
        ("2 * (h // 2) == h", "h % 2 == 0"),
        ("d % heads != 0", "d % heads != 0"),
        ("h - 4 > 0", "h >= 5"),
        ("(h - 4) // 2 >= 5", "h >= 14"),
        ("t < 513", "t <= 512"),
        ("t <= ctx", "t <= ctx"),
        ("t < ctx", "t < ctx"),
        ("h + 2 * p >= k", "h + 2 * p >= k"),
        ("2 * h == 7", "False"),
        ("any_of(eq(h, 1), all_of(h > 2, w > 2))", "h == 1 or (h >= 3 and w >= 3)"),
    ],
)
def test_reads_as_people_write_it(written, shown):
    assert str(read(written)) == shown


@pytest.mark.parametrize("count", [2000, pytest.param(30_000, marks=pytest.mark.sweep)])
@pytest.mark.parametrize(("make", "fill_in"), [(random_size, substitute), (random_claim, substitute_claim)])
def test_values_and_printed_text_agree_with_integer_arithmetic(make, fill_in, count):
    rng = random.Random(0)
    for _ in range(count):
        tree, point = make(rng, 4, powers=True), random_point(rng, rng.choice([3, 12]))
        expected = pythons(tree, point)
        if expected is None or "?" in str(built := ours(tree)):
            continue
        values = {random_claims.SYMBOLS[name]: value for name, value in point.items()}
        assert fill_in(built, values) == expected, (tree, point)
        assert eval(str(built), dict(point)) == expected, (tree, point, built)
        if isinstance(built, Cond):
            assert substitute_claim(negate(built), values) is not expected


def test_stays_short_through_a_hundred_layers():
    layers = [
        lambda size: (size + 2 - 3) // 2 + 1,
        lambda size: size - 2,
        lambda size: 2 * size,
        lambda size: (size - 2) // 2 + 1,
        lambda size: (size - 1) * 2 - 2 + 4,
        lambda size: (size + 2 - 3) // 1 + 1,
    ]
    rng = random.Random(0)
    size, number = h, 10**20
    for layer in rng.choices(layers, k=100):
        size, number = layer(size), layer(number)
        assert len(str(size)) < 50
    assert substitute(size, {h: 10**20}) == number


def test_what_grows_too_large_becomes_unknown():
    assert not is_known(power(2, 10**9))
    assert not is_known(power(2, -1))
    assert not is_known(h ** (10**9))
    assert not is_known(substitute(2**h, {h: 10**9}))
    assert not is_known(product(unknown + h for unknown in SYMBOLS.values()))
    nested = h
    for _ in range(5000):
        nested = (nested * w + 1) // 3
    assert len(str(nested)) < 2000


def test_each_symbol_is_its_own():
    assert Symbol("h", Role.NAME, axis=True) != h
    assert h + 0 is h
    assert copy.deepcopy(h + 1) == h + 1
    assert (h * w // p).symbols == {h, w, p}
    assert not is_known(h + unknown_size())


def test_finds_a_min_or_max_at_any_depth():
    assert read("(min(h, w) + 1) // 2").has_extremum
    assert not read("max(h, 0) // 2").has_extremum


def test_substitutes_all_at_once():
    assert substitute(h - 2 * w, {h: w, w: h}) == w - 2 * h


def test_exact_quotient():
    assert exact_quotient(6 * h * w + 6 * w, 2 * h + 2) == 3 * w
    assert exact_quotient(12, 4) == 3
    assert [exact_quotient(h, 2), exact_quotient(h + 1, w), exact_quotient(h, 0)] == [None] * 3


@pytest.mark.parametrize("size", [7, h, h + 1])
def test_an_origin_changes_nothing_else_and_arithmetic_drops_it(size):
    traced = with_origin(size, "line 3")
    assert (traced, hash(traced), repr(traced), f"{traced}") == (size, hash(size), repr(size), f"{size}")
    assert isinstance(traced, type(size))
    assert (origin_of(traced), origin_of(size), origin_of(traced + 0)) == ("line 3", None, None)


def test_plain_numbers_give_plain_bools():
    assert eq(3, 3) is True
    assert all_of() is True
    assert any_of(False, eq(2, 3)) is False
    assert any_of(h > 1, True) is True


def test_misuse_is_refused():
    with pytest.raises(ZeroDivisionError):
        h // 0
    with pytest.raises(TypeError, match="h is zero"):
        bool(h)
    with pytest.raises(TypeError, match="h >= 2"):
        bool(h > 1)
    with pytest.raises(TypeError):
        h * 0.5
    with pytest.raises(TypeError, match="not str"):
        eq(h, "w")
