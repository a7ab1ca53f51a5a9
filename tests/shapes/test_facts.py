from itertools import pairwise

import pytest

from tests.shapes.notation import SYMBOLS, given, read
from typed_nn.shapes.claims import eq, negate
from typed_nn.shapes.facts import Facts
from typed_nn.shapes.sizes import Role, Symbol, maximum, origin_of, substitute, with_origin

PROVED = [
    ("", "h >= 0"),
    ("", "B * T >= 0"),
    ("", "k * k >= 0"),
    ("", "2 * (h // 2) <= h"),
    ("", "h % 3 < 3"),
    ("", "h // 2 + (h + 1) // 2 == h"),
    ("", "h // 3 + (h + 1) // 3 + (h + 2) // 3 == h"),
    ("", "3 * h // 4 + (h + 3) // 4 == h"),
    ("", "h // 4 <= h // 2"),
    ("", "2 * k != 2 * i + 1"),
    ("", "any_of(eq(h % 2, 0), eq(h % 2, 1))"),
    ("", "min(t, ctx) <= ctx"),
    ("", "min(h, w) + max(h, w) == h + w"),
    ("", "B * min(t, ctx) <= B * ctx"),
    ("", "max(1, p // r) >= 1"),
    ("", "max(h - w, 0) + min(h, w) == h"),
    ("", "min(h, w) // 2 == min(h // 2, w // 2)"),
    ("", "min(h, h // 2) == h // 2"),
    ("h >= 1", "max(h - 1, 0) == h - 1"),
    ("h != 0", "h >= 1"),
    ("h != w; h >= w", "h > w"),
    ("h != w", "B + h != B + w"),
    ("h != w; B >= 1", "B * h != B * w"),
    ("h != 1; h != 0; h != 2", "h >= 3"),
    ("p >= 1; r >= 1", "p * r >= 1"),
    ("p >= 1; r >= 1", "p * r >= r"),
    ("p >= 1; r <= -1", "p * r < 0"),
    ("B * T >= 1", "T >= 1"),
    ("t <= ctx; ctx <= 1024", "t <= 1024"),
    ("h < w; w < n; n < t", "h + 3 <= t"),
    ("h + w <= 10; h - w >= 4", "w <= 3"),
    ("t <= ctx", "B * t <= B * ctx"),
    ("h % 16 == 0", "2 * (h // 16) == h // 8"),
    ("h % 16 == 0", "h % 4 == 0"),
    ("h % 16 == 0; h >= 1", "h >= 16"),
    ("h % 4 == 0; h % 6 == 0", "h % 12 == 0"),
    ("h % 2 != 0", "2 * (h // 2) + 1 == h"),
    ("h % 2 != 0", "w * (2 * (h // 2) + 1) == w * h"),
    ("h % 2 == 0", "(h + 1) // 2 == h // 2"),
    ("h % 4 == 1", "h % 2 == 1"),
    ("2 * (h // 2) == h; 2 * (h // 4) == h // 2", "h % 4 == 0"),
    ("2 * (h // 4) == h // 2; 2 * (h // 2) == h", "h % 4 == 0"),
    ("2 * (h // 16) == h // 8", "2 * (h // 16) * w == h // 8 * w"),
    ("2 * (h // 4) == h // 2; 2 * (w // 4) == w // 2", "4 * (h // 4) * (w // 4) == h // 2 * (w // 2)"),
    ("h % 2 == 0; w % 2 == 0", "4 * c * (h // 2) * (w // 2) == c * h * w"),
    ("h // 2 == 5", "h <= 11"),
    ("h // 2 == 5", "c * (h // 2) == 5 * c"),
    ("h // 2 == w // 2", "c * (h // 2) == c * (w // 2)"),
    ("d % heads == 0", "heads * (d // heads) == d"),
    ("d % heads == 0", "heads != 0"),
    ("d % heads == 0", "B * T * heads * (d // heads) == B * T * d"),
    ("d % heads == 0", "B * T * d % (B * T * (d // heads)) == 0"),
    ("d % heads == 0", "3 * d // heads == 3 * (d // heads)"),
    ("d % heads == 0; d >= 1; heads >= 1", "d // heads >= 1"),
    ("d % heads == 0; d >= 1; heads >= 1", "d >= heads"),
    ("d % heads == 0; d // heads % 2 == 0", "2 * heads * (d // heads // 2) == d"),
    ("d // heads % 2 == 0; d % heads == 0", "2 * heads * (d // heads // 2) == d"),
    ("d // heads % 2 == 0", "B * 2 * (d // heads // 2) == B * (d // heads)"),
    ("d % heads == 0; heads % groups == 0", "groups * (heads // groups) * (d // heads) == d"),
    ("3 * d % (3 * heads) == 0", "d % heads == 0"),
    ("B >= 1; B * d % (B * heads) == 0", "d % heads == 0"),
    ("heads >= 1", "d // heads * heads <= d"),
    ("heads >= 1; d >= heads", "d // heads >= 1"),
    ("p >= 1", "h % p < p"),
    ("p >= 1; h < p", "h % p == h"),
    ("p >= 1; h <= w", "h // p <= w // p"),
    ("p >= 1", "ceil_div(h, p) == -(-h // p)"),
    ("p >= 1", "(h + (p - h % p) % p) % p == 0"),
    ("p >= 1", "h + (p - h % p) % p >= h"),
    ("p >= 1", "h // p // 2 == h // (2 * p)"),
    ("p >= 1; r >= 1", "h // p // r == h // (p * r)"),
    ("p >= 1; h % p == 0", "ceil_div(h, p) == h // p"),
    ("h % p == 0; w % p == 0", "h // p * (w // p) == h * w // (p * p)"),
    ("k % 2 == 1", "h + 2 * (k // 2) - k + 1 == h"),
    ("k % 2 == 1", "h + 2 * (dil * (k - 1) // 2) - dil * (k - 1) == h"),
    ("d_model == heads * head_size", "B * d_model == B * heads * head_size"),
    ("d_model == heads * head_size", "d_model // heads == head_size"),
    ("head_size == d // heads; head_size * heads == d", "d % heads == 0"),
    ("C == channels; channels == 2 * k", "C % 2 == 0"),
    ("s == 1", "(H - 1) // s + 1 == H"),
    ("s >= 1; s <= 1", "(H - 1) // s + 1 == H"),
    ("s >= 1; H >= 1", "(H - 1) // s + 1 >= 1"),
    ("s >= 1; H >= 1", "(H - 1) // s + 1 <= H"),
    ("h * w == n * t", "B * c * h * w == B * c * n * t"),
    ("B >= 1; B * h == B * w", "h == w"),
    ("B * h == B * w; B >= 1", "h == w"),
    ("2 * h == 3 * w", "h % 3 == 0"),
    ("any_of(eq(s, 1), eq(s, 2))", "s <= 2"),
    ("any_of(eq(s, 1), eq(s, 2)); h % 2 == 0", "h % s == 0"),
    ("any_of(eq(h, w), eq(h, 1)); h >= 2", "h == w"),
    ("all_of(h >= 3, w >= h)", "w >= 3"),
    ("i >= 0", "2 ** (i + 1) == 2 * 2**i"),
    ("i >= 0", "c * 2 ** (i + 1) // 2 == c * 2**i"),
    ("i >= 1", "2**i == 2 * 2 ** (i - 1)"),
    ("i >= 1", "2**i % 2 == 0"),
    ("i >= 0", "2**i >= 1"),
    ("i >= 0; h % 2 ** (i + 1) == 0", "h % 2**i == 0"),
    ("i == 3", "2**i == 8"),
]

