"""Python's iterators are lazy, and can be consumed only once.

Most are consumed where they are made, so nothing could tell them from a list, which costs less. The
others are rewritten here into the library's iterators, which are closures with a state:

    (f(x) for x in xs if p(x))    =>    lazy map(lambda x: f(x), lazy filter(lambda x: p(x), xs))
"""

from collections.abc import Iterable
from dataclasses import replace

from lspdsl.errors import Span
from lspdsl.language.desugar.nodes import Apply, Builtin, Closure, Invoke, assign, refused, when
from lspdsl.language.syntax import ast

TAKE_A_FUNCTION = "map", "filter", "takewhile", "dropwhile", "filterfalse", "starmap"
_INERT = ast.Comprehension, ast.Clause, ast.Name, ast.Literal, ast.Text, ast.Tuple
# These are done with their first argument by the time that their own result is used up.
_TAKE_FOR_A_WHILE = {"all", "any", "dict", "filter", "join", "list", "map", "max", "min", "next"}
_TAKE_FOR_A_WHILE |= {"set", "sorted", "sum", "tuple"}


def of_generator(node: ast.Comprehension) -> ast.Node:
    """Before name resolution, which takes each `Def` in the result for a `lambda`."""
    if walrus := next((each for each in ast.walk(node) if isinstance(each, ast.Walrus)), None):
        title = "`:=` cannot stand in a generator that is kept"
        return refused(walrus.span, title, "write a loop")
    span, (clause, *others) = node.span, node.clauses

    def function(value: ast.Node) -> ast.Node:
        item = clause.target if isinstance(clause.target, ast.Name) else ast.Name(span, "%item")
        unpacking = () if item is clause.target else (assign(clause.target, item),)
        parameters = (ast.Parameter(span, item, None, None),)
        body = (*unpacking, ast.Return(value.span, value))
        return ast.Def(value.span, ast.Name(value.span, "generator"), (), parameters, (), body)

    items = clause.items
    for condition in clause.conditions:
        test = Builtin(condition.span, "bool", (condition,))
        items = Builtin(span, "lazy filter", (function(test), items))
    if not others:
        return Builtin(span, "lazy map", (function(node.element), items))
    inner = replace(node, clauses=tuple(others))
    return Builtin(span, "lazy flatten", (Builtin(span, "lazy map", (function(inner), items)),))


def leaks_its_variables(node: ast.Comprehension) -> bool:
    """Whether an element may be a closure, which shows that all rounds share their variables."""
    inside = list(ast.walk(node.element))
    spent = {each for outer in inside for each in _used_up_by(outer)}
    closures = [
        n for n in inside if (isinstance(n, ast.Lambda) or is_generator(n)) and n not in spent
    ]
    own = {name.text for clause in node.clauses for name in ast.names_in(clause.target)}
    names = (each for each in ast.walk(*closures) if isinstance(each, ast.Name))
    binds = any(isinstance(each, ast.Walrus) for each in ast.walk(node))
    return not binds and any(each.text.partition(".")[0] in own for each in names)


def _used_up_by(node: ast.Node) -> Iterable[ast.Node]:
    """Its parts that cannot outlive it."""
    match node:
        case ast.Keyword(name="key") | ast.Starred():
            return (node.value,)
        case ast.Comprehension() if node.kind != "generator":
            return (each.items for each in node.clauses)
        case ast.Call(name=ast.Name(text=name)) if name.rpartition(".")[2] in _TAKE_FOR_A_WHILE:
            return node.arguments[:1]
        case ast.MethodCall(method=ast.Attribute(name="join")):
            return node.arguments
    return ()


def as_function(node: ast.Comprehension) -> tuple[ast.Def, ast.Node]:
    """The generator that Python makes of the expression, and what it is called with."""
    span, items = node.span, ast.Name(node.span, "%items")
    first, *others = node.clauses
    body: ast.Node = ast.Evaluate(span, ast.Yield(span, node.element))
    for clause in reversed([replace(first, items=items), *others]):
        for condition in reversed(clause.conditions):
            body = when(condition, body)
        body = ast.For(clause.span, clause.target, clause.items, (body,))
    parameters = (ast.Parameter(span, items, None, None),)
    return ast.Def(span, ast.Name(span, "generator"), (), parameters, (), (body,)), first.items


