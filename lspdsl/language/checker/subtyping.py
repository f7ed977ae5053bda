"""How types relate: which fits which, what two have in common, and what `T` is at a call."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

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
    is_cell,
    is_optional,
    is_tuple,
    parts,
)
from lspdsl.language.checker.cells import CellClass, class_of
from lspdsl.language.checker.containers import (
    content_in,
    element_type,
    is_changeable,
    is_character,
    is_container,
    is_extended,
    is_structure,
    is_table,
    is_wrapper,
    view_of,
    with_parts,
    with_view,
)

# A counter can become a symbol of a set this small. The run fails if it is not in the set.
MAX_NARROWED_SYMBOLS = 500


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
    if target in NUMBER_TYPES:
        is_loose = may_fail and (is_counter(source) or fits(source, BOOL))
        return is_loose or 0 <= number_rank(source) <= number_rank(target)
    if isinstance(target, SymbolSet):
        is_small = target.is_numeric and 0 < target.size <= MAX_NARROWED_SYMBOLS
        is_one_character = view_of(source) == "str" and is_container(source) and fits(CHAR, target)
        return may_fail and (
            is_one_character or may_be_a_char(source, target) or (is_counter(source) and is_small)
        )
    if is_tuple(source) and _is_same_enum(source, target):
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


def join(one: Type, other: Type) -> Type | None:
    """The narrowest type that holds both, if there is one."""
    joined = _join(one, other)
    return counter(joined) if joined and stays_a_counter(one, other) else joined


def stays_a_counter(*sides: Type) -> bool:
    return any(map(is_counter, sides)) and all(is_counter(s) or s != INT for s in sides)


def _join(one: Type, other: Type) -> Type | None:
    if NOTHING in (one, other):
        return other if one == NOTHING else one
    if isinstance(one, SymbolSet) and isinstance(other, SymbolSet):
        return one if other <= one else other if one <= other else one | other
    for is_kind in is_optional, is_extended:
        if wrapper := next(filter(is_kind, (one, other)), None):
            inner = join(*(parts(side)[0] if is_kind(side) else side for side in (one, other)))
            is_sound = inner is not None and (is_optional(wrapper) or number_rank(inner) >= 0)
            return with_parts(wrapper, [inner]) if inner is not None and is_sound else None
    if is_cell(one) or is_cell(other):
        return _join_cells(one, other) if is_cell(one) else _join_cells(other, one)
    if _is_same_enum(one, other) and not is_container(one) and parts(one):
        joined = [each for each in map(join, parts(one), parts(other)) if each is not None]
        return with_parts(one, joined) if len(joined) == len(parts(one)) else None
    if view_of(one) and view_of(other):
        return _join_containers(*map(_as_container, (one, other)))
    if min(number_rank(one), number_rank(other)) >= 0:
        return NUMBER_TYPES[max(number_rank(one), number_rank(other))]
    return one if one == other else None


def _may_be_the_same(type_: Type, cells: CellClass) -> bool:
    has_factory = is_cell(type_) and class_of(type_).factory is not None
    views = view_of(content_in(type_)), view_of(cells.content)
    return views[0] == views[1] and has_factory == (cells.factory is not None)


def _join_cells(cell: Type, other: Type) -> Type | None:
    """Merges their classes. A plain container that meets a cell is new, and will be put in one."""
    cells = class_of(cell)
    if is_cell(other) and class_of(other) is cells:
        return cells.type
    if not _may_be_the_same(other, cells):
        return None
    content, factory, given = cells.content, cells.factory, content_in(other)
    if is_cell(other):
        theirs = class_of(other).factory
        if factory and theirs and not (factory := join(factory, theirs)):
            return None
        cells = cells.merge(class_of(other))
    return cells.root.type if widened(cells, content, factory) and widened(cells, given) else None


def widened(cells: CellClass, content: Type, factory: Type | None = None) -> bool:
    """Lets the cells hold this too, if one type can hold both."""
    while (joined := join(before := cells.root.content, content)) is not None:
        # Joining may have merged these very cells with others, and so changed their content.
        if cells.root.content is before:
            cells.root.widen(pythonic(joined), factory)
            return True
    return False


def refined(declared: Type, given: Type) -> Type:
    """A declared type, with the cells and the `Counter`s that a value of it has."""
    if is_optional(declared) or is_optional(given):
        inner = refined(
            *(parts(each)[0] if is_optional(each) else each for each in (declared, given))
        )
        return with_parts(declared, [inner]) if is_optional(declared) else inner
    if is_cell(given):
        return given if is_changeable(declared) and converts(given, declared, True) else declared
    if (view_of(declared), view_of(given)) == ("dict", "Counter"):
        return given
    if is_tuple(declared) and _is_same_enum(declared, given):
        return with_parts(declared, list(map(refined, parts(declared), parts(given))))
    if is_container(declared) and (whole := _as_container(given)) and is_container(whole):
        return with_element(declared, refined(element_type(declared), element_type(whole)))
    return declared


def _as_container(type_: Type) -> Type | None:
    """A character is a text, and tuples of two lengths are tuples of any."""
    if is_tuple(type_):
        element = join_all(parts(type_))
        return None if element is None else ListType(element, "Tuple")
    return ListType(type_) if is_character(type_) else type_


def _join_containers(one: Type | None, other: Type | None) -> Type | None:
    if one is None or other is None:
        return None
    element = join(element_type(one), element_type(other))
    if element is None:
        return None
    if isinstance(one, ListType) and isinstance(other, ListType):
        kinds = {one.kind, other.kind}
        joined: Type = ListType(element, max(kinds))
    else:
        joined = other if isinstance(one, ListType) else one
        views = {view_of(one), view_of(other)}
        joined = with_view(
            with_element(joined, element), "str" if "str" in views else view_of(joined)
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
    return counter(general(type_) if isinstance(type_, SymbolSet) else type_)


def join_all(types: Iterable[Type]) -> Type | None:
    joined: Type | None = NOTHING
    for type_ in types:
        joined = None if joined is None else join(joined, type_)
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
    variable: TypeVariable, parameters: Sequence[Type], arguments: Sequence[Type]
) -> Type:
    """For a built-in, where a container widens to hold what is put into it."""
    pairs = zip(parameters, arguments, strict=True)
    types = [use.type for pair in pairs for use in _uses(*pair) if use.variable == variable]
    joined = join_all(types)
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
