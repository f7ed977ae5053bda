"""A spec as it is written, before any name or type is known."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from inspect import cleandoc
from typing import Any, TypeVar

from lspdsl.core.symbols import Symbol
from lspdsl.errors import Diagnostic, Span
from lspdsl.language.syntax.tree import Tree

# The method that calls a value itself, as in `steps[0](x)`.
CALL = "()"

_BLOCKS, _WITH_A_BODY = ("body", "otherwise", "final"), ("arms", "cases", "handlers")
_Node = TypeVar("_Node", bound="Node")


class Node(Tree):
    span: Span


class Name(Node):
    """A name with its qualifiers, if it has any: `Head`, `list.Head`, `Order.Less`."""

    text: str


class Literal(Node):
    symbol: Symbol


class Text(Node):
    text: str


class Decimal(Node):
    value: Fraction


class Field(Node):
    """`{value!r:format}` in an f-string."""

    value: Node
    # "str", "repr" or nothing.
    conversion: str
    # As written.
    format: str
    # What computes the format, if that has fields of its own, as in `{value:>{width}}`.
    layout: Interpolation | None = None


class Interpolation(Node):
    """An f-string."""

    parts: tuple[Text | Field, ...]


class Set(Node):
    items: tuple[Node, ...]


class Dict(Node):
    # Each is a `Tuple` of a key and its value, or is `DoubleStarred`.
    items: tuple[Node, ...]


class List(Node):
    items: tuple[Node, ...]


class Tuple(Node):
    items: tuple[Node, ...]


class Starred(Node):
    value: Node


class DoubleStarred(Node):
    value: Node


class Yield(Node):
    value: Node | None


class YieldFrom(Node):
    value: Node


class Clause(Node):
    target: Node
    items: Node
    conditions: tuple[Node, ...]


class Comprehension(Node):
    element: Node
    clauses: tuple[Clause, ...]
    # "list", "set", "dict" or "generator". The desugarer adds "first": a list that stops at one.
    kind: str = "list"


class Call(Node):
    name: Name
    arguments: tuple[Node, ...]


class Keyword(Node):
    """An argument that is given by name."""

    name: str
    value: Node


class Attribute(Node):
    """A dot after anything but a name. After a name, it makes a longer `Name`."""

    value: Node
    name: str


class MethodCall(Node):
    method: Attribute
    arguments: tuple[Node, ...]


class Lambda(Node):
    parameters: tuple[Parameter, ...]
    value: Node


class Walrus(Node):
    target: Node
    value: Node


class Slice(Node):
    start: Node | None
    stop: Node | None
    step: Node | None


class Subscript(Node):
    value: Node
    arguments: tuple[Node, ...]
    # Whether a comma follows the last, which makes a tuple of a single index.
    has_comma: bool = False


class Unary(Node):
    operator: str
    operand: Node


class Binary(Node):
    operator: str
    left: Node
    right: Node


class Comparison(Node):
    operators: tuple[str, ...]
    operands: tuple[Node, ...]


class Logic(Node):
    operator: str
    operands: tuple[Node, ...]


class Conditional(Node):
    condition: Node
    then: Node
    otherwise: Node


class Range(Node):
    first: Node
    last: Node


class Union(Node):
    alternatives: tuple[Node, ...]


Block = tuple[Node, ...]


class Assign(Node):
    # Those of `a = b = 0`. The target of `a, b = 0, 0` is one `Tuple`.
    targets: tuple[Node, ...]
    annotation: Node | None
    value: Node | None


class Update(Node):
    """`x += 1` and the like."""

    target: Node
    operator: str
    value: Node


class Delete(Node):
    targets: tuple[Node, ...]


class Nonlocal(Node):
    names: tuple[Name, ...]


class Global(Node):
    names: tuple[Name, ...]


class Raise(Node):
    exception: Node | None
    cause: Node | None = None


class Handler(Node):
    """`except type as name:`"""

    type: Node | None
    name: Name | None
    body: Block


class Try(Node):
    body: Block
    handlers: tuple[Handler, ...]
    otherwise: Block
    final: Block


class Invalid(Node):
    """Stands for what is refused, so that the rest can still be checked."""

    fault: Diagnostic
    # The names that it may have bound.
    names: frozenset[str] = frozenset()


class Evaluate(Node):
    value: Node


class Return(Node):
    value: Node | None


class Emit(Node):
    values: tuple[Node, ...]


class Fail(Node):
    message: Node


class Jump(Node):
    """`pass`, `break` or `continue`."""

    keyword: str


class Hole(Node):
    """`...`: a body that is still to be found."""


class Claim(Node):
    """`assert` or `assume`."""

    keyword: str
    condition: Node
    message: Node | None = None


class Arm(Node):
    condition: Node
    body: Block


class If(Node):
    arms: tuple[Arm, ...]
    otherwise: Block


class As(Node):
    """The pattern `pattern as name`."""

    pattern: Node
    name: Name


class Case(Node):
    pattern: Node
    guard: Node | None
    body: Block


class Match(Node):
    subject: Node
    cases: tuple[Case, ...]


class For(Node):
    target: Node
    items: Node
    body: Block
    otherwise: Block = ()


class While(Node):
    condition: Node
    body: Block
    otherwise: Block = ()


class Import(Node):
    modules: tuple[Name, ...]
    # What each is called here: the name after its `as`, or else its own.
    aliases: tuple[Name, ...]


class FromImport(Node):
    module: Name
    # Empty for `import *`.
    names: tuple[Name, ...]
    aliases: tuple[Name, ...]


class Named(Node):
    name: Name


class TypeParameter(Named):
    bound: Name | None


class Parameter(Named):
    type: Node | None
    default: Node | None
    # "*" or "**" for one that takes the remaining arguments.
    stars: str = ""
    # Whether it follows a `*`, bare or with a name.
    is_keyword_only: bool = False
    # Whether it comes before a `/`.
    is_positional_only: bool = False


class Constant(Named):
    type: Node | None
    value: Node


class Alias(Named):
    type: Node


class Enum(Named):
    type_parameters: tuple[TypeParameter, ...]
    members: tuple[Call, ...]


class Task(Named):
    type_parameters: tuple[TypeParameter, ...]
    parameters: tuple[Parameter, ...]
    results: tuple[Node, ...]
    body: Block
    decorators: tuple[Node, ...] = ()


class InputsTask(Task):
    """An `inputs` block as it is checked. Only here can a body draw at random."""


class Def(Task):
    """A function whose types are inferred from each call."""


class Class(Named):
    bases: tuple[Node, ...]
    body: Block
    decorators: tuple[Node, ...]


class Property(Named):
    parameters: tuple[Parameter, ...]
    body: Block


class Inputs(Node):
    """Draws valid arguments for the task that it names."""

    task: Name
    parameters: tuple[Parameter, ...]
    body: Block


class Fails(Node):
    message: Text | None


class Emits(Node):
    subject: Node
    lines: Node


class Example(Node):
    subject: Node
    outcome: Fails | None


def items_of(node: Node | None) -> tuple[Node, ...]:
    """The items of `a, b` or `(a, b)`; any other expression is one item."""
    if node is None:
        return ()
    return node.items if isinstance(node, Tuple) else (node,)


def walk(*roots: Node, skip: tuple[type[Node], ...] = ()) -> Iterator[Node]:
    """Every node in the given trees, not entering those of the classes in `skip`."""
    pending: list[object] = list(roots)
    while pending:
        item = pending.pop()
        if isinstance(item, Node):
            yield item
            if not isinstance(item, skip):
                pending += vars(item).values()
        elif isinstance(item, tuple):
            pending += item


def children(node: Node) -> Iterator[Node]:
    """In the order of the node's fields, which is that of their evaluation."""
    for item in vars(node).values():
        yield from (
            n for n in (item if isinstance(item, tuple) else (item,)) if isinstance(n, Node)
        )


