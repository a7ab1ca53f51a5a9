"""How a call's arguments meet a signature's parameters.

The user's functions, the stubs' operators and the checker's own natives are all bound here, by Python's
rules. What a missing argument becomes is up to each of them.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Container, Mapping, Sequence
from typing import TypeVar

Argument = TypeVar("Argument")
Keyword = TypeVar("Keyword")

_TAKES_MORE_ARGUMENTS, _TAKES_MORE_KEYWORDS = 0x04, 0x08  # Flags of a code object.


class Parameters:
    """`names` are the positional parameters, then the keyword-only ones."""

    __slots__ = ("by_keyword", "kwarg", "names", "positional", "required", "vararg")

    def __init__(
        self,
        positional: Sequence[str],
        keyword_only: Sequence[str],
        optional: Container[str],
        *,
        positional_only: int = 0,
        vararg: str | None = None,
        kwarg: str | None = None,
    ) -> None:
        self.positional = positional
        self.names = (*positional, *keyword_only)
        self.by_keyword = frozenset(self.names[positional_only:])
        self.required = [name for name in self.names if name not in optional]
        self.vararg = vararg
        self.kwarg = kwarg

    @classmethod
    def of_definition(cls, spec: ast.arguments) -> Parameters:
        return cls(
            [argument.arg for argument in (*spec.posonlyargs, *spec.args)],
            [argument.arg for argument in spec.kwonlyargs],
            default_nodes(spec),
            positional_only=len(spec.posonlyargs),
            vararg=spec.vararg.arg if spec.vararg else None,
            kwarg=spec.kwarg.arg if spec.kwarg else None,
        )

    @classmethod
    def of_function(cls, function: Callable[..., object]) -> Parameters:
        """Those of one of the checker's own functions. Importing `inspect` would slow the start."""
        code = function.__code__
        positional = code.co_varnames[: code.co_argcount]
        defaulted = positional[len(positional) - len(function.__defaults__ or ()) :]
        return cls(
            positional,
            code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount],
            {*defaulted, *(function.__kwdefaults__ or ())},
            vararg="args" if code.co_flags & _TAKES_MORE_ARGUMENTS else None,
            kwarg="kwargs" if code.co_flags & _TAKES_MORE_KEYWORDS else None,
        )

    def bind(
        self, args: Sequence[Argument], kwargs: Mapping[Keyword, Argument]
    ) -> tuple[dict[str, Argument], Sequence[Argument], dict[Keyword, Argument]] | None:
        """The arguments by parameter, those for `*args` and those for `**kwargs`. None if Python refuses."""
        named, surplus = dict(zip(self.positional, args, strict=False)), args[len(self.positional) :]
        if surplus and not self.vararg:
            return None
        others = {}
        for keyword, value in kwargs.items():
            if isinstance(keyword, str) and keyword in self.by_keyword:
                if keyword in named:
                    return None
                named[keyword] = value
            elif self.kwarg:
                others[keyword] = value
            else:
                return None
        return named, surplus, others

    def are_given(self, named: Container[str]) -> bool:
        return all(name in named for name in self.required)


def default_nodes(spec: ast.arguments) -> dict[str, ast.expr]:
    positional = zip(reversed([*spec.posonlyargs, *spec.args]), reversed(spec.defaults), strict=False)
    pairs = (*positional, *zip(spec.kwonlyargs, spec.kw_defaults, strict=True))
    return {argument.arg: default for argument, default in pairs if default}
