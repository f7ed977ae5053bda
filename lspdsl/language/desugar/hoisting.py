"""Fixes the order of evaluation: each change becomes a statement of its own.

    return stack.pop() + 1      =>      stack, %1 = pop(stack)
                                        return %1 + 1

As in A-normal form (Flanagan et al., 1993), whatever stands to the left of a change is named before
it. A call that may overwrite a cell is named too. An expression with neither stays as it is.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

from lspdsl.errors import Span
from lspdsl.language.desugar import iteration
from lspdsl.language.desugar.laziness import has_effects, is_effect, is_lazy
from lspdsl.language.desugar.nodes import (
    Apply,
    Builtin,
    Change,
    ClassName,
    Closure,
    Default,
    Findings,
    Function,
    Invoke,
    Let,
    Shared,
    assign,
    changed_names,
    refused,
    spread,
)
from lspdsl.language.syntax import ast

ATOMS = (ast.Literal, ast.Text, ast.Decimal, Default, ClassName, ast.Invalid)


class Hoister:
    def __init__(
        self,
        function: Function,
        findings: Findings,
        has_hidden_calls: bool,
        is_seen: bool,
        statement: Callable[[ast.Node], None],
    ) -> None:
        """`has_hidden_calls` is set if an iterator or a special method may change things.

        `is_seen` is set if a handler or a second name could see a change that is half made.
        """
        self._has_hidden_calls, self._is_seen = has_hidden_calls, is_seen
        self._function, self._findings, self._statement = function, findings, statement
        # The block that is being made.
        self.out: list[ast.Node] = []
        self._numbers = count(1)
        self._names_calls = function.is_sharing and not function.is_outside

    def add(self, statements: Iterable[ast.Node]) -> None:
        for node in statements:
            self._statement(node)

    def fresh(self, span: Span) -> ast.Name:
        return ast.Name(span, f"%{next(self._numbers)}")

    def named(self, value: ast.Node) -> ast.Name:
        name = self.fresh(value.span)
        self.out.append(assign(name, value))
        return name

    @contextmanager
    def collecting(self) -> Iterator[list[ast.Node]]:
        outer, self.out = self.out, []
        yield self.out
        self.out = outer

    def variable(self, value: ast.Node) -> ast.Name:
        """The value under a name that can be bound again. A constant's cannot."""
        if isinstance(value, ast.Name) and (
            "%" in value.text or value.text in self._function.root.locals
        ):
            return value
        return self.named(value)

    def value(self, node: ast.Node) -> ast.Node:
        match node:
            case Builtin() if node.changes:
                return self.change(node)
            case Builtin(name="bool", arguments=(operand,)):
                return replace(node, arguments=(self.test(operand),))
            case ast.Unary(operator="not"):
                return replace(node, operand=self.test(node.operand))
            case Invoke():
                given = node.arguments[len(node.arguments) - len(node.function.parameters) :]
                # Captures are read when the callee runs.
                return replace(node, arguments=(*_captures(node), *self.each(given)))
            case Closure():
                return Closure(node.span, node.function, _captures(node))
            case Builtin(name="new", arguments=(ClassName() as made, *_)):
                state = _captures(Closure(node.span, made.cls.constructor))
                return replace(node, arguments=(made, *state))
            case Let():
                self.add(node.steps)
                return self.value(node.value)
            case ast.Walrus():
                name = self.named(self.value(node.value))
                self.add([assign(node.target, name)])
                return node.target if isinstance(node.target, ast.Name) else name
            case ast.Logic():
                return self._logic(node, self.value, lambda value: value)
            case ast.Conditional():
                return self._conditional(node)
            case ast.Comparison(operands=(_, _, _, *_)):
                return self._chain(node)
            case ast.Comprehension():
                return self._comprehension(node)
            case Builtin() if first := iteration.first_only(node, self.fresh):
                return self.value(first)
            case Builtin(name="min" | "max" | "functools.reduce") if _changes_its_operand(node):
                title = "this function changes the list that it is applied to"
                return refused(node.span, title, "write a loop")
            # It may stop before the end of an iterator, or use an element before the next is made.
            case Builtin() if is_lazy(node) and any(map(has_effects, node.arguments)):
                self._findings.live.add(node.span)
            case ast.Comparison(operands=(_, items)) if has_effects(items):
                self._findings.live.add(items.span)
            # It may add lists, each of which is changed while the next is made.
            case Builtin(name="sum", arguments=(items, start)) if has_effects(
                items
            ) and not isinstance(start, ATOMS):
                self._findings.live.add(items.span)
            case Builtin() if interleaved := _interleaved(node):
                self._findings.live.add(interleaved.span)
            # The method is looked up by the call, and needs no closure.
            case Apply(callee=ast.Attribute() as method):
                owner, *arguments = self.each([method.value, *node.arguments])
                return Apply(node.span, replace(method, value=owner), tuple(arguments))
            case ast.Emits():
                # The call has to stay in its place, where its lines are collected.
                return replace(node, subject=self.value(node.subject), lines=self.value(node.lines))
        return self.children(node)

    def test(self, node: ast.Node) -> ast.Node:
        """A value of which only the truth matters, so that `and` may join any two."""
        if isinstance(node, ast.Logic):
            return self._logic(node, self.test, lambda value: Builtin(value.span, "bool", (value,)))
        return self.value(node)

    def alone(self, node: ast.Node, is_test: bool = False) -> ast.Node:
        """For a place that has no room for statements: a guard, or a field of a message."""
        outer, self._names_calls = self._names_calls, False
        with self.collecting() as before:
            value = self.test(node) if is_test else self.value(node)
        self._names_calls = outer
        title = "this takes several steps, and cannot stand in a guard"
        return refused(node.span, title, "name its value first") if before else value

    def children(self, node: ast.Node) -> ast.Node:
        made = iter(self.each(list(ast.children(node))))
        return ast.with_children(node, lambda _: next(made))

    def each(self, nodes: Sequence[ast.Node]) -> tuple[ast.Node, ...]:
        values: list[ast.Node] = []
        for node in nodes:
            with self.collecting() as before:
                value = self.value(node)
                if self._names_calls and self._may_change_another(value, node, nodes):
                    value = self.kept(value, set())
            if before:
                rebound = set(_names_rebound(before))
                values = [self.kept(each, rebound) for each in values]
            self.out += before
            values.append(value)
        return tuple(values)

    def _may_change_another(
        self, value: ast.Node, written: ast.Node, operands: Sequence[ast.Node]
    ) -> bool:
        """Whether evaluating one operand may change a container that another stands for."""
        others = [each for each in operands if each is not written and not isinstance(each, ATOMS)]
        names = {each.text for each in others if isinstance(each, ast.Name)}
        for node in ast.walk(value) if others else ():
            match node:
                case Invoke() | Closure() if node.function.has_effects:
                    return True
                # A `defaultdict` grows when it is read.
                case ast.Subscript(value=ast.Name(text=name)) if name in names:
                    return True
                case Apply():
                    return True
                case ast.Name() if self._has_hidden_calls and node is not value:
                    return True
        return False

    def kept(self, value: ast.Node, rebound: set[str]) -> ast.Node:
        """A name is read late, as Python then sees the changes to its list too."""
        match value:
            case ast.Name() if value.text not in rebound:
                return value
            case ast.Starred():
                return ast.with_children(spread(value), self.named)
            case ast.Keyword() | ast.DoubleStarred() | ast.Slice():
                return ast.with_children(value, lambda part: self.kept(part, rebound))
        return value if isinstance(value, (*ATOMS, Closure)) else self.named(value)

    def _logic(
        self,
        node: ast.Logic,
        normalised: Callable[[ast.Node], ast.Node],
        stored: Callable[[ast.Node], ast.Node],
    ) -> ast.Node:
        operands = [normalised(node.operands[0])]
        for written in node.operands[1:]:
            with self.collecting() as before:
                operand = normalised(written)
            if before:
                so_far = replace(node, operands=tuple(operands)) if operands[1:] else operands[0]
                operands = [name := self.named(stored(so_far))]
                goes_on = name if node.operator == "and" else ast.Unary(node.span, "not", name)
                arm = ast.Arm(written.span, goes_on, (*before, assign(name, stored(operand))))
                self.out.append(ast.If(node.span, (arm,), ()))
            else:
                operands.append(operand)
        return replace(node, operands=tuple(operands)) if operands[1:] else operands[0]

    def _chain(self, node: ast.Comparison) -> ast.Node:
        """If `c` takes statements, `a < b < c` becomes `a < (t := b) and t < c`."""
        with self.collecting() as before:
            whole = self.children(node)
        if not before:
            return whole
        first, second, *later = node.operands
        middle = self.fresh(second.span)
        kept = ast.Walrus(second.span, middle, second)
        head = ast.Comparison(node.span, node.operators[:1], (first, kept))
        rest = ast.Comparison(node.span, node.operators[1:], (middle, *later))
        return self.value(ast.Logic(node.span, "and", (head, rest)))

    def _conditional(self, node: ast.Conditional) -> ast.Node:
        condition = self.test(node.condition)
        with self.collecting() as before_then:
            then = self.value(node.then)
        with self.collecting() as before_otherwise:
            otherwise = self.value(node.otherwise)
        if not before_then and not before_otherwise:
            return ast.Conditional(node.span, condition, then, otherwise)
        name = self.fresh(node.span)
        arm = ast.Arm(then.span, condition, (*before_then, assign(name, then)))
        self.out.append(ast.If(node.span, (arm,), (*before_otherwise, assign(name, otherwise))))
        return name

    def _comprehension(self, node: ast.Comprehension) -> ast.Node:
        if node.kind in ("set", "dict"):
            maker = "set" if node.kind == "set" else "dict of pairs"
            return Builtin(node.span, maker, (self._comprehension(replace(node, kind="list")),))
        are_plain = node.span not in self._findings.live and all(
            isinstance(each.target, ast.Name)
            and each.items.span not in self._findings.live
            and not has_effects(each.items)
            for each in node.clauses
        )
        if node.kind != "first" and are_plain:
            with self.collecting() as before:
                clauses = tuple(
                    replace(
                        c,
                        items=self.value(c.items),
                        conditions=tuple(map(self.test, c.conditions)),
                    )
                    for c in node.clauses
                )
                made = replace(node, element=self.value(node.element), clauses=clauses)
            if not before:
                return made
        block, value = iteration.comprehension(node, self.fresh(node.span))
        self.add(block)
        return value

    def one_by_one(
        self, receiver: ast.Node, items: ast.Node, add: Callable[[ast.Node, ast.Node], ast.Node]
    ) -> bool:
        """Adds the items in a loop, if that could show."""
        live = self._findings.live
        steps = iteration.one_by_one(receiver, items, self.fresh, add, self._is_seen, live)
        self.add(steps)
        return bool(steps)

    def change(self, call: Builtin) -> ast.Node:
        """Gives the call's result."""

        def adding(*arguments: ast.Node) -> ast.Node:
            return ast.Evaluate(call.span, replace(call, arguments=arguments))

        match call.arguments:
            case owner, items if call.name in iteration.CHANGE_AS_THEY_DRAW:
                if self.one_by_one(owner, items, adding):
                    return Builtin(call.span, "None")
        first, *others = self.each(call.arguments)
        receiver = self.variable(first)
        keys = (each for each in ast.walk(*others) if isinstance(each, Closure))
        if call.name == ".sort" and any(receiver.text in each.function.captures for each in keys):
            title = f"this reads {receiver.span.quoted()} while it is being sorted"
            return self.named(refused(call.span, title, "use `sorted`"))
        result = self.fresh(call.span) if call.entry and call.entry.has_result else None
        target = ast.Tuple(call.span, (receiver, result)) if result else receiver
        call = replace(call, arguments=(receiver, *others))
        self.out.append(Change(call.span, (target,), None, call))
        # The library's containers are values, so the variable is given the new one.
        if isinstance(first, Shared) and self._function.module.is_library:
            self.add([assign(first, receiver)])
        return result or Builtin(call.span, "None")


def _interleaved(call: Builtin) -> ast.Node | None:
    """A generator whose steps Python takes between or after the effects of another operand."""
    if call.name == "sorted" or not call.arguments[1:]:
        return None
    for items in (each for each in call.arguments if isinstance(each, ast.Comprehension)):
        others = list(ast.walk(*(each for each in call.arguments if each is not items)))
        takes_turns = any(isinstance(each, Closure) for each in others) and has_effects(items)
        if items.kind in ("generator", "first") and (takes_turns or any(map(is_effect, others))):
            return items
    return None


def _changes_its_operand(call: Builtin) -> bool:
    functions = (each.function for each in ast.walk(call) if isinstance(each, Closure))
    changed = {name for each in functions for name in changed_names(ast.walk(*each.body))}
    return any(isinstance(each, ast.Name) and each.text in changed for each in call.arguments)


def _captures(node: Invoke | Closure) -> tuple[ast.Node, ...]:
    return tuple(ast.Name(node.span, name) for name in node.function.captures)


def _names_rebound(block: Sequence[ast.Node]) -> Iterator[str]:
    statements = (node for node in ast.walk(*block) if not isinstance(node, Change))
    return (name.text for node in statements for name in ast.bound_by(node))
