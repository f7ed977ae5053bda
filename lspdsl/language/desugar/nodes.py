"""Functions, and the nodes that desugaring adds to the syntax tree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, cast

from lspdsl.core.symbols import Member
from lspdsl.core.types import LIBRARY_PREFIX
from lspdsl.errors import Diagnostic, Span, SpecError, did_you_mean, plural
from lspdsl.language import prelude
from lspdsl.language.modules import Module
from lspdsl.language.syntax import ast

# The name under which analyses keep what they know of a function's result.
RESULT = "return"
PYTHON_TYPES = {"int", "float", "str", "bool", "list", "dict", "set", "tuple", "deque", "Counter"}
PYTHON_TYPES |= {"Any", "Callable", "Iterable", "Optional", "Sequence", "Union", "defaultdict"}
Role = Literal["method", "static", "class", "property", "constructor"]
ALWAYS_TRUE = "this is a tuple, which is always true"


# The enum of the symbols that say where control goes on: in a generator, and after a `try`.
LABEL = f"{LIBRARY_PREFIX}flow.Label"
# The module variable that numbers objects, as the machine cannot compare two references.
SERIAL = "%serial"
# See `Class.shadow`.
INHERITED = "%inherited"
# Ends the name of the attribute that holds the answer of a `@cached_property`.
CACHED = "%held"
LITERALS = ast.Literal, ast.Text, ast.Decimal


@dataclass(eq=False)
class Function:
    """A task, a `def`, a `lambda`, a property, an example, or the statements of a module.

    Each pass fills in its part.
    """

    name: str
    span: Span = field(repr=False)
    module: Module = field(repr=False)
    source: ast.Node = field(repr=False)
    parent: Function | None = field(default=None, repr=False)
    # A parameter without a type takes that of its argument. So do results that are None.
    parameters: tuple[ast.Parameter, ...] = field(default=(), repr=False)
    results: tuple[ast.Node, ...] | None = field(default=None, repr=False)
    # Whether it is checked and built once for each combination of argument types.
    is_template: bool = True
    # Of a template: the task by which it is called from outside, if it has one.
    entry_point: Function | None = field(default=None, repr=False)
    owner: Class | None = field(default=None, repr=False)
    role: Role = "method"
    # Of a `lambda` that was made for a built-in: the name of that.
    stands_for: str = ""
    is_abstract: bool = False
    body: ast.Block = field(default=(), repr=False)
    locals: set[str] = field(default_factory=set, repr=False)
    # The variables of outer functions and of modules that it binds.
    nonlocals: set[str] = field(default_factory=set, repr=False)
    inner: list[Function] = field(default_factory=list, repr=False)
    # Lambda lifting: the variables of outer functions and of modules that it takes first.
    captures: tuple[str, ...] = ()
    # The top-level statements that bind those, for a call from outside.
    entry: ast.Block = field(default=(), repr=False)
    has_value: bool = False
    is_called: bool = False
    # Whether it is used as a value, and whether a call of it may change anything.
    is_passed: bool = False
    has_effects: bool = False
    # Whether it, or a function that it exchanges values with, needs cells.
    is_sharing: bool = False
    # Whether it is an example that cannot see a change, and so calls tasks as a user would.
    is_outside: bool = False
    # See `ownership`.
    owned: set[str] = field(default_factory=set, repr=False)
    private: set[str] = field(default_factory=set, repr=False)
    # For each name: the depths at which its lists are arrays. A row of a grid is at depth 1.
    arrays: dict[str, frozenset[int]] = field(default_factory=dict, repr=False)

    @property
    def is_in_assertion(self) -> bool:
        """Whether it is an example or a property, or lies in one."""
        return isinstance(self.root.source, ast.Return | ast.Property)

    @property
    def is_python(self) -> bool:
        """Whether what Python allows stands, where the core language would report a slip."""
        names = (each for each in ast.walk(*self.results or ()) if isinstance(each, ast.Name))
        return (
            self.is_template
            or self.module.is_python
            or any(each.text in PYTHON_TYPES for each in names)
        )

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


@dataclass(eq=False, repr=False)
class Class:
    """With all that it inherits. An object is a record of cells, one for each attribute."""

    node: ast.Class
    module: Module
    # As it is declared: a named tuple may be a constant.
    source: ast.Node
    base: Class | None = None
    # What it descends from, if that gives it a meaning of its own.
    kind: Literal["object", "exception", "tuple", "enum"] = "object"
    attributes: list[str] = field(default_factory=list)
    # Those that an `__init__` sets outside any branch. Reading another may find it unset.
    initialised: set[str] = field(default_factory=set)
    # Class attributes, each with the name of the module variable that holds it.
    variables: dict[str, str] = field(default_factory=dict)
    methods: dict[str, Function] = field(default_factory=dict)
    setters: dict[str, Function] = field(default_factory=dict)
    # Those of a dataclass or a named tuple. None for any other class.
    fields: list[Field] | None = None
    is_frozen: bool = False
    # The attributes that `case Point(x, y)` matches, and the members of an `Enum`.
    positional: list[str] = field(default_factory=list)
    enum_members: list[str] = field(default_factory=list)
    # Its own methods and class attributes, in the order in which they are evaluated.
    members: list[tuple[str, Function | ast.Node]] = field(default_factory=list)
    # What `__name__` gives, where `namedtuple` has set that.
    own_name: str | None = None
    is_abc: bool = False
    # Whether it is an `IntEnum`.
    is_int: bool = False
    # The only attributes that its objects can have, if it and its bases all have `__slots__`.
    slots: set[str] | None = None
    # Why it cannot be used.
    fault: Diagnostic | None = None
    constructor: Function = field(init=False)

    @property
    def name(self) -> str:
        return self.node.name.text

    @property
    def python_name(self) -> str:
        """Of a class of the library, whose `list_` stands for `list` as a base."""
        return self.name.removesuffix("_")

    def owns(self, variable: str) -> bool:
        """Whether it has this class attribute, and not by inheritance."""
        return self.variables.get(variable) not in (
            None,
            self.base and self.base.variables.get(variable),
        )

    @property
    def match_args(self) -> list[str]:
        return self.positional or (self.base.match_args if self.base else [])

    def stored_as(self, name: str) -> str:
        """The attribute that a store or a `del` changes."""
        return name + CACHED if name + CACHED in self.attributes else name

    def shadow(self, name: str, variable: str) -> None:
        """Gives it a class attribute of its own. Until that is set, the inherited one shows."""
        if name in self.variables:
            self.shadow(name + INHERITED, self.variables[name])
        self.variables[name] = variable

    @property
    def lineage(self) -> list[Class]:
        return [self, *(self.base.lineage if self.base else ())]

    @property
    def is_abstract(self) -> bool:
        return self.is_abc and any(each.is_abstract for each in self.methods.values())

    @property
    def is_dataclass(self) -> bool:
        return self.fields is not None and self.kind != "tuple"

    @property
    def has_serial(self) -> bool:
        """The library has no variable to count with, so an exception has no identity."""
        return not self.module.is_library and self.kind != "exception"


@dataclass(frozen=True)
class Field:
    name: ast.Name
    type: ast.Node | None
    default: ast.Node | None = None
    factory: ast.Node | None = None
    # Which of "init", "repr" and "compare" leave it out.
    is_not_in: frozenset[str] = frozenset()


def is_callable(annotation: ast.Node | None) -> bool:
    name = annotation.value if isinstance(annotation, ast.Subscript) else annotation
    return isinstance(name, ast.Name) and name.text.rpartition(".")[2] == "Callable"


class TopLevel(ast.Node):
    """The source of the function that has a module's statements."""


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
        if self.name in (
            "defaultdict",
            "store",
            "variable",
            "set attribute",
            "new",
            "new exception",
        ):
            return True
        first = self.entry.keeps if self.entry else None
        if first is None or not first <= position < len(self.arguments):
            return False
        return not (
            isinstance(given := self.arguments[position], ast.Keyword) and given.name == "key"
        )


