"""Small pieces of typed tree for tuples and other records."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from lspdsl.core.symbols import BOOL, Member, SymbolSet
from lspdsl.core.types import Type, Variant, tuple_member, tuple_type
from lspdsl.errors import Span
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.cells import class_of
from lspdsl.language.checker.context import Context
from lspdsl.language.checker.unions import by_kind


def make_tuple(span: Span, items: Sequence[tast.Expression]) -> tast.Expression:
    """A lone call stands for all its results."""
    types = tast.types_of(tuple(items))
    return tast.MakeRecord(span, tuple_type(*types), tuple_member(len(types)), tuple(items))


def field(record: tast.Expression, member: Member, index: int) -> tast.Expression:
    type_ = cast(Variant, record.type).fields(member)[index]
    return tast.Field(record.span, type_, record, member, index)


def is_member(record: tast.Expression, member: Member) -> tast.Expression:
    """The DMS holds a record as the list of its member and its fields."""
    members = SymbolSet.of(cast(Variant, record.type).cases)
    first = tast.DmsCall(record.span, members, "read", (record,), members)
    return tast.Membership(record.span, BOOL, first, SymbolSet.of([member]))


def shared(context: Context, node: tast.Expression) -> tuple[tast.Expression, tast.Expression]:
    """For a value that is used more than once: its first use, and each later one."""
    if isinstance(node, tast.Variable | tast.Constant):
        return node, node
    name = context.hidden_name()
    return tast.Keep(node.span, node.type, name, node), tast.Variable(node.span, node.type, name)


def after(evaluated: tast.Expression, value: tast.Expression) -> tast.Expression:
    """A value that the types settle, though a call on the way to it may still fail or emit."""
    has_effects = any(isinstance(node, tast.Call | tast.DmsCall) for node in tast.walk(evaluated))
    return in_sequence([evaluated] if has_effects else [], value)


def in_sequence(first: Sequence[tast.Expression], value: tast.Expression) -> tast.Expression:
    if not first:
        return value
    return field(make_tuple(value.span, [*first, value]), tuple_member(len(first) + 1), len(first))


def alternatives(tagged: tast.Expression) -> list[tuple[tast.Expression, tast.Expression]]:
    """For each kind of a variable's value: the test for it, and the value if that holds."""
    if isinstance(tagged.type, Variant):
        return [(is_member(tagged, each), field(tagged, each, 0)) for each in tagged.type.cases]
    kinds = cast(list[SymbolSet], by_kind(tagged.type).values())
    return [(tast.Membership(tagged.span, BOOL, tagged, n), replace(tagged, type=n)) for n in kinds]


def dms_call(name: str, result: Type, *arguments: tast.Expression) -> tast.Expression:
    return tast.DmsCall(arguments[0].span, result, name, arguments, result)


def load(cell: tast.Expression) -> tast.Expression:
    """The container that a cell holds now."""
    cells = class_of(cell.type)
    held = dms_call("load", cells.held, cell)
    return field(held, tuple_member(2), 0) if cells.factory else held


def factory_of(cell: tast.Expression) -> tast.Expression:
    return field(dms_call("load", class_of(cell.type).held, cell), tuple_member(2), 1)
