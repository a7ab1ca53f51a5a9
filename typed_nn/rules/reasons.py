"""Why a value is unknown."""

from __future__ import annotations

import ast
from enum import Enum, auto
from typing import NamedTuple


class Cause(Enum):
    ARGUMENT = auto()  # A caller chooses it, and no annotation says what it is.
    OPTION = auto()  # It comes from the command line, and no run gives it.
    NO_RULE = auto()  # It comes from a library's function that has no stub, body or rule.
    NOT_FOLLOWED = auto()  # It comes from a part of Python that the checker does not model.
    UNRESOLVED = auto()  # A name, an attribute or an import was not found.
    RUN_TIME = auto()  # It depends on what only a real run knows, such as a tensor's elements.
    DATA = auto()  # It is a size that a tensor's elements decide.
    JOIN = auto()  # It differs between the paths that meet, or between the passes of a loop.
    HAVOC = auto()  # Code that was not followed may have changed it.
    LIMIT = auto()  # A budget or a size limit was reached.
    RAISES = auto()  # The operation that should give it fails, for a reason other than a shape.
    REPORTED = auto()  # The operation that should give it has a finding.
    # These are of operations alone, whose shapes may be known.
    CAUGHT = auto()  # The program would catch its error.
    UNREACHED = auto()  # No run came to it.


class Reason(NamedTuple):
    """Code goes by the `cause`; the `text` is for people. `path` and `node` are where the value was lost.

    Rules and joins know no place, so the evaluator adds it. `subject` is the full name of what has no rule.
    """

    cause: Cause
    text: str
    path: str = ""
    node: ast.AST | None = None
    subject: str = ""


NO_REASON = Reason(Cause.NOT_FOLLOWED, "")