def of_call(call: ast.Node) -> ast.Node:
    """After name resolution. An iterator such as `permutations` copies its operand at once."""
    if not isinstance(call, Builtin) or not is_lazy(call):
        return call
    match call.name, call.arguments:
        case "reversed", [Builtin(name=".keys" | ".values" | ".items") as view]:
            return replace(view, name=f"lazy reversed {view.name}")
    lazy = Builtin(call.span, f"lazy {call.name}", tuple(map(of_call, call.arguments)))
    return lazy if lazy.entry else Builtin(call.span, "lazy iter", (call,))


def is_generator(written: ast.Node) -> bool:
    """A generator expression, or a `map` or a `filter`."""
    is_mapped = isinstance(written, ast.Call) and written.name.text in ("map", "filter")
    return is_mapped or getattr(written, "kind", "") == "generator"


def has_a_generator(*written: ast.Node) -> bool:
    return any(map(is_generator, ast.walk(*written)))


def may_stop_a_map(node: ast.Node) -> bool:
    """A `StopIteration` in the function of a `map` or its kin ends the iteration."""
    if not (isinstance(node, ast.Call) and node.name.text.rpartition(".")[2] in TAKE_A_FUNCTION):
        return getattr(node, "text", "") == "StopIteration"
    return any(getattr(each, "text", "") == "next" for each in ast.walk(*node.arguments[:1]))


def may_stop(node: ast.Node) -> bool:
    """Whether it may raise a `StopIteration`, which a generator turns into a `RuntimeError`."""
    if isinstance(node, ast.Call):
        return node.name.text == "next" and not node.arguments[1:]
    return isinstance(node, ast.Raise) and any(map(may_stop_a_map, ast.walk(node)))


def makes_calls(generator: ast.Comprehension) -> bool:
    """Its first iterable is evaluated outside it. One that binds a name cannot be kept."""
    first, *others = generator.clauses
    inside = list(ast.walk(generator.element, *first.conditions, *others))
    binds = any(isinstance(each, ast.Walrus) for each in inside)
    return not binds and any(isinstance(each, ast.Call | ast.MethodCall) for each in inside)


def may_raise(written: ast.Node) -> bool:
    """Whether drawing an item may. A list display is made at once, as in Python."""
    if isinstance(written, ast.Comprehension) and written.kind == "generator":
        return not all(isinstance(each, _INERT) for each in ast.walk(written))
    is_call = isinstance(written, ast.Call | ast.MethodCall)
    return is_generator(written) or (is_call and any(map(may_raise, ast.children(written))))


def is_lazy(node: ast.Node) -> bool:
    """Whether Python has a lazy iterator or a view here, while this node makes a list."""
    if isinstance(node, Builtin):
        return node.name in ("iter", "transposed") or bool(node.entry and node.entry.is_lazy)
    return isinstance(node, ast.Comprehension) and node.kind == "generator"


def has_effects(items: ast.Node) -> bool:
    """Whether an iterator may change something as it goes, so that it matters how far it gets."""
    return is_lazy(items) and any(map(is_effect, ast.walk(items)))


def is_effect(node: ast.Node) -> bool:
    return (
        isinstance(node, Apply)
        or (isinstance(node, Invoke | Closure) and node.function.has_effects)
        or (isinstance(node, Builtin) and (node.changes or _is_a_stream(node)))
    )


def is_iterator(node: ast.Node) -> bool:
    """Whether it is as lazy as in Python: see `laziness`."""
    return isinstance(node, Builtin) and (node.name.startswith("lazy ") or _is_a_stream(node))


def _is_a_stream(call: Builtin) -> bool:
    return bool(call.entry and call.entry.view == "Iterator")


class Kept(set[Span]):
    """The places at which an iterator has to be as lazy as Python's."""

    def may_stop_early(self, *operands: ast.Node) -> None:
        """Python may not draw all their items, so a later one must not get to raise."""
        self.update(each.span for each in operands if may_raise(each))

    def keep_operands(self, call: ast.Node, operands: tuple[ast.Node, ...]) -> None:
        """An iterator that is kept keeps those that it draws on."""
        if call.span in self:
            self.update(each.span for each in operands)
