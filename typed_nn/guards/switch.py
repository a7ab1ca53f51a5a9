"""Whether guards run, here and now."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from torch.compiler import is_dynamo_compiling


def _read_environment() -> bool:
    setting = os.environ.get("TYPED_NN_GUARDS") or "1"
    if setting not in ("0", "1"):
        raise ValueError(f"TYPED_NN_GUARDS must be 0 or 1, not {setting!r}")
    return setting == "1"


AVAILABLE = _read_environment()
_enabled = ContextVar("typed_nn_guards", default=AVAILABLE)


def resting() -> bool:
    """True where guards do nothing. Dynamo cannot trace a context variable, so it is asked first."""
    return is_dynamo_compiling() or not _enabled.get()


@contextmanager
def guards(enabled: bool) -> Iterator[None]:
    """Turn the guards on or off for this thread or task. `TYPED_NN_GUARDS=0` keeps them off regardless."""
    if is_dynamo_compiling():
        yield
        return
    token = _enabled.set(AVAILABLE and enabled)
    try:
        yield
    finally:
        _enabled.reset(token)
