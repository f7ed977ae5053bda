"""Checks `in`."""

from functools import partial
from typing import cast

from lspdsl.core.symbols import NOTHING, Symbol, SymbolSet
from lspdsl.core.types import DIGITS, NAT, ListType, Type, is_tuple, is_union, parts
from lspdsl.errors import Span, SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker import objects
from lspdsl.language.checker.builtins import call_builtin
from lspdsl.language.checker.comparisons import (
    are_alike,
    as_compared,
    check_comparable,
    common_type,
    go_one_by_one,
    membership,
)
from lspdsl.language.checker.containers import (
    element_type,
    is_array,
    is_container,
    is_iterator,
    is_shared,
    is_table,
    linked,
    plain,
    view_of,
    with_view,
)
from lspdsl.language.checker.context import Context, Typed
from lspdsl.language.checker.conversions import coerce, copied, not_none, unwrapped
from lspdsl.language.checker.descriptions import describe
from lspdsl.language.checker.dispatch import split
from lspdsl.language.checker.layout import has_objects
from lspdsl.language.checker.misuse import MisuseError
from lspdsl.language.checker.range_test import narrow, retyped
from lspdsl.language.checker.subtyping import fits, join, join_all
from lspdsl.language.checker.truth import as_condition
from lspdsl.language.checker.unions import is_tagged, kind_of


def containment(context: Context, span: Span, item: Typed, items: Typed) -> Typed:
    """`item in items`. Text in text is a search for the whole piece."""
    if has_objects(items.type) and not is_tagged((items := not_none(context, items)).type):
        if answer := objects.binary(context, span, item, items, "", "__contains__"):
            return as_condition(context, answer)
        objects.check_special(items, "`in`", "__contains__", "__iter__", "__getitem__")
        return call_builtin(context, span, "object in", [items, item])
    items, item = unwrapped(context, items), narrow(context, item)
    if bottom := next((side for side in (item, items) if side.type == NOTHING), None):
        return as_condition(context, bottom)
    if is_union(items.type) and (
        tagged := split(context, span, (item, items), partial(containment, context, span))
    ):
        return tagged
    view = view_of(items.type)
    if is_iterator(items.type):
        return call_builtin(context, span, "in", [items, item])
    if span.source.is_python and view in ("dict", "Counter", "set") and _has_a_list(item.type):
        is_sure = not any(map(is_tagged, (item.type, *parts(item.type))))
        if is_sure or not is_table(items.type):
            error = MisuseError if is_sure else SpecError
            raise error.at(item.span, "a list cannot be hashed", "make it a tuple")
    if not is_table(items.type):
        sides = item.type, *parts(items.type)
        kinds = {kind_of(each) for each in sides}
        is_unlike = span.source.is_python and not are_alike(kinds)
        if span.source.is_python and view == "str" and kind_of(item.type) not in ("", "str"):
            title = f"a text cannot hold {describe(item.type)}"
            raise MisuseError.at(item.span, title, "make text of it with `str(...)`")
        if (
            is_unlike
            or is_shared(*map(plain, sides))
            or go_one_by_one([item.type], parts(items.type))
            or (has_objects(*sides) and not join_all(sides))
        ):
            return call_builtin(context, span, "object in", [items, item])
        item, items = as_compared(context, item), copied(context, items)
    if not view and items.type != NAT:
        title = f"`in` needs a list or a set of symbols, not {describe(items.type)}"
        raise SpecError.at(items.span, title, "a set looks like `'a'..'z' | '_'`")
    is_searched = is_union(item.type) and view == "str"
    if is_searched and (
        tagged := split(context, span, (item, items), partial(containment, context, span))
    ):
        return tagged
    if isinstance(item.type, SymbolSet) and (symbols := _fixed_symbols(items)) is not None:
        return membership(span, item, SymbolSet.of(symbols))
    if is_table(items.type) or view == "dict":
        return call_builtin(context, span, "in", [items, item])
    whole: Type | None = DIGITS if items.type == NAT else items.type
    if not is_container(items.type) and view:
        whole = join(items.type, with_view(ListType(NOTHING), view), context.tags)
    if whole is None:
        title = f"the items of {items.span.quoted()} are not all of one type"
        raise SpecError.at(items.span, title, "compare with each, and join the tests by `or`")
    held, items = items, coerce(context, items, linked(whole))
    items = retyped(items, ListType(element_type(whole), "List" if view == "str" else ""))
    if view == "str" and not isinstance(item.type, SymbolSet):
        item = unwrapped(context, item)
        text = common_type(span, item, items)
        return call_builtin(context, span, "text in", [coerce(context, item, linked(text)), items])
    type_ = common_type(span, item, retyped(items, element_type(whole)))
    check_comparable(span, type_, is_equality=True)
    item = retyped(coerce(context, item, type_), type_)
    if is_array(held.type) and fits(element_type(held.type), type_):
        return call_builtin(context, span, "array in", [item, held])
    return call_builtin(context, span, "list in", [item, coerce(context, items, ListType(type_))])


def _fixed_symbols(items: Typed) -> list[Symbol] | None:
    """The elements of a literal list, tuple or set of symbols. A text of one character is one."""
    value = tast.literal_value(items.node)
    if isinstance(items.type, SymbolSet) or not isinstance(value, list):
        return None if value is None or isinstance(value, list) else [value]
    value = value[1:] if is_tuple(items.type) else value
    if view_of(items.type) != "dict" and all(view_of(t) == "str" for t in parts(items.type)):
        value = [item[0] if isinstance(item, list) and len(item) == 1 else item for item in value]
    return None if any(isinstance(item, list) for item in value) else cast(list[Symbol], value)


def _has_a_list(key: Type) -> bool:
    is_open = is_tuple(key) or is_union(key)
    return any(map(_has_a_list, parts(key))) if is_open else kind_of(key) == "list"
