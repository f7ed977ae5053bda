"""Outside the library, every `Ratio` matches `Over(p, q)`, in lowest terms.

A decimal is held as `Scaled`. So a `match` gets its subjects rebuilt, as deep as its patterns
look, with an `Over` in the place of each ratio that they take apart.
"""

from collections.abc import Iterator, Sequence
from typing import cast

from lspdsl.core.symbols import BOOL, Member
from lspdsl.core.types import OVER, RATIO, SCALED, ListType, Variant
from lspdsl.errors import Span, SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.context import Context, opaque
from lspdsl.language.checker.conversions import items_of
from lspdsl.language.checker.records import field, is_member, make_tuple, shared


def refuse_scaled(span: Span, member: Member) -> None:
    if member == SCALED:
        hint = "write `Over(a, b)`. If this file is a copy of the library's, delete it"
        raise SpecError.at(span, "`Scaled` is the library's own", hint)


def any_ratio(fields: tuple[tast.Pattern, ...]) -> tast.Pattern:
    """The second alternative is never taken. It makes the pattern cover the type."""
    return tast.Alternatives((tast.RecordPattern(OVER, fields), tast.RecordPattern(SCALED, fields)))


def in_lowest_terms(context: Context, match: tast.Match) -> tast.Match:
    columns = list(zip(*(case.patterns for case in match.cases), strict=True))
    if context.module.is_library or not any(map(_opens_a_ratio, columns)):
        return match
    subjects: Sequence[tast.Expression] = match.subjects
    if len(subjects) < len(columns):
        subjects = items_of(context, make_tuple(match.span, subjects), len(columns))
    rebuilt = (_rebuilt(context, *each) for each in zip(subjects, columns, strict=True))
    return tast.Match(match.span, tuple(rebuilt), match.cases)


def _shapes(patterns: Sequence[tast.Pattern]) -> Iterator[tast.RecordPattern | tast.ListPattern]:
    for pattern in patterns:
        if isinstance(pattern, tast.Alternatives):
            yield from _shapes(pattern.patterns)
        elif isinstance(pattern, tast.RecordPattern | tast.ListPattern):
            yield pattern


def _opens_a_ratio(patterns: Sequence[tast.Pattern]) -> bool:
    return any(
        _opens_a_ratio(shape.items)
        if isinstance(shape, tast.ListPattern)
        else shape.member == OVER or _opens_a_ratio(shape.fields)
        for shape in _shapes(patterns)
    )


def _rebuilt(
    context: Context, node: tast.Expression, patterns: Sequence[tast.Pattern]
) -> tast.Expression:
    if not _opens_a_ratio(patterns):
        return node
    if node.type == RATIO:
        return context.program.builtin(context, "lowest terms", opaque(node)).node
    shapes = list(_shapes(patterns))
    if isinstance(node.type, ListType):
        return _rebuilt_list(context, node, cast(list[tast.ListPattern], shapes))
    return _rebuilt_record(context, node, cast(list[tast.RecordPattern], shapes))


def _rebuilt_list(
    context: Context, node: tast.Expression, patterns: Sequence[tast.ListPattern]
) -> tast.Expression:
    span, type_ = node.span, cast(ListType, node.type)
    first, later = shared(context, node)
    filled = [pattern for pattern in patterns if pattern.items]
    head = tast.DmsCall(span, type_.element, "read", (later,), type_.element)
    tail = tast.DmsCall(span, type_, "leftShift", (later,), type_)
    item = _rebuilt(context, head, [pattern.items[0] for pattern in filled])
    rest = _rebuilt(context, tail, [tast.ListPattern(each.items[1:], None) for each in filled])
    is_empty = tast.DmsCall(span, BOOL, "isEmpty", (first,), BOOL)
    return tast.Conditional(span, type_, is_empty, later, tast.MakeList(span, type_, (item,), rest))


def _rebuilt_record(
    context: Context, node: tast.Expression, patterns: Sequence[tast.RecordPattern]
) -> tast.Expression:
    span, type_ = node.span, cast(Variant, node.type)
    first, later = shared(context, node)
    members = list(dict.fromkeys(each.member for each in patterns if _opens_a_ratio([each])))
    result = later
    for member in reversed(members):
        columns = zip(*(each.fields for each in patterns if each.member == member), strict=True)
        fields = (_rebuilt(context, field(later, member, n), c) for n, c in enumerate(columns))
        record = tast.MakeRecord(span, type_, member, tuple(fields))
        test = is_member(first if member == members[0] else later, member)
        result = tast.Conditional(span, type_, test, record, result)
    return result
