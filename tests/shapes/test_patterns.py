import random
import re

import jaxtyping
import numpy
import pytest

from typed_nn.rules.matching import Bindings, instantiate, match_all
from typed_nn.rules.needs import Needs, Violation
from typed_nn.rules.values import Tensor, unknown_tensor
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.dtypes import ANY_DTYPE, FLOAT32, FLOATING, INT64
from typed_nn.shapes.patterns import (
    DTYPE_CLASSES,
    AnySize,
    Computed,
    Fixed,
    Named,
    Pattern,
    PatternError,
    Variadic,
    parse_axes,
    parse_size,
)
from typed_nn.shapes.sizes import Role, Symbol, is_known, unknown_size


def name(text):
    return Symbol(text, Role.NAME, axis=True)


@pytest.mark.parametrize(
    ("text", "axes"),
    [
        ("", ()),
        ("  b   3 ", (Named("b"), Fixed(3))),
        ("#b #3 #n+1", (Named("b", True), Fixed(3, True), Computed("n+1", True))),
        ("_ _ignored", (AnySize(), AnySize())),
        ("... c", (Variadic(None), Named("c"))),
        ("*_ c", (Variadic(None), Named("c"))),
        ("*batch", (Variadic("batch"),)),
        ("*#batch", (Variadic("batch", True),)),
        ("#*batch", (Variadic("batch", True),)),
        ("rows=3 cols=n rest=*more", (Fixed(3), Named("n"), Variadic("more"))),
        ("in out", (Named("in"), Named("out"))),
        ("{self.dim} min(a,b)", (Computed("{self.dim}"), Computed("min(a,b)"))),
        ("?leaf", (AnySize(),)),
    ],
)
def test_jaxtyping_grammar(text, axes):
    assert parse_axes(text) == axes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("b, c", "comma"),
        ("h // 2", "spaces inside an expression"),
        ("*a *b", "only one variadic"),
        ("... a ...", "only one variadic"),
        ("a...", "stand alone"),
        ("b#", "before the name"),
        ("##b", "twice"),
        ("*3", "plain name"),
        ("_a+b", "plain name"),
        ("#_", "anonymous and broadcast"),
        ("-1", "cannot have the size -1"),
        ("(h+1", "not a name, a number or an expression"),
        ("{self.dim", "not a name, a number or an expression"),
        ("{}", "not a name, a number or an expression"),
        ("self.dim", "goes in braces"),
        ("x.shape[0]", "goes in braces"),
        ("input.size(0)", "goes in braces"),
        ("n[0]", "goes in braces"),
        ("{cfg}.dim", "goes in braces"),
        ("math.ceil(n/2)", "goes in braces"),
        ("ceil(n/2)", "calls ceil, which is none of Python's built-in functions"),
        ("2(n+1)", "calls 2"),
        ("open(a)", "gives no number"),
        ("(a,b)", "gives no number"),
        ("[n]", "gives no number"),
        ("a@b", "gives no number"),
        ("sum(a,b)", "not on a tuple"),
        ("min(a)", "not on a tuple"),
        ("pow(a)", "wrong number of arguments"),
        ("1+" * 500 + "1", "longer than"),
    ],
)
def test_malformed_text_names_the_cause(text, cause):
    with pytest.raises(PatternError, match=re.escape(cause)):
        parse_axes(text)


def test_one_size_may_have_spaces():
    assert parse_size(" (H + 1) // 2 ").names == {"H"}
    assert [parse_size(text) for text in ("_B", "_", "*Batch", "3")] == [
        Named("_B"),
        AnySize(),
        Variadic("Batch"),
        Fixed(3),
    ]
    for text in ("b c", ""):
        with pytest.raises(PatternError):
            parse_size(text)


def test_kinds_differ():
    assert Named("a") != Variadic("a")
    assert len({Named("a"), Named("a"), Named("a", True), Computed("a")}) == 3


@pytest.mark.parametrize(
    "text", ["(h+1)//2", "-h%5+w**2", "min(h,w,9)*max(h,2)", "abs(h-w)", "int(w*0.29)", "2*w/2", "round(w/3)"]
)
def test_arithmetic_is_pythons(text):
    sizes = {"h": 7, "w": 100}
    assert Computed(text).evaluate(sizes.get, None) == eval(text, dict(sizes))


def test_symbolic_arithmetic():
    h = name("h")
    assert Computed("2*{self.k}*h/2").evaluate({"h": h}.get, {"self.k": 3}.get) == 3 * h
    assert not is_known(Computed("int(h*0.5)").evaluate({"h": h}.get, None))


@pytest.mark.parametrize(("text", "cause"), [("h//0", "zero"), ("h/2", "3.5"), ("9**9**9", "too large")])
def test_arithmetic_without_a_whole_result(text, cause):
    with pytest.raises(PatternError, match=cause):
        Computed(text).evaluate({"h": 7}.get, None)


@pytest.mark.parametrize(
    ("text", "names"),
    [("n//2+(n%2>0)", {"n"}), ("pow(a,b)", {"a", "b"}), ("sum((k)for(k)in(a,{b}))", {"a"}), ("d{i}", set())],
)
def test_what_is_more_than_arithmetic_is_an_unknown_size(text, names):
    assert Computed(text).names == names
    assert not is_known(Computed(text).evaluate(lambda _: 3, lambda _: 2))


def test_rename_is_simultaneous_and_leaves_braces_and_functions():
    renamed = Computed("min(H, W) * {H} + HW").rename({"H": "W + 1", "W": "H", "min": "x"})
    assert renamed.text == "min((W + 1), H) * {H} + HW"


