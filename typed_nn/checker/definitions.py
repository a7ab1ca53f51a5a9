"""`def`, `lambda`, `class` and `type` statements."""

from __future__ import annotations

import ast
from typing import Any

from typed_nn.checker import (
    assignment,
    attributes,
    calls,
    expressions,
    flow,
    imports,
    limits,
    signatures,
    statements,
    type_values,
)
from typed_nn.checker.function_code import Code, Definition
from typed_nn.checker.heap import MISSING, Value
from typed_nn.checker.library import records
from typed_nn.checker.objects import (
    ANNOTATIONS,
    Class,
    Deferred,
    Descriptor,
    External,
    Function,
    Instance,
    Scope,
)
from typed_nn.checker.operators import Operator, names_rule
from typed_nn.checker.run import Frame, Run
from typed_nn.rules.values import Unknown

# Bases that are not followed, but whose whole meaning is known: the form and built-in base that each gives.
_KNOWN_BASES: dict[str, tuple[str, type]] = {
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
    return Scope(run.heap, dict(parameters), scope) if parameters else scope


def make_function(run: Run, node: Definition) -> Function:
    module, spec = run.frame.module, node.args
    code = module.codes.get(node)
    if code is None:
        code = module.codes[node] = Code(node, module)
    defaulted = [
        *zip(reversed(code.positional), reversed(spec.defaults), strict=False),
        *(
            (argument.arg, default)
            for argument, default in zip(spec.kwonlyargs, spec.kw_defaults, strict=True)
        ),
    ]
    defaults = {name: expressions.evaluate(run, default) for name, default in defaulted if default}
    function = Function(run.heap, code, module, _enclosing(run, node), defaults)
    if run.frame.scope.is_class_body:
        run.frame.scope.store.setdefault(Function, []).append(function)
    return function


def execute_def(run: Run, node: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    frame = run.frame
    value: Value
    if frame.module.stub and isinstance(node, ast.FunctionDef) and names_rule(node):
        earlier = frame.scope.store.get(node.name)
        value = Operator(node.name, [*(earlier.definitions if isinstance(earlier, Operator) else ()), node])
    else:
        value = make_function(run, node)
        if run.recorder and frame.module is run.watched:
            run.recorder.define(run, value)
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
        result = flow.settle(run, calls.call(run, decorator, [value], {}))
        # What an unknown decorator makes of a class is most likely a class like it. Annotations still count.
        if isinstance(result, Unknown):
            if isinstance(value, Class):
                value.open = value.open or "__init__" not in value.store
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
        bases = [flow.settle(run, base) for base in expressions.items(run, node.bases)]
        keywords = {keyword.arg: expressions.evaluate(run, keyword.value) for keyword in node.keywords}
        header.scope = body = Scope(run.heap, {}, enclosing)
        body.is_class_body = True
        statements.execute(run, node.body)
    finally:
        run.pop()
    store = dict(body.store)
    methods, declared = store.pop(Function, []), store.pop(ANNOTATIONS, {})
    cls = Class(run.heap, node.name, outer.module, body, store, node)
    cls.annotations = declared
    for method in methods:
        method.method_of = cls
    _inherit(run, cls, bases, keywords.pop("metaclass", None))
    cls.type_variables = tuple(type_values.type_parameters(node)) or type_values.type_variables_in(bases)
    records.finish_class(run, cls)
    _announce_subclass(run, cls, keywords)
    if run.recorder and outer.module is run.watched:
        run.recorder.define(run, cls)
    assignment.bind(run, node.name, _decorated(run, node, cls))
    return True


def _inherit(run: Run, cls: Class, bases: list[Value], metaclass: Value) -> None:
    known: list[Class] = []
    builtins: list[type] = []
    for base in bases:
        base = base.origin if isinstance(base, type_values.Applied) else base
        if isinstance(base, Class) and len(base.mro) <= limits.ANCESTORS:
            known.append(base)
            builtins += base.builtins
            cls.open = cls.open or base.open
            cls.form = cls.form or ("" if base.form == "protocol" else base.form)
        elif isinstance(base, External) and base.path in _KNOWN_BASES:
            form, builtin = _KNOWN_BASES[base.path]
            cls.form = form or cls.form
            builtins.append(builtin)
        elif base is dict and _extends_only_dict(cls):
            known.append(imports.named(run, "_builtin_bases", "DictBase"))
            builtins.append(dict)
        elif isinstance(base, type):
            builtins.append(base)
        else:
            cls.open = True
    cls.builtins = tuple(base for base in builtins if base is not object)
    if cls.form not in ("enum", "namedtuple", "typeddict"):
        stands_in = (dict,) if any(base.extends_stub("DictBase") for base in known) else ()
        cls.open = cls.open or any(not issubclass(base, (BaseException, *stands_in)) for base in cls.builtins)
    if cls.open and "forward" in cls.store and not any(base.is_module for base in known):
        module = imports.named(run, "torch.nn", "Module")
        known += [module] if isinstance(module, Class) and not _is_autograd_function(cls) else []
    run.budget.spend(len(known) * sum(len(base.mro) for base in known) >> 2)
    cls.mro = (cls, *_linearised(known))
    cls.is_module = cls.extends_stub("Module")
    cls.intercepts = any(cls.find(hook) is not MISSING for hook in ("__getattribute__", "__setattr__"))
    hooks = ("__new__", "__call__", "__init__")
    is_made_specially = isinstance(metaclass, Class) and any(
        metaclass.find(hook) is not MISSING for hook in hooks
    )
    is_tensor = cls.extends_stub("Tensor") and not cls.module.stub
    if is_tensor or (is_made_specially and cls.form != "enum" and not cls.is_module):
        cls.form, cls.open = "opaque", True


def _extends_only_dict(cls: Class) -> bool:
    """`OrderedDict` stands as `dict` too, but has more methods, and calls those that are overridden."""
    return [getattr(base, "id", None) for base in cls.node.bases] == ["dict"]


def _is_autograd_function(cls: Class) -> bool:
    return isinstance(cls.store["forward"], Descriptor)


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


def _announce_subclass(run: Run, cls: Class, keywords: dict[Any, Value]) -> None:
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
