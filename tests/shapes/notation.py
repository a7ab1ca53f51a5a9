"""Sizes and claims written as Python text, over a fixed cast of symbols."""

from functools import reduce

from typed_nn.shapes.claims import all_of, any_of, eq, ne
from typed_nn.shapes.facts import Facts
from typed_nn.shapes.sizes import Role, Symbol, ceil_div, maximum, minimum

AXES = "B T C H W b c d h w n t x y d_model"
INTS = "heads head_size groups channels ctx p r s k dil i j"

SYMBOLS = {
    **{name: Symbol(name, Role.NAME, axis=True) for name in AXES.split()},
    **{name: Symbol(name, Role.CONSTRUCTOR, axis=False) for name in INTS.split()},
    **{name: Symbol(name, Role.UNKNOWN, axis=True) for name in ("u", "v")},
}
FUNCTIONS = {
    "min": minimum,
    "max": maximum,
    "ceil_div": ceil_div,
    "eq": eq,
    "ne": ne,
    "all_of": all_of,
    "any_of": any_of,
}


def read(text, values=SYMBOLS):
    """With ints for `values`, this is plain integer arithmetic."""
    for operator, function in ((" == ", eq), (" != ", ne)):
        if operator in text:
            return function(*(read(side, values) for side in text.split(operator)))
    return eval(text, FUNCTIONS | values)


def read_all(text, values=SYMBOLS):
    return [read(part.strip(), values) for part in text.split(";") if part]


def given(text):
    return reduce(Facts.assume, read_all(text), Facts())
