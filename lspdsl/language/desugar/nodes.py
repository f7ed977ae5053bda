"""Functions, and the nodes that desugaring adds to the syntax tree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import cast

from lspdsl.errors import Diagnostic, Span, SpecError, did_you_mean, plural
from lspdsl.language import prelude
from lspdsl.language.modules import Module
from lspdsl.language.syntax import ast

# The name under which analyses keep what they know of a function's result.
RESULT = "return"
ALWAYS_TRUE = "this is a tuple, which is always true"


@dataclass(eq=False)
class Function:
    """A task, a `def`, a `lambda`, or the body of a property. Each pass fills in its part."""

    name: str
    span: Span = field(repr=False)
    module: Module = field(repr=False)
    source: ast.Node = field(repr=False)
    parent: Function | None = field(default=None, repr=False)
    # A parameter without a type takes that of its argument. So do results that are None.
    parameters: tuple[ast.Parameter, ...] = field(default=(), repr=False)
    results: tuple[ast.Node, ...] | None = field(default=None, repr=False)
    body: ast.Block = field(default=(), repr=False)
    locals: set[str] = field(default_factory=set, repr=False)
    # The names that stand for a constant of the module, which is computed on entry.
    constants: dict[str, ast.Node] = field(default_factory=dict, repr=False)
    inner: list[Function] = field(default_factory=list, repr=False)
    # Module state that it declares, with the first values: a changeable default, its cache,
    # or a constant that is changed.
    state: dict[str, ast.Node] = field(default_factory=dict, repr=False)
    # Lambda lifting: the outer variables and the module state that it needs, which it takes first.
    captures: tuple[str, ...] = ()
    # Binds that state, where the function is called from outside and so is not given it.
    entry: ast.Block = field(default=(), repr=False)
    nonlocals: set[str] = field(default_factory=set, repr=False)
    has_value: bool = False
    is_called: bool = False
    # Whether it is used as a value, and whether a call of it may change anything.
    is_passed: bool = False
    has_effects: bool = False
    # Whether it, or a function that it exchanges values with, needs cells.
    is_sharing: bool = False
    # See `ownership`.
    owned: set[str] = field(default_factory=set, repr=False)
    private: set[str] = field(default_factory=set, repr=False)
    # For each name: the depths at which its lists are arrays. A row of a grid is at depth 1.
    arrays: dict[str, frozenset[int]] = field(default_factory=dict, repr=False)

    @property
    def is_template(self) -> bool:
        """Whether it is checked and built once for each combination of argument types."""
        return isinstance(self.source, ast.Def | ast.Lambda) or any(
            is_callable(parameter.type) for parameter in self.parameters
        )

    @property
    def is_in_assertion(self) -> bool:
        """Whether it is an example or a property, or lies in one."""
        return isinstance(self.root.source, ast.Return | ast.Property)

    @property
    def inputs(self) -> tuple[str, ...]:
        return (*self.captures, *(parameter.name.text for parameter in self.parameters))

    @property
    def result_count(self) -> int:
        return int(self.has_value) if self.results is None else len(self.results)

    @property
    def root(self) -> Function:
        return self.parent.root if self.parent else self

    def with_inner(self) -> Iterator[Function]:
        yield self
        for each in self.inner:
            yield from each.with_inner()


def is_callable(annotation: ast.Node | None) -> bool:
    name = annotation.value if isinstance(annotation, ast.Subscript) else annotation
    return isinstance(name, ast.Name) and name.text.rpartition(".")[2] == "Callable"


@dataclass(frozen=True, eq=False)
class Builtin(ast.Node):
    """A call of an entry of the prelude, or of one of the checker's few intrinsics."""

    name: str
    arguments: tuple[ast.Node, ...] = ()

    @property
    def entry(self) -> prelude.Entry | None:
        positional = sum(not isinstance(each, ast.Keyword) for each in self.arguments)
        return prelude.entry(self.name, positional)

    @property
    def changes(self) -> bool:
        return bool(self.entry and self.entry.changes and self.arguments)

    def keeps(self, position: int) -> bool:
        """Whether the argument itself may be stored, or be the result."""
        if self.name in ("defaultdict", "store", "variable"):
            return True
        first = self.entry.keeps if self.entry else None
        if first is None or not first <= position < len(self.arguments):
            return False
        return not (
            isinstance(given := self.arguments[position], ast.Keyword) and given.name == "key"
        )


@dataclass(frozen=True, eq=False)
class Invoke(ast.Node):
    """A call of a `def` or of a user's task. Once normalised, its captures come first."""

    function: Function
    arguments: tuple[ast.Node, ...]


