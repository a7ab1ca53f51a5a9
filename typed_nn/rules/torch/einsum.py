"""Einstein summation, in the spellings of torch, numpy and einops."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_letters, ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from typed_nn.rules.broadcasting import broadcast_shapes
from typed_nn.rules.labelling import line_up
from typed_nn.rules.needs import Fault, Needs, Undecided, Violation, Why
from typed_nn.rules.promotion import common_device, same_dtype, to_accumulated
from typed_nn.rules.values import Tensor, Unknown, unknown_tensor
from typed_nn.rules.wording import count_axes, list_shapes
from typed_nn.shapes.axes import Shape, show_shape, show_size
from typed_nn.shapes.dtypes import ANY_DTYPE, FLOATING, DType
from typed_nn.shapes.sizes import Dim, is_known

ELLIPSIS = "..."
_SUBLIST_LABELS = ascii_uppercase + ascii_lowercase

Term = tuple[str, ...]


class Equation(NamedTuple):
    text: str
    inputs: tuple[Term, ...]
    output: Term


def malformed(text: str, cause: str) -> Violation:
    return Violation(Fault(f'cannot use "{text}": {cause}'))


def checked_equation(text: str, inputs: Sequence[Term], output: Term | None) -> Equation:
    """With no `output`, the labels that occur once are kept, in alphabetical order."""
    counts = Counter(label for term in inputs for label in term if label != ELLIPSIS)
    if output is None:
        output = (ELLIPSIS, *sorted(label for label, count in counts.items() if count == 1))
    if any(term.count(ELLIPSIS) > 1 for term in inputs):
        raise malformed(text, "an operand has two ellipses")
    for label in output:
        if output.count(label) > 1:
            raise malformed(text, f"the result has {label} twice")
        if label != ELLIPSIS and label not in counts:
            raise malformed(text, f"the result has {label}, which no operand has")
    return Equation(text, tuple(inputs), output)


@lru_cache(maxsize=1024)
def parse_equation(text: str) -> Equation:
    def term(letters: str) -> Term:
        labels = letters.replace(ELLIPSIS, "\0").replace(" ", "")
        for label in labels:
            if label != "\0" and label not in ascii_letters:
                raise malformed(text, f"{label!r} is not a letter")
        return tuple(ELLIPSIS if label == "\0" else label for label in labels)

    inputs, arrow, output = text.partition("->")
    return checked_equation(text, [term(part) for part in inputs.split(",")], term(output) if arrow else None)


def read_arguments(arguments: Sequence[object]) -> tuple[Equation, list[Tensor]]:
    """From `"ij,jk", a, b`, from `"ij,jk", [a, b]` or from `a, [0, 1], b, [1, 2]`."""
    if len(arguments) < 2:
        raise Undecided("the operands are not known")
    first, *operands = arguments
    if isinstance(first, str):
        if len(operands) == 1 and isinstance(operands[0], (list, tuple)):
            operands = list(operands[0])
        equation = parse_equation(first)
        if len(operands) == 1 and isinstance(operands[0], Unknown):
            operands *= len(equation.inputs)  # It may be a list of them all.
        return equation, [as_operand(operand) for operand in operands]
    terms = [_sublist(labels) for labels in arguments[1::2]]
    output = _sublist(arguments[-1]) if len(arguments) % 2 else None
    text = ",".join(map("".join, terms)) + ("" if output is None else "->" + "".join(output))
    return checked_equation(text, terms, output), [as_operand(operand) for operand in arguments[:-1:2]]


def as_operand(value: object) -> Tensor:
    if isinstance(value, Unknown):
        return unknown_tensor()
    if not isinstance(value, Tensor):
        raise Undecided("an operand is not known to be a tensor")
    return value


def _sublist(labels: object) -> Term:
    if not isinstance(labels, (list, tuple)) or not all(
        label is Ellipsis or (isinstance(label, int) and 0 <= label < len(_SUBLIST_LABELS))
        for label in labels
    ):
        raise Undecided("the equation is not known")
    return tuple(ELLIPSIS if label is Ellipsis else _SUBLIST_LABELS[label] for label in labels)


def _clash(equation: Equation, label: str, left: Dim, first: Tensor, right: Dim, second: Tensor) -> Why:
    return lambda: Fault(
        f'"{equation.text}" has {label} = {show_size(left)} in {first}, '
        f"but {label} = {show_size(right)} in {second}",
        (left, right),
    )


def _label_sizes(
    needs: Needs, equation: Equation, term: Term, operand: Tensor
) -> tuple[dict[str, Dim], Shape]:
    labels = [label for label in term if label != ELLIPSIS]
    lined_up = line_up(operand.shape, len(labels), term.index(ELLIPSIS) if ELLIPSIS in term else None)
    if lined_up is None:
        rank = "at least " * (ELLIPSIS in term) + count_axes(len(labels))
        raise Violation(Fault(f'"{equation.text}" takes {rank} for "{" ".join(term)}", but gets {operand}'))
    sizes: dict[str, Dim] = {}
    for label, size in zip(labels, lined_up.sizes, strict=True):
        if label in sizes:  # A diagonal, which does not broadcast.
            size = needs.equal(
                size, sizes[label], _clash(equation, label, sizes[label], operand, size, operand)
            )
        sizes[label] = size
    return sizes, lined_up.ellipsis


class Summation(NamedTuple):
    """`contracts` says that two operands share a summed axis, so that a matrix kernel runs."""

    shape: Shape
    contracts: bool


def summation(needs: Needs, equation: Equation, operands: Sequence[Tensor]) -> Summation:
    if len(operands) != len(equation.inputs):
        wanted = len(equation.inputs)
        raise Violation(
            Fault(f'"{equation.text}" takes {wanted} operand{"s" * (wanted > 1)}, not {len(operands)}')
        )
    sizes: dict[str, Dim] = {}
    owners: dict[str, Tensor] = {}
    ellipses: list[Shape] = []
    contracts = False
    for term, operand in zip(equation.inputs, operands, strict=True):
        own, ellipsis = _label_sizes(needs, equation, term, operand)
        ellipses.append(ellipsis)
        for label, size in own.items():
            if label not in sizes or sizes[label] == 1:
                sizes[label], owners[label] = size, operand
                continue
            contracts |= label not in equation.output and size != 1 and is_known(size * sizes[label])
            why = _clash(equation, label, sizes[label], owners[label], size, operand)
            sizes[label] = needs.broadcast(sizes[label], size, why)

    def unlike_ellipses() -> Fault:
        runs = " and ".join(show_shape(ellipsis) for ellipsis in ellipses if ellipsis)
        return Fault(f'"{equation.text}" cannot broadcast the ... axes {runs} of {list_shapes(operands)}')

    batch = broadcast_shapes(needs, ellipses, unlike_ellipses)
    shape = tuple(
        size for label in equation.output for size in (batch if label == ELLIPSIS else (sizes[label],))
    )
    return Summation(shape, contracts)


def evaluate(needs: Needs, equation: Equation, operands: Sequence[Tensor]) -> Tensor:
    shape, contracts = summation(needs, equation, operands)
    if contracts and len(operands) == 2:
        dtype = same_dtype(needs, *operands)
    else:
        dtype = _mixed_dtype(needs, [operand.dtype for operand in operands])
    if not dtype.must_be(FLOATING):
        dtype = dtype.union(to_accumulated(dtype))  # An axis of one operand alone is summed first, in int64.
    return Tensor(shape, dtype, common_device(needs, *operands))


def _mixed_dtype(needs: Needs, dtypes: Sequence[DType]) -> DType:
    """Whether unlike operands are promoted or refused depends on the order that torch picks."""
    if len(set(dtypes)) == 1 and not needs.autocast:
        return dtypes[0]
    return FLOATING if all(dtype.must_be(FLOATING) for dtype in dtypes) else ANY_DTYPE


def einsum(needs: Needs, arguments: Sequence[object]) -> Tensor:
    return evaluate(needs, *read_arguments(arguments))