OPEN = [
    ("", "k >= 0"),
    ("", "h >= 1"),
    ("", "h == w"),
    ("", "2 * (h // 2) == h"),
    ("", "heads * (d // heads) == d"),
    ("", "d // heads * heads <= d"),
    ("", "2 ** (i + 1) % 2 == 0"),
    ("", "min(t, ctx) == t"),
    ("h % 4 == 0", "h % 8 == 0"),
    ("B * h == B * w", "h == w"),
    ("any_of(eq(p, 0), eq(h % p, 0))", "p != 0"),
    ("p == 0", "h // p == 1"),
]

SIMPLIFIED = [
    ("d % heads == 0", "heads * (d // heads)", "d"),
    ("d % heads == 0", "B * T * heads * (d // heads)", "B * T * d"),
    ("d % heads == 0", "B * T * d // (B * T * (d // heads))", "heads"),
    ("d % heads == 0", "B * T * d // (T * (d // heads))", "B * heads"),
    ("d % heads == 0", "3 * d // heads", "3 * d // heads"),
    ("d % heads == 0; d == d_model", "heads * (d_model // heads)", "d_model"),
    ("d % heads == 0; d // heads % 2 == 0", "2 * (d // heads // 2)", "d // heads"),
    ("d % (p + 1) == 0", "(p + 1) * (d // (p + 1))", "d"),
    ("h % 16 == 0", "2 * (h // 16)", "h // 8"),
    ("h % 16 == 0", "16 * (h // 16) + 1", "h + 1"),
    ("h % 16 == 0", "h % 4", "0"),
    ("h % 2 == 0", "(h + 1) // 2", "h // 2"),
    ("2 * (h // 16) == h // 8", "2 * (h // 16)", "h // 8"),
    ("p >= 1; h % p == 0", "ceil_div(h, p)", "h // p"),
    ("h % p == 0; w % p == 0", "c * p * p * (h // p) * (w // p)", "c * h * w"),
    ("", "c * ((d + 1) // 2 + d // 2)", "c * d"),
    ("k % 2 == 1", "(h + 2 * (k // 2) - k) // 2 + 1", "(h + 1) // 2"),
    ("d % heads == 0", "(d + 2 * groups * (d // heads)) // (d // heads)", "heads + 2 * groups"),
    ("t <= ctx", "min(t, ctx)", "t"),
    ("", "min(h, h // 2)", "h // 2"),
    ("h >= 1", "max(h - 1, 0)", "h - 1"),
    ("r >= 1; p >= r", "max(1, p // r)", "p // r"),
    ("s == 1", "(H - 1) // s + 1", "H"),
    ("h // 2 == 5", "c * (h // 2)", "5 * c"),
    ("h >= 3; h <= 3", "h * w", "3 * w"),
    ("u == h + 1", "u * w", "h * w + w"),
    ("2 * u == h", "u", "h // 2"),
    ("u == v; v == w", "u", "w"),
    ("d_model == heads * head_size; u == d_model", "u", "d_model"),
    ("d_model == heads * head_size", "d_model // head_size", "heads"),
    ("B >= 1; B * u == B * h", "u", "h"),
]

