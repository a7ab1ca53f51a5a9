"""Which expressions of a file look like operations on tensors, by their syntax alone.

The coverage goes by this where a run shows nothing: in code that is never reached, and where all operands
are unknown. In each function, a name is taken for a tensor if it is used as only tensors are, or is assigned
from an operation on one:

    def f(x, scale, layer):
        y = layer(x.flatten(1)) * scale  # three operations
        return y, scale + 1              # none
"""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator
from contextlib import suppress

from typed_nn.checker.source.parsing import dotted_name, last_name
from typed_nn.checker.source.stub_index import StubIndex
from typed_nn.checker.values.operators import names_rule

TENSOR_LIBRARIES = ("torch.nn.functional.", "torch.linalg.", "torch.fft.", "torch.special.", "einops.")
GIVE_NO_TENSOR = frozenset({"backward", "dim", "item", "ndimension", "numel", "size", "tolist"})

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_OPERATORS = (ast.BinOp, ast.AugAssign, ast.Subscript, ast.Compare, ast.Call)
_NOT_ENTERED = frozenset({"ctx", "op", "ops", "annotation", "returns", "type_params", "bases"})
_VIEWS = frozenset({"T", "mT", "data", "real", "imag"})
_TENSOR_TYPES = frozenset({"Tensor", "FloatTensor", "LongTensor", "BoolTensor", "ndarray"})
# Python's own types, modules, loggers and the like have these too, so they do not show a tensor.
_SHARED_METHODS = frozenset(
    {*dir(str), *dir(list), *dir(dict), *dir(set), "load", "save", "log", "apply", "backward", "resize"}
    | {"to", "cpu", "cuda", "float", "double", "half", "bfloat16", "type", "requires_grad_", "select"}
)


def find(stubs: StubIndex, tree: ast.Module) -> Iterator[tuple[ast.AST, tuple[ast.AST, ...]]]:
    """Each likely operation, with the definitions around it from the outermost in."""
    names = _Names(stubs)
    imported: dict[str, str] = {}
    pending: list[tuple[ast.AST, ...]] = [(tree,)]
    for scopes in pending:
        nodes = _nodes_by_kind(scopes[-1])
        pending += [(*scopes, inner) for kind in _SCOPES for inner in nodes.get(kind, ())]
        for statement in (*nodes.get(ast.Import, ()), *nodes.get(ast.ImportFrom, ())):
            imported.update(_bound_by(statement))
        scope = _Scope(names, imported, scopes[-1], nodes)
        for kind in _OPERATORS:
            yield from ((node, scopes[1:]) for node in nodes.get(kind, ()) if scope.is_operation(node))


def _nodes_by_kind(scope: ast.AST) -> dict[type, list[ast.AST]]:
    """Inner definitions are listed, but not entered. This is several times as fast as `ast.walk`."""
    found: dict[type, list[ast.AST]] = {}
    pending: list[object] = list(getattr(scope, "body", ()))
    for node in pending:
        if type(node) is list:
            pending += node
        elif isinstance(node, ast.AST) and type(node) not in (ast.Name, ast.Constant):
            found.setdefault(type(node), []).append(node)
            if not isinstance(node, _SCOPES):
                pending += [getattr(node, name, None) for name in node._fields if name not in _NOT_ENTERED]
    return found


def _bound_by(statement: ast.AST) -> Iterator[tuple[str, str]]:
    assert isinstance(statement, (ast.Import, ast.ImportFrom))
    for alias in statement.names:
        top = alias.name.partition(".")[0]
        if isinstance(statement, ast.ImportFrom):
            yield alias.asname or top, f"{'.' * statement.level}{statement.module or ''}.{alias.name}"
        else:
            yield (alias.asname, alias.name) if alias.asname else (top, top)


class _Names:
    """What the stubs define. They are only read here, so this spends no steps."""

    def __init__(self, stubs: StubIndex) -> None:
        self._stubs = stubs
        classes = (one for one in self._definitions("torch", "Tensor") if isinstance(one, ast.ClassDef))
        self._methods = {getattr(member, "name", "") for cls in classes for member in cls.body}

    def _definitions(self, module: str, name: str) -> list[ast.stmt]:
        with suppress(SyntaxError, UnicodeError):
            if (stub := self._stubs.module(module)) and (found := stub.lookup(name)):
                return found[1]
        return []

    def is_operator(self, module: str, name: str) -> bool:
        return any(
            isinstance(one, ast.FunctionDef) and names_rule(one) for one in self._definitions(module, name)
        )

    def is_method(self, name: str) -> bool:
        return name in self._methods or self.is_operator("torch", name.removesuffix("_"))


