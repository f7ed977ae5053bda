"""Rewrites `try`. Its body becomes an inner function, which says how it was left:

    try:                                def body():
        return int(text)                    nonlocal value
    except ValueError:          =>          value = int(text)
        return 0                            return Returned
                                        how, caught = attempt(body)
                                        if how is Raised: ...
                                        elif how is Returned: return value

The variables that it binds are then in cells, so changes made before an exception stay. `attempt`
calls a version of the function that gives an exception back: see `checker.catching`.
"""

from collections.abc import Iterator
from dataclasses import replace

from lspdsl.core.actions import UNREACHABLE
from lspdsl.language.desugar.nodes import Builtin, Closure, Function, assign, label
from lspdsl.language.desugar.scopes import Scope
from lspdsl.language.syntax import ast

RAISED, _DONE, _RETURNED = "Raised", "Done", "Returned"


class Guarded(ast.Node):
    """Runs its body, which ends in a `Leave`, and binds two names."""

    how: ast.Name
    caught: ast.Name
    body: ast.Block


class Leave(ast.Node):
    how: ast.Literal


def guarded(
    scope: Scope,
    body: ast.Block,
    caught: ast.Name,
    handler: ast.Block,
    otherwise: ast.Block = (),
    final: ast.Block = (),
) -> ast.Block:
    span = caught.span
    how, value = scope.temporary(span), scope.variable(span)
    sequels = {RAISED: handler, _DONE: otherwise}

    def leaving(node: ast.Node, is_in_loop: bool) -> Iterator[ast.Node]:
        if isinstance(node, ast.Return):
            has_value = node.value and getattr(node.value, "name", "") != "None"
            name = _RETURNED if has_value else "ReturnedNothing"
            sequels[name] = (ast.Return(node.span, value if has_value else None),)
            yield from (assign(value, node.value),) if node.value and has_value else ()
            yield Leave(node.span, label(span, name))
        elif isinstance(node, ast.Jump) and node.keyword != "pass" and not is_in_loop:
            sequels[node.keyword.title()] = (node,)
            yield Leave(node.span, label(span, node.keyword.title()))
        elif isinstance(node, Guarded):
            yield node
        else:
            is_loop = isinstance(node, ast.For | ast.While)
            yield ast.with_blocks(
                node, lambda name, part: block(part, is_in_loop or (is_loop and name == "body"))
            )

    def block(statements: ast.Block, is_in_loop: bool) -> ast.Block:
        return tuple(each for node in statements for each in leaving(node, is_in_loop))

    region = Guarded(span, how, caught, (*block(body, False), Leave(span, label(span, _DONE))))
    arms = (ast.Arm(span, is_label(how, name), sequel) for name, sequel in sequels.items())
    return region, *final, ast.If(span, tuple(arms), (ast.Fail(span, ast.Text(span, UNREACHABLE)),))


def is_label(value: ast.Node, name: str) -> Builtin:
    return Builtin(value.span, "is label", (value, label(value.span, name)))


def with_regions(function: Function, block: ast.Block) -> ast.Block:
    def rewritten(node: ast.Node) -> ast.Node:
        if isinstance(node, Leave):
            return ast.Return(node.span, node.how)
        if not isinstance(node, Guarded):
            return ast.with_blocks(node, lambda _, part: with_regions(function, part))
        attempt = Builtin(node.span, "attempt", (outlined(function, "try", node, node.body),))
        return assign(ast.Tuple(node.span, (node.how, node.caught)), attempt)

    return tuple(map(rewritten, block))


def outlined(outer: Function, name: str, place: ast.Node, body: ast.Block) -> Closure:
    """A function inside `outer` that runs these statements of its, on its variables."""
    source = ast.Def(place.span, ast.Name(place.span, name), (), (), (), ())
    function = Function(name, place.span, outer.module, source, outer)
    outer.inner.append(function)
    nodes = list(ast.walk(*body))
    clauses = (node for node in nodes if isinstance(node, ast.Clause))
    function.locals = {each.text for node in clauses for each in ast.names_in(node.target)}
    variables = outer.locals | outer.nonlocals
    function.nonlocals = variables & {each.text for node in nodes for each in ast.bound_by(node)}
    function.body = with_regions(function, body)
    return Closure(replace(place.span, end=place.span.start), function)
