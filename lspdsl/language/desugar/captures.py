"""Lambda lifting (Johnsson, 1985): a function takes the outer variables that it needs as arguments.

That passes a variable's value. One that may be bound again while another function still sees it is
put in a cell, as in CPython, and the cell is passed:

    count = 0                   count = a new cell; store(count, 0)
    def tick():          =>     def tick(count):
        nonlocal count
        count += 1                  store(count, load(count) + 1)
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from lspdsl.errors import Span
from lspdsl.language.desugar.nodes import (
    Apply,
    Builtin,
    Closure,
    Function,
    Invoke,
    Let,
    Shared,
    TopLevel,
    assign,
    changed_names,
)
from lspdsl.language.syntax import ast


def lift(functions: Sequence[Function], state: Collection[str]) -> None:
    """Finds what each function captures. `state` has the variables of the modules."""
    nodes = {function: list(ast.walk(*function.body)) for function in functions}
    for function in functions:
        function.has_value = any(map(_returns_a_value, nodes[function]))
        function.has_effects = bool(function.nonlocals) or has_effects(nodes[function])
        for node in nodes[function]:
            if isinstance(node, Invoke):
                node.function.is_called |= not function.is_in_assertion
            elif isinstance(node, Closure):
                node.function.is_passed = True
    _propagate(nodes, state)


def put_in_cells(root: Function, state: set[str]) -> None:
    """`state` has the variables of the modules that are in cells."""
    functions = list(root.with_inner())
    names = (_in_cells(functions) if root.inner else set()) | state
    for function in functions:
        if own := names & {*function.captures, *function.locals}:
            root.is_sharing = True
            cells = (
                new_cell(function.span, n, n in function.inputs)
                for n in sorted(own & function.locals)
            )
            function.body = (*cells, *(with_cells(each, own) for each in function.body))


def has_effects(nodes: Iterable[ast.Node]) -> bool:
    return any(map(_may_change, nodes))


def _returns_a_value(node: ast.Node) -> bool:
    value = node.value if isinstance(node, ast.Return) else None
    return value is not None and not (isinstance(value, Builtin) and value.name == "None")


def _may_change(node: ast.Node) -> bool:
    if isinstance(node, ast.Update) and isinstance(node.target, ast.Name):
        return node.operator == "*" or not isinstance(getattr(node.value, "symbol", ""), int)
    return isinstance(node, Apply) or bool([*changed_names([node])])


def _propagate(nodes: Mapping[Function, list[ast.Node]], state: Collection[str]) -> None:
    """Captures and effects pass from callees to their callers."""
    visible: dict[Function, set[str]] = {}
    callers: dict[Function, list[Function]] = {}
    for function, inside in nodes.items():
        parent = function.parent
        around = visible[parent] | parent.locals if parent else {*state}
        visible[function] = (
            around if isinstance(function.source, TopLevel) else around - function.locals
        )
        defaults = (each.default for each in function.parameters)
        names = {node.text for node in (*inside, *defaults) if isinstance(node, ast.Name)}
        function.captures = tuple(sorted(names & visible[function]))
        for callee in {node.function: 0 for node in inside if isinstance(node, Invoke | Closure)}:
            callers.setdefault(callee, []).append(function)
    pending = list(callers)
    while pending:
        callee = pending.pop()
        for caller in callers.get(callee, ()):
            new = visible[caller].intersection(callee.captures).difference(caller.captures)
            if new or callee.has_effects > caller.has_effects:
                caller.captures = tuple(sorted({*caller.captures, *new}))
                caller.has_effects |= callee.has_effects
                pending.append(caller)


def _in_cells(functions: Sequence[Function]) -> set[str]:
    inside = [node for function in functions for node in ast.walk(*function.body)]
    bindings = [(name.text, node.span.end) for node in inside for name in _bound_by(node)]
    counts = Counter(name for name, _ in bindings)
    counts.update(each.name.text for function in functions for each in function.parameters)
    for loop in (node for node in inside if isinstance(node, ast.For | ast.While)):
        counts.update(name.text for node in ast.walk(loop) for name in _bound_by(node))
    counts.update(n.text for c in inside if isinstance(c, ast.Clause) for n in _bound_by(c))
    last_bound = dict(bindings)
    # A built-in is done with a function when it returns, unless it keeps it.
    used_at_once = {
        each.value if isinstance(each, ast.Keyword) else each
        for call in inside
        if isinstance(call, Builtin)
        for position, each in enumerate(call.arguments)
        if not call.keeps(position)
    }
    names = set().union(*(function.nonlocals for function in functions))
    for closure in (n for n in inside if isinstance(n, Closure) and n not in used_at_once):
        defaults = {getattr(each.default, "text", "") for each in closure.function.parameters}
        names.update(
            name
            for name in closure.function.captures
            if name not in defaults
            and (counts[name] > 1 or last_bound.get(name, 0) > closure.span.start)
        )
    # Those of the modules are not for one function to decide.
    return names & set().union(*(function.locals for function in functions))


def _bound_by(node: ast.Node) -> list[ast.Name]:
    return ast.names_in(node.target) if isinstance(node, ast.Clause) else ast.bound_by(node)


def new_cell(span: Span, name: str, is_bound: bool = False) -> ast.Node:
    first = (ast.Name(span, name),) if is_bound else ()
    return assign(ast.Name(span, name), Builtin(span, "variable", (Shared(span, name), *first)))


def with_cells(statement: ast.Node, names: set[str]) -> ast.Node:
    def rewritten(node: ast.Node) -> ast.Node:
        if isinstance(node, ast.Name):
            return Shared(node.span, node.text) if node.text in names else node
        if isinstance(node, ast.Case):
            return _through_temporaries(node, names, rewritten)
        if isinstance(node, ast.Comprehension):
            # Each run of it has variables of its own.
            own = [n for each in node.clauses for n in _bound_by(each) if n.text in names]
            cells = tuple(new_cell(each.span, each.text) for each in own)
            made = ast.with_children(node, rewritten)
            return Let(node.span, cells, made) if cells else made
        return ast.with_children(node, rewritten)

    return rewritten(statement)


def _through_temporaries(
    case: ast.Case, names: set[str], rewritten: Callable[[ast.Node], ast.Node]
) -> ast.Case:
    """A pattern can only bind a name, so the case stores its captures afterwards."""
    captured = {name.text: name for name in ast.bound_by(case) if name.text in names}

    def renamed(node: ast.Node) -> ast.Node:
        if isinstance(node, ast.Name) and node.text in captured:
            return replace(node, text=f"{node.text}%case")
        return ast.with_children(node, renamed)

    stores = (assign(rewritten(name), renamed(name)) for name in captured.values())
    guard = case.guard and rewritten(renamed(case.guard))
    return ast.Case(case.span, renamed(case.pattern), guard, (*stores, *map(rewritten, case.body)))
