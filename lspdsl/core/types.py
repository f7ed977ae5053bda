"""The types of values, and the signatures of tasks."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf
from typing import cast

from lspdsl.core.symbols import CHAR, DIGIT, NOTHING, Member, SymbolSet
from lspdsl.core.task_id import TaskId
from lspdsl.errors import shorten

# Modules of the standard library carry this prefix, so a user's module can share a name with one.
LIBRARY_PREFIX = "std/"
UNION = f"{LIBRARY_PREFIX}union.Union_"


@dataclass(frozen=True)
class ListType:
    element: "Type"
    # "List", "Stack", or "" for a literal, which can be either. "Tuple" is `tuple[T, ...]`. A "Set"
    # holds each element once, and a "Dict" its `(key, value)` tuples in insertion order.
    kind: str = "List"

    def __str__(self) -> str:
        if self.kind == "Dict" and is_tuple(self.element):
            return f"Dict[{', '.join(map(str, parts(self.element)))}]"
        if self.kind == "Tuple":
            return f"tuple[{self.element}, ...]"
        return "Text" if self == TEXT else f"{self.kind or 'List'}[{self.element}]"


@dataclass(frozen=True)
class NatType:
    """A list of digits, lowest first, that stands for a number."""

    element = DIGIT
    # True for a counter: a number that outgrew the symbols in a loop, and has no stated type.
    inferred: bool = field(default=False, compare=False, repr=False)

    def __str__(self) -> str:
        return "Nat"


@dataclass(frozen=True)
class TypeVariable:
    name: str
    # A task with a comparable variable is compiled once for each type that it is used with.
    comparable: bool = False

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Variant:
    """An enum whose members have fields."""

    enum: str
    arguments: tuple["Type", ...] = ()
    variables: tuple[TypeVariable, ...] = field(default=(), compare=False)
    # Filled in after the variant is made, because a field may be of the variant's own type.
    cases: dict[Member, tuple["Type", ...]] = field(default_factory=dict, compare=False, repr=False)
    # True for an `Int` that is a counter. See `NatType`.
    inferred: bool = field(default=False, compare=False, repr=False)
    # What it is to the user, such as "set" for a table, "function" or "object".
    view: str = field(default="", repr=False)
    # Of the record for a dataclass or a named tuple: the names of its fields.
    names: tuple[str, ...] = field(default=(), compare=False, repr=False)

    def fields(self, member: Member) -> tuple["Type", ...]:
        if not self.variables:
            return self.cases[member]
        bound = dict(zip(self.variables, self.arguments, strict=True))
        return tuple(substitute(declared, bound) for declared in self.cases[member])

    @cached_property
    def recursive_fields(self) -> dict[Member, list[int]]:
        """For each member, the indices in its record of the fields that have this very type."""
        return {
            member: [index for index, type_ in enumerate(self.fields(member), 1) if type_ == self]
            for member in self.cases
        }

    def __str__(self) -> str:
        if is_union(self):
            return " | ".join(map(str, self.arguments))
        if self.view == "object":
            return next(iter(self.cases)).name
        if self.view in ("str", "function"):
            return "Text" if self.view == "str" else "Function"
        if self.view:
            shown = self.arguments[:1] if self.view.endswith("set") else self.arguments
            return f"{self.view[0].upper()}{self.view[1:]}[{', '.join(map(str, shown))}]"
        if is_tuple(self):
            items = ", ".join(map(str, self.arguments))
            return f"({items},)" if len(self.arguments) == 1 else f"({items})"
        if is_optional(self):
            return "None" if self.arguments == (NOTHING,) else f"{self.arguments[0]} | None"
        if is_extended(self):
            return "inf" if self.arguments == (NOTHING,) else f"{self.arguments[0]} | inf"
        name = self.enum.rpartition(".")[2]
        return f"{name}[{', '.join(map(str, self.arguments))}]" if self.arguments else name


Type = SymbolSet | ListType | NatType | TypeVariable | Variant
_SEQUENCES = ListType, NatType

NAT = NatType()
TEXT = ListType(CHAR)
DIGITS = ListType(DIGIT)

# The library declares these two, and literals are read and printed by their shape.
INT = Variant(f"{LIBRARY_PREFIX}numbers.Int")
RATIO = Variant(f"{LIBRARY_PREFIX}numbers.Ratio")
PLUS, MINUS = Member(INT.enum, "Plus"), Member(INT.enum, "Minus")
OVER, SCALED = Member(RATIO.enum, "Over"), Member(RATIO.enum, "Scaled")
INT.cases.update({PLUS: (NAT,), MINUS: (NAT,)})
RATIO.cases.update({OVER: (INT, NAT), SCALED: (INT, NAT)})
NUMBER_TYPES: tuple[Type, ...] = (NAT, INT, RATIO)

_TUPLE_PREFIX = f"{LIBRARY_PREFIX}tuple.Tuple"
_OPTIONAL = Variant(f"{LIBRARY_PREFIX}optional.Optional", variables=(TypeVariable("T"),))
NONE, SOME = Member(_OPTIONAL.enum, "None"), Member(_OPTIONAL.enum, "Some")
_OPTIONAL.cases.update({NONE: (), SOME: _OPTIONAL.variables})

# A number that may be infinite. The library declares it, and its literals are those of numbers.
EXTENDED = Variant(f"{LIBRARY_PREFIX}infinity.Extended", variables=(TypeVariable("T"),))
BELOW, FINITE, ABOVE = (Member(EXTENDED.enum, name) for name in ("Below", "Finite", "Above"))
EXTENDED.cases.update({BELOW: (), FINITE: EXTENDED.variables, ABOVE: ()})
INFINITIES = {BELOW: -inf, ABOVE: inf}

# The one member of each type of cell, whose field is the content. Each such type has an enum name
# of its own and no arguments, so a cell can hold cells of its own type.
CELL = Member(f"{LIBRARY_PREFIX}cell.Cell", "Cell")


def tuple_member(length: int) -> Member:
    return Member(f"{_TUPLE_PREFIX}{length}", "Tuple")


def tuple_type(*items: Type) -> Variant:
    """A tuple is a record: each length has an enum of its own, with one member."""
    member = tuple_member(len(items))
    variables = tuple(TypeVariable(f"T{n}") for n in range(len(items)))
    return Variant(member.enum, items, variables, {member: variables})


def is_tuple(type_: Type) -> bool:
    return isinstance(type_, Variant) and type_.enum.startswith(_TUPLE_PREFIX)


def optional(type_: Type) -> Variant:
    """`T | None`. The type of `None` itself is `optional(NOTHING)`."""
    return replace(_OPTIONAL, arguments=(type_,))


def is_optional(type_: Type) -> bool:
    return isinstance(type_, Variant) and type_.enum == _OPTIONAL.enum


def extended(number: Type) -> Variant:
    return replace(EXTENDED, arguments=(number,))


def is_extended(type_: Type) -> bool:
    return isinstance(type_, Variant) and type_.enum == EXTENDED.enum


def is_cell(type_: Type) -> bool:
    """Whether it is a reference to a cell that can be overwritten: see `CELL`."""
    return isinstance(type_, Variant) and CELL in type_.cases


def content_of(cell: Type) -> Type:
    return cast(Variant, cell).cases[CELL][0]


def is_union(type_: Type) -> bool:
    """Whether it is a record that tags values of several of Python's types."""
    return isinstance(type_, Variant) and type_.enum.startswith(UNION)


