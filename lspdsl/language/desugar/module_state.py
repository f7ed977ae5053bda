"""A module's variables are made afresh for each call from outside.

The call runs the top-level statements that bind the variables it needs, or may change them: a
backward slice (Weiser, 1981). Lambda lifting then hands the variables on as arguments.
"""

import builtins
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, cast

from lspdsl.errors import Span
from lspdsl.language.desugar.captures import has_effects, new_cell, with_cells
from lspdsl.language.desugar.nodes import SERIAL, Closure, Function, Invoke, Let, assign, refused
from lspdsl.language.desugar.scopes import module_variable
from lspdsl.language.modules import Module
from lspdsl.language.names import imported_names
from lspdsl.language.syntax import ast


class _Step(NamedTuple):
    statements: ast.Block
    binds: set[str]
    mentions: set[str]
    has_effects: bool


class ModuleState:
    def __init__(
        self, modules: Sequence[Function], functions: Sequence[Function], reading_may_change: bool
    ) -> None:
        """`modules` have the top-level statements, each after those that it imports."""
        self._names = {SERIAL}.union(*(each.locals for each in modules))
        self._reading_may_change = reading_may_change
        self._span = span = modules[0].span
        first = (assign(ast.Name(span, SERIAL), ast.Literal(span, 0)),)
        blocks = (first, *(cast(Let, each).steps for module in modules for each in module.body))
        self._steps = list(map(self._step, blocks))
        self._steps[1:1] = map(self._step, self._refusals(modules))
        self.in_cells = self._in_cells(functions)

    def _refusals(self, modules: Sequence[Function]) -> Iterator[ast.Block]:
        """Until a variable is bound, its name stands for the built-in or the import."""
        early, bound = set[str](), set[str]()
        for node in (each for step in self._steps for each in step.statements):
            binds = self._step((node,)).binds
            is_plain = isinstance(node, ast.Assign)
            read = self._step(ast.items_of(node.value) if isinstance(node, ast.Assign) else (node,))
            early |= read.mentions - bound - (set() if is_plain else binds)
            bound |= binds
        for top in modules:
            for name in sorted(top.locals - (bound - early)):
                text = ast.as_written(name)
                is_shadowing = hasattr(builtins, text) or text in imported_names(top.module)
                if is_shadowing and name == module_variable(top.module, text):
                    span = _first_binding(top.module, text)
                    title = f"`{text}` may be read while it is still Python's own"
                    fault = refused(span, title, "give the variable another name")
                    yield (assign(ast.Name(span, name), fault),)

    def _step(self, statements: ast.Block) -> _Step:
        nodes = list(ast.walk(*statements))
        callees = [each.function for each in nodes if isinstance(each, Invoke | Closure)]
        names = {each.text for each in nodes if isinstance(each, ast.Name)}
        mentions = self._names & names.union(*(each.captures for each in callees))
        binds = self._names & {name.text for each in nodes for name in ast.bound_by(each)}
        has_effect = has_effects(nodes) or any(each.has_effects for each in callees)
        return _Step(statements, binds, mentions, has_effect or self._reading_may_change)

    def _in_cells(self, functions: Sequence[Function]) -> set[str]:
        """Those that may be bound, or still be unbound, after a function has been given them."""
        names = self._names & set().union(*(each.nonlocals for each in functions))
        names.update(*(each.captures for each in functions if each.role == "constructor"))
        bound = Counter[str]()
        for step in self._steps:
            for node in step.statements:
                own = self._step((node,))
                is_plain = isinstance(node, ast.Assign)
                value = node.value if isinstance(node, ast.Assign) else node
                read = self._step(ast.items_of(value)).mentions
                names |= read - bound.keys()
                bound.update([*own.binds] * (1 if is_plain else 2))
        kept = set().union(*(each.captures for each in functions if each.is_passed))
        unbound = self._names - bound.keys()
        clauses = (
            n for s in self._steps for n in ast.walk(*s.statements) if isinstance(n, ast.Clause)
        )
        targets = {name.text for each in clauses for name in ast.names_in(each.target)}
        return ((names | unbound) - targets) | {n for n in kept & self._names if bound[n] != 1}

    def entry(self, captures: Iterable[str]) -> ast.Block:
        needed, chosen = {*captures}, set[int]()
        while new := self._bearing_on(needed) - chosen:
            chosen |= new
            needed.update(*(self._steps[n].mentions for n in new))
        cells = (new_cell(self._span, name) for name in sorted(needed & self.in_cells))
        statements = (each for n in sorted(chosen) for each in self._steps[n].statements)
        return *cells, *(with_cells(each, self.in_cells) for each in statements)

    def _bearing_on(self, needed: set[str]) -> set[int]:
        if not needed:
            return set()
        # A variable that is computed from one of these may be another name for a part of it.
        related = needed - {SERIAL}
        found = set[int]()
        for n, step in enumerate(self._steps):
            is_related = not related.isdisjoint(step.mentions)
            if step.binds & needed or (is_related and step.has_effects):
                found.add(n)
            if is_related:
                related |= step.mentions - {SERIAL}
        return found


def _first_binding(module: Module, name: str) -> Span:
    bindings = (each for node in ast.walk(*module.declarations) for each in ast.bound_by(node))
    return next((n.span for n in bindings if n.text == name), module.declarations[0].span)
