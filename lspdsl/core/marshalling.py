"""Python values in and out: arguments are fitted to a signature, and results are given back."""

from collections.abc import Mapping, Sequence
from functools import partial

from lspdsl.core.arguments import MisfitError, holds_itself, is_string, split_keywords
from lspdsl.core.columns import (
    Column,
    Converted,
    convert_each,
    convert_fields,
    copies,
    flatten,
    open_records,
    unflatten,
)
from lspdsl.core.fitting import fit
from lspdsl.core.instantiation import instantiate
from lspdsl.core.literals import Character, Keyword, Quoted, Record, parse_call
from lspdsl.core.numbers import numbers_of
from lspdsl.core.symbols import TRUE, Member, SymbolSet
from lspdsl.core.types import (
    INFINITIES,
    NUMBER_TYPES,
    SOME,
    ListType,
    Signature,
    Type,
    Variant,
    is_extended,
    is_optional,
    is_text,
    is_tuple,
    is_union,
    parts,
)
from lspdsl.core.values import Call, Recursion, Value
from lspdsl.errors import CallError, plural

_CONTAINERS = {"Dict": dict, "Set": set, "Tuple": tuple}


def _defaults(signature: Signature) -> Sequence[object]:
    return parse_call(f"_({', '.join(signature.defaults)})")[1]


def in_order(
    signature: Signature, given: Sequence[object], named: Mapping[str, object]
) -> Sequence[object]:
    """Positional and keyword arguments, as positional ones."""
    if not named:
        return given
    names = [name for name, _ in signature.parameters]
    rest = names[len(given) :]
    for name in named:
        if name not in rest:
            fault = "got two values for" if name in names else "has no parameter"
            raise CallError(f"{signature} {fault} `{name}`")
    values = dict(zip(reversed(names), reversed(_defaults(signature)), strict=False)) | dict(named)
    for name in rest:
        if name not in values:
            raise CallError(f"{signature} lacks its argument `{name}`")
    return [*given, *(values[name] for name in rest)]


def fit_call(
    signature: Signature, given: Sequence[object], enums: Sequence[Type], packs: bool = False
) -> Call:
    """Check and encode arguments. `enums` has the types that a member's name may belong to."""
    types = signature.parameter_types
    if len(given) != len(types) or Keyword in map(type, given):
        given = _with_defaults(signature, in_order(signature, *split_keywords(given)))
    if signature.takes_records:
        for (name, _), argument in zip(signature.parameters, given, strict=True):
            if holds_itself(argument):
                raise CallError(
                    f"argument `{name}` of {signature.name} has an object that holds itself"
                )
    if signature.variables:
        try:
            signature = instantiate(signature, given, enums)
        except MisfitError as misfit:
            raise CallError(f"an argument of {signature.name}: {misfit}") from None
        types = signature.parameter_types
    try:
        return Call(signature, convert_each(_fit_packed if packs else fit, given, types), packs)
    except MisfitError:
        # Arguments share a column, so it takes a second look to name the first that is wrong.
        for (name, type_), argument in zip(signature.parameters, given, strict=True):
            try:
                convert_each(fit, [argument], [type_])
            except MisfitError as misfit:
                raise CallError(f"argument `{name}` of {signature.name}: {misfit}") from None
        raise


def _fit_packed(column: Column, type_: Type) -> Converted:
    return fit(column, type_, True)


def _with_defaults(signature: Signature, given: Sequence[object]) -> Sequence[object]:
    if 0 < (left_out := len(signature.parameters) - len(given)) <= len(signature.defaults):
        given = [*given, *_defaults(signature)[-left_out:]]
    if len(given) != len(signature.parameters):
        expected = plural(len(signature.parameters), "argument")
        raise CallError(f"{signature} takes {expected}, not {len(given)}")
    return given


def is_written_as(given: object, type_: Type) -> bool:
    """Whether it fits without reading a list or a character as a text, or a text as a character."""
    while isinstance(given, list | tuple) and isinstance(type_, ListType):
        if is_text(type_):
            return any(isinstance(item, Character) for item in given)
        if isinstance(given, tuple) and type_.kind != "Tuple":
            return False
        given, type_ = next(iter(given), None), type_.element
    if isinstance(type_, SymbolSet) and type_.characters:
        return not (is_string(given) or isinstance(given, Quoted))
    return not (isinstance(given, Character) or (isinstance(given, list) and is_tuple(type_)))


def to_python(value: Value, type_: Type) -> object:
    """A result as a Python value. `docs/python.md` has the table."""
    return values_in_python([value], [type_])[0]


def values_in_python(values: Sequence[Value], types: Sequence[Type]) -> tuple[object, ...]:
    return tuple(convert_each(_to_python, values, types))


def _to_python(column: Column, type_: Type, is_key: bool = False) -> Converted:
    """A key of a dict or an element of a set must be hashable, so its lists become tuples."""
    if not column:
        return []
    if isinstance(type_, SymbolSet):
        # Where the type is not known, it is given as the empty set.
        has_members = type_.members or not (type_.numbers or type_.characters)
        return list(map(_symbol_in_python, column)) if has_members else column
    if isinstance(type_, ListType):
        element = type_.element
        if isinstance(element, SymbolSet) and element.numbers and not element.members:
            return _containers(copies(column), type_, is_key)
        if not is_text(type_):
            return _lists_in_python(column, type_, is_key)
        return column if isinstance(column[0], str) else list(map("".join, column))
    if isinstance(type_, Variant) and type_ not in NUMBER_TYPES:
        return _records_in_python(column, type_, is_key)
    return numbers_of(column, type_)


def _records_in_python(column: Column, type_: Variant, is_key: bool) -> Recursion[Column]:
    records = open_records(column, type_, copies)
    yield from convert_fields(partial(_to_python, is_key=is_key), records, type_)
    if is_optional(type_):
        return [record[1] if record[0] == SOME else None for record in records]
    if is_extended(type_):
        return [INFINITIES.get(record[0]) or record[1] for record in records]
    if is_union(type_):
        return [record[1] for record in records]
    if is_tuple(type_):
        return [tuple(record[1:]) for record in records]
    recursive = type_.recursive_fields
    for record in reversed(records):  # Each leaves its `Record` in its member's place.
        for index in recursive[record[0]]:
            record[index] = record[index][0]
        record[0] = Record(record[0].name, *record[1:])
    return [record[0] for record in records[: len(column)]]


def _lists_in_python(column: Column, type_: ListType, is_key: bool) -> Recursion[Column]:
    items = flatten(column)
    if type_.kind == "Dict" and items:
        key, value = parts(type_.element)
        keys = yield _to_python([entry[1] for entry in items], key, True)
        values = yield _to_python([entry[2] for entry in items], value, is_key)
        items = list(zip(keys, values, strict=True))
    else:
        items = yield _to_python(items, type_.element, is_key or type_.kind == "Set")
    return _containers(unflatten(items, column), type_, is_key)


def _containers(lists: Column, type_: ListType, is_key: bool) -> Column:
    if is_key:
        return list(map(frozenset if type_.kind in ("Dict", "Set") else tuple, lists))
    return list(map(_CONTAINERS[type_.kind], lists)) if type_.kind in _CONTAINERS else lists


def _symbol_in_python(symbol: object) -> object:
    if isinstance(symbol, Member):
        return symbol == TRUE if symbol.enum == TRUE.enum else symbol.name
    return symbol