def is_transparent(type_: Type) -> bool:
    """Whether Python has no record for it, and sees only the value inside."""
    return is_optional(type_) or is_extended(type_) or is_union(type_)


def member_for(union: Variant, *kinds: str) -> Member | None:
    """The tag of the first of these Python types that it has."""
    return next((each for kind in kinds for each in union.cases if each.name == kind), None)


def holds_cells(*types: Type) -> bool:
    """A task can reach a cell only by its arguments, and show a new one only in its results."""
    pending, seen = list(types), set[str]()
    for each in pending:
        if is_cell(each):
            return True
        pending += parts(each)
        # The library's enums hold cells only as their type arguments.
        if isinstance(each, Variant) and not (
            each.enum in seen or each.enum.startswith(LIBRARY_PREFIX)
        ):
            seen.add(each.enum)
            pending += [type_ for fields in each.cases.values() for type_ in fields]
    return False


def _has_records(type_: Type) -> bool:
    is_plain = is_optional(type_) or is_tuple(type_) or type_ in NUMBER_TYPES
    return (isinstance(type_, Variant) and not is_plain) or any(map(_has_records, parts(type_)))


def substitute(type_: Type, bound: Mapping[TypeVariable, Type]) -> Type:
    match type_:
        case TypeVariable():
            return bound.get(type_, type_)
        case ListType() if bound:
            return ListType(substitute(type_.element, bound), type_.kind)
        case Variant() if type_.arguments:
            return replace(type_, arguments=tuple(substitute(a, bound) for a in type_.arguments))
    return type_


