import pytest

from tests.shapes.notation import SYMBOLS, given, read, read_all
from typed_nn.shapes.witnesses import counterexample, differs_by_rounding, example, nearest_fits, stated, tidy


def by_name(witness):
    return {symbol.name: value for symbol, value in witness.items()}


@pytest.mark.parametrize(
    ("facts", "claim"),
    [
        ("", "h == w"),
        ("", "(h + 1) // 2 == h // 2"),
        ("", "h != 100_003"),
        ("", "h <= 100_000"),
        ("", "min(t, 4096) == t"),
        ("", "min(t, ctx) == t"),
        ("", "heads * (d // heads) == d"),
        ("", "any_of(eq(h, w), eq(h, 1), eq(w, 1))"),
        ("h % 4096 == 0; w % 4096 == 0", "h == w"),
        ("h % 32 == 0", "h % 64 == 0"),
        ("h % 7 == 3; h % 11 == 5; h % 13 == 1", "h == w"),
        ("h // 2 % 64 == 0; h >= 2", "h == w"),
        ("d % heads == 0; heads % groups == 0; d // heads % 2 == 0", "heads == groups"),
        ("d % heads == 0", "d // heads == heads"),
        ("d_model == heads * head_size; C == d_model", "C == head_size"),
        ("c * h * w == 784", "h == w"),
        ("512 * (h // 32) * (w // 32) == 25088", "h == w"),
        ("(h // 4 - 3) * (w // 4 - 3) == 25", "h == w"),
        ("h // p * (w // p) == 196; h % p == 0; w % p == 0", "h == w"),
        ("h * h == 1024 * 1024", "h == w"),
        ("h // 2 + h // 4 == 3000", "h == w"),
        ("h * w == n * t", "h == n"),
        ("2 * h == 3 * w", "h == w"),
        ("h // 16 >= w; w >= 3", "h == n"),
        ("t <= ctx; any_of(eq(B, b), eq(B, 1))", "t == B"),
        ("h % 2**i == 0", "h // 2**i == h // 2"),
    ],
)
def test_finds_sizes_that_break_the_claim(facts, claim):
    values = by_name(counterexample(given(facts), read(claim)))
    assert all(read_all(facts, values))
    assert read(claim, values) is False
    assert min(values.values()) >= 1


def test_prefers_small_distinct_sizes_above_one():
    assert by_name(counterexample(given(""), read("B * h == B * w"))) == {"B": 2, "h": 3, "w": 4}
    assert by_name(example(given("h % 16 == 0"), read("h > 20"))) == {"h": 32}


def test_an_int_outside_the_claim_may_be_zero():
    assert by_name(counterexample(given("p == 0"), read("h % 2 == 0"))) == {"h": 3, "p": 0}


@pytest.mark.parametrize(
    ("facts", "claim"),
    [
        ("h % 2 == 0", "2 * (h // 2) == h"),
        ("", "B * h >= h"),
        ("n > t; t > n", "h == w"),
        ("n * n == 2 * t * t", "h == w"),
        ("", "h**3 + w**3 != n**3"),
        ("False", "h == w"),
    ],
)
def test_gives_up_where_no_positive_sizes_break_the_claim(facts, claim):
    assert counterexample(given(facts), read(claim)) is None


@pytest.mark.parametrize(
    ("claims", "value", "fits"),
    [
        ("h % 16 == 0", 100, (96, 112)),
        ("h % 16 == 0", 5, (16,)),
        ("h % 2 == 0; h // 2 % 2 == 0; h >= 14", 3, (16,)),
        ("(h - 2) % 2 == 0; h >= w", 11, (10, 12)),
        ("h % 65536 == 0", 100_000, (65536, 131072)),
        ("h <= 512", 100_000, (512,)),
        ("h // 4 == 7", 100, (31,)),
        ("h == 28", 5, (28,)),
        ("h % 3 != 0", 6, (5, 7)),
        ("h > 5; h < 5", 5, ()),
    ],
)
def test_nearest_fits(claims, value, fits):
    assert nearest_fits(read_all(claims), SYMBOLS["h"], value) == fits


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("2 * (h // 2)", "h", True),
        ("heads * (d // heads)", "d", True),
        ("B * heads * (d // heads)", "B * d", True),
        ("(h + 1) // 2", "h // 2", True),
        ("4 * (h // 2) * (w // 2)", "h * w", True),
        ("h // 2", "h // 4", False),
        ("h // 2", "w // 2", False),
        ("h + 1", "h", False),
        ("3", "4", False),
    ],
)
def test_differs_by_rounding(a, b, expected):
    assert differs_by_rounding(read(a), read(b)) is expected


@pytest.mark.parametrize(
    ("claims", "texts"),
    [
        ("h % 2 == 0; h // 2 % 2 == 0", "h % 4 == 0"),
        (
            "2 * (h // 16) == h // 8; 2 * (h // 8) == h // 4; 2 * (h // 4) == h // 2; h % 2 == 0",
            "h % 16 == 0",
        ),
        ("h % 4 == 0; w % 2 == 0; h % 6 == 0", "h % 12 == 0; w % 2 == 0"),
        ("(h - 4) % 2 == 0; ((h - 4) // 2 - 4) % 2 == 0", "h % 4 == 0"),
        ("h % 2 != 0", "h % 2 == 1"),
        ("h // 2 % 2 == 0", "(h // 2) % 2 == 0"),
        ("h >= 5; (h - 4) // 2 >= 5; h >= 6", "h >= 14"),
        ("h // 2 + h // 4 >= 6", "h >= 8"),
        ("h // 4 == 7", "h >= 28; h <= 31"),
        ("d % heads == 0; B * d % heads == 0; heads != 0", "d % heads == 0"),
        ("t <= ctx; t <= ctx; True; h >= 0", "t <= ctx"),
    ],
)
def test_stated(claims, texts):
    assert "; ".join(stated(read_all(claims))) == texts


@pytest.mark.parametrize(
    ("claims", "texts"),
    [
        ("h >= 1; h % 2 == 0", "h % 2 == 0"),
        ("h >= 2", "h >= 2"),
        ("h == min(h, w)", "h <= w"),
    ],
)
def test_tidy_leaves_out_what_goes_without_saying(claims, texts):
    assert "; ".join(tidy(read_all(claims))) == texts
