"""What each name stands for, by Python's rules.

The variables of inner functions and of comprehensions are renamed apart (`x` becomes `x%1`), and so
are those of a module (`x%module`). Later passes can then move code between scopes.
"""

import math
from collections import ChainMap, Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Protocol

from lspdsl.errors import Span
from lspdsl.language.desugar.nodes import LITERALS, Class, Findings, Function, assign
from lspdsl.language.modules import Module
from lspdsl.language.names import Declared, Kind, find
from lspdsl.language.syntax import ast

INNER_SCOPES = ast.Def, ast.Lambda, ast.Class


class Declarations(Protocol):
    """The functions and classes of the whole program."""

    findings: Findings
    # Whether any `try` could catch what the user's code raises.
    catches: bool
    # The names after each `except`.
    caught: set[str]
    # Whether the function of a `map` may raise `StopIteration`.
    stops_maps: bool
    stops_generators: bool
    # Every name that may follow the dot of an object.
    member_names: set[str]

    def declared(self, module: Module, node: ast.Node) -> Function: ...

    def class_of(self, module: Module, node: ast.Node) -> Class: ...

    def plain_class(self, module: Module) -> Class: ...

    def library_class(self, name: str) -> Class | None: ...

    def library_function(self, qualified: str) -> Function: ...

    def is_variable(self, declared: Declared) -> bool:
        """Whether top-level statements bind it, so that it has a value only in a run."""


def module_variable(module: Module, name: str) -> str:
    return f"{name}%{module.id}"


@dataclass(frozen=True)
class Scope:
    function: Function
    # A local name is a variable, given by its new name, or a `def` that is bound only once.
    names: ChainMap[str, str | Function]
    # Gives the suffixes, for all the scopes of one declaration.
    numbers: Iterator[str]
    # Of the body of a class. The scopes inside it do not see its names.
    is_class: bool = False

    @property
    def _inherited(self) -> ChainMap[str, str | Function]:
        return self.names.parents if self.is_class else self.names

    def find(self, name: ast.Name, *kinds: Kind) -> Declared | None:
        return find(self.function.module, name, kinds)

    def renamed(self, name: ast.Name) -> ast.Name:
        meaning = self.names.get(name.text)
        return replace(name, text=meaning) if isinstance(meaning, str) else name

    def is_bound_again(self, name: str) -> bool:
        """Whether a local has another binding, in this function or an inner one."""
        source = self.function.source
        nodes = ast.walk(*ast.children(source), skip=INNER_SCOPES)
        bindings = sum(each.text == name for node in nodes for each in ast.bound_by(node))
        return bindings > 1 or name in _nonlocals(source)

    def named(self, value: ast.Node, steps: list[ast.Node]) -> ast.Node:
        """A temporary for the value, whose assignment is added to `steps`."""
        if isinstance(value, ast.Keyword | ast.Starred | ast.DoubleStarred):
            return replace(value, value=self.named(value.value, steps))
        if isinstance(value, LITERALS):
            return value
        steps.append(assign(name := self.temporary(value.span), value))
        return name

    def temporary(self, span: Span) -> ast.Name:
        return ast.Name(span, f"%t{next(self.numbers)}")

    def variable(self, span: Span, name: str = "") -> ast.Name:
        """A new local, which inner functions can see."""
        self.function.locals.add(text := f"{name}%v{next(self.numbers)}")
        return ast.Name(span, text)

    def with_targets(self, target: ast.Node) -> "Scope":
        """Inside a comprehension's clause."""
        suffix = f"%{next(self.numbers)}"
        bound = {each.text for each in ast.names_in(target)} - _unread(self.function.source)
        names = {each: each + suffix for each in bound}
        self.function.locals.update(names.values())
        return Scope(self.function, self._inherited.new_child({**names}), self.numbers)

    def inner(self, name: str, node: ast.Def | ast.Lambda) -> Function:
        outer, span = self.function, node.name.span if isinstance(node, ast.Def) else node.span
        # Python gives annotations no meaning, so types are inferred whatever they say.
        parameters = tuple(replace(each, type=None) for each in node.parameters)
        function = Function(ast.as_written(name), span, outer.module, node, outer, parameters)
        outer.inner.append(function)
        return function

    def inside(self, function: Function, body: ast.Block) -> "Scope":
        """The scope of a function's body, where this is the one around it."""
        nodes = list(ast.walk(*body, skip=INNER_SCOPES))
        bound = Counter(each.name.text for each in function.parameters)
        bound.update(name.text for node in nodes for name in ast.bound_by(node))
        outer: dict[str, str] = {}
        for node in nodes:
            if isinstance(node, ast.Nonlocal):
                outer |= {each.text: self.renamed(each).text for each in node.names}
            elif isinstance(node, ast.Global):
                outer |= {n.text: module_variable(function.module, n.text) for n in node.names}
        function.nonlocals.update(name for text, name in outer.items() if text in bound)
        suffix = f"%{next(self.numbers)}" if function.parent else ""
        own = bound.keys() - outer.keys() - _unread(function.source)
        # To the checker, a bare `_` drops its value.
        names: dict[str, str | Function] = {n: n + suffix for n in own}
        names |= {"_": f"_%{next(self.numbers)}"} if "_" in own else {}
        scope = Scope(function, self._inherited.new_child(names), self.numbers)
        for name, definition in sorted(_definitions(body), key=lambda each: each[1].span.start):
            if bound[name] == 1 and name in names and name not in _nonlocals(function.source):
                names[name] = scope.inner(name, definition)
        function.locals.update(each for each in names.values() if isinstance(each, str))
        names.update(outer)
        return scope


