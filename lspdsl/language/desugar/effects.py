"""Lambda lifting (Johnsson, 1985), and which of its inputs each function changes.

Values never change, so a function gives the new ones back:

    def visit(v):              def visit(seen, v):
        seen.add(v)      =>        seen = add(seen, v)
        return v                   return seen, v

Both sets only grow as they pass from callees to callers, so they are found by a fixpoint.
"""

from collections.abc import Iterator, Sequence

from lspdsl.language.desugar.nodes import Builtin, Closure, Function, Invoke, root_of
from lspdsl.language.syntax import ast


def find_effects(functions: Sequence[Function]) -> None:
    """`functions` holds every user's function that one of them calls."""
    nodes = {function: list(ast.walk(*function.body)) for function in functions}
    invoked = set[Function]()
    for function in functions:
        function.rebound = _rebound(nodes[function], function)
        function.has_value = any(map(_returns_a_value, nodes[function]))
        for node in nodes[function]:
            if isinstance(node, Invoke) and not node.is_outside:
                invoked.add(node.function)
                node.function.is_called |= not function.is_in_property
    is_settled = False
    while not is_settled:
        is_settled = True
        for function in functions:
            before = function.captures, function.changed, len(function.rebound)
            _update(function, nodes[function], function in invoked)
            is_settled &= before == (function.captures, function.changed, len(function.rebound))


def _update(function: Function, nodes: Sequence[ast.Node], is_invoked: bool) -> None:
    callees = [node.function for node in nodes if isinstance(node, Invoke | Closure)]
    mentioned = {node.text for node in nodes if isinstance(node, ast.Name)}
    mentioned.update(*(callee.captures for callee in callees))
    outer, enclosing = set[str](), function.parent
    while enclosing:
        outer, enclosing = outer | enclosing.locals, enclosing.parent
    function.captures = tuple(sorted(mentioned & outer))
    function.rebound.update(*(callee.rebound & {*callee.captures} for callee in callees))
    changed = {name for node in nodes for name in changed_by(node)}
    # A change to a row may be one to its grid: see `references`.
    for node in sorted(nodes, key=lambda node: -node.span.start):
        for name, place, _ in element_names(node):
            if name.text in changed and (root := root_of(place)):
                changed.add(root.text)
    # After `xs = ...`, a change to `xs` is none to the caller's list. The library's own
    # functions take values, and nothing can tell what an uncalled task does to its arguments.
    is_seen = (is_invoked or function.parent) and not function.module.is_library
    passed = changed - function.rebound if is_seen else set()
    function.changed = tuple(
        name
        for name in function.inputs
        if name in (changed | function.rebound if name in function.captures else passed)
    )


def changed_by(node: ast.Node) -> Iterator[str]:
    """The names whose lists, dicts or sets this one node changes."""
    return (root.text for place in changed_places(node) if (root := root_of(place)))


def changed_places(node: ast.Node) -> Iterator[ast.Node]:
    match node:
        case ast.Assign() | ast.Delete():
            yield from (part for target in node.targets for part in _containers_in(target))
        case ast.Update() | ast.For():
            yield from _containers_in(node.target)
        case Builtin() if node.changes:
            yield from node.arguments[:1]
        case Invoke(function=callee, is_outside=False):
            yield from (ast.Name(node.span, n) for n in callee.captures if n in callee.changed)
            given = zip(reversed(callee.parameters), reversed(node.arguments), strict=False)
            yield from (value for each, value in given if each.name.text in callee.changed)


def element_names(node: ast.Node) -> Iterator[tuple[ast.Name, ast.Node, int]]:
    """A name that this binds to a part of a container, a place, and the depth below that."""
    match node:
        case ast.Assign(targets=(ast.Name() as name,), value=ast.Subscript() | Builtin() as place):
            yield name, place, 0
        case ast.For(target=ast.Name() as name, items=Builtin(name=".values", arguments=(place,))):
            yield name, place, 1
        case ast.For(target=ast.Name() as name):
            yield name, node.items, 1
        case ast.For(target=ast.Tuple(items=(_, ast.Name() as name)), items=Builtin() as items):
            if items.name in ("enumerate", ".items"):
                yield name, items.arguments[0], 1


def _containers_in(target: ast.Node) -> Iterator[ast.Node]:
    if isinstance(target, ast.Subscript):
        yield target.value
    elif isinstance(target, ast.Tuple | ast.List):
        for item in target.items:
            yield from _containers_in(item)


def defaulted(function: Function) -> dict[str, ast.Node]:
    """The parameters with an `if memo is None: memo = {}`, and that assignment."""
    found: dict[str, ast.Node] = {}
    for statement in function.body:
        match statement:
            case ast.If(arms=(ast.Arm(body=(ast.Assign(targets=(target,)) as bind,)) as arm,)):
                name = target.span.text
                if isinstance(target, ast.Name) and arm.condition.span.text == f"{name} is None":
                    found[target.text] = bind
    return found


def _rebound(nodes: Sequence[ast.Node], function: Function) -> set[str]:
    inputs = {parameter.name.text for parameter in function.parameters}
    harmless = {bind for name, bind in defaulted(function).items() if name in inputs}
    return {name.text for node in nodes if node not in harmless for name in ast.bound_by(node)}


def _returns_a_value(node: ast.Node) -> bool:
    value = node.value if isinstance(node, ast.Return) else None
    return value is not None and not (isinstance(value, Builtin) and value.name == "None")
