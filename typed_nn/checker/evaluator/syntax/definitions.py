"""`def`, `lambda`, `class` and `type` statements."""

from __future__ import annotations

import ast
from typing import Any

from typed_nn.checker import limits
from typed_nn.checker.evaluator import hooks
from typed_nn.checker.evaluator.annotations import signatures
from typed_nn.checker.evaluator.calls import calls, records
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.evaluator.operations import attributes
from typed_nn.checker.evaluator.syntax import assignment, expressions, statements
from typed_nn.checker.source.function_code import Code, Definition
from typed_nn.checker.state import flow
from typed_nn.checker.state.frames import Frame
from typed_nn.checker.state.run import Run
from typed_nn.checker.values import type_values
from typed_nn.checker.values.objects import (
    MISSING,
    OPEN,
    Applied,
    Class,
    ClassBody,
    ClassForm,
    Function,
    Instance,
    Keywords,
    Scope,
    Value,
    keyed,
)
from typed_nn.checker.values.operators import Operator, names_rule
from typed_nn.checker.values.unknowns import Deferred, External
from typed_nn.rules.values import Unknown

# Bases that are not followed, but whose whole meaning is known: the form and built-in base that each gives.
_KNOWN_BASES: dict[str, tuple[ClassForm, type]] = {
    "abc.ABC": ("", object),
    "typing.Generic": ("", object),
    "typing.Protocol": ("protocol", object),
    "typing.NamedTuple": ("namedtuple", tuple),
    "typing.TypedDict": ("typeddict", dict),
    "enum.Enum": ("enum", object),
    "enum.IntEnum": ("enum", int),
    "enum.StrEnum": ("enum", str),
}


def _enclosing(run: Run, node: ast.AST) -> Scope:
    """The scope that a definition closes over, with its own type parameters if it has any."""
    scope = run.frame.scope
    outer: Scope | None = scope
    while outer and not outer.captured:
        outer.captured, outer = True, outer.parent
    parameters = type_values.type_parameters(node)
    return Scope(run.heap, keyed(parameters), scope) if parameters else scope


def make_function(run: Run, node: Definition) -> Function:
    module, scope = run.frame.module, run.frame.scope
    code = module.codes.get(node)
    if code is None:
        code = module.codes[node] = Code(node, module.lines)
    defaults = {name: expressions.evaluate(run, default) for name, default in code.defaults.items()}
    function = Function(run.heap, code, module, _enclosing(run, node), defaults)
    function.class_body = scope if type(scope) is ClassBody else None
    return function


def _keep_as_entry_point(run: Run, key: ast.AST | Class, value: Function | Class) -> None:
    """What a function's body defines is checked only as that function uses it."""
    if run.frame.recorder and all(frame.function is None for frame in run.stack):
        run.frame.recorder.definitions[key] = value


