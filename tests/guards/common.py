"""Type variables and checks that the guards' tests share."""

import re
from typing import TypeVar, TypeVarTuple

import pytest

from typed_nn import ShapeError

B = TypeVar("B", bound=int)
D = TypeVar("D", bound=int)
H = TypeVar("H", bound=int)
In = TypeVar("In", bound=int)
Out = TypeVar("Out", bound=int)
Batch = TypeVarTuple("Batch")
T = TypeVar("T")


def rejected(text=""):
    return pytest.raises(ShapeError, match=re.escape(text) or None)
