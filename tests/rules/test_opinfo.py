"""The rules agree with torch's OpInfo samples: on a seeded subset here, and on all of them in the sweep."""

from collections import Counter

import pytest
import torch

from tests.rules.calling import EXACT, REJECTED, WRONG
from tests.rules.opinfo import CAUGHT, outcomes

# Layers and linear algebra have subsets of their own, and some of their samples are slow to make.
TENSOR_OPERATORS = r"^(?!nn\.|linalg|fft|special|signal|max_pool|.*svd|pca|cdist|ormqr|_segment|l..space\.t)"
OTHER_DTYPES = (
    torch.bool,
    torch.uint8,
    torch.int32,
    torch.int64,
    torch.bfloat16,
    torch.float64,
    torch.complex64,
)


def tally(results):
    results = list(results)
    faults = [result.detail for result in results if result.verdict in (WRONG, REJECTED)]
    assert not faults, "\n".join(faults[:20])
    return Counter((result.form, result.verdict) for result in results)


def share(counts, form, verdict):
    return counts[form, verdict] / sum(count for (each, _), count in counts.items() if each == form)


def test_a_subset_of_the_samples():
    counts = tally(outcomes(TENSOR_OPERATORS, limit=4, partly=1))
    for form in ("function", "method", "in place", "symbolic"):
        assert share(counts, form, EXACT) >= 0.85, form
    assert share(counts, "error", CAUGHT) >= 0.45


def test_a_subset_of_the_integer_samples():
    counts = tally(outcomes(TENSOR_OPERATORS, (torch.int32,), limit=2, errors=False))
    assert share(counts, "function", EXACT) >= 0.85


@pytest.mark.sweep
def test_every_float32_sample():
    assert share(tally(outcomes()), "function", EXACT) >= 0.85


@pytest.mark.sweep
@pytest.mark.parametrize("dtype", OTHER_DTYPES, ids=str)
def test_other_dtypes(dtype):
    assert share(tally(outcomes(dtypes=(dtype,), limit=12, errors=False)), "function", EXACT) >= 0.85


@pytest.mark.sweep
def test_samples_seen_in_part():
    counts = tally(outcomes(TENSOR_OPERATORS, limit=30, errors=False, partly=5))
    assert share(counts, "symbolic", EXACT) >= 0.85
