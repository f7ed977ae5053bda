"""Checks `xs[i]`, slices, and going through a container."""

from dataclasses import replace
from functools import partial

from lspdsl.core.symbols import NOTHING
from lspdsl.core.types import (
    DIGITS,
    NAT,
    ListType,
    is_cell,
    is_optional,
    is_tuple,
    is_union,
    parts,
    tuple_member,
)
from lspdsl.errors import Span, SpecError, plural
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker import records
from lspdsl.language.checker.builtins import call_builtin, drained
from lspdsl.language.checker.cells import class_of
from lspdsl.language.checker.containers import (
    SEQUENCES,
    element_type,
    is_container,
    is_iterator,
    is_view,
    linked,
    view_of,
    with_view,
)
from lspdsl.language.checker.context import Context, Typed, opaque
from lspdsl.language.checker.conversions import coerce, loaded, not_none, present, unwrapped
from lspdsl.language.checker.descriptions import describe, not_a_list
from lspdsl.language.checker.dispatch import split
from lspdsl.language.checker.layout import ObjectType, is_drawn_from, is_named_tuple
from lspdsl.language.checker.misuse import MisuseError
from lspdsl.language.checker.objects import check_special, defines
from lspdsl.language.checker.range_test import narrow, retyped
from lspdsl.language.checker.records import after, make_tuple, none_of, shared
from lspdsl.language.checker.subtyping import is_counter, join, number_rank
from lspdsl.language.checker.unions import is_tagged, kind_of


def iterator_of(context: Context, items: Typed) -> Typed:
    """An object is gone through by its iterator. Any other value stays as it is."""
    is_plain = is_named_tuple(items.type) and not defines(items, "__iter__")
    is_object = isinstance(items.type, ObjectType) and not is_plain
    is_drawn = is_object or (is_union(items.type) and is_drawn_from(items.type))
    return lazy_iterator(context, items) if is_drawn else items


def lazy_iterator(context: Context, items: Typed) -> Typed:
    each_kind = partial(context.program.builtin, context, "lazy iter")
    return split(context, items.span, [items], each_kind) or each_kind(items)


def elements(context: Context, items: Typed, in_any_order: bool = False) -> Typed:
    """The linked list of what a `for` goes through."""
    items = unwrapped(context, iterator_of(context, not_none(context, narrow(context, items))))
    if tagged := split(context, items.span, [items], lambda each: _as_a_list(context, each)):
        return tagged
    type_, view = items.type, view_of(items.type)
    if type_ == NOTHING:
        return retyped(items, ListType(NOTHING, ""))
    if is_iterator(type_):
        return drained(context, items)
    if view == "set" and not in_any_order:
        return call_builtin(context, items.span, "ascending", [items])
    if view in ("dict", "Counter", "set"):
        keys = call_builtin(context, items.span, "linked", [items])
        return retyped(keys, with_view(keys.type, "list"))
    if is_container(type_) or (type_ == NAT and not is_counter(type_)):
        items = coerce(context, items, linked(type_))
        return retyped(items, with_view(items.type, "list")) if view == "tuple" else items
    if whole := view and join(type_, with_view(ListType(NOTHING), view), context.tags):
        return elements(context, coerce(context, items, whole))
    raise not_a_list(items.span, type_)


def _as_a_list(context: Context, items: Typed) -> Typed:
    listed = elements(context, items)
    return retyped(listed, ListType(element_type(listed.type), ""))


def element_at(context: Context, span: Span, items: Typed, index: Typed) -> Typed:
    items = not_none(context, items)
    if tagged := split(context, span, (items, index), partial(element_at, context, span)):
        return tagged
    if is_view(items.type):
        raise MisuseError.at(span, "a view of a dict has no positions", "put `list(...)` around it")
    if defines(items, "__getitem__"):
        return call_builtin(context, span, "[]", [items, index])
    check_special(items, "`[]`", "__getitem__")
    if is_cell(items.type) and class_of(items.type).factory:
        first, later = shared(context, items.node)
        operands = opaque(first), index, opaque(records.factory_of(later))
        return call_builtin(context, span, "item or default", operands)
    items = loaded(context, items)
    if isinstance(index.type, ObjectType) and view_of(items.type) in SEQUENCES:
        return call_builtin(context, span, "by object", [items, index])
    if is_tuple(items.type) and (position := _fixed(index)) is not None:
        if span.source.is_python and not -len(parts(items.type)) <= position < len(
            parts(items.type)
        ):
            # A run may never get here with a tuple of this length.
            missing = call_builtin(context, span, "[]", [opaque(make_tuple(span, [])), index])
            return opaque(after(items.node, missing.node))
        return opaque(replace(_item(items, position, span), span=span))
    if items.type == NAT and not is_counter(items.type):
        items = coerce(context, items, DIGITS)
    index = narrow(context, index)
    if span.source.is_python and view_of(items.type) in SEQUENCES:
        _check_position(context, index)
    is_linked = isinstance(items.type, ListType) and view_of(items.type) in (*SEQUENCES, "stack")
    if view_of(items.type) == "stack":
        items = retyped(items, ListType(element_type(items.type)))
    name = "[n]" if is_linked and number_rank(index.type) == 0 else "[]"
    return call_builtin(context, span, name, [items, index])


def _check_position(context: Context, index: Typed) -> None:
    if kind_of(index.type) in ("float", "str", "list", "tuple") and not is_tagged(index.type):
        context.note_not_whole(index.type)
        title = f"a position is a whole number, but {index.span.quoted()} is {describe(index.type)}"
        raise MisuseError.at(index.span, title, "divide with `//`, or write `int(...)`")


def _fixed(index: Typed | None) -> int | None:
    value = getattr(index.node, "value", None) if index else None
    return value if isinstance(value, int) else None


def _item(items: Typed, position: int, span: Span) -> tast.Expression:
    length = len(parts(items.type))
    if not -length <= position < length:
        title = f"this tuple has {plural(length, 'item')}"
        raise SpecError.at(span, title, "positions start at 0")
    return records.field(items.node, tuple_member(length), position % length)


def sliced(
    context: Context,
    span: Span,
    items: Typed,
    start: Typed | None,
    stop: Typed | None,
    step: Typed | None,
) -> Typed:
    items, bounds = present(context, items), (start, stop, step)
    if tagged := split(context, span, [items], lambda each: sliced(context, span, each, *bounds)):
        return tagged
    if defines(items, "__getitem__"):
        given = [each or opaque(none_of(span)) for each in bounds]
        return element_at(context, span, items, call_builtin(context, span, "slice", given))
    if is_tuple(items.type) and all(not each or _fixed(each) is not None for each in bounds):
        first, later = shared(context, items.node)
        positions = (
            range(len(parts(items.type)))[slice(*map(_fixed, bounds))] if _fixed(step) != 0 else ()
        )
        kept = [_item(opaque(later if n else first), at, span) for n, at in enumerate(positions)]
        return opaque(make_tuple(span, kept) if kept else after(first, make_tuple(span, [])))
    if not start and not stop and _fixed(step) == -1:
        return call_builtin(context, span, "[::-1]", [items])
    if step or any(each and is_optional(each.type) for each in bounds):
        one = opaque(tast.Constant(span, NOTHING, 1))
        given = [each or opaque(none_of(span)) for each in (start, stop, step or one)]
        return call_builtin(context, span, "[a:b:c]", [items, *given])
    if start and stop:
        return call_builtin(context, span, "[a:b]", [items, start, stop])
    if bound := start or stop:
        return call_builtin(context, span, "[a:]" if start else "[:b]", [items, bound])
    return call_builtin(context, span, "copy.copy", [items])
