"""`==` and `!=` in an example or a property, where they compare any values without a task."""

from collections.abc import Sequence
from dataclasses import replace

from lspdsl.core.symbols import BOOL, SymbolSet
from lspdsl.core.types import Type, holds_cells, parts
from lspdsl.errors import Span
from lspdsl.language import typed_ast as tast
from lspdsl.language.analysis import terms
from lspdsl.language.checker.calls import as_one
from lspdsl.language.checker.comparisons import common_type, comparison
from lspdsl.language.checker.containers import is_structure, plain
from lspdsl.language.checker.context import Context, Typed, is_spread, nodes_of, opaque, types_of
from lspdsl.language.checker.conversions import coerce, copied, items_of
from lspdsl.language.checker.layout import has_objects
from lspdsl.language.checker.range_test import narrow
from lspdsl.language.checker.records import make_tuple
from lspdsl.language.checker.subtyping import converts, fits
from lspdsl.language.checker.truth import negated


def sameness(
    context: Context, span: Span, name: str, left: list[Typed], right: list[Typed]
) -> Typed:
    if len(types_of(left)) != len(types_of(right)) or not types_of(left):
        left, right = [_as_one(span, left)], [_as_one(span, right)]
    if any(map(_holds_objects, (*types_of(left), *types_of(right)))):
        one, other = _as_one(span, left), _as_one(span, right)
        if _holds_objects(one.type) or not converts(other.type, one.type, may_fail=True):
            return comparison(context, span, name, one, other)
        left, right = [one], [coerce(context, other, one.type)]
    if holds_cells(*types_of(left), *types_of(right)):
        left, right = ([copied(context, _as_one(span, side))] for side in (left, right))
    pairs = zip(_one_by_one(context, left), _one_by_one(context, right), strict=True)
    types = tuple(plain(common_type(span, *pair)) for pair in pairs)
    node = tast.Same(
        span, BOOL, _fitted(context, left, types), _fitted(context, right, types), types
    )
    are_symbols = len(types) == 1 and isinstance(types[0], SymbolSet)
    term = terms.apply("==", left[0].term, right[0].term) if are_symbols else terms.unknown(BOOL)
    same = Typed(node, term)
    return same if name == "==" else negated(span, same)


def _holds_objects(type_: Type) -> bool:
    """On the right, they are compared as the records that a task gives."""
    inside = [plain(type_)]
    for each in inside:
        inside += parts(each) if is_structure(each) else ()
    return has_objects(*inside)


def _as_one(span: Span, values: list[Typed]) -> Typed:
    if len(values) == 1 or is_spread(values):
        return as_one(values)
    return opaque(make_tuple(span, nodes_of(values)))


def _one_by_one(context: Context, values: list[Typed]) -> list[Typed]:
    if not is_spread(values):
        return [narrow(context, each) for each in values]
    results = zip(values, types_of(values), strict=False)
    return [Typed(replace(each.node, type=type_), each.term) for each, type_ in results]


def _fitted(
    context: Context, values: list[Typed], types: Sequence[Type]
) -> tuple[tast.Expression, ...]:
    if is_spread(values):
        if all(map(fits, types_of(values), types)):
            return nodes_of(values)
        values = list(map(opaque, items_of(context, as_one(values).node, len(types))))
    return tuple(coerce(context, *each).node for each in zip(values, types, strict=True))
