"""Follows a module's statements, each as an entry point of its own."""

from __future__ import annotations

import ast
import os
from collections.abc import Callable, Iterable

from typed_nn.checker.evaluator.calls import havoc
from typed_nn.checker.library.outside.asking import FirstPass
from typed_nn.checker.limits import Policy
from typed_nn.checker.report import Failure, Span
from typed_nn.checker.source.excerpts import span_of
from typed_nn.checker.source.parsing import SourceError, line_count
from typed_nn.checker.state.budget import FileBudget, OutOfSteps
from typed_nn.checker.state.process import Refused
from typed_nn.checker.state.recorder import Recorder
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Module


class TopLevel:
    def __init__(self, run: Run, recorder: Recorder, budget: FileBudget, policy: Policy) -> None:
        self.run = run
        self.recorder = recorder
        self.budget = budget
        self.policy = policy

    def confined(self, node: ast.AST, check: Callable[[], object]) -> bool:
        """Whatever goes wrong in one entry point, the others are checked. True if it came to its end."""
        module = self.run.stack[0].module
        span = span_of(module.path, node)
        try:
            with self.budget.entry_point(self.run.budget, self.policy, line_count(node)):
                check()
            return True
        except (OutOfSteps, RecursionError):
            if module is self.recorder.module and not (
                module.needs_run and self.run.state(FirstPass).is_under_way
            ):
                self.recorder.tally.unfinished.append(node)
        except SourceError as error:
            self.recorder.failures.append(Failure(span, str(error)))
        except Refused:
            raise
        except Exception as error:
            self.recorder.failures.append(internal_error(span, error))
        return False

    def follow(self, statement: ast.stmt, action: Callable[[], object]) -> None:
        """Carry out a statement by an action. If that is given up, what it may change is unknown."""
        run, path = self.run, self.run.path.condition
        if not self.confined(statement, action):
            run.path.condition, run.path.exits = path, []
            run.budget.lift()
            havoc.statement(run, statement)


def is_main_block(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
            return True
    return False


def with_imports(modules: Iterable[Module]) -> list[Module]:
    """The modules, and those that they import at any remove."""
    found = list(dict.fromkeys(modules))
    seen = set(found)
    for module in found:
        found += [other for other in module.imported if other not in seen]
        seen.update(module.imported)
    return found


def internal_error(span: Span, error: Exception) -> Failure:
    if os.environ.get("TYPED_NN_TRACEBACK"):
        raise error
    return Failure(span, _describe(error), internal=True)


def _describe(error: Exception) -> str:
    traceback = error.__traceback__
    while traceback and traceback.tb_next:
        traceback = traceback.tb_next
    where = (
        f" at {os.path.basename(traceback.tb_frame.f_code.co_filename)}:{traceback.tb_lineno}"
        if traceback
        else ""
    )
    return f"{type(error).__name__}: {error}{where}"
