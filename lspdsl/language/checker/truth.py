"""The truth of a value."""

from functools import partial

from lspdsl.core.symbols import BOOL, FALSE, NOTHING, TRUE, SymbolSet, truth
from lspdsl.core.types import (
    NAT,
    NUMBER_TYPES,
    SOME,
    ListType,
    is_optional,
    is_tuple,
    is_union,
    optional,
    parts,
)
from lspdsl.errors import Span, SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.analysis import terms
from lspdsl.language.checker import objects
from lspdsl.language.checker.builtins import call_builtin
from lspdsl.language.checker.containers import is_iterator, is_structure
from lspdsl.language.checker.context import Context, Typed, opaque
from lspdsl.language.checker.conversions import loaded
from lspdsl.language.checker.descriptions import describe
from lspdsl.language.checker.dispatch import split
from lspdsl.language.checker.layout import ObjectType
from lspdsl.language.checker.operators import on_symbols
from lspdsl.language.checker.range_test import narrow
from lspdsl.language.checker.records import after, field, is_member, shared
from lspdsl.language.checker.subtyping import fits
from lspdsl.language.checker.unions import is_closure


def constant_truth(span: Span, holds: bool) -> Typed:
    return opaque(tast.Constant(span, BOOL, truth(holds)))


def known_truth(typed: Typed) -> bool | None:
    """What the types alone say of a condition. The side that it rules out is not checked."""
    return typed.node.value == TRUE if isinstance(typed.node, tast.Constant) else None


def settled(evaluated: Typed, span: Span, holds: bool) -> Typed:
    return opaque(after(evaluated.node, constant_truth(span, holds).node))


def negated(span: Span, condition: Typed) -> Typed:
    return on_symbols(span, BOOL, "not", condition)


def as_condition(context: Context, typed: Typed) -> Typed:
    """Python's truth: zero, `None` and whatever is empty are false."""
    if objects.defines(typed, "__bool__"):
        answer = objects.call_method(context, typed.span, typed, "__bool__", ())
        return as_condition(context, call_builtin(context, typed.span, "own truth", [answer]))
    if objects.defines(typed, "__len__"):
        return as_condition(context, call_builtin(context, typed.span, "len", [typed]))
    typed = loaded(context, typed)
    span, type_ = typed.span, typed.type
    if type_ == NOTHING:
        return Typed(typed.node, terms.unknown(BOOL))
    if is_union(type_) and (
        tagged := split(context, span, [typed], partial(as_condition, context))
    ):
        return tagged
    if fits(type_, BOOL) or fits(narrow(context, typed).type, BOOL):
        return typed
    if isinstance(type_, SymbolSet) and not (type_ - BOOL).members:
        if isinstance(typed.node, tast.Constant):
            return constant_truth(span, typed.node.value != 0)
        falsy = SymbolSet.of([0, FALSE])
        node = tast.Membership(span, BOOL, typed.node, falsy)
        return negated(span, Typed(node, terms.member_of(typed.term, falsy)))
    if type_ == NAT or isinstance(type_, ListType):
        is_empty = tast.DmsCall(span, BOOL, "isEmpty", (typed.node,), BOOL)
        return negated(span, Typed(is_empty, terms.answer("isEmpty", [typed.term], BOOL)))
    if isinstance(type_, ObjectType) or is_closure(type_) or is_iterator(type_):
        return settled(typed, span, True)
    if type_ == optional(NOTHING) or is_tuple(type_):
        return settled(typed, span, is_tuple(type_) and bool(parts(type_)))
    if is_optional(type_):
        first, later = shared(context, typed.node)
        inside = as_condition(context, opaque(field(later, SOME, 0)))
        return opaque(tast.Logic(span, BOOL, "and", (is_member(first, SOME), inside.node)))
    if type_ in NUMBER_TYPES or is_structure(type_):
        return call_builtin(context, span, "truth", [typed])
    hint = "compare it, or take it apart with `match`"
    raise SpecError.at(span, f"a condition cannot be {describe(type_)}", hint)
