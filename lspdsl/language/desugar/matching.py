"""Rewrites a `match` whose patterns only Python has into tests and assignments.

match shape:                        if isinstance(shape, Circle):
    case Circle(radius=r):  =>          r = shape.radius
"""

from dataclasses import replace

from lspdsl.core.symbols import FALSE, TRUE
from lspdsl.language.desugar.lookup import Lookup
from lspdsl.language.desugar.nodes import Builtin, Let, assign
from lspdsl.language.desugar.scopes import Scope
from lspdsl.language.syntax import ast

# `case int(n)` captures the whole subject.
_MATCH_THEMSELVES = ("bool", "int", "float", "str", "list", "tuple", "dict", "set")


def needs_tests(node: ast.Match, lookup: Lookup) -> bool:
    """In a Python file every pattern has Python's meaning: a text is no list of characters."""
    scope = lookup.scope
    return scope.function.module.is_python or any(
        isinstance(each, ast.As | ast.Dict)
        or (isinstance(each, ast.Call) and each.name.text in _MATCH_THEMSELVES)
        or (isinstance(each, ast.Name) and _starts_with_a_class(each, scope))
        for each in ast.walk(*(case.pattern for case in node.cases))
    )


def _starts_with_a_class(name: ast.Name, scope: Scope) -> bool:
    head = replace(name, text=name.text.partition(".")[0])
    found = scope.find(head, "class") and scope.find(head, "class", "member")
    return bool(found and found.kind == "class")


def as_tests(node: ast.Match, scope: Scope) -> ast.Block:
    subject = scope.temporary(node.subject.span)
    arms = []
    for case in node.cases:
        tests = _test(case.pattern, subject, scope), *filter(None, [case.guard])
        arms.append(ast.Arm(case.span, ast.Logic(case.span, "and", tests), case.body))
    return assign(subject, node.subject), ast.If(node.span, tuple(arms), ())


def _test(pattern: ast.Node, value: ast.Node, scope: Scope) -> ast.Node:
    span = pattern.span
    true = ast.Literal(span, TRUE)

    def all_of(*tests: ast.Node) -> ast.Node:
        return ast.Logic(span, "and", tests)

    def call(name: str, *arguments: ast.Node) -> ast.Node:
        return Builtin(span, name, arguments)

    def compared(left: ast.Node, operator: str, right: ast.Node) -> ast.Node:
        return ast.Comparison(span, (operator,), (left, right))

    def part(inner: ast.Node, item: ast.Node) -> ast.Node:
        name = scope.temporary(inner.span)
        return Let(span, (assign(name, item),), _test(inner, name, scope))

    def is_a(*types: ast.Node) -> ast.Node:
        return call("type test", value, ast.Tuple(span, types))

    match pattern:
        case ast.Name() if ast.captures(pattern):
            return true if pattern.text == "_" else Let(span, (assign(pattern, value),), true)
        case ast.Name(text="None" | "True" | "False"):
            return compared(value, "is", pattern)
        case ast.As():
            return all_of(_test(pattern.pattern, value, scope), _test(pattern.name, value, scope))
        case ast.Union():
            return ast.Logic(
                span, "or", tuple(_test(n, value, scope) for n in pattern.alternatives)
            )
        case ast.List() | ast.Tuple():
            count = len(pattern.items)
            star = next(
                (n for n, each in enumerate(pattern.items) if isinstance(each, ast.Starred)), count
            )
            size = ast.Literal(span, count - (star < count))
            kinds = "list", "tuple", "deque", "range", "%sequence"
            tests = [is_a(*(ast.Name(span, each) for each in kinds))]
            tests.append(compared(call("len", value), ">=" if star < count else "==", size))
            # An object is gone through by its `__iter__`.
            items = scope.temporary(span)
            is_built_in = ast.Unary(span, "not", is_a(ast.Name(span, "%object")))
            is_plain = ast.Logic(span, "or", (is_a(ast.Name(span, "tuple")), is_built_in))
            drawn = call("list", value)
            if star == count:
                drawn = call("unpacked", drawn, size, ast.Literal(span, FALSE))
            listed = ast.Conditional(span, is_plain, value, drawn)
            inside: list[ast.Node] = [true]
            for n, each in enumerate(pattern.items):
                index: ast.Node = ast.Literal(span, n if n <= star else n - count)
                if isinstance(each, ast.Starred):
                    stop = ast.Literal(span, n + 1 - count) if n + 1 < count else None
                    bounds = (ast.Slice(span, index, stop, None),)
                    inside.append(
                        part(each.value, ast.Subscript(span, call("list", items), bounds))
                    )
                else:
                    inside.append(part(each, ast.Subscript(span, items, (index,))))
            return all_of(*tests, Let(span, (assign(items, listed),), all_of(*inside)))
        case ast.Dict():
            tests, keys = [is_a(ast.Name(span, "Mapping"))], list[ast.Node]()
            for each in pattern.items:
                if isinstance(each, ast.DoubleStarred):
                    others = call("other items", value, ast.List(span, tuple(keys)))
                    tests.append(part(each.value, others))
                else:
                    key, inner = ast.items_of(each)
                    item = call("matched item", value, key)
                    tests += compared(key, "in", value), part(inner, item)
                    keys.append(key)
            return all_of(*tests)
        case ast.Call():
            is_whole = pattern.name.text in _MATCH_THEMSELVES
            fields = (
                part(each.value, ast.Attribute(span, value, each.name))
                if isinstance(each, ast.Keyword)
                else part(
                    each,
                    value
                    if is_whole
                    else call("match argument", value, ast.Literal(span, n), pattern.name),
                )
                for n, each in enumerate(pattern.arguments)
            )
            return all_of(is_a(pattern.name), *fields)
    return compared(value, "==", pattern)