def parts(type_: Type) -> tuple[Type, ...]:
    """The types in a type's square brackets."""
    if isinstance(type_, _SEQUENCES):
        return (type_.element,)
    return type_.arguments if isinstance(type_, Variant) else ()


def variables_in(type_: Type) -> set[TypeVariable]:
    if isinstance(type_, TypeVariable):
        return {type_}
    return {variable for part in parts(type_) for variable in variables_in(part)}


def is_text(type_: Type) -> bool:
    if not isinstance(type_, ListType) or type_.kind in ("Dict", "Set", "Tuple"):
        return False
    element = type_.element
    return isinstance(element, SymbolSet) and bool(element.characters) and element.is_textual


@dataclass(frozen=True)
class Signature:
    """All that the machine knows about a task."""

    id: TaskId
    parameters: tuple[tuple[str, Type], ...]
    results: tuple[Type, ...]
    # The literals that the last parameters take when a call leaves them out.
    defaults: tuple[str, ...] = ()
    # Of an internal task: how many of the first parameters are an outer function's variables.
    captures: int = 0

    @cached_property
    def parameter_types(self) -> tuple[Type, ...]:
        return tuple(type_ for _, type_ in self.parameters)

    @cached_property
    def takes_records(self) -> bool:
        """Whether a caller may give it objects of their own classes."""
        return any(map(_has_records, self.parameter_types))

    @property
    def name(self) -> str:
        return self.id.name

    @property
    def label(self) -> str:
        """The name, with what tells the versions of a comparable task apart."""
        types = ", ".join(map(str, self.parameter_types))
        return f"{self.name}({shorten(types, 40)})" if self.id.instance else self.name

    @property
    def declaring_module(self) -> str:
        return self.id.origin

    @property
    def is_public(self) -> bool:
        return self.id.is_public

    @property
    def is_helper(self) -> bool:
        return bool(self.id.helper)

    @property
    def holds_cells(self) -> bool:
        """Whether a call can load or overwrite its caller's cells, or give it new ones.

        Ask the task's own signature: a generic task cannot look into a cell that is its `T`.
        """
        return holds_cells(*self.parameter_types, *self.results)

    def bind(self, bound: Mapping[TypeVariable, Type]) -> "Signature":
        return replace(
            self,
            parameters=tuple((name, substitute(type_, bound)) for name, type_ in self.parameters),
            results=tuple(substitute(type_, bound) for type_ in self.results),
        )

    @cached_property
    def variables(self) -> frozenset[TypeVariable]:
        return frozenset().union(*map(variables_in, self.parameter_types + self.results))

    def __str__(self) -> str:
        parameters = ", ".join(f"{name}: {type_}" for name, type_ in self.parameters)
        results = ", ".join(map(str, self.results))
        arrow = {0: "", 1: f" -> {results}"}.get(len(self.results), f" -> ({results})")
        return f"{self.name}({parameters}){arrow}"


def module_name(module_id: str) -> str:
    return module_id.removeprefix(LIBRARY_PREFIX)
