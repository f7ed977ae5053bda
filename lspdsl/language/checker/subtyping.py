"""How types relate: which fits which, what two have in common, and what `T` is at a call."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from lspdsl.core.symbols import BOOL, CHAR, NOTHING, SymbolSet
from lspdsl.core.types import (
    DIGITS,
    INT,
    NAT,
    NUMBER_TYPES,
    ListType,
    NatType,
    Type,
    TypeVariable,
    Variant,
    extended,
    is_cell,
    is_extended,
    is_optional,
    is_tuple,
    is_union,
    optional,
    parts,
)
from lspdsl.language.checker.cells import CellClass, class_of
from lspdsl.language.checker.containers import (
    FLAVOURS,
    class_name,
    content_in,
    element_type,
    is_changeable,
    is_character,
    is_container,
    is_iterator,
    is_structure,
    is_table,
    is_view,
    is_wrapper,
    view_of,
    with_parts,
    with_view,
)
from lspdsl.language.checker.layout import ObjectType, is_exported_as, is_named_tuple
from lspdsl.language.checker.unions import Tags, by_kind, is_closure, is_tagged, kind_of, union_of

# A counter can become a symbol of a set this small. The run fails if it is not in the set.
MAX_NARROWED_SYMBOLS = 500
_INFINITY = extended(NOTHING)
# One type could hold both of each pair, but Python would see the difference.
_TOLD_APART = {
    Tags.CLASHES: {"Counter", "dict"},
    Tags.NUMBERS: {"int", "float"},
    Tags.TEXTS: {"list", "str"},
}


def fits(source: Type, target: Type) -> bool:
    """Whether every value of `source` is, as it stands, a value of `target`."""
    match source, target:
        case SymbolSet(), SymbolSet():
            return source <= target
        case ListType(), ListType():
            is_literal = not source.kind and target.kind in ("List", "Stack")
            return (is_literal or source.kind == target.kind) and fits(
                source.element, target.element
            )
        case Variant(), Variant() if source.enum == target.enum and target.view in (
            "",
            source.view,
        ):
            return all(map(fits, source.arguments, target.arguments))
    return source in (NOTHING, target)


def converts(source: Type, target: Type, may_fail: bool = False) -> bool:
    """Whether `source` can be made a `target`. With `may_fail`, also where only a run can tell."""
    if fits(source, target):
        return True
    is_split = is_union(source) or (is_tagged(source) and not isinstance(target, SymbolSet))
    if is_split and not is_optional(target):
        each = (converts(kind, target, may_fail) for kind in by_kind(source).values())
        return any(each) if may_fail else all(each)
    if is_union(target) and not is_optional(source):
        position = place_in(target, source)
        return position is not None and converts(source, parts(target)[position], may_fail)
    if is_cell(target) and not is_wrapper(source):
        return _may_be_the_same(source, class_of(target))
    if is_cell(source) and not is_wrapper(target):
        return converts(content_in(source), target, may_fail)
    if is_wrapper(source) and not _is_same_enum(source, target):
        if is_optional(target):
            return converts(source, parts(target)[0], may_fail)
        return may_fail and converts(parts(source)[0], target, may_fail)
    if is_wrapper(target):
        inner = parts(source)[0] if is_wrapper(source) else source
        return converts(inner, parts(target)[0], may_fail)
    if is_exported_as(source, target) or (is_named_tuple(source) and view_of(target) == "tuple"):
        return may_fail
    if target in NUMBER_TYPES:
        is_loose = may_fail and (is_counter(source) or fits(source, BOOL))
        return is_loose or 0 <= number_rank(source) <= number_rank(target)
    if isinstance(target, SymbolSet):
        is_small = target.is_numeric and 0 < target.size <= MAX_NARROWED_SYMBOLS
        is_one_character = view_of(source) == "str" and is_container(source) and fits(CHAR, target)
        return may_fail and (
            is_one_character or may_be_a_char(source, target) or (is_counter(source) and is_small)
        )
    if is_product(source) and _is_same_enum(source, target):
        return all(
            converts(*pair, may_fail) for pair in zip(parts(source), parts(target), strict=True)
        )
    if not _has_same_view(source, target):
        return False
    if is_tuple(target):
        return (
            may_fail
            and not is_tuple(source)
            and all(converts(element_type(source), item, may_fail) for item in parts(target))
        )
    items = [element_type(source)] if is_container(source) else parts(source)
    items = [source] if is_character(source) else items
    return all(converts(item, element_type(target), may_fail) for item in items)


def place_in(union: Type, type_: Type) -> int | None:
    """Which alternative holds a value of this type."""
    kinds, kind = list(map(kind_of, parts(union))), kind_of(type_)
    if kind == "int" and "float" in kinds and (kind not in kinds or type_ == _INFINITY):
        kind = "float"
    return kinds.index(kind) if kind in kinds else None


def is_product(type_: Type) -> bool:
    """Whether its fields are the parts of its type, as those of a tuple or a closure are."""
    is_callable = is_closure(type_) or isinstance(type_, ObjectType)
    return is_tuple(type_) or is_iterator(type_) or is_view(type_) or is_callable


def may_be_a_char(source: Type, target: Type) -> bool:
    """What `chr` gives may be outside `Char` for some inputs only, and then the run fails."""
    return (
        target == CHAR and is_character(source) and source.inferred and bool((source & CHAR).size)
    )


def _is_same_enum(one: Type, other: Type) -> bool:
    return isinstance(one, Variant) and isinstance(other, Variant) and one.enum == other.enum


def _has_same_view(source: Type, target: Type) -> bool:
    views = view_of(source), view_of(target)
    if views == ("list", "stack"):
        return isinstance(source, ListType) and not source.kind
    if views == ("str", "list") and is_container(target):
        # `Text` is `List[Char]`, but a text is no list of texts.
        return is_container(source) and is_character(element_type(target))
    if views == ("list", "str"):
        return is_character(element_type(source)) or element_type(source) == NOTHING
    return views == ("Counter", "dict") or views[0] == views[1] != ""


def changes_view(source: Type, target: Type) -> bool:
    """Whether a `Nat` is taken as its digits, or the reverse. No comparison or join does that."""
    if source == NAT:
        return fits(DIGITS, target)
    return target == NAT and isinstance(source, ListType) and fits(source, DIGITS)


def number_rank(type_: Type) -> int:
    """The place in `NUMBER_TYPES` of the narrowest that holds the type; -1 if it is no number."""
    if isinstance(type_, SymbolSet) and type_.is_numeric:
        return int(type_.bounds[0] < 0)
    return NUMBER_TYPES.index(type_) if type_ in NUMBER_TYPES else -1


def is_counter(type_: Type) -> bool:
    """Nobody said whether a counter may go below zero. So it may, until it is used as a `Nat`."""
    return isinstance(type_, NatType | Variant) and type_.inferred


def counter(type_: Type) -> Type:
    return replace(type_, inferred=True) if type_ in (NAT, INT) else type_


def is_open(type_: Type) -> bool:
    """Whether the type comes from literals, so that its use may still widen it."""
    if isinstance(type_, SymbolSet):
        return type_.inferred
    if is_counter(type_):
        return True
    return (isinstance(type_, ListType) and not type_.kind) or any(map(is_open, parts(type_)))


def opened(type_: Type) -> Type:
    return replace(type_, inferred=True) if isinstance(type_, SymbolSet) else type_


def join(one: Type, other: Type, tags: Tags = Tags.NOTHING) -> Type | None:
    """The narrowest type that holds both, if there is one."""
    joined = _join(one, other, tags)
    return counter(joined) if joined and stays_a_counter(one, other) else joined


def stays_a_counter(*sides: Type) -> bool:
    return any(map(is_counter, sides)) and all(is_counter(s) or s != INT for s in sides)


def _join(one: Type, other: Type, tags: Tags) -> Type | None:
    if NOTHING in (one, other):
        return other if one == NOTHING else one
    if isinstance(one, SymbolSet) and isinstance(other, SymbolSet):
        return one if other <= one else other if one <= other else one | other
    if is_optional(one) or is_optional(other):
        inner = join(_inside(one, is_optional), _inside(other, is_optional), tags)
        return inner and optional(inner)
    if is_union(one) or is_union(other):
        return _join_kinds(one, other, tags | Tags.CLASHES)
    if is_cell(one) and class_of(one).is_variable:
        return _join_cells(one, other, tags | Tags.CLASHES)
    kinds = {kind_of(one), kind_of(other)}
    is_told_apart = any(tag in tags and kinds == pair for tag, pair in _TOLD_APART.items())
    is_told_apart |= Tags.CLASHES in tags and len(kinds) > 1 and not kinds.isdisjoint(FLAVOURS)
    # The core language's empty `List` is a `Text` too, and infinity goes with any number.
    if is_told_apart and not any(each in (one, other) for each in (ListType(NOTHING), _INFINITY)):
        return _join_kinds(one, other, tags)
    joined = _join_alike(one, other, tags)
    # A `Nat` is a list of digits too, so a tag would hide which of the two was meant.
    is_ambiguous = any(
        n == NAT and not is_counter(n) and changes_view(d, n)
        for n, d in ((one, other), (other, one))
    )
    if joined or not tags or is_ambiguous or len(kinds) == 1:
        return joined
    return _join_kinds(one, other, tags)


def _inside(type_: Type, is_wrapped: Callable[[Type], bool]) -> Type:
    return parts(type_)[0] if is_wrapped(type_) else type_


def _join_kinds(one: Type, other: Type, tags: Tags) -> Type | None:
    merged: dict[str, Type] = {}
    sides = by_kind(one), by_kind(other)
    is_told_apart = Tags.NUMBERS in tags or any({"int", "float"} <= each.keys() for each in sides)
    has_floats = any("float" in each for each in sides)
    for kind, type_ in (*sides[0].items(), *sides[1].items()):
        if has_floats and kind == "int" and (not is_told_apart or type_ == _INFINITY):
            kind = "float"
        if not kind or not (joined := join(merged.get(kind, NOTHING), type_, tags)):
            return None
        merged[kind] = joined
    return union_of(merged)


def _join_alike(one: Type, other: Type, tags: Tags) -> Type | None:
    if extended := next(filter(is_extended, (one, other)), None):
        inner = join(_inside(one, is_extended), _inside(other, is_extended))
        return with_parts(extended, [inner]) if inner and number_rank(inner) >= 0 else None
    if is_cell(one) or is_cell(other):
        return _join_cells(one, other, tags) if is_cell(one) else _join_cells(other, one, tags)
    if _is_same_enum(one, other) and not is_container(one) and (parts(one) or is_tuple(one)):
        # A user's record cannot be converted, and so cannot get tags inside.
        inside = tags if is_product(one) else Tags.NOTHING
        joined = [join(*pair, inside) for pair in zip(parts(one), parts(other), strict=True)]
        return None if None in joined else with_parts(one, cast(list[Type], joined))
    if view_of(one) and view_of(other):
        return _join_containers(_as_container(one, tags), _as_container(other, tags), tags)
    if min(number_rank(one), number_rank(other)) >= 0:
        return NUMBER_TYPES[max(number_rank(one), number_rank(other))]
    return one if one == other else None


def _may_be_the_same(type_: Type, cells: CellClass) -> bool:
    if cells.is_variable:
        return is_cell(type_) and class_of(type_).is_variable
    has_factory = is_cell(type_) and class_of(type_).factory is not None
    views = class_name(content_in(type_)), class_name(cells.content)
    return views[0] == views[1] and has_factory == (cells.factory is not None)


def _join_cells(cell: Type, other: Type, tags: Tags) -> Type | None:
    """Merges their classes. A plain container that meets a cell is new, and will be put in one."""
    cells = class_of(cell)
    if is_cell(other) and class_of(other) is cells:
        return cells.type
    if not _may_be_the_same(other, cells):
        return None
    content, factory, given = cells.content, cells.factory, content_in(other)
    if is_cell(other):
        theirs = class_of(other).factory
        if factory and theirs and not (factory := join(factory, theirs, tags)):
            return None
        cells = cells.merge(class_of(other))
    return (
        cells.root.type
        if widened(cells, content, tags, factory) and widened(cells, given, tags)
        else None
    )


def widened(cells: CellClass, content: Type, tags: Tags, factory: Type | None = None) -> bool:
    """Lets the cells hold this too, if one type can hold both."""
    while (joined := join(before := cells.root.content, content, tags)) is not None:
        # Joining may have merged these very cells with others, and so changed their content.
        if cells.root.content == before:
            cells.root.widen(pythonic(joined), factory)
            return True
    return False


def refined(declared: Type, given: Type) -> Type:
    """A declared type, with the cells, the `Counter`s and the flavours that a value of it has."""
    if is_optional(declared) or is_optional(given):
        inner = refined(
            *(parts(each)[0] if is_optional(each) else each for each in (declared, given))
        )
        return with_parts(declared, [inner]) if is_optional(declared) else inner
    if is_union(given):
        kinds = {k: refined(declared, each) for k, each in by_kind(given).items()}
        kept = {k: each for k, each in kinds.items() if each != declared}
        return (
            union_of({kind_of(declared): declared} | kept)
            if kept and kind_of(declared)
            else declared
        )
    if is_cell(given):
        return given if is_changeable(declared) and converts(given, declared, True) else declared
    if (view_of(declared), view_of(given)) == ("dict", "Counter"):
        return given
    if {class_name(given), class_name(declared)} & {*FLAVOURS} and view_of(given) == view_of(
        declared
    ):
        if not is_container(given):
            return given
        return with_element(given, refined(element_type(declared), element_type(given)))
    if is_tuple(declared) and _is_same_enum(declared, given):
        return with_parts(declared, list(map(refined, parts(declared), parts(given))))
    if is_container(declared) and (whole := _as_container(given)) and is_container(whole):
        return with_element(declared, refined(element_type(declared), element_type(whole)))
    return declared


def _as_container(type_: Type, tags: Tags = Tags.NOTHING) -> Type | None:
    """A character is a text, and tuples of two lengths are tuples of any."""
    if is_tuple(type_):
        element = join_all(parts(type_), tags)
        return None if element is None else ListType(element, "Tuple")
    return ListType(type_) if is_character(type_) else type_


def _join_containers(one: Type | None, other: Type | None, tags: Tags) -> Type | None:
    if one is None or other is None:
        return None
    # A text holds characters only.
    tags = Tags.NOTHING if "str" in (view_of(one), view_of(other)) else tags
    element = join(element_type(one), element_type(other), tags)
    if element is None:
        return None
    if isinstance(one, ListType) and isinstance(other, ListType):
        kinds = {one.kind, other.kind}
        joined: Type = ListType(element, max(kinds))
    else:
        joined = other if isinstance(one, ListType) else one
        views = {view_of(one), view_of(other)}
        joined = with_view(
            with_element(joined, pythonic(element)), "str" if "str" in views else class_name(joined)
        )
    is_sound = all(converts(side, joined) for side in (one, other))
    return joined if is_sound else None


def with_element(container: Type, element: Type) -> Type:
    if not is_table(container):
        return with_parts(container, [element])
    if view_of(container) == "set":
        return with_parts(container, [element, BOOL])
    return with_parts(container, list(parts(element) or (NOTHING, NOTHING)))


def general(type_: Type) -> Type:
    """What a user would call the type of a literal: `Nat` for `3 | 7`, and `Text` for "abc"."""
    match type_:
        case SymbolSet() if type_.inferred and type_.size:
            if type_.is_numeric:
                return NUMBER_TYPES[number_rank(type_)]
            return next((whole for whole in (CHAR, BOOL) if type_ <= whole), type_)
        case ListType():
            return ListType(general(type_.element), type_.kind or "List")
        case Variant():
            return replace(type_, arguments=tuple(map(general, type_.arguments)))
    return type_


def pythonic(type_: Type) -> Type:
    """The type as Python would have it: each whole number in it is a counter."""
    if is_structure(type_):
        return with_parts(type_, list(map(pythonic, parts(type_))))
    if is_tagged(type_) and "int" in (kinds := by_kind(type_)):
        return union_of({kind: pythonic(each) for kind, each in kinds.items()})
    return counter(general(type_) if isinstance(type_, SymbolSet) else type_)


def join_all(types: Iterable[Type], tags: Tags = Tags.NOTHING) -> Type | None:
    joined: Type | None = NOTHING
    for type_ in types:
        joined = None if joined is None else join(joined, type_, tags)
    return joined


class _Use(NamedTuple):
    """A type that stands where a parameter has a type variable."""

    variable: TypeVariable
    type: Type
    # The list or record that the type is inside, if any.
    container: Type | None


def _uses(parameter: Type, argument: Type, container: Type | None = None) -> Iterator[_Use]:
    if isinstance(parameter, TypeVariable):
        yield _Use(parameter, argument, container)
    elif is_cell(argument):
        yield from _uses(parameter, content_in(argument), container)
    elif _is_same_enum(parameter, argument):
        for inner, given in zip(parts(parameter), parts(argument), strict=True):
            yield from _uses(inner, given, argument)
    elif is_wrapper(argument):
        yield from _uses(parameter, parts(argument)[0], container)
    elif is_wrapper(parameter):
        yield from _uses(parts(parameter)[0], argument, container)
    elif is_container(parameter):
        whole = DIGITS if argument == NAT else _as_container(argument)
        if whole is not None and is_container(whole):
            yield from _uses(element_type(parameter), element_type(whole), whole)


def joined_binding(
    variable: TypeVariable, parameters: Sequence[Type], arguments: Sequence[Type], tags: Tags
) -> Type:
    """For a built-in, where a container widens to hold what is put into it."""
    pairs = zip(parameters, arguments, strict=True)
    types = [use.type for pair in pairs for use in _uses(*pair) if use.variable == variable]
    joined = join_all(types, tags)
    return types[0] if joined is None else joined


def expected_bindings(
    results: Sequence[Type], expected_types: Sequence[Type | None]
) -> dict[TypeVariable, Type]:
    """What each variable would be if a call's results had the types that their place expects."""
    return {
        use.variable: use.type
        for result, expected in zip(results, expected_types, strict=False)
        if expected is not None
        for use in _uses(result, expected)
        if use.container  # A bare result can be widened after the call.
    }


def solve(
    variable: TypeVariable,
    parameters: Sequence[Type],
    arguments: Sequence[Type],
    expected: Type | None,
) -> Type:
    """The argument type that contains all the others. If none does, fitting them will say so."""
    uses = [
        use
        for parameter, argument in zip(parameters, arguments, strict=True)
        for use in _uses(parameter, argument)
        if use.variable == variable
    ]
    stated = [use.type for use in uses if use.container and not is_open(use.container)]
    types = [use.type for use in uses]
    for candidate in [*stated, *types]:
        if all(fits(t, candidate) for t in stated) and all(converts(t, candidate) for t in types):
            break
    else:
        may_grow = not stated and (any(use.container for use in uses) or all(map(is_open, types)))
        candidate = (may_grow and join_all(types)) or [*stated, *types][0]
    if stated:
        return candidate
    # `Push([], 4)` makes a stack of `Nat` where one is expected.
    expected = expected and refined(expected, candidate)
    if expected is not None and not fits(candidate, expected) and converts(candidate, expected):
        return expected
    return opened(candidate)
