"""Rewrites a function's statements into the core's, and into `Change`s of names."""

from collections.abc import Sequence
from dataclasses import replace

from lspdsl.core.symbols import TRUE
from lspdsl.errors import Span
from lspdsl.language.desugar import iteration
from lspdsl.language.desugar.hoisting import ATOMS, Hoister
from lspdsl.language.desugar.nodes import (
    Builtin,
    Change,
    Findings,
    Function,
    Shared,
    Throw,
    assign,
    refused,
)
from lspdsl.language.syntax import ast

# A place that is made of these alone is the same before a value is evaluated and after.
_SETTLED = (*ATOMS, ast.Name, ast.Unary, ast.Binary, ast.Slice)


class Normaliser:
    def __init__(
        self, function: Function, findings: Findings, has_hidden_calls: bool, catches: bool
    ) -> None:
        self._findings = findings
        is_seen = (catches or function.is_sharing) and not function.module.is_library
        self._hoister = Hoister(function, findings, has_hidden_calls, is_seen, self._statement)

    def block(self, block: Sequence[ast.Node]) -> ast.Block:
        with self._hoister.collecting() as made:
            self._hoister.add(block)
        return tuple(made)

    def _statement(self, node: ast.Node) -> None:
        made: ast.Node
        match node:
            case ast.Assign(value=ast.Node() as value):
                return self._assignment(node, value)
            case ast.Update(operator="+" | "|") if self._hoister.one_by_one(
                node.target, node.value, lambda xs, ys: replace(node, target=xs, value=ys)
            ):
                return None
            case ast.Update():
                return self._update(node)
            case ast.Delete():
                for target in node.targets:
                    self._delete(node.span, target)
                return None
            case ast.Evaluate(value=Builtin() as call) if call.changes:
                self._hoister.change(call)
                return None
            case ast.For():
                for each in iteration.loop(node, self._hoister.fresh, self._findings.live):
                    self._loop(each) if isinstance(each, ast.For) else self._statement(each)
                return None
            case ast.If():
                made = self._if(node)
            case ast.While():
                made = self._while(node)
            case ast.Match():
                subject = self._hoister.value(node.subject)
                made = replace(node, subject=subject, cases=tuple(map(self._case, node.cases)))
            case Throw():
                message = ast.with_children(
                    node.message, lambda part: ast.with_children(part, self._hoister.alone)
                )
                made = replace(
                    node,
                    message=message,
                    exception=node.exception and self._hoister.value(node.exception),
                )
            case ast.Claim():
                made = replace(node, condition=self._hoister.test(node.condition))
            case _:
                made = self._hoister.children(node)
        return self._hoister.out.append(made)

    def _delete(self, span: Span, target: ast.Node) -> None:
        dropped = ast.Name(span, "_")
        match target:
            case ast.Name():
                self._hoister.out.append(ast.Delete(span, (target,)))
            case Shared():
                self._statement(assign(dropped, Builtin(span, "unbind", (target,))))
            case ast.Attribute():
                operands = target.value, ast.Text(span, target.name)
                self._statement(assign(dropped, Builtin(span, "del attribute", operands)))
            case _:
                self._store("del {}", target)

    def _if(self, node: ast.If) -> ast.If:
        first, *others = node.arms
        arms = [
            replace(
                first, condition=self._hoister.test(first.condition), body=self.block(first.body)
            )
        ]
        for index, arm in enumerate(others):
            with self._hoister.collecting() as before:
                condition = self._hoister.test(arm.condition)
            if before:
                rest = replace(arm, condition=condition), *others[index + 1 :]
                inner = self.block([ast.If(arm.span, rest, node.otherwise)])
                return ast.If(node.span, tuple(arms), (*before, *inner))
            arms.append(replace(arm, condition=condition, body=self.block(arm.body)))
        return ast.If(node.span, tuple(arms), self.block(node.otherwise))

    def _while(self, node: ast.While) -> ast.Node:
        with self._hoister.collecting() as before:
            condition = self._hoister.test(node.condition)
        body, otherwise, span = self.block(node.body), self.block(node.otherwise), node.span
        if not before:
            return ast.While(span, condition, body, otherwise)
        if any(isinstance(each, ast.Jump) for each in ast.walk(*otherwise)):
            title = "the `else` of a loop whose condition changes a value cannot jump"
            return refused(node.condition.span, title, "move the change into the loop's body")
        is_over = ast.Unary(condition.span, "not", condition)
        ending = ast.If(span, (ast.Arm(span, is_over, (*otherwise, ast.Jump(span, "break"))),), ())
        return ast.While(span, ast.Literal(span, TRUE), (*before, ending, *body))

    def _loop(self, node: ast.For) -> None:
        items, target, body = self._hoister.value(node.items), node.target, node.body
        if not isinstance(target, ast.Name):
            target = self._hoister.fresh(target.span)
            body = (assign(node.target, target), *body)
        blocks = self.block(body), self.block(node.otherwise)
        self._hoister.out.append(ast.For(node.span, target, items, *blocks))

    def _case(self, node: ast.Case) -> ast.Case:
        guard = node.guard and self._hoister.alone(node.guard, is_test=True)
        return replace(node, guard=guard, body=self.block(node.body))

    def _assignment(self, node: ast.Assign, written: ast.Node) -> None:
        value = self._hoister.value(written)
        if len(node.targets) > 1 and not isinstance(value, ATOMS):
            value = self._hoister.named(value)
        for target in node.targets:
            if isinstance(target, ast.Tuple | ast.List):
                self._unpack(node.span, target, value)
            elif isinstance(target, ast.Subscript):
                self._store("{}=", target, value)
            elif isinstance(target, ast.Attribute):
                value = (
                    value
                    if isinstance(target.value, ast.Name)
                    else self._hoister.kept(value, _bound_in(target))
                )
                operands = (
                    self._hoister.value(target.value),
                    ast.Text(target.span, target.name),
                    value,
                )
                store = Builtin(node.span, "set attribute", operands)
                self._hoister.out.append(assign(ast.Name(node.span, "_"), store))
            elif isinstance(target, Shared):
                if node.annotation:
                    self._hoister.out.append(
                        replace(
                            node, targets=(stated := self._hoister.fresh(node.span),), value=value
                        )
                    )
                    value = stated
                store = Builtin(node.span, "store", (target, value))
                self._hoister.out.append(assign(ast.Name(node.span, "_"), store))
            else:
                self._hoister.out.append(replace(node, targets=(target,), value=value))

    def _unpack(self, span: Span, target: ast.Tuple | ast.List, value: ast.Node) -> None:
        if any(isinstance(item, ast.Starred) for item in target.items):
            for each in iteration.unpacked_around_a_star(target, self._hoister.fresh(span), value):
                self._statement(each)
            return
        are_names = all(isinstance(item, ast.Name) for item in target.items)
        names = (
            target.items if are_names else tuple(self._hoister.fresh(n.span) for n in target.items)
        )
        self._hoister.out.append(ast.Assign(span, (ast.Tuple(target.span, names),), None, value))
        for item, name in zip(target.items, () if are_names else names, strict=False):
            self._statement(assign(item, name))

    def _store(self, form: str, target: ast.Node, *values: ast.Node) -> None:
        span = target.span
        indices: tuple[ast.Node, ...]
        match target:
            case ast.Subscript(arguments=(ast.Slice(step=None) as bounds,)):
                start = bounds.start or ast.Literal(span, 0)
                name, indices = "[a:b]", (start, bounds.stop or Builtin(span, "None"))
            case ast.Subscript(arguments=(ast.Slice() as bounds,)):
                parts = bounds.start, bounds.stop, bounds.step
                name, indices = "[a:b:c]", tuple(part or Builtin(span, "None") for part in parts)
            case ast.Subscript(arguments=(index,)) if not isinstance(index, ast.Slice):
                name, indices = "[]", (index,)
            case _:
                title = f"{span.quoted()} cannot be changed"
                self._hoister.out.append(
                    refused(span, title, "change `xs[i]`, `xs[i:j]` or `d[key]`")
                )
                return
        # Python evaluates the value first.
        if not all(isinstance(each, _SETTLED) for each in ast.walk(*ast.children(target))):
            values = tuple(self._hoister.kept(each, _bound_in(target)) for each in values)
        self._hoister.change(Builtin(span, form.format(name), (target.value, *indices, *values)))

    def _update(self, node: ast.Update) -> None:
        """`place += x` reads the place, changes that value if it can be changed, and stores it."""
        place = node.target
        if isinstance(place, ast.Subscript | ast.Attribute):
            parts = (
                self._hoister.kept(each, _bound_in(node.value))
                for each in self._hoister.each(list(ast.children(place)))
            )
            place = ast.with_children(place, lambda _: next(parts))
        old, operand = self._hoister.each(
            [place if isinstance(place, ast.Name) else self._hoister.named(place), node.value]
        )
        old = self._hoister.variable(old)
        call = Builtin(node.span, f"{node.operator}=", (old, operand))
        self._hoister.out.append(Change(node.span, (old,), None, call))
        if old is not place:
            self._statement(assign(place, old))


def _bound_in(expression: ast.Node) -> set[str]:
    return {name.text for each in ast.walk(expression) for name in ast.bound_by(each)}
