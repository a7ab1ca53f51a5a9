"""The questions that the evaluator asks of libraries. The files of `library` register the answers.

    @hooks.class_created.register
    def _note_layer(run: Run, cls: Class) -> None:
        cls.is_layer = cls.extends_stub("Module")

A hook asks its functions in turn, and gives the first answer that is not None.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from typing import Generic, NamedTuple, ParamSpec, TypeVar

from typed_nn.checker.state.diagnostic_log import Candidate
from typed_nn.checker.state.flow import Test
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Class, Instance, Keywords, Value
from typed_nn.checker.values.operators import Operator
from typed_nn.rules.needs import Fault
from typed_nn.rules.reasons import Reason
from typed_nn.rules.values import Tensor, Unknown

Asked = ParamSpec("Asked")
Answer = TypeVar("Answer")


class Hook(Generic[Asked, Answer]):
    def __init__(self) -> None:
        self._functions: list[Callable[Asked, Answer | None]] = []

    def register(self, function: Callable[Asked, Answer | None]) -> Callable[Asked, Answer | None]:
        self._functions.append(function)
        return function

    def __call__(self, *args: Asked.args, **kwargs: Asked.kwargs) -> Answer | None:
        for function in self._functions:
            if (answer := function(*args, **kwargs)) is not None:
                return answer
        return None


class ListHook(Hook[Asked, list[Answer]]):
    def gather(self, *args: Asked.args, **kwargs: Asked.kwargs) -> list[Answer]:
        """What all its functions give."""
        return [item for function in self._functions for item in function(*args, **kwargs) or ()]


class Application(NamedTuple):
    """A call of an operator. `arguments` are as its `rule` got them; the other two as the code gave them."""

    name: str
    rule: Callable[..., object]
    arguments: Mapping[str, object]
    given: Sequence[object]
    keywords: Mapping[str, object]


# A base that a class is taken to have, given those that are known, where another one is not followed.
implied_base: Hook[[Run, Class, Sequence[Class]], Class] = Hook()
# The class has its bases. Its flags may be set.
class_created: Hook[[Run, Class], None] = Hook()
# `type(value)`, `isinstance(value, cls)` and `issubclass(cls, base)`, where bases alone do not tell.
class_of_tensor: Hook[[Run, Tensor], Value] = Hook()
is_instance: Hook[[Run, Value, Class], Test] = Hook()
is_subclass: Hook[[Run, Class | type, Value], Test] = Hook()

# What is stored when the user's code assigns to an attribute that the instance has already.
attribute_replaced: Hook[[Run, Instance, str, Value], Value] = Hook()
# A method of an unknown, about to be called, whose name alone says what it is.
method_of_unknown: Hook[[Run, Unknown, str], Value] = Hook()

# An attribute or an item of an unknown is read, which may say what the unknown is.
attribute_of_unknown: Hook[[Run, Unknown, str], None] = Hook()
unknown_indexed: Hook[[Run, Unknown, Value], None] = Hook()
# Code that is not followed is called with these arguments, which are about to be havocked.
unfollowed_call: Hook[[Run, Sequence[Value], Reason], None] = Hook()
# A library's function that has no rule is called, by this dotted name.
external_call: Hook[[Run, str, Sequence[Value], Keywords], None] = Hook()
# A rule has given this result, which nothing has seen yet. It may raise Violation.
operator_applied: Hook[[Run, Application, object], None] = Hook()
# The operand that such a result is, where the operator gives back the very same object.
operand_returned: Hook[[Application, Tensor], Tensor] = Hook()
# A slip that explains why no signature of an operator suits the arguments.
operator_refused: Hook[[Operator, Sequence[Value]], Fault] = Hook()
# Whether a call with an unknown result is an operation that the coverage counts. It gets callee and operands.
acts_on_tensors: Hook[[Run, ast.Call, Value, Sequence[Value]], bool] = Hook()
# The body of an annotated function, which is the current frame's, had a fault for these arguments.
annotated_call_failed: Hook[[Run], None] = Hook()

# A `with` block begins. What this sets of the judge's `modes` lasts until its end.
manager_entered: Hook[[Run, Value], None] = Hook()
# Whether a manager that is not followed may swallow the block's exception.
manager_swallows: Hook[[Run, ast.stmt, ast.expr, Value], bool] = Hook()

# The type that `owner[args]` spells. It may raise PatternError.
type_subscripted: Hook[[Value, tuple[Value, ...]], Value] = Hook()
# An object was made from its annotation. A caller's own may be in another state than a new one.
input_built: Hook[[Run, Value], None] = Hook()
# Those arguments of a call that can only be integers. It gets the callee, or None if that is not known.
integer_arguments: Hook[[ast.Call, Value], list[ast.expr]] = Hook()
# The findings that had to wait for the end of the entry point.
late_findings: ListHook[[Run], Candidate] = ListHook()
