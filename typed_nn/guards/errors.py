"""What a guard raises."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typed_nn.rules.needs import Fault


class ShapeError(TypeError, RuntimeError):
    """A value has the wrong shape, dtype or sizes.

    Type checkers raise TypeError for this and torch raises RuntimeError, so handlers of either catch it.
    """

    __module__ = "typed_nn"


def shape_error(subject: str, fault: Fault) -> ShapeError:
    """The fault as the checker words it: one line, then each note once."""
    notes = dict.fromkeys(fault.notes)
    return ShapeError("\n  note: ".join((f"{subject} {fault.text}", *notes)))
