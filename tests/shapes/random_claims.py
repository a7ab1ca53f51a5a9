"""Seeded random sizes and claims, as trees that can be read three ways: by us, by Python and by z3."""

import operator
from typing import NamedTuple

from typed_nn.shapes.claims import all_of, any_of, eq, ne
from typed_nn.shapes.sizes import Role, Symbol, maximum, minimum, power

SYMBOLS = {
    "h": Symbol("h", Role.NAME, axis=True),
    "w": Symbol("w", Role.NAME, axis=True),
    "p": Symbol("p", Role.CONSTRUCTOR, axis=False),
    "u": Symbol("u", Role.UNKNOWN, axis=True),
}

SHARED = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "<": operator.lt,
    "<=": operator.le,
}
OURS = SHARED | {"min": minimum, "max": maximum, "**": power, "==": eq, "!=": ne, "and": all_of, "or": any_of}
PYTHONS = SHARED | {
    "min": min,
    "max": max,
    "**": lambda base, exponent: base**exponent if exponent >= 0 else 1 // 0,
    "==": operator.eq,
    "!=": operator.ne,
    "and": operator.and_,
    "or": operator.or_,
}


class Problem(NamedTuple):
    facts: list
    claim: tuple


def interpret(tree, values, meanings):
    if isinstance(tree, tuple):
        name, left, right = tree
        return meanings[name](interpret(left, values, meanings), interpret(right, values, meanings))
    return values[tree] if isinstance(tree, str) else tree


def ours(tree):
    return interpret(tree, SYMBOLS, OURS)


def pythons(tree, point):
    """None where it divides by zero or takes a negative power."""
    try:
        return interpret(tree, point, PYTHONS)
    except ZeroDivisionError:
        return None


def random_point(rng, largest=12):
    return {name: rng.randint(0 if symbol.axis else -largest, largest) for name, symbol in SYMBOLS.items()}


def random_size(rng, depth, powers=False):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(["h", "h", "h", "w", "w", "p", "p", "u", rng.randint(-2, 6), rng.randint(0, 3)])
    if powers and rng.random() < 0.15:
        exponent = ("+", rng.choice(["h", "p"]), rng.randint(-2, 2))
        return "**", rng.choice([2, 2, 3, "w", "p"]), rng.choice([exponent, exponent, 2])
    name = rng.choice(["+", "+", "-", "-", "*", "*", "//", "//", "//", "%", "min", "max"])
    left = random_size(rng, depth - 1, powers)
    if name in ("*", "//", "%") and rng.random() < 0.6:
        return name, left, rng.choice([2, 2, 2, 3, 4, 6, 8, -2])
    return name, left, random_size(rng, rng.randrange(depth), powers)


def random_claim(rng, depth, powers=False):
    if rng.random() < 0.15:
        return rng.choice(["and", "or"]), random_claim(rng, 1, powers), random_claim(rng, depth, powers)
    left, right = random_size(rng, depth, powers), random_size(rng, rng.randint(0, depth), powers)
    return rng.choice(["==", "!=", "<", "<=", "<="]), left, right


def random_fact(rng, point, powers):
    """A claim that is true at the point, so that facts seldom contradict each other."""
    while True:
        size = random_size(rng, rng.randint(0, 1), powers)
        fact = rng.choice(
            [
                ("==", ("%", size, rng.choice([2, 3, 4, "p", "w"])), rng.choice([0, 0, 1])),
                ("<=", rng.randint(0, 3), size),
                ("==", size, random_size(rng, 1, powers)),
                random_claim(rng, rng.randint(1, 2), powers),
            ]
        )
        if pythons(fact, point):
            return fact


def near_consequence(rng, facts):
    """A fact with the same thing done to both sides: it often follows, and often just fails to."""
    name, left, right = rng.choice(facts)
    if name in ("and", "or"):
        return left
    operation = rng.choice(["+", "-", "*", "//", "%", "min", "max"])
    operand, nudge = random_size(rng, rng.randint(0, 1)), rng.choice([0, 0, 1, -1])
    name = rng.choice([name, name, "<=", "=="])
    return name, (operation, left, operand), ("+", (operation, right, operand), nudge)


def random_problem(rng, point, powers=False):
    facts = [random_fact(rng, point, powers) for _ in range(rng.randint(0, 4))]
    while True:
        if facts and rng.random() < 0.6:
            claim = near_consequence(rng, facts)
        else:
            claim = random_claim(rng, rng.randint(1, 3), powers)
        if pythons(claim, point) is not None:
            return Problem(facts, claim)
