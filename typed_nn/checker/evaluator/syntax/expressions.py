"""Expressions."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable
from functools import partial
from typing import Any

from typed_nn.checker.diagnostics import coverage
from typed_nn.checker.evaluator import hooks
from typed_nn.checker.evaluator.annotations import contracts
from typed_nn.checker.evaluator.calls import calls
from typed_nn.checker.evaluator.modules import imports
from typed_nn.checker.evaluator.operations import (
    arithmetic,
    attributes,
    comparisons,
    mappings,
    sequences,
    strings,
    subscripts,
    truth,
)
from typed_nn.checker.evaluator.syntax import assignment, definitions, loops
from typed_nn.checker.state import flow, raising
from typed_nn.checker.state.run import Run
from typed_nn.checker.values import losses
from typed_nn.checker.values.objects import (
    MISSING,
    OPEN,
    Bound,
    Choice,
    Class,
    ClassBody,
    Collection,
    Dict,
    Instance,
    Keywords,
    LazyImport,
    Native,
    Origin,
    Scope,
    Value,
)
from typed_nn.checker.values.tuples import make_tuple
from typed_nn.checker.values.unknowns import Member
from typed_nn.rules.reasons import Cause
from typed_nn.rules.values import Many, Tensor, Unknown, is_anything
from typed_nn.shapes.claims import Cond
from typed_nn.shapes.sizes import Traced, with_origin

_READ_AS_THEY_ARE = frozenset({Instance, int, Traced, bool, float, str, tuple, type(None)})
_PLAIN_ATTRIBUTES = _READ_AS_THEY_ARE | {Tensor}
_NO_TENSORS = _READ_AS_THEY_ARE - {tuple}
_ELEMENTWISE = (ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE)


def evaluate(run: Run, node: ast.expr) -> Value:
    return _HANDLERS[type(node)](run, node)


def _constant(run: Run, node: ast.Constant) -> Value:
    value, module = node.value, run.frame.module
    if type(value) is not int or module.stub:
        return value
    traced = module.constants.get(node)
    if traced is None:
        traced = module.constants[node] = with_origin(value, Origin(module.path, node))
    return traced


def load(run: Run, node: ast.Name) -> Value:
    name, frame = node.id, run.frame
    value = frame.scope.store.get(name, MISSING)
    if value is MISSING:
        value = look_up(run, frame.scope, name)
    if type(value) in _READ_AS_THEY_ARE:
        return value
    if type(value) is LazyImport:
        return imports.resolved(run, value)
    if type(value) is Choice:
        value = flow.resolve(run, flow.map_choice(value, partial(imports.resolved, run)))
    elif type(value) is Tensor:
        value = run.versions.current(value)
        run.frame.observe(node, "name", value)
    return value


def look_up(run: Run, scope: Scope, name: str) -> Value:
    while scope.parent is not None:
        scope = scope.parent
        if name in scope.store and type(scope) is not ClassBody:
            break
    if run.reads is not None:
        run.reads.append((scope, name))
    return scope.store[name] if name in scope.store else imports.global_name(run, scope, name)


def _attribute(run: Run, node: ast.Attribute) -> Value:
    owner = _HANDLERS[type(node.value)](run, node.value)
    # Most attributes are an instance's own, and plain.
    value = (
        owner.store.get(node.attr, MISSING)
        if type(owner) is Instance and not owner.cls.intercepts
        else MISSING
    )
    if type(value) not in _PLAIN_ATTRIBUTES:
        run.frame.node = node
        value = attributes.get(run, owner, node.attr)
    if type(value) is Tensor:
        value = run.versions.current(value)
        run.frame.observe(node, "name", value)
    return flow.resolve(run, value) if type(value) is Choice else value


def items(run: Run, nodes: list[ast.expr]) -> list[Value]:
    values: list[Value] = []
    for node in nodes:
        if type(node) is ast.Starred:
            values.extend(sequences.consume(run, evaluate(run, node.value)))
        else:
            values.append(_HANDLERS[type(node)](run, node))
    return values


def _call(run: Run, node: ast.Call) -> Value:
    function = _HANDLERS[type(node.func)](run, node.func)
    if type(function) is Member and type(node.func) is ast.Attribute:
        function = hooks.method_of_unknown(run, function.owner, node.func.attr) or function
    args = items(run, node.args)
    kwargs: Keywords = {}
    for keyword in node.keywords:
        value = _HANDLERS[type(keyword.value)](run, keyword.value)
        if keyword.arg is None:
            kwargs.update(mappings.as_keywords(run, value))
        else:
            kwargs[keyword.arg] = value
    frame = run.frame
    frame.node = node
    result = calls.call(run, function, args, kwargs)
    if type(result) is Tensor:
        result = run.versions.current(result)
    if run.recorder and not frame.module.installed and not coverage.is_settled(run, node, result):
        _note_call(run, node, function, [*args, *kwargs.values()], result)
    return result


def _note_call(run: Run, node: ast.Call, function: Value, args: list[Value], result: Value) -> None:
    if type(result) in _NO_TENSORS:
        if run.frame.recorder:
            run.frame.recorder.tally.plain.add(node)
            run.frame.observe(node, "operation", result if type(function) is not Class else None)
        return
    callee = function.function if isinstance(function, Bound) else function
    operands = [function.receiver, *args] if isinstance(function, Bound) else args
    if isinstance(result, Unknown):
        is_sure = is_anything(result) and hooks.acts_on_tensors(run, node, callee, operands)
    else:
        is_sure = Tensor in map(type, losses.flattened((result,))) and not _only_hands_over(
            node, function, result
        )
    if is_sure:
        coverage.note_operation(run, node, operands, result, is_sure=True)
    else:
        coverage.note_other(run, node, operands, result)
        run.frame.observe(node, "operation", result)


def _only_hands_over(node: ast.Call, function: Value, result: Value) -> bool:
    """Whether it is a call such as `zip(...)` or `cache.pop()`, which gives the tensors that it finds."""
    if isinstance(result, Collection) and result.kind == "iterator":
        return True
    if isinstance(function, Bound):
        return isinstance(function.receiver, (Collection, Dict))
    is_built_in = isinstance(function, (Native, type)) and isinstance(node.func, ast.Name)
    return is_built_in and hasattr(builtins, getattr(node.func, "id", ""))


def _subscript(run: Run, node: ast.Subscript) -> Value:
    owner, index = evaluate(run, node.value), evaluate(run, node.slice)
    run.frame.node = node
    raising.note_operands(run, owner, index)
    value = subscripts.get(run, owner, index)
    coverage.note_operator(run, node, (owner,), value)
    return run.versions.current(value) if type(value) is Tensor else value


def _binary(run: Run, node: ast.BinOp) -> Value:
    left, right = evaluate(run, node.left), evaluate(run, node.right)
    run.frame.node = node
    result = arithmetic.binary(run, type(node.op), left, right)
    raising.note_operands(run, left, right, result)
    coverage.note_operator(run, node, (left, right), result)
    return result


def _unary(run: Run, node: ast.UnaryOp) -> Value:
    if type(node.op) is ast.Not:
        return truth.condition(run, node)
    operand = evaluate(run, node.operand)
    run.frame.node = node
    return arithmetic.unary(run, type(node.op), operand)


def _compare(run: Run, node: ast.Compare) -> Value:
    left = evaluate(run, node.left)

    def link(operator: ast.cmpop, operand: ast.expr) -> Value:
        nonlocal left
        right = evaluate(run, operand)
        run.frame.node = node
        result = comparisons.compare(run, operator, left, right)
        note = coverage.note_operator if isinstance(operator, _ELEMENTWISE) else coverage.note_other
        note(run, node, (left, right), result)
        left = right
        return result

    if len(node.ops) == 1:
        return link(node.ops[0], node.comparators[0])
    links = [partial(link, *pair) for pair in zip(node.ops, node.comparators, strict=True)]
    return truth.connect(
        run, [partial(lambda one: truth.of(run, one()), one) for one in links], conjunction=True
    )


def _boolean(run: Run, node: ast.BoolOp, position: int = 0) -> Value:
    value = evaluate(run, node.values[position])
    if position + 1 == len(node.values):
        return value
    conjunction, rest = type(node.op) is ast.And, partial(_boolean, run, node, position + 1)
    if isinstance(value, Cond):
        return truth.combine(run, value, rest, conjunction)
    arms = (rest, lambda: flow.resolve(run, value))
    return flow.alive(flow.branch(run, truth.of(run, value), *(arms if conjunction else arms[::-1])))


def _conditional(run: Run, node: ast.IfExp) -> Value:
    test = truth.condition(run, node.test)
    if isinstance(test, bool):
        return evaluate(run, node.body if test else node.orelse)
    return flow.alive(
        flow.branch(run, test, partial(evaluate, run, node.body), partial(evaluate, run, node.orelse))
    )


def _dict(run: Run, node: ast.Dict) -> Value:
    result = Dict(run.heap, {})
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            mappings.update(run, result, evaluate(run, value))
        else:
            mappings.put(run, result, evaluate(run, key), evaluate(run, value))
    return result


def _dict_comprehension(run: Run, node: ast.DictComp) -> Value:
    pairs = loops.comprehend(
        run, node.generators, lambda: (evaluate(run, node.key), evaluate(run, node.value)), by_key=True
    )
    result = Dict(run.heap, {})
    for pair in pairs:
        if isinstance(pair, Many) or type(pair) is not tuple:
            mappings.put(run, result, OPEN, run.unknown(Cause.RUN_TIME, "a dict of unknown keys"))
        else:
            mappings.put(run, result, *pair)
    return result


def _comprehension(kind: str, run: Run, node: ast.ListComp | ast.SetComp | ast.GeneratorExp) -> Value:
    produced = loops.comprehend(run, node.generators, partial(evaluate, run, node.elt), by_key=kind == "set")
    return sequences.new_set(run, produced) if kind == "set" else run.new_list(produced, kind)


def _slice(run: Run, node: ast.Slice) -> Value:
    return slice(*(evaluate(run, part) if part else None for part in (node.lower, node.upper, node.step)))


def _named(run: Run, node: ast.NamedExpr) -> Value:
    value = evaluate(run, node.value)
    assignment.assign(run, node.target, value)
    return value


def _yield(run: Run, node: ast.Yield | ast.YieldFrom) -> Value:
    frame = run.frame
    value = evaluate(run, node.value) if node.value else None
    produced = (value,) if isinstance(node, ast.Yield) else sequences.consume(run, value)
    if frame.contract:
        frame.node = node
        check = partial(contracts.check_yield, run, frame.contract)
        produced = tuple(
            Many(check(one.item), one.count) if isinstance(one, Many) else check(one) for one in produced
        )
    if frame.yields:
        sequences.extend(run, frame.yields, produced)
    return run.unknown(Cause.RUN_TIME, "what a generator is sent")


class _Handlers(dict[type, Callable[[Run, Any], Value]]):
    def __missing__(self, kind: type) -> Callable[[Run, Any], Value]:
        return lambda run, node: run.unknown(Cause.NOT_FOLLOWED, f"{kind.__name__} is not followed")


_HANDLERS = _Handlers(
    {
        ast.Constant: _constant,
        ast.Name: load,
        ast.Attribute: _attribute,
        ast.Call: _call,
        ast.Subscript: _subscript,
        ast.BinOp: _binary,
        ast.UnaryOp: _unary,
        ast.Compare: _compare,
        ast.BoolOp: _boolean,
        ast.IfExp: _conditional,
        ast.Tuple: lambda run, node: make_tuple(tuple(items(run, node.elts))),
        ast.List: lambda run, node: run.new_list(tuple(items(run, node.elts))),
        ast.Set: lambda run, node: sequences.new_set(run, tuple(items(run, node.elts))),
        ast.Dict: _dict,
        ast.ListComp: partial(_comprehension, "list"),
        ast.SetComp: partial(_comprehension, "set"),
        ast.GeneratorExp: partial(_comprehension, "iterator"),
        ast.DictComp: _dict_comprehension,
        ast.Slice: _slice,
        ast.NamedExpr: _named,
        ast.Lambda: lambda run, node: definitions.make_function(run, node),
        ast.JoinedStr: lambda run, node: strings.joined(run, node),
        ast.Await: lambda run, node: evaluate(run, node.value),
        ast.Yield: _yield,
        ast.YieldFrom: _yield,
    }
)
