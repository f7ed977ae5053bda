"""Resolves the calls of Python's built-in functions and methods, and its formats."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol, cast

from lspdsl.errors import Span, SpecError, did_you_mean
from lspdsl.language import prelude
from lspdsl.language.desugar import formatting, higher_order, idioms, laziness
from lspdsl.language.desugar.idioms import VIEWS
from lspdsl.language.desugar.meanings import Meanings
from lspdsl.language.desugar.nodes import LITERALS, Apply, Builtin, after, assign, refused
from lspdsl.language.desugar.scopes import Declarations, Scope
from lspdsl.language.syntax import ast

NAMED = ast.Keyword, ast.DoubleStarred
# The special methods of built-in values that a built-in function calls.
SPECIAL = {"__next__": "next", "__len__": "len", "__contains__": "operator.contains"}


class Resolver(Protocol):
    """What resolves the arguments: a `Lookup`."""

    scope: Scope
    kept: laziness.Kept

    def value(self, node: ast.Node, is_consumed: bool = False) -> ast.Node: ...
    def resolved(self, node: ast.Node) -> ast.Node: ...
    def argument(self, node: ast.Node, is_consumed: bool = False, callee: str = "") -> ast.Node: ...
    def type_test(
        self, span: Span, value: ast.Node, types: ast.Node, name: str = "isinstance"
    ) -> ast.Node: ...


class BuiltInCalls:
    def __init__(self, program: Declarations, lookup: Resolver) -> None:
        self._program, self._lookup, self._kept = program, lookup, lookup.kept
        self._maps = set[Span]()

    @property
    def _names(self) -> Meanings:
        return Meanings(self._program, self._lookup.scope)

    @property
    def _stops(self) -> bool:
        return self._program.stops_maps and not self._lookup.scope.function.module.is_library

    # Functions

    def function(self, node: ast.Call, name: str) -> ast.Node:
        is_strict = name == "zip" and any(isinstance(n, ast.Keyword) for n in node.arguments)
        if is_strict and self._program.catches:
            # It raises only at its end, and a handler can see what was done before.
            self._kept.add(node.span)
        elif name == "zip":
            self._kept.may_stop_early(node)
        elif name in ("next", "any", "all"):
            # A generator that stands right here becomes a loop that stops.
            self._kept.may_stop_early(
                *(n for n in node.arguments[:1] if not laziness.is_generator(n))
            )
        match name, node.arguments:
            case "map" | "filter", arguments:
                if self._stops:
                    self._kept.add(node.span)
                may_change = node.span in self._kept and any(
                    map(self._names.is_variable, arguments[:1])
                )
                self._maps.add(node.span)
                made = higher_order.mapped(node.span, name, arguments, may_change)
                return self._lookup.resolved(replace(made, span=node.span))
            case "isinstance", (value, types):
                return self._lookup.type_test(node.span, self._lookup.value(value), types)
            case "issubclass", (cls, types):
                return self._lookup.type_test(node.span, self._lookup.value(cls), types, name)
            case "format", (value, layout):
                return self.formatted(node.span, value, "", layout)
            case "format", (value,):
                return self.formatted(node.span, value, "", ast.Text(node.span, ""))
            case "zip" | "itertools.product", arguments if unfolded := higher_order.unfolded(
                node.span, name, arguments
            ):
                return self._lookup.resolved(unfolded)
            case (
                "partial" | "operator.itemgetter" | "operator.attrgetter" | "operator.methodcaller",
                arguments,
            ):
                return self._lookup.resolved(
                    higher_order.as_lambda(node.span, name, arguments, self._names.is_built_in)
                )
            case "operator.call", (function, *arguments):
                return self._lookup.resolved(higher_order.applied(function, arguments))
            case _ if name in idioms.STATEMENTS:
                function = idioms.as_function(node.span, name)
                return self._lookup.resolved(higher_order.applied(function, node.arguments))
            case "iter", (items,) if (
                node.span in self._kept and "__next__" in self._program.member_names
            ):
                return Builtin(node.span, "lazy own iter", (self._lookup.value(items),))
            case "hash", _ if self._names.is_in_a_hash:
                name = "any hash"
            case "cast", (_, value):
                return self._lookup.value(value)
        if name == "dict" and any(isinstance(n, NAMED) for n in node.arguments):
            return self._dict(node)
        if name in ("len", "reversed"):
            # Only as an iterator is a `map` refused here. A view of a dict is as good as its list.
            self._kept.update(n.span for n in node.arguments if not _may_be_a_view(n))
        call = Builtin(node.span, name, node.arguments)
        if laziness.is_lazy(call):
            self._kept.keep_operands(node, node.arguments)
        made = idioms.rewritten(replace(call, arguments=self._arguments(call, 0)))
        is_stopped = self._stops and name.rpartition(".")[2] in laziness.TAKE_A_FUNCTION
        return Builtin(node.span, "lazy until stop", (made,)) if is_stopped else made

    def _dict(self, call: ast.Call) -> ast.Node:
        """`dict(a, k=v)` is `dict(a) | {"k": v}`, except that it reads `a` after `v` is made."""
        named = idioms.as_display(call.span, [n for n in call.arguments if isinstance(n, NAMED)])
        given = [self._lookup.value(each) for each in call.arguments if not isinstance(each, NAMED)]
        if not given:
            return self._lookup.resolved(named)
        steps: list[ast.Node] = []
        *first, others = (
            self._lookup.scope.named(each, steps) for each in (*given, self._lookup.resolved(named))
        )
        merged = ast.Binary(call.span, "|", Builtin(call.span, "dict", tuple(first)), others)
        return after(tuple(steps), merged)

    def _arguments(self, call: Builtin, first: int) -> tuple[ast.Node, ...]:
        consumes = call.name not in ("bool", "repr", "str", "deepcopy", "type", "callable")
        return tuple(
            self._lookup.argument(each, consumes and not call.keeps(position), call.name)
            for position, each in enumerate(call.arguments[first:], first)
        )

    def generator(self, node: ast.Comprehension) -> ast.Node:
        """One that is kept, and may have been written as a `map` or a `filter`."""
        made = self._lookup.resolved(laziness.of_generator(node))
        if node.span in self._maps:
            return Builtin(node.span, "lazy until stop", (made,)) if self._stops else made
        # Unlike a `map`, a generator is over once it has raised.
        return Builtin(node.span, "lazy closing", (made,)) if self._program.catches else made

    # Methods

    def method_as_written(
        self, span: Span, receiver: ast.Node, method: str, arguments: tuple[ast.Node, ...]
    ) -> ast.Node | None:
        """The calls whose receiver is no plain value: a format, or the operand of a function."""
        if (
            method in ("format", "format_map")
            and (text := self._names.template(receiver)) is not None
        ):
            given = tuple(map(self._lookup.argument, arguments))
            given = (
                given if method == "format" else tuple(ast.DoubleStarred(span, n) for n in given)
            )
            return self._holding(
                given, partial(formatting.format_call, span, text, given, self._field)
            )
        is_special = method in SPECIAL and method not in self._program.member_names
        if is_special and not self._lookup.scope.function.module.is_library:
            callee = ast.Name(span, SPECIAL[method])
            return self.function(ast.Call(span, callee, (receiver, *arguments)), callee.text)
        return None

    def method(
        self,
        span: Span,
        receiver: ast.Node,
        owner: ast.Node,
        method: str,
        arguments: tuple[ast.Node, ...],
    ) -> ast.Node:
        """`owner` is the `receiver`, resolved."""
        name, is_the_users = f".{method}", method in self._program.member_names
        if method in ("format", "format_map"):
            hint = "write an f-string, or call it on a literal or on a name that is bound once"
            return refused(receiver.span, "a format has to be known before a run", hint)
        if method in ("send", "throw", "close"):
            return refused(span, f"there is no `{method}`", "a generator can only be gone through")
        if name not in prelude.names() and any(hasattr(n, method) for n in (int, float, str)):
            hint = "the manual lists the built-ins under Python's forms"
            return refused(span, f"Python's method `{method}` is not supported", hint)
        if name not in prelude.names():
            methods = [each[1:] for each in prelude.names() if each.startswith(".")]
            hint = did_you_mean(method, [*methods, *self._program.member_names])
            missing = refused(
                span, f"there is no method `{method}`", hint or "write a task that does it"
            )
            # A fault in what makes the owner, such as an import that failed, is the true cause.
            kept = after((assign(self._lookup.scope.variable(span), owner),), missing)
            return owner if isinstance(owner, ast.Invalid) else kept
        call = Builtin(span, name, (receiver, *arguments))
        if method in ("isdisjoint", "issuperset", "intersection", "intersection_update"):
            self._kept.may_stop_early(*arguments)
        takes_several = name in (".update", ".difference_update") and _are_several(arguments)
        is_built_in = not is_the_users or self._lookup.scope.function.module.is_library
        if is_built_in and not takes_several:
            return idioms.rewritten(replace(call, arguments=(owner, *self._arguments(call, 1))))
        # Only its type can say whether this is an object's method or a built-in.
        steps: list[ast.Node] = []
        is_plain = all(isinstance(each, (*LITERALS, ast.Name)) for each in arguments)
        owner = (
            owner
            if type(owner) is ast.Name and is_plain
            else self._lookup.scope.named(owner, steps)
        )
        given = tuple(
            self._lookup.scope.named(self._lookup.argument(each), steps) for each in arguments
        )
        is_view = name in VIEWS and span in self._kept
        call = Builtin(span, f"lazy view {name}" if is_view else name, (owner, *given))
        built_in = self._in_turn(call) if takes_several else idioms.rewritten(call)
        of_object = Apply(span, ast.Attribute(span, owner, method), given)
        return after(tuple(steps), built_in if is_built_in else by_kind(owner, of_object, built_in))

    def _in_turn(self, call: Builtin) -> ast.Node:
        """`s.update(a, *bs)` is `s.update(a)`, and then `s.update(b)` for each `b`."""
        owner, *others = call.arguments
        steps = list[ast.Node]()

        def step(items: ast.Node) -> ast.Node:
            return ast.Evaluate(
                call.span, idioms.rewritten(replace(call, arguments=(owner, items)))
            )

        for each in others:
            if isinstance(each, ast.Starred):
                items = self._lookup.scope.temporary(each.span)
                steps.append(ast.For(each.span, items, each.value, (step(items),)))
            else:
                steps.append(step(each))
        return after(tuple(steps), Builtin(call.span, "None"))

    # Formats

    def percent(self, node: ast.Binary, template: str) -> ast.Node:
        operand = self._lookup.value(node.right)
        make = partial(formatting.percent, node.span, template, operand)
        is_in_turn = formatting.is_an_f_string(node)
        return self._holding(() if is_in_turn else ast.items_of(operand), make)

    def _holding(
        self, values: Sequence[ast.Node], make: Callable[[formatting.Hold], ast.Node]
    ) -> ast.Node:
        if all(isinstance(each, (*LITERALS, ast.Name)) for each in values):
            return make(lambda value: value)
        steps: list[ast.Node] = []
        made = make(lambda value: self._lookup.scope.named(value, steps))
        return after(tuple(steps), made)

    def formatted(
        self, span: Span, written: ast.Node, conversion: str, layout: ast.Node
    ) -> ast.Node:
        parts: list[str | ast.Node] = []
        for each in layout.parts if isinstance(layout, ast.Interpolation) else (layout,):
            is_bare = isinstance(each, ast.Field) and not (each.conversion or each.format)
            text = self._names.template(each := cast(ast.Field, each).value if is_bare else each)
            parts.append(self._lookup.value(each) if text is None else text)
        return self._field(span, self._lookup.value(written), conversion, parts)

    def _field(
        self, span: Span, value: ast.Node, conversion: str, parts: Sequence[str | ast.Node]
    ) -> ast.Node:
        if conversion or "__format__" not in self._program.member_names:
            return formatting.field(span, value, conversion, parts)

        def by_its_class(hold: formatting.Hold) -> ast.Node:
            owner = hold(value)
            tests = (
                Builtin(span, "isinstance", (owner, ast.Text(span, "%object"))),
                Builtin(span, "hasattr", (owner, ast.Text(span, "__format__"))),
            )
            texts = [
                ast.Text(span, n) if isinstance(n, str) else Builtin(span, "str", (n,))
                for n in parts
            ]
            own = Apply(
                span, ast.Attribute(span, owner, "__format__"), (formatting.joined(span, texts),)
            )
            try:
                other = formatting.field(span, owner, "", parts)
            except SpecError as error:
                other = ast.Invalid(span, error.diagnostics[0])
            return ast.Conditional(span, ast.Logic(span, "and", tests), own, other)

        return self._holding([value], by_its_class)


def _are_several(arguments: Sequence[ast.Node]) -> bool:
    given = [each for each in arguments if not isinstance(each, NAMED)]
    return bool(given) and (len(arguments) > 1 or isinstance(given[0], ast.Starred))


def _may_be_a_view(node: ast.Node) -> bool:
    is_call = isinstance(node, ast.Call)
    return isinstance(node, ast.MethodCall) or (is_call and "." in cast(ast.Call, node).name.text)


def by_kind(owner: ast.Node, of_object: ast.Node, built_in: ast.Node) -> ast.Node:
    span = of_object.span
    test = Builtin(span, "isinstance", (owner, ast.Text(span, "%object")))
    return ast.Conditional(span, test, of_object, built_in)
