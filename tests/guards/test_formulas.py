"""Formulas that are more than arithmetic get the verdict that jaxtyping gives."""

import pytest
import torch
from jaxtyping import Float, jaxtyped

from typed_nn import ShapeError, Tensor, assert_shape, checked, sample

VECTOR = Float[torch.Tensor, "n"]
FORMULAS = [
    *("n//2+(n%2>0)", "pow(n,2)", "n>>1", "n&6|1", "-~n", "(n==3)+(n==4)", "n*True", "#n^1"),
    *("(n)if(n>3)else(1)", "(n-3)or(7)", "(1,2)[n>3]", "divmod(n,2)[0]", "len(range(0,n,2))", "round(n,-1)"),
    *("sum((n,2))", "min([n,4])", "n.bit_length()", "int.bit_length(n)", "float(n)", "sum(map(abs,(n,-1)))"),
    *("sum((k)for(k)in(range(n)))", "(lambda:n)()", "({{3:1,4:2}})[n]", "pow(n,{k})", "{k!r}", "{k*1.4:.0f}"),
    *("1{k}", "{k}.0", "{name}", "{name}+1", "n{sign}1", "{sizes}[n-3]", "sum({sizes})", "len({sizes})"),
]


def accepted(function, n):
    lengths = []
    for length in range(18):
        try:
            function(torch.ones(n), length)
        except TypeError:
            continue
        lengths.append(length)
    return lengths


def vector_of(formula):
    def vector(x: VECTOR, length, k=2, name="n", sign="+", sizes=(5, 6)) -> Float[torch.Tensor, formula]:
        return torch.ones(length)

    return vector


def judged_by_jaxtyping(formula):
    @jaxtyped(typechecker=None)
    def vector(x, length, k=2, name="n", sign="+", sizes=(5, 6)):
        if not (isinstance(x, VECTOR) and isinstance(torch.ones(length), Float[torch.Tensor, formula])):
            raise TypeError

    return vector


@pytest.mark.parametrize("formula", FORMULAS)
def test_the_verdict_is_jaxtypings(formula):
    ours, theirs = checked(vector_of(formula)), judged_by_jaxtyping(formula)
    for n in (3, 4):
        assert accepted(ours, n) == accepted(theirs, n) != []


def test_a_formula_that_fails_names_the_cause():
    with pytest.raises(ShapeError, match="gives no number: IndexError"):
        checked(vector_of("(1,2)[n]"))(torch.ones(3), 1)


def test_an_arguments_text_can_call_nothing():
    with pytest.raises(ShapeError, match="gives no number"):
        checked(vector_of("{name}"))(torch.ones(3), 3, name="len('abc')")


def test_assert_shape_and_sample_work_them_out_too():
    assert sample(Tensor["pow(2, 3)"]).shape == (8,)
    assert_shape(torch.ones(3, 9), "n pow(n,2)")
    with pytest.raises(ShapeError, match=r"pow\(n,2\) = 9"):
        assert_shape(torch.ones(3, 8), "n pow(n,2)")
