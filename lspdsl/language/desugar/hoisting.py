"""Moves each change of a value out of its expression, into an assignment of its own.

    return stack.pop() + 1      =>      stack, %1 = pop(stack)
                                        return %1 + 1

As in A-normal form (Flanagan et al., 1993), whatever stands to the left of such a change is named
before it, so Python's order of evaluation is kept. An expression without one stays as it is.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

from lspdsl.errors import Span
from lspdsl.language.desugar import iteration
from lspdsl.language.desugar.nodes import (
    Builtin,
    Closure,
    Default,
    Effect,
    Function,
    Hold,
    Invoke,
    Reordered,
    assign,
    containers_around,
    from_outside,
    refused,
    root_of,
)
from lspdsl.language.syntax import ast

ATOMS = (ast.Literal, ast.Text, ast.Decimal, Default, ast.Invalid)


class ExpressionNormaliser(ABC):
    def __init__(self, function: Function) -> None:
        self._function = function
        self._out: list[ast.Node] = []
        self._numbers = count(1)

    @abstractmethod
    def block(self, block: Sequence[ast.Node]) -> ast.Block: ...

    def fresh(self, span: Span) -> ast.Name:
        return ast.Name(span, f"%{next(self._numbers)}")

    def named(self, value: ast.Node) -> ast.Name:
        name = self.fresh(value.span)
        self._out.append(assign(name, value))
        return name

    @contextmanager
    def _collecting(self) -> Iterator[list[ast.Node]]:
        outer, self._out = self._out, []
        yield self._out
        self._out = outer

    # Places

    def _place(self, node: ast.Node, is_kept: bool = False) -> ast.Node:
        """A name with subscripts that can be read and then written, each computed just once."""
        match node:
            case ast.Name():
                return node
            case ast.Subscript(arguments=(index,)) if root_of(node):
                container, index = self._place(node.value, is_kept), self.value(index)
                is_atom = isinstance(index, ATOMS) or (not is_kept and self._is_settled(index))
                index = index if is_atom else self.named(index)
                return replace(node, value=container, arguments=(index,))
            case Builtin(name=".setdefault", arguments=(container, key, *default)):
                container, key = self._place(container, is_kept), self.named(self.value(key))
                self._call(replace(node, arguments=(container, key, *default)), wants_result=False)
                return ast.Subscript(node.span, container, (key,))
        return self.named(self.value(node))

    def _is_settled(self, node: ast.Node) -> bool:
        """Whether it is a name that no call can bind again."""
        inner = (each for each in self._function.root.with_inner() if each.parent)
        return isinstance(node, ast.Name) and not any(
            node.text in each.captures and node.text in each.rebound for each in inner
        )

    def _written_back(self, place: ast.Node, value: ast.Node, by: str = "write back") -> ast.Block:
        if isinstance(place, ast.Subscript):
            container = Builtin(place.span, by, (place.value, *place.arguments, value))
            return self._written_back(place.value, container)
        assert isinstance(place, ast.Name)
        root = self._function.root
        if place.text in root.constants or not root.is_variable(place.text):
            title = f"{place.span.quoted()} is no variable of this task, and cannot be changed"
            return (refused(place.span, title, "bind it first, or change a copy"),)
        return (assign(place, value),)

    # Expressions

    def value(self, node: ast.Node) -> ast.Node:
        match node:
            case Builtin() | Invoke() if has_effect(node):
                return self._call(node, wants_result=True)
            case Builtin(name="bool", arguments=(operand,)):
                return replace(node, arguments=(self._test(operand),))
            case ast.Unary(operator="not"):
                return replace(node, operand=self._test(node.operand))
            case Invoke(function=callee):
                call = self._with_operands(node, _with_captures(node, callee))
                # With nothing to hand back, a property tests the task as a user calls it.
                return from_outside(call) if self._function.is_in_property else call
            case Closure(function=callee):
                if callee.changed:
                    title = f"a function that changes `{ast.as_written(callee.changed[0])}` "
                    return refused(node.span, title + "cannot be passed on", "call it directly")
                return replace(node, captured=_captures(node, callee))
            case ast.Walrus(target=ast.Name() as name):
                self._out.append(assign(name, self.value(node.value)))
                return name
            case ast.Emits(subject=call) if has_effect(call):
                title = "`emits` cannot follow a `def` that changes a value"
                return refused(call.span, title, "call it from a task")
            case Reordered():
                return self._without_statements(node.value, "a keyword that is out of order")
            case ast.Logic():
                return self._logic(node, self.value, lambda value: value)
            case ast.Conditional():
                return self._conditional(node)
            case ast.Comparison(operands=(left, right, *later)):
                later = [self._without_statements(each, "a chain of comparisons") for each in later]
                return replace(node, operands=(*self._each([left, right]), *later))
            case ast.Comprehension():
                return self._comprehension(node)
        return self._children(node)

    def _test(self, node: ast.Node) -> ast.Node:
        """A value of which only the truth matters, so that `and` may join any two."""
        if isinstance(node, ast.Logic):
            return self._logic(
                node, self._test, lambda value: Builtin(value.span, "bool", (value,))
            )
        return self.value(node)

    def _without_statements(self, node: ast.Node, place: str) -> ast.Node:
        with self._collecting() as before:
            value = self.value(node)
        title = f"this takes several steps, and cannot stand in {place}"
        return refused(node.span, title, "name its value first") if before else value

    def _children(self, node: ast.Node) -> ast.Node:
        made = iter(self._each(list(ast.children(node))))
        return ast.with_children(node, lambda _: next(made))

    def _each(self, nodes: Sequence[ast.Node], places: Sequence[int] = ()) -> tuple[ast.Node, ...]:
        values: list[ast.Node] = []
        for position, node in enumerate(nodes):
            with self._collecting() as before:
                value = self._place(node) if position in places else self.value(node)
            if before:
                rebound = set(_names_rebound(before))
                values = [
                    v if n in places else self._kept(v, rebound) for n, v in enumerate(values)
                ]
                for place in (values[n] for n in places if n < position):
                    before = holding(place, before)
            self._out += before
            values.append(value)
        return tuple(values)

    def _kept(self, value: ast.Node, rebound: set[str]) -> ast.Node:
        """A name is read late, as Python then sees the changes to its list too."""
        match value:
            case ast.Name() if value.text not in rebound:
                return value
            case ast.Starred():
                return replace(value, value=self.named(ast.List(value.span, (value,))))
            case ast.Keyword() | ast.Slice():
                return ast.with_children(value, lambda part: self._kept(part, rebound))
        return value if isinstance(value, (*ATOMS, Closure)) else self.named(value)

    def _logic(
        self,
        node: ast.Logic,
        normalised: Callable[[ast.Node], ast.Node],
        stored: Callable[[ast.Node], ast.Node],
    ) -> ast.Node:
        operands = [normalised(node.operands[0])]
        for written in node.operands[1:]:
            with self._collecting() as before:
                operand = normalised(written)
            if before:
                so_far = replace(node, operands=tuple(operands)) if operands[1:] else operands[0]
                operands = [name := self.named(stored(so_far))]
                goes_on = name if node.operator == "and" else ast.Unary(node.span, "not", name)
                arm = ast.Arm(written.span, goes_on, (*before, assign(name, stored(operand))))
                self._out.append(ast.If(node.span, (arm,), ()))
            else:
                operands.append(operand)
        return replace(node, operands=tuple(operands)) if operands[1:] else operands[0]

    def _conditional(self, node: ast.Conditional) -> ast.Node:
        condition = self._test(node.condition)
        with self._collecting() as before_then:
            then = self.value(node.then)
        with self._collecting() as before_otherwise:
            otherwise = self.value(node.otherwise)
        if not before_then and not before_otherwise:
            return ast.Conditional(node.span, condition, then, otherwise)
        name = self.fresh(node.span)
        arm = ast.Arm(then.span, condition, (*before_then, assign(name, then)))
        self._out.append(ast.If(node.span, (arm,), (*before_otherwise, assign(name, otherwise))))
        return name

    def _comprehension(self, node: ast.Comprehension) -> ast.Node:
        if node.kind in ("set", "dict"):
            maker = "set" if node.kind == "set" else "dict of pairs"
            return Builtin(node.span, maker, (self._comprehension(replace(node, kind="list")),))
        if node.kind != "first" and all(isinstance(c.target, ast.Name) for c in node.clauses):
            with self._collecting() as before:
                clauses = tuple(
                    replace(
                        c,
                        items=self.value(c.items),
                        conditions=tuple(map(self._test, c.conditions)),
                    )
                    for c in node.clauses
                )
                made = ast.Comprehension(node.span, self.value(node.element), clauses)
            if not before:
                return made
        block, value = iteration.comprehension(node, self.fresh(node.span))
        self._out += self.block(block)
        return value

    def _with_operands(
        self, call: Builtin | Invoke, arguments: Sequence[ast.Node], changed: Sequence[int] = ()
    ) -> Builtin | Invoke:
        # A function looks its captures up when it runs, which is after its arguments.
        first = len(call.function.captures) if isinstance(call, Invoke) else 0
        given = self._each(arguments[first:], [n - first for n in changed if n >= first])
        return replace(call, arguments=(*arguments[:first], *given))

    def _call(self, call: Builtin | Invoke, wants_result: bool) -> ast.Node:
        """Binds what a call changes, and gives its result."""
        span = call.span
        if isinstance(call, Builtin):
            arguments, changed = call.arguments, [0]
            results = int(bool(call.entry and call.entry.has_result))
        else:
            arguments, results = _with_captures(call, call.function), call.function.result_count
            changed = [call.function.inputs.index(name) for name in call.function.changed]
            changed_defaults = [n for n in changed if isinstance(arguments[n], Default)]
            if fault := _shared_default(call, changed_defaults) or _stale_capture(call):
                return self.named(fault)
            arguments = tuple(
                Builtin(span, "None") if n in changed_defaults else each
                for n, each in enumerate(arguments)
            )
        if fault := iteration.read_while_changed(arguments, [arguments[n] for n in changed]):
            return self.named(fault)
        call = self._with_operands(call, arguments, changed)
        places = tuple(call.arguments[n] for n in changed)
        outputs = [self.fresh(span) for _ in range(len(places) + results)]
        if len(outputs) == 1:
            block = self._written_back(places[0], call)
        else:
            block = (assign(ast.Tuple(span, tuple(outputs)), call),)
            for place, output in zip(places, outputs, strict=False):
                block += self._written_back(place, output)
        result = outputs[-1] if results == 1 else None
        if results > 1:
            result = self.fresh(span)
            block += (assign(result, ast.Tuple(span, tuple(outputs[-results:]))),)
        self._out.append(Effect(span, call, places, result if wants_result else None, block))
        return result or Builtin(span, "None")


def has_effect(node: ast.Node) -> bool:
    if isinstance(node, Invoke):
        return bool(node.changed)
    return isinstance(node, Builtin) and bool(node.changes and node.arguments)


def holding(place: ast.Node, steps: list[ast.Node]) -> list[ast.Node]:
    """Python finds the list to change before these steps, and here it is found after them."""
    root = root_of(place)
    if root and root.text in _names_rebound(steps):
        title = f"{root.span.quoted()} is bound again before this changes it"
        return [refused(place.span, title, "name the argument's value first"), *steps]
    calls = (each.call for each in ast.walk(*steps) if isinstance(each, Effect))
    # A new key moves nothing.
    if all(isinstance(call, Builtin) and call.name == ".setdefault" for call in calls):
        return steps
    containers = tuple(containers_around(place))
    return [Hold(place.span, containers, False), *steps, Hold(place.span, containers, True)]


def _captures(node: ast.Node, callee: Function) -> tuple[ast.Node, ...]:
    return tuple(ast.Name(node.span, name) for name in callee.captures)


def _with_captures(call: Invoke, callee: Function) -> tuple[ast.Node, ...]:
    return (
        *_captures(call, callee),
        *call.arguments[len(call.arguments) - len(callee.parameters) :],
    )


def _shared_default(call: Invoke, positions: Sequence[int]) -> ast.Invalid | None:
    for position in positions:
        parameter = call.function.parameters[position - len(call.function.captures)]
        if parameter.default and parameter.default.span.text != "None":
            title = f"this changes the default of {parameter.name.span.quoted()}"
            return refused(call.span, f"{title}, which Python keeps for the next call", "pass one")
    return None


def _stale_capture(call: Invoke) -> ast.Invalid | None:
    """A function that is passed on takes the values of its captures along."""
    callee = call.function
    for closure in (each for each in call.arguments if isinstance(each, Closure)):
        for name in callee.rebound.intersection(callee.captures, closure.function.captures):
            title = f"this reads `{ast.as_written(name)}` while `{callee.name}` binds it again"
            return refused(closure.span, title, "pass the value to it as an argument")
    return None


def _names_rebound(block: Sequence[ast.Node]) -> Iterator[str]:
    for node in ast.walk(*block, skip=(Effect,)):
        yield from (name.text for name in ast.bound_by(node))
        match node:
            case Effect(call=Invoke(function=callee)):
                yield from callee.rebound & {*callee.captures}