@lru_cache(maxsize=64)
def _nonlocals(source: ast.Node) -> set[str]:
    """The names that an inner function may bind again."""
    statements = (each for each in ast.walk(source) if isinstance(each, ast.Nonlocal))
    return {name.text for each in statements for name in each.names}


@lru_cache(maxsize=64)
def _unread(source: ast.Node) -> set[str]:
    """`_` is a variable only where it is read."""
    nodes = list(ast.walk(source))
    names = {n for n in nodes if isinstance(n, ast.Name) and n.text.partition(".")[0] == "_"}
    for node in nodes if names else ():
        match node:
            case ast.Parameter(name=target) | ast.Clause(target=target):
                names -= {*ast.names_in(target)}
            case ast.Assign() | ast.For() | ast.Case():
                names -= {*ast.bound_by(node)}
    return set() if names else {"_"}


@lru_cache(maxsize=64)
def only_values(block: ast.Block) -> dict[str, ast.Node]:
    """For each name that has just one binding in any scope here: the value that it is assigned."""
    counts, values = Counter[str](), {}
    for node in ast.walk(*block):
        counts.update(name.text for name in ast.bound_by(node))
        match node:
            case ast.Parameter(name=target) | ast.Clause(target=target):
                counts.update(name.text for name in ast.names_in(target))
            case (
                ast.Assign(targets=(ast.Name() as name,), value=ast.Node() as value)
                | ast.Constant(name=name, value=value)
            ):
                values[name.text] = value
    return {name: value for name, value in values.items() if counts[name] == 1}


def _definitions(body: ast.Block) -> Iterator[tuple[str, ast.Def | ast.Lambda]]:
    """Those that have surely run wherever the body reads their name."""
    nodes = list(ast.walk(*body, skip=INNER_SCOPES))
    uses: dict[str, list[int]] = {}
    for name in (each for each in nodes if isinstance(each, ast.Name)):
        uses.setdefault(name.text, []).append(name.span.start)
    for block in body, *(each for node in nodes for _, each in ast.blocks_of(node)):
        for node in block:
            match node:
                case (ast.Def(decorators=(), name=ast.Name(text=text)) as function) | ast.Assign(
                    targets=(ast.Name(text=text),), value=ast.Lambda() as function
                ):
                    end = max(each.span.end for each in block) if block is not body else math.inf
                    if all(node.span.start <= each <= end for each in uses.get(text, ())):
                        yield text, function