def with_children(node: _Node, change: Callable[[Node], Node]) -> _Node:
    """The node with `change` applied to each of its children, in the order of its fields."""

    def changed(item: Any) -> Any:
        if isinstance(item, tuple) and item and isinstance(item[0], Node):
            return tuple(map(change, item))
        return change(item) if isinstance(item, Node) else item

    return type(node)(**{name: changed(item) for name, item in vars(node).items()})


def blocks_of(statement: Node) -> Iterator[tuple[str, Block]]:
    """The blocks right inside a statement, each with the name of the field that leads to it."""
    for name, part in vars(statement).items():
        if name in _WITH_A_BODY:
            yield from ((name, each.body) for each in part)
        elif name in _BLOCKS and isinstance(part, tuple):
            yield name, part


def with_blocks(statement: _Node, change: Callable[[str, Block], Block]) -> _Node:
    """If its blocks stay the same, so does the statement."""
    changed: dict[str, Any] = {}
    for name, part in vars(statement).items():
        if name in _WITH_A_BODY:
            changed[name] = tuple(with_blocks(n, lambda _, b: change("arm", b)) for n in part)
        elif name in _BLOCKS and isinstance(part, tuple):
            changed[name] = change(name, part)
    is_same = all(part == vars(statement)[name] for name, part in changed.items())
    return statement if is_same else replace(statement, **changed)