class Invoke(ast.Node):
    """A call of a `def` or of a user's task. Once normalised, its captures come first."""

    function: Function
    arguments: tuple[ast.Node, ...]


class Apply(ast.Node):
    """A call of a function that is a value."""

    callee: ast.Node
    arguments: tuple[ast.Node, ...]


class Closure(ast.Node):
    """A function as a value, which is the record of its captures."""

    function: Function
    captured: tuple[ast.Node, ...] = ()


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


class Default(ast.Node):
    """Stands for an argument that is left out."""


class Let(ast.Node):
    """A value that takes statements first."""

    steps: ast.Block
    value: ast.Node


class ClassName(ast.Node):
    """A class that is only tested for, or made an object of. As a value it is its constructor."""

    cls: Class


class Throw(ast.Fail):
    """A `raise`. Its message is an f-string, and its exception is made only for a `try`."""

    exception: ast.Node | None


class Rethrow(ast.Fail):
    """Raises again. In place of a message it has what a `try` has caught."""


@dataclass
class Findings:
    """What only types can show. When the checker adds to these, the program is compiled again."""

    # The declarations that change a container which may have another name.
    sharing: set[ast.Node] = field(default_factory=set)
    # What a loop goes through, where its body may change that. And comprehensions over iterators.
    live: set[Span] = field(default_factory=set)
    # The methods of built-ins that are values, where a class has a member of that name too.
    bound_methods: set[Span] = field(default_factory=set)
    # The constants that are changed, or that take a run to work out.
    state: set[ast.Node] = field(default_factory=set)
    # The attributes that objects of a class are given from outside its methods.
    attributes: set[tuple[ast.Node, str]] = field(default_factory=set)
    # The class attributes that a subclass inherits, and is then given a value of its own for.
    shadowed: set[tuple[ast.Node, str]] = field(default_factory=set)
    # Whether a number is asked if it is an `int` or a `float`.
    tells_numbers_apart: bool = False
    # Whether containers may nest to any depth. Only a cell's type can hold itself, so all get one.
    nests: bool = False
    # Whether functions or iterators may. Then a closure holds each capture in a cell.
    closures_nest: bool = False

    def __len__(self) -> int:
        return sum(len(each) if isinstance(each, set) else each for each in vars(self).values())


