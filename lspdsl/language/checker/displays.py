"""Checks texts, and lists, sets and dicts that are written out."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple, cast

from lspdsl.core.symbols import CHAR, NOTHING, SymbolSet
from lspdsl.core.types import DIGITS, NAT, ListType, Type, tuple_type
from lspdsl.errors import Span
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.builtins import call_builtin
from lspdsl.language.checker.containers import element_type, is_character, view_of, with_view
from lspdsl.language.checker.context import Context, Typed, opaque
from lspdsl.language.checker.conversions import coerce
from lspdsl.language.checker.joins import common_element
from lspdsl.language.checker.numerals import note_prefixed
from lspdsl.language.checker.range_test import retyped
from lspdsl.language.checker.subtyping import is_open, opened
from lspdsl.language.syntax import ast


class Piece(NamedTuple):
    """An item of a display, or the list after a `*`."""

    typed: Typed
    is_starred: bool


def text(node: ast.Text, expected: Type | None) -> Typed:
    element: Type = SymbolSet.of(node.text)
    if not node.text and not isinstance(expected, ListType):
        element = opened(CHAR)
    return opaque(tast.Constant(node.span, ListType(element), list(node.text)))


def list_of(context: Context, span: Span, pieces: Sequence[Piece], expected: Type | None) -> Typed:
    items = [piece.typed for piece in takewhile(lambda piece: not piece.is_starred, pieces)]
    rest = _rest(context, span, pieces[len(items) :], expected)
    types = [(item.span, item.type) for item in items]
    if rest:
        types.append((rest.span, element_type(rest.type)))
    element = common_element(context, types, expected if not rest or is_open(rest.type) else None)
    if rest and element == element_type(rest.type):
        element = element_type(rest.type)
    # In a spec `[c, *text]` is a text, and `[*text]` is Python's list of its characters.
    is_prefixed = bool(items) and not span.source.is_python
    kind = rest.type.kind if rest and is_prefixed and isinstance(rest.type, ListType) else ""
    type_ = ListType(element, kind)
    nodes = tuple(coerce(context, item, element).node for item in items)
    if rest and not is_prefixed:
        rest = retyped(rest, ListType(element_type(rest.type), ""))
    tail = coerce(context, rest, type_).node if rest else None
    made = opaque(tast.MakeList(span, type_, nodes, tail))
    note_prefixed(context, made.term, len(nodes), rest.term if rest else None)
    return made


def _rest(
    context: Context, span: Span, pieces: Sequence[Piece], expected: Type | None
) -> Typed | None:
    """The list from its first `*` on."""
    if not pieces:
        return None
    rest = pieces[0].typed
    if rest.type == NAT:
        rest = retyped(rest, DIGITS)
    elif view_of(rest.type) == "tuple":
        rest = retyped(rest, with_view(rest.type, "list"))
    if not pieces[1:]:
        return rest
    following = list_of(context, span, pieces[1:], expected)
    if view_of(rest.type) == "str" and not is_character(element_type(following.type)):
        rest = retyped(rest, with_view(rest.type, "list"))
    return call_builtin(context, span, "+", [rest, following])


def viewed(context: Context, items: Typed, view: str) -> Typed:
    """A list as the tuple, set or dict that it was written as."""
    if view == "tuple":
        return retyped(items, with_view(items.type, view))
    if view == "dict" and element_type(items.type) == NOTHING:
        items = retyped(items, ListType(tuple_type(NOTHING, NOTHING), ""))
    literal = tast.literal_value(items.node)
    if isinstance(literal, list):
        keys = [repr(cast(list[object], item)[1] if view == "dict" else item) for item in literal]
        if len({*keys}) == len(keys):
            return retyped(items, with_view(items.type, view))
    return call_builtin(context, items.span, "set" if view == "set" else "dict of pairs", [items])
