"""The prover is never wrong: its answers to random questions are held to z3 and to plain arithmetic."""

import random
from collections import Counter
from functools import reduce
from itertools import product

import pytest
import z3

from tests.shapes.random_claims import (
    SHARED,
    SYMBOLS,
    interpret,
    ours,
    pythons,
    random_point,
    random_problem,
    random_size,
)
from typed_nn.shapes.claims import Cond, substitute_claim
from typed_nn.shapes.facts import Facts
from typed_nn.shapes.sizes import substitute
from typed_nn.shapes.witnesses import counterexample

Z3_STEPS = 100_000
GRID = [
    dict(zip(SYMBOLS, values, strict=True)) for values in product(range(6), range(5), range(-2, 4), range(3))
]


def z3_finds(facts, claim, truth):
    """Whether some sizes satisfy the facts and give the claim this truth; None if z3 gives up."""
    solver = z3.Solver()
    solver.set("rlimit", Z3_STEPS)

    def floor_divide(left, right):
        left, right = left + z3.IntVal(0), right + z3.IntVal(0)
        solver.add(right != 0)
        return z3.If(right > 0, left / right, -left / -right)

    meanings = SHARED | {
        "//": floor_divide,
        "%": lambda left, right: left - right * floor_divide(left, right),
        "min": lambda left, right: z3.If(left < right, left, right),
        "max": lambda left, right: z3.If(left > right, left, right),
        "==": lambda left, right: left == right,
        "!=": lambda left, right: left != right,
        "and": z3.And,
        "or": z3.Or,
    }
    variables = {name: z3.Int(name) for name in SYMBOLS}
    solver.add([variables[name] >= 0 for name, symbol in SYMBOLS.items() if symbol.axis])
    solver.add([interpret(fact, variables, meanings) for fact in facts])
    solver.add(interpret(claim, variables, meanings) == truth)
    return {"sat": True, "unsat": False}.get(str(solver.check()))


def assumed(trees):
    return reduce(Facts.assume, map(ours, trees), Facts())


def by_symbol(point):
    return {SYMBOLS[name]: value for name, value in point.items()}


def check_counterexample(problem, facts):
    witness = counterexample(facts, ours(problem.claim))
    if witness is None:
        return False
    claim = ours(problem.claim)
    assert not isinstance(claim, Cond) or all(witness[symbol] >= 1 for symbol in claim.symbols)
    # A symbol that cancelled out has no value, and a divisor that did may be zero.
    point = {name: witness.get(symbol, 1) for name, symbol in SYMBOLS.items()}
    assert pythons(problem.claim, point) is not True, (problem, witness)
    assert all(pythons(fact, point) is not False for fact in problem.facts), (problem, witness)
    assert substitute_claim(claim, witness) is False
    return True


def compare_with_z3(seeds):
    tally = Counter()
    for seed in seeds:
        rng = random.Random(seed)
        problem = random_problem(rng, random_point(rng))
        facts, claim = assumed(problem.facts), ours(problem.claim)
        assert not facts.contradictory, problem
        verdict = facts.decide(claim)
        broken = check_counterexample(problem, facts)
        tally["counterexamples"] += broken
        if verdict is not None:
            refuted = z3_finds(*problem, not verdict)
            assert not refuted, (seed, problem, verdict)
            tally["confirmed" if refuted is False else "beyond z3"] += 1
        elif z3_finds(*problem, True) is False or (not broken and z3_finds(*problem, False) is False):
            tally["missed"] += 1
    return tally


def compare_with_arithmetic(seeds):
    checked = 0
    for seed in seeds:
        rng = random.Random(seed)
        start = rng.choice(GRID)
        problem, size = random_problem(rng, start, powers=True), random_size(rng, 3, powers=True)
        if pythons(size, start) is None:
            continue
        facts = assumed(problem.facts)
        assert not facts.contradictory, (seed, problem)
        check_counterexample(problem, facts)
        verdict = facts.decide(ours(problem.claim))
        simpler, (low, high) = facts.simplify(ours(size)), facts.bounds(ours(size))
        for point in GRID:
            if not all(pythons(fact, point) for fact in problem.facts):
                continue
            checked += 1
            assert verdict is None or pythons(problem.claim, point) in (verdict, None), (seed, problem, point)
            if (value := pythons(size, point)) is not None:
                assert substitute(simpler, by_symbol(point)) == value, (seed, problem, size, point)
                assert low is None or low <= value, (seed, problem, size, point)
                assert high is None or value <= high, (seed, problem, size, point)
    return checked


@pytest.mark.parametrize("count", [400, pytest.param(10_000, marks=pytest.mark.sweep)])
def test_z3_agrees_with_every_verdict(count):
    tally = compare_with_z3(range(count))
    print(tally)
    assert tally["confirmed"] > count * 0.3
    assert tally["counterexamples"] > count * 0.4
    assert tally["missed"] < tally["confirmed"] * 0.1


@pytest.mark.parametrize("count", [500, pytest.param(15_000, marks=pytest.mark.sweep)])
def test_arithmetic_agrees_with_verdicts_bounds_and_simplified_sizes(count):
    assert compare_with_arithmetic(range(count)) > count * 10