def refused(span: Span, title: str, hint: str) -> ast.Invalid:
    return ast.Invalid(span, Diagnostic(title, span, hint))


def assign(target: ast.Node, value: ast.Node) -> ast.Assign:
    return ast.Assign(value.span, (target,), None, value)


def when(condition: ast.Node, *body: ast.Node, otherwise: Sequence[ast.Node] = ()) -> ast.If:
    return ast.If(condition.span, (ast.Arm(condition.span, condition, body),), tuple(otherwise))


def label(span: Span, name: str) -> ast.Literal:
    return ast.Literal(span, Member(LABEL, name))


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
    elif isinstance(target, ast.Attribute):
        yield target
    elif isinstance(target, ast.Tuple | ast.List):
        for item in target.items:
            yield from _containers_in(item)


def by_position(
    span: Span, name: str, parameters: Sequence[ast.Parameter], arguments: Sequence[ast.Node]
) -> tuple[ast.Node, ...]:
    """An argument for each parameter: keywords go to their places, and `Default` to the others."""
    names = [
        each.stars or ("" if each.is_positional_only else ast.as_written(each.name.text))
        for each in parameters
    ]
    given = [each for each in arguments if not isinstance(each, ast.Keyword)]
    count = sum(not (each.stars or each.is_keyword_only) for each in parameters)
    placed, others = dict(enumerate(given[:count])), []

    def refusal(place: Span, title: str, hint: str = "") -> SpecError:
        shape = f"it is {name}({', '.join(each.span.text for each in parameters)})"
        return SpecError.at(place, title, hint or shape)

    for keyword in (each for each in arguments if isinstance(each, ast.Keyword)):
        if keyword.name in names and names.index(keyword.name) not in placed:
            placed[names.index(keyword.name)] = keyword.value
        elif "**" in names and keyword.name not in names:
            others.append(ast.Tuple(span, (ast.Text(keyword.span, keyword.name), keyword.value)))
        else:
            title = f"`{name}` has no free parameter `{keyword.name}`"
            raise refusal(keyword.span, title, did_you_mean(keyword.name, names))
    rests = {"*": ast.Tuple(span, tuple(given[count:])), "**": ast.Dict(span, tuple(others))}
    placed = {names.index(stars): rest for stars, rest in rests.items() if stars in names} | placed
    required = [n for n, each in enumerate(parameters) if not (each.default or each.stars)]
    if (given[count:] and "*" not in names) or not placed.keys() >= {*required}:
        if given[count:] and "*" not in names and any(n.is_keyword_only for n in parameters):
            title = f"`{name}` takes {plural(count, 'argument')} by position, not {len(given)}"
            raise refusal(span, title)
        expected = plural(len(parameters), "argument")
        if len(required) < len(parameters):
            expected = (
                f"{len(required)} {'or more arguments' if '*' in names else f'to {expected}'}"
            )
        raise refusal(span, f"`{name}` takes {expected}, not {len(arguments)}")
    return tuple(placed.get(n, Default(span)) for n in range(len(parameters)))


def spread(argument: ast.Node) -> ast.Node:
    """A `*` with the items that its operand has now. Any other argument stays as it is."""
    if not isinstance(argument, ast.Starred):
        return argument
    return replace(argument, value=Builtin(argument.span, "spread items", (argument.value,)))


def spreads(arguments: Iterable[ast.Node]) -> bool:
    """Whether only their types can say which parameters they are for."""
    return any(isinstance(each, ast.Starred | ast.DoubleStarred) for each in arguments)


def after(steps: ast.Block, value: ast.Node) -> ast.Node:
    return Let(value.span, steps, value) if steps else value