def captures(name: Name) -> bool:
    """Whether a name in a pattern captures a value, and is no member, type or constant."""
    if name.span.source.is_python:
        return "." not in name.text and name.text not in ("None", "True", "False")
    return "." not in name.text and not name.text.lstrip("_")[:1].isupper()


def captured_by(pattern: Node) -> Iterator[Name]:
    match pattern:
        case Name():
            yield from [pattern] if captures(pattern) else ()
        case As():
            yield from (*captured_by(pattern.pattern), pattern.name)
        case _:
            for part in pattern.arguments if isinstance(pattern, Call) else children(pattern):
                yield from captured_by(part)


def bound_by(node: Node) -> list[Name]:
    """The names that this node binds, apart from what its blocks do."""
    match node:
        case Assign() | Delete():
            return [name for target in node.targets for name in names_in(target)]
        case For() | Update() | Walrus():
            return names_in(node.target)
        case Def() | Class() | Constant():
            return [node.name]
        case Handler(name=Name() as name):
            return [name]
        case Case():
            return list(captured_by(node.pattern))
    return []


def attributes_set_by(node: Node) -> Iterator[Name]:
    """The targets such as `self.size` of an assignment."""
    pending = list(node.targets) if isinstance(node, Assign) else []
    for target in [node.target] if isinstance(node, Update) else pending:
        if isinstance(target, Tuple | List):
            pending += target.items
        elif isinstance(target, Name) and "." in target.text:
            yield target


def names_in(target: Node) -> list[Name]:
    match target:
        case Name():
            return [] if "." in target.text else [target]
        case Starred():
            return names_in(target.value)
        case Tuple() | List():
            return [name for item in target.items for name in names_in(item)]
    return []


def text_of(node: Node) -> str | None:
    """Of a text literal, which may be a single character."""
    text = node.text if isinstance(node, Text) else getattr(node, "symbol", None)
    return text if isinstance(text, str) else None


def as_written(name: str) -> str:
    """The compiler's own names start with `%`, and it renames an inner scope's `x` to `x%1`."""
    return name.partition("%")[0]


def documentation(declaration: Node) -> str:
    """The comment lines right above a declaration, or else its docstring."""
    lines = declaration.span.source.text[: declaration.span.start].split("\n")[:-1]
    comments = []
    while lines and lines[-1].startswith("#"):
        comments.append(lines.pop().removeprefix("#").strip())
    match declaration:
        case Task(body=body) | Class(body=body) if not comments:
            if isinstance(first := body[0], Evaluate) and isinstance(first.value, Text):
                return cleandoc(first.value.text)
    return "\n".join(reversed(comments))