UNCHANGED = [
    ("", "2 * (h // 2)"),
    ("", "heads * (d // heads)"),
    ("", "(h + 1) // 2"),
    ("C == channels", "C"),
    ("C == channels", "2 * channels"),
    ("d_model == heads * head_size", "B * d_model"),
    ("h % 16 == 0", "h // 2"),
    ("h == 2 * u", "h"),
    ("p == 0", "h // p"),
]


@pytest.mark.parametrize(("facts", "claim"), PROVED)
def test_proves_the_claim_and_disproves_its_negation(facts, claim):
    assert not given(facts).contradictory
    assert given(facts).decide(read(claim)) is True
    assert given(facts).decide(negate(read(claim))) is False


@pytest.mark.parametrize(("facts", "claim"), PROVED)
def test_proves_the_claim_among_many_other_facts(facts, claim):
    crowd = given(facts)
    for symbol in 3 * list(SYMBOLS.values()):
        limit = Symbol("limit", Role.CONSTRUCTOR, axis=False)
        crowd = crowd.assume(limit >= 1).assume(symbol <= limit).assume(eq(limit % 2, 0))
    assert crowd.decide(read(claim)) is True


@pytest.mark.parametrize(("facts", "claim"), OPEN)
def test_leaves_open_what_depends_on_the_sizes(facts, claim):
    assert given(facts).decide(read(claim)) is None