def test_pattern_text():
    assert f"{Pattern(parse_axes('*#b 3 h//2 _'), label='Float')}" == "Float[*#b, 3, h//2, _]"
    assert str(Pattern(())) == "Tensor[()]"


def test_dtype_classes_are_jaxtypings():
    for label, dtype in DTYPE_CLASSES.items():
        theirs = getattr(jaxtyping, label).dtypes
        known = ANY_DTYPE.names.intersection(theirs) if isinstance(theirs, tuple) else None
        assert dtype.names - {"complex32"} == (known or ANY_DTYPE.names) - {"complex32"}, label


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore:invalid decimal")
def test_random_text_parses_or_is_a_pattern_error():
    rng = random.Random(0)
    pieces = [*"ab_#*?=,(){}+-/%. 012", "...", "//", "**", "min(", "é", "\0", "self."]
    parsed = 0
    for _ in range(5000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 7)))
        try:
            axes = parse_axes(text)
            for axis in axes:
                if isinstance(axis, Computed) and axis.formula.is_arithmetic:
                    assert isinstance(axis.evaluate(lambda _: 3, lambda _: 2), int)
        except PatternError:
            continue
        parsed += 1
        assert len(axes) == len(text.split())
    assert parsed > 300


def match(*pairs, bindings=None, what="x"):
    bindings = bindings or Bindings()
    items = [(what, Pattern(parse_axes(text)), Tensor(shape)) for text, shape in pairs]
    match_all(Needs(), items, bindings)
    return bindings


def fits(*pairs, **options):
    try:
        match(*pairs, **options)
    except Violation:
        return False
    return True


def test_matching_agrees_with_jaxtyping():
    rng = random.Random(1)
    words = ["a", "b", "#a", "#b", "2", "#3", "_", "a+b", "#a*2"]
    verdicts = []
    for _ in range(3000):
        pairs = [("a b", (rng.randint(1, 3), rng.randint(1, 3)))] if rng.random() < 0.5 else []
        usable = words if pairs else words[:7]
        for _ in range(rng.randint(1, 3)):
            axes = rng.choices(usable, k=rng.randint(0, 2))
            rank = len(axes)
            if rng.random() < 0.6:
                axes.insert(rng.randint(0, rank), rng.choice(["*v", "*#v", "..."]))
                rank += rng.randint(-1, 2)
            pairs.append((" ".join(axes), tuple(rng.choices((1, 1, 2, 3), k=rank))))
        with jaxtyping.jaxtyped("context"):
            theirs = all(
                isinstance(numpy.empty(shape), jaxtyping.Shaped[numpy.ndarray, text]) for text, shape in pairs
            )
        assert fits(*pairs) == theirs, pairs
        verdicts.append(theirs)
    assert 0.2 < sum(verdicts) / len(verdicts) < 0.8


def test_faults_follow_the_functions_name():
    with pytest.raises(Violation, match=re.escape("takes x: Tensor[B, 1, 28], but gets Tensor[4, 28]")):
        match(("B 1 28", (4, 28)))
    with pytest.raises(Violation, match=re.escape("returns Tensor[7, 4], not Tensor[h, h//2]")) as caught:
        match(("h h//2", (7, 4)), what="the result")
    assert caught.value.fault.sizes == (3, 4)
    assert caught.value.fault.notes[0] == "h//2 = 3"


def test_dtype_and_library():
    pattern = Pattern((Variadic(None),), FLOATING, label="Float")
    with pytest.raises(Violation) as caught:
        match_all(Needs(), [("x", pattern, Tensor((2,), INT64))], Bindings())
    assert caught.value.fault.code == "shape-dtype"
    with pytest.raises(Violation, match="gets ndarray"):
        match_all(Needs(), [("x", pattern, Tensor((2,), FLOAT32, library="numpy"))], Bindings())
    match_all(Needs(), [("x", pattern, unknown_tensor("numpy"))], Bindings())


def test_an_expression_waits_for_its_names():
    assert fits(("n+1", (4,)), ("n", (3,)))
    assert fits(("n", (3,)), bindings=match(("2*n", (6,))))
    assert not fits(("n", (4,)), bindings=match(("2*n", (6,))))


def test_an_unknown_binding_gives_way():
    assert match(("n", (unknown_size(),)), ("n", (3,))).sizes == {"n": 3}
    assert match(("*b", (Axes(),)), ("*b", (2, 3))).axes == {"b": (2, 3)}


def test_values_with_an_open_run():
    assert match(("b c d", (Axes(), 5))).sizes["d"] == 5
    assert fits(("2 ... 3", (Axes(),)))
    assert not fits(("b 3", (Axes(), 4)))
    assert not fits(("b", (2, Axes(), 4)))
    run = Axes()
    assert match(("*b d", (run, 2, 5))).axes == {"b": (run, 2)}


def test_a_result_is_held_to_the_signatures_run():
    bindings = Bindings()
    batch, d = instantiate(Pattern(parse_axes("*batch d")), bindings, name, lambda n: (Axes(n),)).shape

    def returns(*shape):
        return fits(("*batch d", shape), bindings=bindings.copy(), what="the result")

    assert returns(batch, d)
    assert returns(Axes(), d)
    assert returns(unknown_size(), d)
    assert not returns(batch)
    assert not returns(batch, 1, d)
    assert not returns(d, batch)
    assert not returns(batch.numel, d)
    assert not returns(d)


def test_instantiate_shares_names():
    bindings = Bindings(lambda text: 4)
    tensor = instantiate(Pattern(parse_axes("h//2 #h {k} 3 _"), FLOATING), bindings, name, None)
    h = bindings.sizes["h"]
    assert tensor.shape[:4] == (h // 2, h, 4, 3)
    assert not is_known(tensor.shape[4])
    assert tensor.dtype == FLOATING
