"""Assignment to names, attributes, items and patterns of them."""

from __future__ import annotations

import ast

from typed_nn.checker.diagnostics import coverage, findings
from typed_nn.checker.evaluator.annotations import declarations
from typed_nn.checker.evaluator.calls import havoc
from typed_nn.checker.evaluator.operations import arithmetic, attributes, free_values, sequences, subscripts
from typed_nn.checker.evaluator.syntax import expressions
from typed_nn.checker.state import flow, raising
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.joining import all_are, fresh_like
from typed_nn.checker.values.objects import MISSING, Choice, ClassBody, OpenTuple, Value
from typed_nn.checker.values.tuples import as_shape, has_many, one_of
from typed_nn.rules.needs import Fault, Violation
from typed_nn.rules.values import Many, Tensor, Unknown
from typed_nn.shapes.axes import Axes
from typed_nn.shapes.sizes import Symbol, is_known


def bind(run: Run, name: str, value: Value) -> None:
    frame = run.frame
    scope = frame.outer_names.get(name, frame.scope) if frame.outer_names else frame.scope
    run.heap.write(scope, name, havoc.as_stored(run, scope, name, value) if scope.captured else value)


def assign(run: Run, target: ast.expr, value: Value) -> None:
    if type(value) is Tensor:
        value = run.versions.current(value)
    if type(target) is ast.Name:
        bind(run, target.id, value)
        if type(value) is Symbol and run.judge.scenario and not run.frame.module.stub:
            run.judge.scenario.name(value, target.id)
    elif type(target) is ast.Attribute:
        owner = expressions.evaluate(run, target.value)
        run.frame.node = target
        attributes.put(run, owner, target.attr, value)
    elif type(target) is ast.Subscript:
        owner, index = expressions.evaluate(run, target.value), expressions.evaluate(run, target.slice)
        run.frame.node = target
        subscripts.put(run, owner, index, value)
        coverage.note_operator(run, target, (owner,), owner)
        return
    else:
        assert isinstance(target, (ast.Tuple, ast.List))
        value = flow.resolve(run, value)
        if type(value) is Choice:
            flow.each(run, value, lambda alternative: assign(run, target, alternative))
            return
        for element, item in zip(target.elts, _unpack(run, target, value), strict=True):
            assign(run, element.value if isinstance(element, ast.Starred) else element, item)
        return
    run.frame.observe(target, "target", value)


def _unpack(run: Run, target: ast.Tuple | ast.List, value: Value) -> list[Value]:
    count = len(target.elts)
    raising.note_operands(run, value)
    star = next((i for i, element in enumerate(target.elts) if isinstance(element, ast.Starred)), None)
    if isinstance(value, Unknown) and star is None:
        return [free_values.part(run, value, ("item", position)) for position in range(count)]
    run.frame.node = target
    items = sequences.consume(run, value)
    if star is None:
        if has_many(items):
            if run.judge.scenario and (axes := sequences.free_run(items)) and count >= len(items) - 1:
                run.judge.scenario.ask_for_exact(axes, [count - len(items) + 1], is_guess=False)
            if lost := _check_length(run, items, count):
                return [lost] * count
            items = _spread(items, count)
        return list(items) if len(items) == count else _wrong_count(run, value, items, count)
    after = count - star - 1
    if not has_many(items) and len(items) < count - 1:
        return _wrong_count(run, value, items, count)
    middle = sequences.slice_items(run, items, slice(star, -after or None))
    return [
        *(sequences.item_at(run, items, position) for position in range(star)),
        run.new_list(middle),
        *(sequences.item_at(run, items, position) for position in range(-after, 0)),
    ]


def _check_length(run: Run, items: tuple[Value, ...], count: int) -> Unknown | None:
    """`r, g, b = x.unbind(1)` needs that axis to be 3."""
    length = sequences.length(items)
    if is_known(length) and all(isinstance(getattr(item, "item", item), Tensor) for item in items):
        try:
            run.judge.equal(length, count, lambda: Fault(f"unpacks {count} tensors, but gets {length}"))
        except Violation as violation:
            return findings.fail(run, violation)
    return None