class _Scope:
    """A function, a class body or the top level. `tensors` are dotted names, such as `x` and `self.mask`."""

    def __init__(
        self, names: _Names, imported: dict[str, str], scope: ast.AST, nodes: dict[type, list[ast.AST]]
    ) -> None:
        self.names, self.imported = names, imported
        self.dropped = {getattr(node, "value", None) for node in nodes.get(ast.Expr, ())}
        self.tensors: set[tuple[str, ...]] = {(name,) for name in _tensor_parameters(scope)}
        self.verdicts: dict[ast.AST, bool] = {}
        self.shown: set[ast.AST] = set()  # Expressions whose use shows that they are tensors.
        for node in (*nodes.get(ast.Attribute, ()), *nodes.get(ast.Call, ())):
            if used := self._used_as_tensor(node):
                self.shown.add(used)
                self.tensors.add(dotted_name(used))
        self.tensors.discard(())
        self._follow(nodes.get(ast.Assign, []))

    def _used_as_tensor(self, node: ast.AST) -> ast.expr | None:
        match node:
            case ast.Attribute(owner, "shape"):
                return owner
            case ast.Call(called, [first, *_]) if self._path_of(called).startswith(TENSOR_LIBRARIES):
                return first
            case ast.Call(ast.Attribute(owner, name)) if name not in _SHARED_METHODS:
                is_other = self._path_of(owner) or dotted_name(owner) == ("self",)
                return owner if self.names.is_method(name) and not is_other else None
        return None

    def _follow(self, assignments: list[ast.AST]) -> None:
        shown_by_use = set(self.tensors)
        for node in sorted(assignments, key=lambda one: getattr(one, "lineno", 0)):
            assert isinstance(node, ast.Assign)
            names = set(map(dotted_name, getattr(node.targets[0], "elts", node.targets))) - {()}
            if not names.isdisjoint(shown_by_use):
                self.shown.add(node.value)
            if self._is_tensor(node.value):
                self.tensors |= names
        self.verdicts.clear()

    def _path_of(self, node: ast.AST) -> str:
        """The full name of what was imported, or nothing."""
        first, *rest = dotted_name(node) or ("",)
        return ".".join((self.imported[first], *rest)) if first in self.imported else ""

    def _is_tensor(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Attribute) and node.attr in _VIEWS and self._is_tensor(node.value):
            return True
        if isinstance(node, (ast.Name, ast.Attribute)):
            return dotted_name(node) in self.tensors
        if isinstance(node, ast.UnaryOp):
            return self._is_tensor(node.operand)
        return isinstance(node, _OPERATORS) and (node in self.shown or self.is_operation(node))

    def is_operation(self, node: ast.AST) -> bool:
        if node not in self.verdicts:
            self.verdicts[node] = self._judge(node)
        return self.verdicts[node]

    def _judge(self, node: ast.AST) -> bool:
        match node:
            case ast.Compare(_, [ast.Is() | ast.IsNot() | ast.In() | ast.NotIn()]):
                return False
            case ast.BinOp(left, _, right) | ast.AugAssign(left, _, right) | ast.Compare(left, _, [right]):
                is_product = isinstance(getattr(node, "op", None), ast.MatMult)
                return is_product or self._is_tensor(right) or self._is_tensor(left)
            case ast.Subscript(owner, index):
                has_axes = isinstance(index, ast.Tuple) and ast.Slice in map(type, index.elts)
                is_key = isinstance(index, ast.Constant) and isinstance(index.value, str)
                return has_axes or (not is_key and self._is_tensor(owner))
        return isinstance(node, ast.Call) and self._is_operation_call(node)

    def _is_operation_call(self, call: ast.Call) -> bool:
        called, name = call.func, last_name(call.func)
        path = self._path_of(called)
        if path.startswith(("torch.", "numpy.", "einops.")):
            is_operator = self.names.is_operator(path.rpartition(".")[0], name)
            return is_operator or (path.startswith(TENSOR_LIBRARIES) and name.islower())
        if isinstance(called, ast.Attribute) and self.names.is_method(name) and self._is_tensor(called.value):
            return name not in GIVE_NO_TENSOR
        is_python = hasattr(builtins, name) if isinstance(called, ast.Name) else name in dir(dict)
        if call in self.dropped or is_python or name[:1].isupper():
            return False
        given = (*call.args, *(keyword.value for keyword in call.keywords))
        return any(map(self._is_tensor, given)) or (bool(given) and call in self.shown)


def _tensor_parameters(scope: ast.AST) -> Iterator[str]:
    """Those that are annotated as tensors, and those that a `forward` cannot do without."""
    if isinstance(scope, (ast.FunctionDef, ast.AsyncFunctionDef)):
        spec = scope.args
        ordered = [*spec.posonlyargs, *spec.args]
        required = ordered[1 : len(ordered) - len(spec.defaults)] if scope.name == "forward" else []
        for one in (*ordered, *spec.kwonlyargs):
            names = map(last_name, ast.walk(one.annotation)) if one.annotation else None
            if not _TENSOR_TYPES.isdisjoint(names) if names else one in required:
                yield one.arg
