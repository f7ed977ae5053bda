"""Checks `raise`, and what a `try` is rewritten into.

An exception in flight is in a cell of one class, beside a label for the message that it fails with.
So every catching version has one type of error, whose content widens to all that is ever caught.
"""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import cast

from lspdsl.core.actions import UNREACHABLE
from lspdsl.core.failures import SHOWN, placeholder
from lspdsl.core.symbols import BOOL, NOTHING, Member, SymbolSet
from lspdsl.core.types import (
    ListType,
    Variant,
    holds_cells,
    parts,
    tuple_member,
    tuple_type,
    variables_in,
)
from lspdsl.errors import Span, SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker import invocation, objects, records, sharing
from lspdsl.language.checker.catching import attempt
from lspdsl.language.checker.comparisons import membership
from lspdsl.language.checker.containers import plain
from lspdsl.language.checker.context import Context, Typed, opaque
from lspdsl.language.checker.conversions import not_none
from lspdsl.language.checker.descriptions import describe
from lspdsl.language.checker.dispatch import split
from lspdsl.language.checker.layout import has_objects
from lspdsl.language.checker.range_test import narrow
from lspdsl.language.checker.truth import as_condition, constant_truth
from lspdsl.language.checker.unions import by_kind, is_closure, is_tagged
from lspdsl.language.desugar.exceptions import RAISED
from lspdsl.language.desugar.nodes import LABEL, Builtin, Function, Rethrow, Throw
from lspdsl.language.syntax import ast

_MOST_SHOWN = 4


def throw(context: Context, node: Throw) -> tast.Block:
    pieces = cast(ast.Interpolation, node.message).parts
    written = [each.text if isinstance(each, ast.Text) else each.span.text for each in pieces]
    texts, shown = [*written], [opaque(tast.Constant(node.span, NOTHING, SHOWN)).node]
    for index, part in enumerate(pieces):
        if not isinstance(part, ast.Field) or len(shown) > _MOST_SHOWN:
            continue
        plain_value = _shown(context, part.value)
        as_text = Builtin(part.span, part.conversion or "str", (part.value,))
        if value := plain_value or (context.module.is_python and _shown(context, as_text)):
            texts[index] = placeholder(
                len(shown) - 1, bool(plain_value) and part.conversion == "repr"
            )
            shown.append(value)
    context.unit.raises |= node.exception is not None
    exception = node.exception if context.unit.is_caught else None
    made = _thrown(context, exception, "".join(written)) if exception else None
    failure = tast.Fail(node.span, "".join(texts), made)
    return [tast.Shown(node.span, tuple(shown)), failure] if shown[1:] else [failure]


def _shown(context: Context, node: ast.Node) -> tast.Expression | None:
    """None for a value that a line cannot hold as it is."""
    with suppress(SpecError):
        with context.raising_faults():
            value = narrow(context, context.value(node))
        inside = [value.type]
        for each in inside:
            inside += parts(each)
        is_plain = not (
            holds_cells(*inside) or variables_in(value.type) or plain(value.type) != value.type
        )
        if (
            is_plain
            and value.type != NOTHING
            and not any(is_tagged(each) or has_objects(each) for each in inside)
        ):
            return value.node
    return None


def _made(context: Context, raised: Typed) -> Typed:
    """To raise a class is to raise what it makes."""
    if not any(map(is_closure, by_kind(raised.type).values())):
        return raised
    each_kind = split(context, raised.span, [raised], partial(_made, context))
    return each_kind or objects.apply(context, raised.span, raised, ())


def _thrown(context: Context, exception: ast.Node, message: str) -> tast.Expression:
    error = _made(context, not_none(context, context.value(exception)))
    for type_ in by_kind(error.type).values():
        if type_ != NOTHING and getattr(getattr(type_, "cls", None), "kind", "") != "exception":
            title = f"this is {describe(type_)}, and no exception"
            raise SpecError.at(exception.span, title, "derive its class from `Exception`")
    labels = context.program.messages
    name = labels.setdefault(message, f"M{len(labels)}")
    label = opaque(tast.Constant(exception.span, NOTHING, Member(LABEL, name)))
    return context.program.builtin(context, "thrown", label, error).node


def in_flight(context: Context, label: Typed, error: Typed) -> Typed:
    pair = opaque(records.make_tuple(label.span, [label.node, error.node]))
    return sharing.new_cell(context, pair.span, context.program.heap.raised, [pair])


def rethrow(context: Context, node: Rethrow) -> tast.Node:
    """If nothing catches it again, the run fails as it would have where it was first raised."""
    context.unit.raises, span = True, node.span
    cell = _cell(context, context.value(node.message))
    label, arms = _part(cell, 0), list[tast.Arm]()
    for message, name in context.program.messages.items():
        if Member(LABEL, name) in cast(SymbolSet, label.type):
            test = tast.Membership(span, BOOL, label.node, SymbolSet.of([Member(LABEL, name)]))
            arms.append(tast.Arm(span, [tast.Fail(span, message, cell.node)], test))
    last = tast.Fail(span, UNREACHABLE)
    return tast.If(span, (*arms, tast.Arm(span, [last], None))) if arms else last


def exception(context: Context, caught: Typed) -> Typed:
    return _part(_cell(context, caught), 1)


def _cell(context: Context, caught: Typed) -> Typed:
    return opaque(records.dms_call("read", context.program.heap.raised.type, caught.node))


def _part(cell: Typed, index: int) -> Typed:
    pair = sharing.read_variable(cell)
    return (
        pair if pair.type == NOTHING else opaque(records.field(pair.node, tuple_member(2), index))
    )


def attempted(context: Context, span: Span, region: Typed) -> Typed:
    """How the region was left, and a stack that has the exception if there was one."""
    function = cast(Function, invocation.function_in(context, region))
    (called,) = invocation.call(context, span, function, invocation.held_by(context, region))
    if not isinstance(called.node, tast.Call) or called.node.span != span:
        return called
    context.unit.attempts.add(called.node.task)
    error = context.program.heap.raised.type
    first, later = records.shared(context, attempt(called.node, error))
    returned, raised = cast(Variant, later.type).cases
    labels = cast(SymbolSet, called.type) | SymbolSet.of([Member(LABEL, RAISED)])
    stack = ListType(error, "Stack")

    def pair(how: tast.Expression, *caught: tast.Expression) -> tast.Expression:
        made = records.make_tuple(span, [how, tast.MakeList(span, stack, caught)])
        return replace(made, type=tuple_type(labels, stack))

    failed = pair(
        tast.Constant(span, labels, Member(LABEL, RAISED)), records.field(later, raised, 0)
    )
    ended = pair(records.field(later, returned, 0))
    return opaque(
        tast.Conditional(span, failed.type, records.is_member(first, raised), failed, ended)
    )


def is_label(context: Context, span: Span, value: Typed, label: Typed) -> Typed:
    """The types settle it if they can, so that a block which no run reaches is not checked."""
    if value.type == NOTHING:
        return as_condition(context, value)
    labels, wanted = cast(SymbolSet, narrow(context, value).type), cast(SymbolSet, label.type)
    if labels == wanted or not wanted <= labels:
        return constant_truth(span, labels == wanted)
    return membership(span, value, wanted)