@pytest.mark.parametrize(("facts", "size", "simpler"), SIMPLIFIED)
def test_simplifies(facts, size, simpler):
    assert str(given(facts).simplify(read(size))) == simpler


@pytest.mark.parametrize(("facts", "size"), UNCHANGED)
def test_keeps_the_users_names_and_the_origin(facts, size):
    traced = with_origin(read(size), "line 3")
    assert origin_of(given(facts).simplify(traced)) == "line 3"


@pytest.mark.parametrize(
    ("facts", "size", "bounds"),
    [
        ("", "7", (7, 7)),
        ("", "k", (None, None)),
        ("", "h + 2", (2, None)),
        ("", "h % 16", (0, 15)),
        ("", "min(t, 512)", (0, 512)),
        ("h >= 5; h <= 9", "h // 2", (2, 4)),
        ("h % 16 == 0; h >= 1; h <= 100", "h", (16, 96)),
        ("t <= ctx; ctx <= 8", "ctx - t", (0, 8)),
    ],
)
def test_bounds(facts, size, bounds):
    assert given(facts).bounds(read(size)) == bounds


@pytest.mark.parametrize(
    "facts",
    [
        "False",
        "h < 0",
        "h == 3; h == 4",
        "h > w; w > n; n > h",
        "h % 2 == 0; h % 4 == 1",
        "h != w; h == w",
        "d % heads == 0; heads == 0",
        "any_of(eq(s, 1), eq(s, 2)); s > 2",
        "h + w >= 10; w <= 3; h == n; n <= 3",
    ],
)
def test_finds_contradictions(facts):
    assert given(facts).contradictory
    assert given(facts).assume(read("B >= 1")).contradictory


def test_assuming_leaves_the_earlier_facts_alone():
    before = given("h >= 1")
    after = before.assume(read("all_of(eq(h, 4), w >= 2, h >= 1)"))
    assert after.decide(read("h == 4")) is True
    assert before.decide(read("h == 4")) is None
    assert [str(claim) for claim in after.claims] == ["h >= 1", "h == 4", "w >= 2"]
    assert before.assume(True) is before


def test_a_u_net_gives_back_its_input_size():
    facts, size, skips = Facts(), SYMBOLS["h"], []
    for _ in range(8):
        skips.append(size)
        size = (size - 2) // 2 + 1
    for skip in reversed(skips):
        facts = facts.assume(eq(2 * size, skip))
        size = facts.simplify(2 * size)
        assert size == skip
    assert facts.decide(read("h % 256 == 0")) is True


def test_hundreds_of_linked_facts_still_give_answers():
    sizes = [Symbol(f"n{at}", Role.NAME, axis=True) for at in range(400)]
    facts = Facts()
    for smaller, larger in pairwise(sizes):
        facts = facts.assume(smaller < larger)
    assert facts.decide(sizes[200] + 5 <= sizes[205]) is True
    assert facts.decide(eq(sizes[200] + 5, sizes[205])) is None


def test_a_part_that_was_simplified_before_is_simplified_anew_under_more_facts():
    inner, outer = read("max(h - n, 0)"), read("max(max(h - n, 0) - w, 0)")
    facts = given("n >= 0")
    assert (facts.simplify(inner), facts.simplify(outer)) == (inner, outer)
    assert facts.assume(read("h >= n")).simplify(outer) == read("max(h - n - w, 0)")
    assert facts.simplify(outer + 1) == outer + 1


def test_a_long_chain_of_slices_keeps_its_bounds():
    facts, length = given("k >= 0"), read("t")
    for _ in range(40):
        length = facts.simplify(maximum(length - read("k"), 0))
    assert substitute(length, {SYMBOLS["t"]: 100, SYMBOLS["k"]: 2}) == 20
    assert (facts.decide(length >= 0), facts.decide(length >= 1)) == (True, None)