@dataclass(frozen=True, eq=False)
class Apply(ast.Node):
    """A call of a function that is a value."""

    callee: ast.Node
    arguments: tuple[ast.Node, ...]


@dataclass(frozen=True, eq=False)
class Closure(ast.Node):
    """A function as a value, which is the record of its captures."""

    function: Function
    # Binds the defaults of a `lambda`, which it then captures.
    defaults: ast.Block = ()
    captured: tuple[ast.Node, ...] = ()


@dataclass(frozen=True, eq=False)
class Shared(ast.Node):
    """A variable that lives in a cell, so that other functions see its later values."""

    name: str


class Change(ast.Assign):
    """A built-in that changes its first operand, which is a name and also the first target.

    If the name holds a cell, that is overwritten. Otherwise the name is bound to the new value.
    """

    @property
    def call(self) -> Builtin:
        return cast(Builtin, self.value)

    @property
    def receiver(self) -> ast.Name:
        return cast(ast.Name, self.call.arguments[0])


@dataclass(frozen=True, eq=False)
class Default(ast.Node):
    """Stands for an argument that is left out."""


@dataclass(frozen=True, eq=False)
class Reordered(ast.Node):
    """An argument that a keyword has moved, so that it is not evaluated where it now stands."""

    value: ast.Node
    # Its place among the keywords.
    order: int


@dataclass
class Findings:
    """What only types can show. When the checker adds to these, the program is compiled again."""

    # The declarations that change a container which may have another name.
    sharing: set[ast.Node] = field(default_factory=set)
    # What a loop goes through, where its body may change that.
    live: set[Span] = field(default_factory=set)
    # The constants that are changed.
    state: set[ast.Node] = field(default_factory=set)
    # The examples that need a body of their own, as they have several steps.
    stepwise: set[ast.Node] = field(default_factory=set)
    # Whether a number is asked if it is an `int` or a `float`.
    tells_numbers_apart: bool = False

    def __len__(self) -> int:
        nodes = len(self.sharing) + len(self.state) + len(self.stepwise)
        return nodes + len(self.live) + self.tells_numbers_apart


def refused(span: Span, title: str, hint: str) -> ast.Invalid:
    return ast.Invalid(span, Diagnostic(title, span, hint))


def assign(target: ast.Node, value: ast.Node) -> ast.Assign:
    return ast.Assign(value.span, (target,), None, value)


def changed_names(nodes: Iterable[ast.Node]) -> Iterator[str]:
    """Before normalisation: the names whose containers these nodes change directly."""
    for node in nodes:
        receivers: Iterable[ast.Node] = ()
        match node:
            case Builtin() if node.changes:
                receivers = node.arguments[:1]
            case ast.Assign() | ast.Delete():
                receivers = (each for target in node.targets for each in _containers_in(target))
            case ast.Update() | ast.For():
                receivers = _containers_in(node.target)
        yield from (each.text if isinstance(each, ast.Name) else "" for each in receivers)


def _containers_in(target: ast.Node) -> Iterator[ast.Node]:
    if isinstance(target, ast.Subscript):
        yield target.value
    elif isinstance(target, ast.Tuple | ast.List):
        for item in target.items:
            yield from _containers_in(item)


def by_position(
    span: Span, name: str, parameters: Sequence[ast.Parameter], arguments: Sequence[ast.Node]
) -> tuple[ast.Node, ...]:
    """An argument for each parameter: keywords go to their places, and `Default` to the others."""
    names = [ast.as_written(parameter.name.text) for parameter in parameters]
    given = [each for each in arguments if not isinstance(each, ast.Keyword)]
    shape = f"it is {name}({', '.join(each.span.text for each in parameters)})"
    if starred := next((each for each in given if isinstance(each, ast.Starred)), None):
        raise SpecError.at(starred.span, "`*` cannot spread arguments", "pass them one by one")
    placed = dict(enumerate(given))
    for keyword in (each for each in arguments if isinstance(each, ast.Keyword)):
        if keyword.name not in names[len(given) :] or names.index(keyword.name) in placed:
            title = f"`{name}` has no free parameter `{keyword.name}`"
            raise SpecError.at(keyword.span, title, did_you_mean(keyword.name, names) or shape)
        placed[names.index(keyword.name)] = keyword.value
    required = [n for n, parameter in enumerate(parameters) if not parameter.default]
    if len(given) > len(parameters) or not placed.keys() >= {*required}:
        expected = plural(len(parameters), "argument")
        if len(required) < len(parameters):
            expected = f"{len(required)} to {expected}"
        raise SpecError.at(span, f"`{name}` takes {expected}, not {len(arguments)}", shape)
    return tuple(placed.get(n, Default(span)) for n in range(len(parameters)))
