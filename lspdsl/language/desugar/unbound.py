"""Definite assignment: a name that only some paths bind is tested where it is read.

for x in xs:             x, %x = None, false
    pass          =>     for x in xs:
return x                     %x = true
                         return x if %x else unbound()
"""

from collections.abc import Iterator
from dataclasses import replace

from lspdsl.core.symbols import truth
from lspdsl.language.desugar.nodes import Builtin, Change, Function, assign
from lspdsl.language.syntax import ast

# The names that are surely bound. None where no path goes on.
_Bound = frozenset[str] | None


def guard_unbound_names(function: Function) -> None:
    analysis = _Analysis()
    analysis.block(function.body, frozenset(function.inputs))
    span, names = function.span, {name.text for name in analysis.doubtful} | analysis.changed
    if not names:
        return
    first: list[ast.Node] = [
        assign(ast.Name(span, n), Builtin(span, "None")) for n in sorted(names)
    ]
    first += (_flag(ast.Name(span, name), is_set=False) for name in sorted(names))
    guarded = (n for n in ast.walk(*function.body) if isinstance(n, ast.Case) and n.guard)
    captured_under_guard = {name.text for case in guarded for name in ast.bound_by(case)}

    def flags(node: ast.Node) -> Iterator[ast.Node]:
        return (_flag(name, is_set=True) for name in ast.bound_by(node) if name.text in names)

    def block(statements: ast.Block) -> ast.Block:
        return tuple(
            each
            for node in statements
            for each in (rewritten(node), *(flags(node) if isinstance(node, ast.Assign) else ()))
        )

    def is_bound(name: ast.Name) -> ast.Node:
        if name.text not in captured_under_guard:
            return _flag_of(name)
        # A pattern binds its names even if its guard then fails, and no flag is set there.
        operands = replace(name), Builtin(name.span, "None")
        is_set = ast.Comparison(name.span, ("is not",), operands)
        return ast.Logic(name.span, "or", (_flag_of(name), is_set))

    def rewritten(node: ast.Node) -> ast.Node:
        if isinstance(node, ast.Name) and node in analysis.doubtful:
            return ast.Conditional(node.span, is_bound(node), node, Builtin(node.span, "unbound"))
        if isinstance(node, ast.Name):
            return node
        blocks = {key: block(part) for key, part in vars(node).items() if _is_block(node, key)}
        if isinstance(node, ast.For | ast.Case):
            blocks["body"] = (*flags(node), *blocks["body"])
        bare = replace(node, **dict.fromkeys(blocks, ()))  # type: ignore[arg-type]
        return replace(ast.with_children(bare, rewritten), **blocks)  # type: ignore[arg-type]

    function.body = (*first, *block(function.body))


def _is_block(node: ast.Node, field: str) -> bool:
    return field in ("body", "otherwise") and not isinstance(node, ast.Conditional)


def _flag_of(name: ast.Name) -> ast.Name:
    return ast.Name(name.span, f"%bound {name.text}")


def _flag(name: ast.Name, is_set: bool) -> ast.Node:
    return assign(_flag_of(name), ast.Literal(name.span, truth(is_set)))


class _Analysis:
    def __init__(self) -> None:
        # The reads of names that some path to them binds, and some other does not.
        self.doubtful = set[ast.Name]()
        # The names of that kind whose containers are changed.
        self.changed = set[str]()
        self._possible = set[str]()
        self._breaks: list[list[_Bound]] = []

    def block(self, block: ast.Block, bound: _Bound) -> _Bound:
        for node in block:
            bound = None if bound is None else self._statement(node, bound)
        return bound

    def _statement(self, node: ast.Node, bound: frozenset[str]) -> _Bound:
        match node:
            case Change():
                # The change itself fails on the `None` that an unbound receiver holds.
                self.changed |= {node.receiver.text} & self._possible - bound
                for operand in node.call.arguments[1:]:
                    self._read(operand, bound)
                return self._after(node, bound)
            case ast.Assign(value=ast.Node() as value):
                self._read(value, bound)
                return self._after(node, bound)
            case ast.If():
                for arm in node.arms:
                    self._read(arm.condition, bound)
                blocks = (*(arm.body for arm in node.arms), node.otherwise)
                return _meet([self.block(each, bound) for each in blocks])
            case ast.Match():
                self._read(node.subject, bound)
                return _meet([self.block(c.body, self._after(c, bound)) for c in node.cases])
            case ast.For() | ast.While():
                return self._loop(node, bound)
            case ast.Jump(keyword="break") if self._breaks:
                self._breaks[-1].append(bound)
        self._read(node, bound)
        is_jump = isinstance(node, ast.Jump) and node.keyword != "pass"
        return None if is_jump or isinstance(node, ast.Return | ast.Fail | ast.Hole) else bound

    def _loop(self, node: ast.For | ast.While, bound: frozenset[str]) -> _Bound:
        if isinstance(node, ast.For):
            self._read(node.items, bound)
        # A later round may read what an earlier one has bound.
        self._possible.update(n.text for each in ast.walk(node) for n in ast.bound_by(each))
        if isinstance(node, ast.While):
            self._read(node.condition, bound)
        self._breaks.append([])
        self.block(node.body, self._after(node, bound))
        ends = self._breaks.pop()
        is_endless = isinstance(node, ast.While) and isinstance(node.condition, ast.Literal)
        return _meet([*ends, None if is_endless else self.block(node.otherwise, bound)])

    def _after(self, node: ast.Node, bound: frozenset[str]) -> frozenset[str]:
        names = {name.text for name in ast.bound_by(node)}
        self._possible |= names
        return bound | names

    def _read(self, node: ast.Node, bound: frozenset[str]) -> None:
        callees = {each.name for each in ast.walk(node) if isinstance(each, ast.Call)}
        for name in ast.walk(node):
            if isinstance(name, ast.Name) and name not in callees and name.text not in bound:
                is_the_users = ast.as_written(name.text) and name.text != "_"
                if is_the_users and name.text in self._possible:
                    self.doubtful.add(name)


def _meet(ends: list[_Bound]) -> _Bound:
    reached = [each for each in ends if each is not None]
    return frozenset.intersection(*reached) if reached else None
