"""The checked program: the source tree with every name resolved and every value typed."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from operator import is_
from typing import Any, Literal, TypeVar, cast

from lspdsl.core.symbols import Member, SymbolSet
from lspdsl.core.types import Signature, Type
from lspdsl.core.values import Value
from lspdsl.errors import Span
from lspdsl.language.analysis.terms import Table
from lspdsl.language.syntax.tree import Tree

_Node = TypeVar("_Node", bound="Node")


class Node(Tree):
    span: Span


class Expression(Node):
    # For a symbol that is passed, stored or returned: the symbols that can reach this place.
    type: Type


class Constant(Expression):
    value: Value


class Variable(Expression):
    name: str


class Operator(Expression):
    """An operator on symbols. On memory, an operator is a `Call` of a library task."""

    name: str
    operands: tuple[Expression, ...]


class Membership(Expression):
    operand: Expression
    symbols: SymbolSet


class Logic(Expression):
    operator: str
    operands: tuple[Expression, ...]


class Conditional(Expression):
    condition: Expression
    then: Expression
    otherwise: Expression


class Keep(Expression):
    """Gives a value and names it, so that `a < F(x) < b` calls `F` once."""

    name: str
    value: Expression


class Call(Expression):
    task: Task
    arguments: tuple[Expression, ...]
    # The task's signature, with its type variables replaced by what they are here.
    signature: Signature
    # Whether the spec calls the task by name, and not through an operator or a built-in.
    is_named: bool = False

    @property
    def results(self) -> tuple[Type, ...]:
        return self.signature.results


class DmsCall(Expression):
    name: str
    arguments: tuple[Expression, ...]
    result: Type


class MakeList(Expression):
    items: tuple[Expression, ...]
    # The `rest` of `[x, *rest]`.
    rest: Expression | None = None


class MakeRecord(Expression):
    member: Member
    # A lone call stands for all its results, or for none.
    fields: tuple[Expression, ...]


class Field(Expression):
    """A field of a record that is known to be of this member."""

    record: Expression
    member: Member
    index: int


class Widen(Expression):
    """A number symbol as a `Nat` or an `Int`."""

    operand: Expression


class Clause(Node):
    name: str
    items: Expression
    conditions: tuple[Expression, ...]


class Comprehension(Expression):
    element: Expression
    clauses: tuple[Clause, ...]


class Same(Expression):
    """`==` in an example or a property, where it compares any values and calls no task."""

    left: tuple[Expression, ...]
    right: tuple[Expression, ...]
    types: tuple[Type, ...]


class Emitted(Expression):
    """`call emits [...]` in an example or a property."""

    call: tuple[Expression, ...]
    lines: tuple[tuple[Expression, ...], ...]


class Capture(Tree):
    """Matches anything. `_` has no name."""

    name: str = ""


class OneOf(Tree):
    symbols: SymbolSet


class ListPattern(Tree):
    items: tuple[Pattern, ...]
    rest: Capture | None


class RecordPattern(Tree):
    member: Member
    fields: tuple[Pattern, ...]


class Alternatives(Tree):
    patterns: tuple[Pattern, ...]


Pattern = Capture | OneOf | ListPattern | RecordPattern | Alternatives

# Blocks are lists: where paths meet, the checker appends the conversions that make types agree.
Block = list[Node]


class Assign(Node):
    """Here and in `Return` and `Emit`, a lone call stands for all its results, or for none."""

    names: tuple[str, ...]
    values: tuple[Expression, ...]


class Return(Node):
    values: tuple[Expression, ...]

    @property
    def tail_call(self) -> Call | None:
        lone = self.values[0] if len(self.values) == 1 else None
        return lone if isinstance(lone, Call) else None


class Emit(Node):
    values: tuple[Expression, ...]


class Shown(Emit):
    """The values for the message of the `Fail` that follows: see `core.failures`."""


class Fail(Node):
    message: str
    # What a `try` would catch. Linking leaves it out, or returns it.
    exception: Expression | None = None


class Jump(Node):
    keyword: Literal["break", "continue"]
    conversions: Block


class Claim(Node):
    keyword: str
    condition: Expression


class Branch(Node):
    """One way through an `if` or a `match`."""

    body: Block


class Arm(Branch):
    # None for the `else`, which is there even if it was not written.
    condition: Expression | None


class Case(Branch):
    patterns: tuple[Pattern, ...]
    # The patterns' tests of numbers of any size. The captures are bound once these hold.
    number_test: Expression | None
    # The captures stay bound even if it is false, as in Python.
    guard: Expression | None


class If(Node):
    arms: tuple[Arm, ...]


class Match(Node):
    subjects: tuple[Expression, ...]
    cases: tuple[Case, ...]


class Loop(Node):
    # The types of the names that one round hands to the next.
    carried: dict[str, Type]
    body: Block
    # Runs when the loop ends without a `break`.
    conversions: Block


class For(Loop):
    name: str
    items: Expression


class While(Loop):
    condition: Expression


# Every kind of node, so that the type checker can hold a dispatch to be exhaustive.
AnyStatement = Assign | Return | Emit | Fail | Jump | Claim | If | Match | For | While
# The expressions that make a list or a record. A `Constant` may also be a symbol.
Construction = Constant | Widen | MakeList | MakeRecord | Comprehension
AnyExpression = (
    Construction
    | Variable
    | Operator
    | Membership
    | Logic
    | Conditional
    | Keep
    | Field
    | Call
    | DmsCall
    | Same
    | Emitted
)


@dataclass(eq=False)
class Task:
    """Calls refer to a task before its body is checked, so the checker fills the rest in later."""

    signature: Signature
    span: Span = field(repr=False)
    # The values of the last parameters, for a call that leaves them out.
    defaults: tuple[Expression, ...] = ()
    body: Block = field(default_factory=list, repr=False)
    # Whether it can emit, itself or through its subtasks.
    emits: bool = False
    # False for a version that only examples and properties call. It gets no networks.
    is_built: bool = True
    table: Table | None = None
    # If its body is one DMS call on its parameters: that call's name, and their positions.
    wraps: tuple[str, tuple[int, ...]] | None = None
    memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)


class Example(Node):
    """A condition that holds, or a call that `fails`."""

    # Binds the module's variables, and whatever else the subject takes statements for.
    setup: Block
    subject: tuple[Expression, ...]
    fails: bool = False
    message: str | None = None


class Property(Node):
    name: str
    parameters: tuple[tuple[str, Type], ...]
    body: Block


def types_of(values: tuple[Expression, ...]) -> tuple[Type, ...]:
    if len(values) == 1 and isinstance(values[0], Call) and len(values[0].results) != 1:
        return values[0].results
    return tuple(value.type for value in values)


def is_formula(*roots: Node) -> bool:
    """Whether the trees work on symbols alone: with no subtask, DMS call, emit or loop."""
    kinds = (Variable, Constant, Operator, Membership, Logic, Conditional, Keep)
    return all(
        isinstance(node, kinds) and isinstance(node.type, SymbolSet)
        if isinstance(node, Expression)
        else isinstance(node, Assign | Return | Fail | If | Match | Branch)
        for node in walk(*roots)
    )


def is_complex(node: Node) -> bool:
    """A call is simple if its run reaches no such node: no subtask, memory, `emit` or loop."""
    if isinstance(node, Constant):
        return isinstance(node.value, list)
    return isinstance(node, Call | DmsCall | Construction | Emit | Loop)


def literal_value(node: Expression) -> Value | None:
    """The value of a literal; None for anything that has to be computed."""
    values: list[Value | None]
    match node:
        case Constant():
            return node.value
        case MakeList(rest=None):
            values = [literal_value(item) for item in node.items]
        case MakeRecord():
            values = [node.member, *map(literal_value, node.fields)]
        case _:
            return None
    return None if None in values else [value for value in values if value is not None]


def walk(*roots: Node) -> Iterator[Node]:
    """Every node in the given trees, not entering the tasks that they call."""
    pending: list[object] = list(reversed(roots))
    while pending:
        item = pending.pop()
        if isinstance(item, Node):
            yield item
            if not isinstance(item, Constant):
                pending += reversed(vars(item).values())
        elif isinstance(item, tuple | list):
            pending += reversed(item)


def rewritten(root: _Node, change: Callable[[Node], Node]) -> _Node:
    """With `change` applied to every node, children first. What it leaves alone is not copied."""

    def visit(item: Any) -> Any:
        if isinstance(item, tuple | list) and item and isinstance(item[0], Node | tuple):
            made = [*map(visit, item)]
            return item if all(map(is_, made, item)) else type(item)(made)
        if not isinstance(item, Node) or isinstance(item, Constant | Variable):
            return item
        old = vars(item).values()
        new = [*map(visit, old)]
        return change(item if all(map(is_, new, old)) else type(item)(*new))

    return cast(_Node, visit(root))
