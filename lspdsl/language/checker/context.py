"""What the checker knows at a place in a body."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple, Protocol

from lspdsl.core.symbols import SymbolSet
from lspdsl.core.types import RATIO, Type, TypeVariable, Variant
from lspdsl.errors import Diagnostic, Span, SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.analysis.terms import Facts, Term, assuming, constant, unknown
from lspdsl.language.checker.annotations import TypeReader
from lspdsl.language.checker.cells import Heap
from lspdsl.language.checker.solver import TaskUnit, Unit, faults_from
from lspdsl.language.checker.unions import Tags
from lspdsl.language.desugar.desugarer import Desugarer
from lspdsl.language.desugar.nodes import Findings, Function
from lspdsl.language.modules import Module
from lspdsl.language.names import Declared
from lspdsl.language.syntax import ast


class Typed(NamedTuple):
    """A checked expression, and the formula for its value."""

    node: tast.Expression
    term: Term

    @property
    def type(self) -> Type:
        return self.node.type

    @property
    def span(self) -> Span:
        return self.node.span


class Checked(ast.Node):
    """A value that is checked already, where syntax is expected."""

    typed: Typed

    @classmethod
    def of(cls, typed: Typed) -> "Checked":
        return cls(typed.span, typed)


def opaque(node: tast.Expression) -> Typed:
    """An expression of whose value nothing is known, unless it is a constant."""
    if isinstance(node, tast.Constant) and not isinstance(node.value, list):
        return Typed(replace(node, type=SymbolSet.of([node.value])), constant(node.value))
    return Typed(node, unknown(node.type))


def nodes_of(values: Sequence[Typed]) -> tuple[tast.Expression, ...]:
    """The tree for some values. Those of one call with several results share their node."""
    return tuple(dict.fromkeys(typed.node for typed in values))


def types_of(values: Sequence[Typed]) -> tuple[Type, ...]:
    return tast.types_of(nodes_of(values))


def is_spread(values: Sequence[Typed]) -> bool:
    """Whether the values come from one call that has several results, or none."""
    first = values[0].node if values else None
    return isinstance(first, tast.Call) and len(first.results) != 1


@dataclass(frozen=True)
class Binding:
    type: Type
    term: Term
    # An annotation holds for the later values of its name too.
    stated: Type | None = None


@dataclass(frozen=True)
class Unusable:
    """A name that cannot be read here. Without a title, its fault has been reported already."""

    title: str = ""
    hint: str = ""


@dataclass(frozen=True)
class Scope:
    names: Mapping[str, Binding | Unusable] = field(default_factory=dict)
    facts: Facts = ()

    def bind(self, names: Mapping[str, Binding | Unusable]) -> "Scope":
        return Scope({**self.names, **names}, self.facts)

    def where(self, condition: Term, holds: bool = True) -> "Scope":
        return replace(self, facts=assuming(self.facts, condition, holds))


def already_reported() -> SpecError:
    """Gives up on a statement without a second message for the same fault."""
    return SpecError([])


class Declarations(Protocol):
    """The rest of the program. It checks bodies itself, so they know it by this interface only."""

    types: TypeReader
    can_draw: bool
    heap: Heap
    findings: Findings
    desugarer: Desugarer
    # The label of each message with which a caught exception would fail.
    messages: dict[str, str]
    # By the enum of its type.
    closures: dict[str, Function]

    def context(self, function: Function | None, module: Module | None = None) -> "Context": ...

    def value(self, context: "Context", node: ast.Node, expected: Type | None) -> Typed: ...

    def builtin(
        self,
        context: "Context",
        name: str,
        *operands: Typed,
        span: Span | None = None,
        variable: Type | None = None,
    ) -> Typed:
        """A call of the prelude, for the code that checking a call itself depends on."""

    def task(self, declared: Declared) -> tast.Task: ...

    def callee(self, function: Function, is_outside: bool = False) -> tast.Task:
        """What a body calls for a task: its inner version, if it has one."""

    def use(
        self, context: "Context", task: tast.Task, bound: Mapping[TypeVariable, Type], span: Span
    ) -> tast.Task:
        """Notes a call, and gives what it runs: of a comparable task, the one for these types."""

    def instance(
        self,
        context: "Context",
        function: Function,
        types: Sequence[Type],
        span: Span | None,
        variable: Type | None = None,
    ) -> tast.Task:
        """Notes a call of a `def`. Without a span, the instance is only looked at."""

    def is_buildable(self, function: Function) -> bool: ...

    def equality(self, context: "Context", record: Variant, span: Span) -> tast.Task: ...

    def function_of(self, task: tast.Task) -> Function | None: ...

    def with_defaults(
        self, function: Function, arguments: Sequence[Typed | None]
    ) -> list[Typed]: ...

    def constant(self, declared: Declared) -> tast.Expression: ...

    def library_type(self, enum: str) -> Variant: ...

    def library_function(self, qualified: str) -> Function: ...


@dataclass
class Context:
    program: Declarations
    module: Module
    unit: Unit
    function: Function | None = None
    variables: Mapping[str, Type] = field(default_factory=dict)
    scope: Scope = field(default_factory=Scope)
    faults: list[Diagnostic] = field(default_factory=list)
    # In examples and properties, `==` compares any two values.
    in_assertion: bool = False
    # While the types of a loop are still to settle, the range test only notes that it has doubts.
    is_tentative: bool = False
    has_doubts: bool = False
    parameters: tuple[Type, ...] = ()
    # What each loop that may have to be live goes through: a cell, or an iterator (None).
    watched: dict[Span, Type | None] = field(default_factory=dict)
    # The term of each variable and call as written, to show their values in an error.
    term_of: dict[Span, Term] = field(default_factory=dict)
    # For each remainder of a `Nat` or an `Int`: the small number that it is below.
    moduli: dict[Term, int] = field(default_factory=dict)
    # The places of the expressions of which only the truth counts.
    conditions: set[Span] = field(default_factory=set)
    # See `numerals`.
    loose_digits: dict[Term, int] = field(default_factory=dict)
    # The parameters that are `Nat`s. Where paths meet, digits under such a name become one again.
    nat_parameters: frozenset[str] = frozenset()
    # The arrays and tables that had to be converted to a wider type, which a loop then carries.
    widened: dict[str, Type] = field(default_factory=dict)
    _hidden_names: Iterator[int] = field(default_factory=count)

    @property
    def is_open(self) -> bool:
        """A comparable task's own check is followed by one for each type that it is used with."""
        return any(isinstance(t, TypeVariable) and t.comparable for t in self.variables.values())

    @property
    def is_instance(self) -> bool:
        """Whether it is a function's version for some types, whose results may be cells."""
        return isinstance(self.unit, TaskUnit) and self.unit.declared is not None

    @property
    def tags(self) -> Tags:
        """The library's tasks are in the core language, which has none."""
        if self.module.is_library and not self.is_instance:
            return Tags.NOTHING
        tags = Tags.CLASHES
        if self.program.findings.tells_numbers_apart:
            tags |= Tags.NUMBERS
        # The library takes a list of characters for a text, except where it picks a user's value.
        picks = self.function and any(each.startswith("default") for each in self.function.inputs)
        return tags | Tags.TEXTS if picks or not self.module.is_library else tags

    def value(self, node: ast.Node, expected: Type | None = None) -> Typed:
        """Checks an expression. The type that is expected is a hint: `coerce` insists on it."""
        return self.program.value(self, node, expected)

    def read_type(self, node: ast.Node) -> Type:
        return self.program.types.read(node, self.module, self.variables)

    def note_not_whole(self, type_: Type) -> None:
        """A `Ratio` where a whole number is needed may be an `int` that has met a `float`."""
        self.program.findings.tells_numbers_apart |= type_ == RATIO

    def hidden_name(self) -> str:
        """A name that no spec can write."""
        return f"%%{next(self._hidden_names)}"

    @contextmanager
    def raising_faults(self, of_library_only: bool = False) -> Iterator[None]:
        """For calls that can be done without: a fault in one is raised here, and not reported."""
        known = len(self.unit.calls)
        yield
        new = self.unit.calls[known:]
        blamed = (each for each, _ in new if each.blame or not of_library_only)
        if faults := list(faults_from(blamed)):
            self.unit.callees.update(reversed(new))
            del self.unit.calls[known:]
            raise SpecError(faults)

    @contextmanager
    def within(self, scope: Scope) -> Iterator[None]:
        outer, self.scope = self.scope, scope
        try:
            yield
        finally:
            self.scope = outer
