"""Type inference for a call from outside: binds a generic task's variables to its arguments."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from lspdsl.core.arguments import (
    MisfitError,
    as_records,
    bare_name,
    container_kind,
    describe,
    elements_of,
    is_none,
    is_text_class,
    member_named,
    normalised,
    numeral_of,
)
from lspdsl.core.columns import Column, field_columns, flatten, gather
from lspdsl.core.literals import Character, Quoted, Record
from lspdsl.core.symbols import BOOL, CHAR, NOTHING, SymbolSet
from lspdsl.core.types import (
    INT,
    NAT,
    RATIO,
    ListType,
    Signature,
    Type,
    TypeVariable,
    Variant,
    extended,
    optional,
    tuple_type,
    variables_in,
)
from lspdsl.errors import CallError, shorten

_DEEPEST = 100
_T = TypeVariable("T")


def instantiate(signature: Signature, given: Sequence[object], enums: Sequence[Type]) -> Signature:
    """`enums` has the types that a member's name may belong to."""
    uses = _uses(zip(signature.parameter_types, ([each] for each in given), strict=True))
    return signature.bind({v: _type_of(uses.get(v, []), enums) for v in signature.variables})


def _uses(columns: Iterable[tuple[Type, Column]]) -> dict[TypeVariable, Column]:
    """The values that stand where the types have a variable. Raises `MisfitError`."""
    uses: dict[TypeVariable, Column] = {}
    pending = list(columns)[::-1]
    while pending:
        type_, column = pending.pop()
        if isinstance(type_, TypeVariable):
            uses.setdefault(type_, []).extend(column)
        elif column and variables_in(type_):
            column, classes = normalised(column)
            if isinstance(type_, ListType):
                pending.append((type_.element, _elements(column, classes, type_)))
            elif isinstance(type_, Variant):
                places = field_columns(as_records(column, type_), type_)
                pending += [(field, gather(each)) for field, each in places.items()]
    return uses


def _elements(column: Column, classes: set[type], type_: ListType) -> Column:
    rows: Column = []
    if texts := set(filter(is_text_class, classes)):
        # The blank makes even an empty text one of characters.
        text = " " + "".join(column if texts == classes else filter(_is_text, column))
        rows.append(list(map(Character, set(text))))
        column = [] if texts == classes else [each for each in column if not _is_text(each)]
    if classes <= {list} and type_.kind not in ("Dict", "Set"):
        return flatten(column)
    for given in column:
        with suppress(MisfitError):
            rows.append(elements_of(given, type_))
    return flatten(rows)


def _is_text(given: object) -> bool:
    return is_text_class(type(given))


def _type_of(values: Column, enums: Sequence[Type], depth: int = 0) -> Type:
    """The type that values suggest. One that does not belong is refused when it is fitted."""
    if depth > _DEEPEST:
        raise CallError(f"the lists nest more than {_DEEPEST} deep")
    if not values:
        return NOTHING
    values, classes = normalised(values)

    def inner(column: Column) -> Type:
        return _type_of(column, enums, depth + 1)

    # Among records, a string is a member's name.
    first = next(v for v in values if type(v) is Record) if Record in classes else values[0]
    enum = _enum_of(first, enums)
    is_own_none = enum and classes <= {Record, str} and _has_member(enum, "None")
    if classes & {Record, type(None)} and not is_own_none and any(map(is_none, values)):
        return optional(inner([value for value in values if not is_none(value)]))
    if enum:
        return _applied(enum, values, inner)
    if isinstance(first, bool) or bare_name(first) in ("True", "False"):
        return BOOL
    if any(bare_name(each) in ("inf", "-inf") for each in (values if Record in classes else ())):
        return extended(RATIO)
    if isinstance(first, Record):
        raise CallError(f"no enum has a member `{shorten(first.member)}`")
    if numeral_of(first):
        return _number_type(values, classes)
    if isinstance(first, Character) and not classes & {str, Quoted}:
        return CHAR | SymbolSet.of(str(value) for value in values if type(value) is Character)
    kind = "List" if isinstance(first, str) or list in classes else container_kind(first)
    if not kind:
        raise CallError(f"{describe(first)} is no value of any type in a spec")
    are_tuples = all(issubclass(each, tuple) for each in classes)
    if are_tuples and len(set(map(len, values))) == 1:
        return tuple_type(*(inner(list(column)) for column in zip(*values, strict=True)))
    elements = _elements(values, classes, ListType(_T, kind))
    if kind == "Dict" and not elements:
        return ListType(tuple_type(NOTHING, NOTHING), kind)
    return ListType(inner(elements), kind)


def _number_type(values: Column, classes: set[type]) -> Type:
    if classes == {int}:
        return INT if min(values) < 0 else NAT
    numerals = "".join(map(numeral_of, values))
    return RATIO if any(mark in numerals for mark in "/.e") else INT if "-" in numerals else NAT


def _has_member(enum: Type, name: str) -> bool:
    members = enum.members if isinstance(enum, SymbolSet) else getattr(enum, "cases", ())
    return member_named(name, tuple(members)) is not None


def _enum_of(given: object, enums: Sequence[Type]) -> Type | None:
    if not isinstance(given, Record):
        return None
    return next((enum for enum in enums if _has_member(enum, given.member)), None)


def _applied(enum: Type, values: Column, type_of: Callable[[Column], Type]) -> Type:
    """The enum, with the arguments that its values suggest."""
    if not isinstance(enum, Variant):
        return enum
    uses = _uses([(replace(enum, arguments=enum.variables), values)])
    return replace(enum, arguments=tuple(type_of(uses.get(v, [])) for v in enum.variables))