def _spread(items: tuple[Value, ...], count: int) -> tuple[Value, ...]:
    """Spell out a sequence of open length that must have `count` items."""
    runs = [position for position, item in enumerate(items) if isinstance(item, Many)]
    missing = count - len(items) + 1
    if len(runs) > 1 or missing < 0:
        return tuple(Unknown() for _ in range(count))
    (position,) = runs
    return (
        *items[:position],
        *(fresh_like(one_of(items[position])) for _ in range(missing)),
        *items[position + 1 :],
    )


def _wrong_count(run: Run, value: Value, items: tuple[Value, ...], count: int) -> list[Value]:
    if isinstance(value, Tensor):
        what = f"{value}, which has {len(items)} rows"
    elif items and all(map(arithmetic.is_measured, items)):
        what = f"the {len(items)} sizes of {Tensor(as_shape(items))}"
    elif items and all_are(items, Tensor):
        what = f"{len(items)} tensors, the first {items[0]}"
    else:
        raising.throw(run, ValueError)
    return [findings.fail(run, Violation(Fault(f"unpacks {count} values, but gets {what}")))] * count


def execute_assign(run: Run, node: ast.Assign) -> bool:
    value = expressions.evaluate(run, node.value)
    for target in node.targets:
        if type(value) is OpenTuple and isinstance(target, ast.Tuple):
            value = _learn_rank(run, node.value, value, target)
        assign(run, target, value)
    return True


def _learn_rank(run: Run, source: ast.expr, sizes: OpenTuple, target: ast.Tuple) -> Value:
    """After `b, c, h, w = x.shape`, `x` has those four axes."""
    read = source.func if isinstance(source, ast.Call) else source
    if not (isinstance(read, ast.Attribute) and isinstance(read.value, ast.Name)):
        return sizes
    tensor = expressions.evaluate(run, read.value)
    shape = as_shape(sizes.items)
    unnamed = any(isinstance(size, Axes) and not size.name for size in shape)
    if not isinstance(tensor, Tensor) or tensor.shape != shape or not unnamed:
        return sizes
    if any(isinstance(element, ast.Starred) for element in target.elts):
        return sizes
    spelled = _spread(sizes.items, len(target.elts))
    if not any(isinstance(size, Unknown) for size in spelled):
        run.versions.refine(tensor, tensor.with_shape(as_shape(spelled)))
    return spelled


def execute_annotated(run: Run, node: ast.AnnAssign) -> bool:
    scope = run.frame.scope
    if type(scope) is ClassBody and isinstance(node.target, ast.Name):
        scope.annotations[node.target.id] = node.annotation
    if node.value:
        value = expressions.evaluate(run, node.value)
        assign(run, node.target, declarations.check_variable(run, node, value))
    return True


def execute_augmented(run: Run, node: ast.AugAssign) -> bool:
    target = node.target
    if isinstance(target, ast.Name):
        assign(run, target, _updated(run, node, expressions.load(run, target)))
        return True
    owner = expressions.evaluate(run, target.value)
    if isinstance(target, ast.Attribute):
        attributes.put(run, owner, target.attr, _updated(run, node, attributes.get(run, owner, target.attr)))
    else:
        index = expressions.evaluate(run, target.slice)
        run.frame.node = target
        item = subscripts.get(run, owner, index)
        coverage.note_operator(run, target, (owner,), item)
        updated = _updated(run, node, item)
        if not isinstance(owner, Tensor):
            subscripts.put(run, owner, index, updated)
    return True


def _updated(run: Run, node: ast.AugAssign, current: Value) -> Value:
    operand = expressions.evaluate(run, node.value)
    run.frame.node = node
    result = arithmetic.binary(run, type(node.op), current, operand, in_place=True)
    coverage.note_operator(run, node, (current, operand), result)
    return result


def execute_delete(run: Run, node: ast.Delete) -> bool:
    for target in node.targets:
        for element in target.elts if isinstance(target, (ast.Tuple, ast.List)) else [target]:
            if isinstance(element, (ast.Name, ast.Attribute, ast.Subscript)):
                assign(run, element, MISSING)
    return True