def execute_def(run: Run, node: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    frame = run.frame
    value: Value
    if frame.module.stub and isinstance(node, ast.FunctionDef) and names_rule(node):
        earlier = frame.scope.store.get(node.name)
        value = Operator(node.name, [*(earlier.definitions if isinstance(earlier, Operator) else ()), node])
    else:
        value = make_function(run, node)
        _keep_as_entry_point(run, node, value)
    assignment.bind(run, node.name, _decorated(run, node, value))
    return True


def _decorated(run: Run, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, value: Value) -> Value:
    for expression in reversed(node.decorator_list):
        decorator = expressions.evaluate(run, expression)
        run.frame.node = expression
        # A registry that stays empty gives unknowns, so passing over it is safe.
        if (
            isinstance(decorator, Function)
            and isinstance(value, Function)
            and decorator.code.is_long_bookkeeping
        ):
            continue
        result = flow.collapse(run, calls.call(run, decorator, [value], {}))
        # What an unknown decorator makes of a class is most likely a class like it. Annotations still count.
        if isinstance(result, Unknown):
            if isinstance(value, Class):
                value.open = value.open or ("__init__" not in value.store and not value.is_built)
                continue
            if isinstance(value, Function) and signatures.signature_of(run, value).has_shapes:
                continue
            if isinstance(value, Function) and type(result) is not Deferred:
                result = Deferred(result.reason, value)
        value = result
    return value


def execute_class(run: Run, node: ast.ClassDef) -> bool:
    outer, enclosing = run.frame, _enclosing(run, node)
    header = Frame(outer.module, enclosing)
    run.push(header)
    try:
        bases = [flow.collapse(run, base) for base in expressions.items(run, node.bases)]
        keywords: Keywords = {
            keyword.arg or OPEN: expressions.evaluate(run, keyword.value) for keyword in node.keywords
        }
        header.scope = body = ClassBody(run.heap, enclosing)
        statements.execute(run, node.body)
    finally:
        run.pop()
    cls = body.cls = Class(run.heap, node.name, outer.module, body, dict(body.store), node)
    cls.annotations = body.annotations
    _inherit(run, cls, bases, keywords.pop("metaclass", None))
    cls.type_variables = tuple(type_values.type_parameters(node)) or type_values.type_variables_in(bases)
    records.finish_class(run, cls)
    _announce_subclass(run, cls, keywords)
    _keep_as_entry_point(run, cls, cls)
    assignment.bind(run, node.name, _decorated(run, node, cls))
    cls.is_built = True
    return True


def _inherit(run: Run, cls: Class, bases: list[Value], metaclass: Value) -> None:
    known: list[Class] = []
    builtins: list[type] = []
    for base in bases:
        base = base.origin if isinstance(base, Applied) else base
        if isinstance(base, Class) and len(base.mro) <= limits.ANCESTORS:
            known.append(base)
            builtins += base.builtins
            cls.open = cls.open or base.open
            cls.form = cls.form or ("" if base.form == "protocol" else base.form)
        elif isinstance(base, External) and base.path in _KNOWN_BASES:
            form, builtin = _KNOWN_BASES[base.path]
            cls.form = form or cls.form
            builtins.append(builtin)
        elif bases == [dict] and isinstance(stub := imports.named(run, "_builtin_bases", "DictBase"), Class):
            known.append(stub)
            builtins.append(dict)
        elif isinstance(base, type):
            builtins.append(base)
        else:
            cls.open = True
    cls.builtins = tuple(base for base in builtins if base is not object)
    if cls.form not in ("enum", "namedtuple", "typeddict"):
        stands_in = (dict,) if any(base.extends_stub("DictBase") for base in known) else ()
        cls.open = cls.open or any(not issubclass(base, (BaseException, *stands_in)) for base in cls.builtins)
    if cls.open and (implied := hooks.implied_base(run, cls, known)):
        known.append(implied)
    run.budget.spend(len(known) * sum(len(base.mro) for base in known) >> 2)
    cls.mro = (cls, *_linearised(known))
    hooks.class_created(run, cls)
    cls.intercepts = any(cls.find(hook) is not MISSING for hook in ("__getattribute__", "__setattr__"))
    is_made_specially = isinstance(metaclass, Class) and any(
        metaclass.find(hook) is not MISSING for hook in ("__new__", "__call__", "__init__")
    )
    if is_made_specially and cls.form != "enum" and not cls.is_layer:
        cls.form, cls.open = "opaque", True


def _linearised(bases: list[Class]) -> list[Class]:
    """Python's method resolution order."""
    if len(bases) == 1:
        return list(bases[0].mro)
    rows = [row for row in (*(list(base.mro) for base in bases), list(bases)) if row]
    order: list[Class] = []
    while rows:
        free = (row[0] for row in rows if not any(row[0] in other[1:] for other in rows))
        order.append(next(free, rows[0][0]))
        rows = [left for row in rows if (left := [base for base in row if base is not order[-1]])]
    return order


def _announce_subclass(run: Run, cls: Class, keywords: Keywords) -> None:
    for name, value in list(cls.store.items()):
        if type(value) is Instance and value.cls.find("__set_name__") is not MISSING:
            calls.call_method(run, value, "__set_name__", cls, name)
    for base in cls.mro[1:]:
        if hook := attributes.function_of(base.store.get("__init_subclass__")):
            calls.call(run, hook, [cls], keywords)
            return


def execute_type_alias(run: Run, node: Any) -> bool:
    frame = Frame(run.frame.module, _enclosing(run, node))
    run.push(frame)
    try:
        value = expressions.evaluate(run, node.value)
    finally:
        run.pop()
    assignment.bind(
        run, node.name.id, type_values.with_parameters(value, tuple(type_values.type_parameters(node)))
    )
    return True
