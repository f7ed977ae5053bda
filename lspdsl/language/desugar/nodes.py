"""Functions, and the nodes that desugaring adds to the syntax tree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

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
    constants: set[str] = field(default_factory=set, repr=False)
    inner: list[Function] = field(default_factory=list, repr=False)
    # Lambda lifting: the outer functions' variables that it needs, which it takes first.
    captures: tuple[str, ...] = ()
    # The captures and parameters whose new values it gives back, before its results.
    changed: tuple[str, ...] = ()
    handed_back: tuple[ast.Node, ...] = field(default=(), repr=False)
    # The names that it binds with `=`, as against changing what they hold.
    rebound: set[str] = field(default_factory=set, repr=False)
    has_value: bool = False
    is_called: bool = False
    # For each name: the depths at which its lists are arrays. A row of a grid is at depth 1.
    arrays: dict[str, frozenset[int]] = field(default_factory=dict, repr=False)

    @property
    def is_template(self) -> bool:
        """Whether it is checked and built once for each combination of argument types."""
        return isinstance(self.source, ast.Def | ast.Lambda) or any(
            is_callable(parameter.type) for parameter in self.parameters
        )

    @property
    def is_in_example(self) -> bool:
        return isinstance(self.root.source, ast.Return)

    @property
    def is_in_property(self) -> bool:
        return isinstance(self.root.source, ast.Property)

    @property
    def inputs(self) -> tuple[str, ...]:
        return (*self.captures, *(parameter.name.text for parameter in self.parameters))

    @property
    def result_count(self) -> int:
        return int(self.has_value) if self.results is None else len(self.results)

    @property
    def root(self) -> Function:
        return self.parent.root if self.parent else self

    def is_variable(self, name: str) -> bool:
        """Whether it is a temporary, or a local anywhere in the declaration."""
        return name.startswith("%") or any(name in each.locals for each in self.root.with_inner())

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
    def changes(self) -> str:
        return self.entry.changes if self.entry else ""


@dataclass(frozen=True, eq=False)
class Invoke(ast.Node):
    """A call of a `def` or of a user's task. Once normalised, its captures come first."""

    function: Function
    arguments: tuple[ast.Node, ...]
    # Whether it calls a task as `run` does, and so gets no changed argument back.
    is_outside: bool = False

    @property
    def changed(self) -> tuple[str, ...]:
        return () if self.is_outside else self.function.changed


class Apply(ast.Call):
    """A call of the function that a variable holds."""


class LoopItem(ast.Subscript):
    """What a `for` finds at a place in its container: an element, or of a dict the key itself."""


@dataclass(frozen=True, eq=False)
class Closure(ast.Node):
    """A function as an argument. Its value is the record of its captures."""

    function: Function
    captured: tuple[ast.Node, ...] = ()


@dataclass(frozen=True, eq=False)
class Default(ast.Node):
    """Stands for an argument that is left out."""


@dataclass(frozen=True, eq=False)
class Reordered(ast.Node):
    """An argument that a keyword has moved, so that it is not worked out where it is written."""

    value: ast.Node


@dataclass(frozen=True, eq=False)
class Hold(ast.Node):
    """From the first of a pair to the second, Python holds on to a part of these containers."""

    containers: tuple[ast.Node, ...]
    is_over: bool


@dataclass(frozen=True, eq=False)
class Effect(ast.Node):
    """A call that changes values, for the alias analysis. The checker reads only `block`."""

    call: Builtin | Invoke
    # Where each changed value goes back to: a name, perhaps with subscripts.
    places: tuple[ast.Node, ...]
    result: ast.Name | None
    block: ast.Block


def refused(span: Span, title: str, hint: str) -> ast.Invalid:
    return ast.Invalid(span, Diagnostic(title, span, hint))


def assign(target: ast.Node, value: ast.Node) -> ast.Assign:
    return ast.Assign(value.span, (target,), None, value)


def from_outside(node: ast.Node) -> ast.Node:
    if isinstance(node, Invoke) and not node.function.is_template:
        return replace(node, is_outside=True)
    return node


def root_of(place: ast.Node) -> ast.Name | None:
    """The name whose value changes if this does. A slice is a copy, and has none."""
    match place:
        case ast.Name():
            return place
        case ast.Subscript(arguments=(index,)) if not isinstance(index, ast.Slice):
            return root_of(place.value)
        case Builtin(name=".setdefault"):
            return root_of(place.arguments[0])
    return None


def depth_of(place: ast.Node) -> int:
    if isinstance(place, Builtin) and place.name == ".setdefault":
        return 1 + depth_of(place.arguments[0])
    return 1 + depth_of(place.value) if isinstance(place, ast.Subscript) else 0


def containers_around(place: ast.Node) -> Iterator[ast.Node]:
    while isinstance(place, ast.Subscript):
        yield (place := place.value)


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
