"""What became of each operation in the user's files, over all the runs of one file's check."""

from __future__ import annotations

import ast
from typing import NamedTuple

from typed_nn.checker.values.objects import Class, Function
from typed_nn.rules.reasons import Reason


class Loss(NamedTuple):
    """Why an operation was not checked. It `is_sure` to be on tensors, or else only its syntax can tell.

    `entry` is what was being checked without a caller, and `script` the run or model that was under way.
    """

    reason: Reason
    is_sure: bool = True
    entry: Class | Function | None = None
    script: str = ""
    flags: str = ""  # What the path takes the caller's settings to be.


class Tally:
    """An operation is checked if any run checked it. Otherwise the latest run says why not."""

    def __init__(self) -> None:
        self.checked: dict[ast.AST, str] = {}  # With the path of its file, as in `lost`.
        self.lost: dict[ast.AST, tuple[str, Loss]] = {}
        self.plain: set[ast.AST] = set()  # In the checked file, and seen to be no operation on tensors.
        self.unfinished: list[ast.AST] = []  # Entry points that were given up.
        self.lapses: dict[
            object, Reason
        ] = {}  # By frame and node: operations under way, whose rule fell short.
        self.roots: dict[object, Reason] = {}  # For reasons that follow from others, or lack a place.
        self.options: dict[str, dict[str, None]] = {}  # For a script, those that its run had to give.

    @property
    def shows_tensors(self) -> bool:
        return bool(self.checked or self.unfinished) or any(loss.is_sure for _, loss in self.lost.values())
