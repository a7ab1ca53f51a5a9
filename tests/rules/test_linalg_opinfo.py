"""Products, linalg, fft, windows and special functions against torch's OpInfo samples."""

from collections import Counter

import pytest
import torch

from tests.rules.calling import EXACT, REJECTED, WRONG
from tests.rules.opinfo import CAUGHT, outcomes

PRODUCTS = (
    "matmul|__rmatmul__|mm|bmm|mv|dot|vdot|inner|outer|kron|addmm|addmv|addr|baddbmm|addbmm|einsum|tensordot|"
    "cross|trace|cdist|cov|corrcoef"
)
# Left out, since their wrappers change the operands or the result: *_lowrank and lstsq.grad_oriented.
FACTORS = r"logdet|pinverse|matrix_exp|cholesky\w*|triangular_solve|lu\w*|svd|qr|geqrf|ormqr"
PATTERN = rf"^(?!.*grad_oriented)(linalg|fft|special|signal|i?stft|{PRODUCTS}|{FACTORS})\b"


def assert_agrees(results):
    assert [result.detail for result in results if result.verdict in (WRONG, REJECTED)] == []
    verdicts = Counter(result.verdict for result in results if result.form != "error")
    assert verdicts[EXACT] >= 0.98 * verdicts.total() > 0


def test_a_subset_of_the_samples():
    assert_agrees(list(outcomes(PATTERN, limit=4, errors=False)))


def test_error_inputs_about_shapes_are_caught():
    results = outcomes(r"^(dot|vdot|cross|trace|linalg\.(cross|lstsq)$|fft\.(?!.*shift))", dtypes=())
    verdicts = Counter(result.verdict for result in results)
    assert verdicts[CAUGHT] >= 0.8 * verdicts.total() > 0


@pytest.mark.sweep
@pytest.mark.parametrize("dtype", [torch.float32, torch.complex64, torch.int32], ids=str)
def test_all_samples(dtype):
    assert_agrees(list(outcomes(PATTERN, (dtype,))))
