"""Checks comparisons, and `is`."""

from collections.abc import Sequence
from functools import partial
from typing import cast

from lspdsl.core.symbols import BOOL, NOTHING, SymbolSet
from lspdsl.core.types import (
    NONE,
    NUMBER_TYPES,
    SOME,
    ListType,
    Type,
    TypeVariable,
    Variant,
    holds_cells,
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
from lspdsl.language.checker.calls import as_one, call_task
from lspdsl.language.checker.cells import class_of
from lspdsl.language.checker.containers import (
    content_in,
    is_changeable,
    is_character,
    is_container,
    is_shared,
    is_structure,
    is_table,
    is_view,
    linked,
    plain,
    view_of,
)
from lspdsl.language.checker.context import Context, Typed, opaque
from lspdsl.language.checker.conversions import (
    coerce,
    copied,
    loaded,
    not_none,
    present,
    working,
    wrong_type,
)
from lspdsl.language.checker.descriptions import VIEW_HINT, describe, kinds_of, mixes_views
from lspdsl.language.checker.dispatch import is_mixed, split
from lspdsl.language.checker.invocation import function_in, held_by
from lspdsl.language.checker.layout import ObjectType, has_objects, is_named_tuple
from lspdsl.language.checker.misuse import MisuseError
from lspdsl.language.checker.operators import as_number, on_symbols, one_kind, refuse_bare_digits
from lspdsl.language.checker.range_test import narrow
from lspdsl.language.checker.records import after, field, is_member, shared
from lspdsl.language.checker.sharing import share
from lspdsl.language.checker.subtyping import fits, join, number_rank
from lspdsl.language.checker.truth import as_condition, constant_truth, negated, settled
from lspdsl.language.checker.unions import is_closure, is_tagged, kind_of
from lspdsl.language.desugar.nodes import Function
from lspdsl.language.syntax import ast

_COMPARABLE_KINDS = (
    {"bool", "int", "float"},
    {"dict", "Counter", "defaultdict", "OrderedDict"},
    {"set", "frozenset"},
)
_TOLD_BY_FLAVOUR = {"deque", "list"}, {"range", "tuple"}, {"OrderedDict"}, {"Counter"}
_SPECIAL_METHODS = {
    "<": ("__lt__", "__gt__"),
    "<=": ("__le__", "__ge__"),
    ">": ("__gt__", "__lt__"),
    ">=": ("__ge__", "__le__"),
    "==": ("__eq__", "__eq__"),
    "!=": ("__ne__", "__ne__"),
}
_ORDERS = {
    "<": ("Less",),
    "<=": ("Less", "Equal"),
    ">": ("Greater",),
    ">=": ("Greater", "Equal"),
    "==": ("Equal",),
    "!=": ("Less", "Greater"),
}


def identity(context: Context, span: Span, left: Typed, right: Typed) -> Typed:
    """`is`. Numbers, texts and tuples have no identity that Python promises."""
    if right.type == optional(NOTHING) or left.type == NOTHING:
        if is_optional(left.type) and left.type != right.type:
            return opaque(is_member(left.node, NONE))
        if left.type == NOTHING:
            return as_condition(context, left)
        return settled(left, span, left.type == right.type)
    if left.type == optional(NOTHING) or right.type == NOTHING:
        return identity(context, span, right, left)
    if has_objects(left.type, right.type):
        return _same_object(context, span, left, right)
    if not fits(right.type, BOOL) and (
        mixed := split(context, span, (left, right), partial(identity, context, span), is_mixed)
    ):
        return mixed
    if is_changeable(content_in(left.type)) != is_changeable(content_in(right.type)):
        return _unlike(span, left, right)
    if all(is_changeable(content_in(side.type)) for side in (left, right)):
        return _same_container(context, span, left, right)
    functions = function_in(context, left), function_in(context, right)
    if all(functions) and any(_is_made_once(context, side) for side in (left, right)):
        return settled(opaque(after(left.node, right.node)), span, len({*_kinds(left, right)}) == 1)
    if all(functions) and _are_written_apart(*functions):
        return _unlike(span, left, right)
    if all(functions):
        title = "functions that are made in a run cannot be compared"
        raise SpecError.at(span, title, "compare what they were made from")
    if span.source.is_python and _kinds(left, right) == {"int"}:
        return call_builtin(context, span, "same number", [left, right])
    if not (isinstance(right.node, tast.Constant) and fits(right.type, BOOL)):
        title = "`is` goes with `None`, `True`, `False`, lists, dicts and sets"
        raise SpecError.at(span, title, "write `==`")
    if is_optional(left.type) and not fits(left.type, optional(BOOL)):
        first, later = shared(context, left.node)
        inside = identity(context, span, opaque(field(later, SOME, 0)), right)
        return opaque(tast.Logic(span, BOOL, "and", (is_member(first, SOME), inside.node)))
    if is_union(left.type) and (
        tagged := split(context, span, (left, right), partial(identity, context, span))
    ):
        return tagged
    if fits(left.type, BOOL) or fits(left.type, optional(BOOL)):
        return comparison(context, span, "==", left, right)
    if isinstance(left.type, SymbolSet) and (left.type & BOOL).size:
        return on_symbols(span, BOOL, "==", left, right)
    return settled(left, span, False)


def _is_made_once(context: Context, closure: Typed) -> bool:
    function = function_in(context, closure)
    return bool(function and not function.parent and not kind_of(closure.type).endswith("_bound"))


def _are_written_apart(*functions: Function | None) -> bool:
    """A `lambda` may stand for a built-in, or for a method of one."""
    defs = {each.source for each in functions if each and isinstance(each.source, ast.Def)}
    return len(defs) == len(functions)


def _unlike(span: Span, left: Typed, right: Typed) -> Typed:
    return settled(opaque(after(left.node, right.node)), span, False)


def _same_object(context: Context, span: Span, left: Typed, right: Typed) -> Typed:
    if mixed := split(context, span, (left, right), partial(identity, context, span), is_mixed):
        return mixed
    if kind_of(left.type) != kind_of(right.type):
        return _unlike(span, left, right)
    if not objects.has_serial(left) and "args" in cast(ObjectType, left.type).cls.attributes:
        return call_builtin(context, span, "same exception", [left, right])
    return comparison(
        context, span, "==", *(objects.serial(context, span, n) for n in (left, right))
    )


def _of_objects(context: Context, span: Span, name: str, left: Typed, right: Typed) -> Typed:
    is_equality = name in ("==", "!=")
    if not is_equality:
        left, right = not_none(context, left), not_none(context, right)
    compare = _equal_kinds if is_equality else comparison
    if mixed := split(
        context, span, (left, right), partial(compare, context, span, name), is_mixed
    ):
        return mixed
    if bottom := next((side for side in (left, right) if side.type == NOTHING), None):
        return as_condition(context, bottom)
    is_an_element = name == "==" and (context.module.is_library or not context.function)
    if is_an_element and kind_of(left.type) == kind_of(right.type) and objects.has_serial(left):
        # In a container, Python takes an object for equal to itself without asking it.
        (a, a_again), (b, b_again) = (map(opaque, shared(context, n.node)) for n in (left, right))
        same = identity(context, span, a, b)
        answer = objects.binary(context, span, a_again, b_again, *_SPECIAL_METHODS[name])
        tests = same.node, as_condition(context, answer or same).node
        return opaque(tast.Logic(span, BOOL, "or", tests)) if answer else same
    are_tuples = all(is_named_tuple(n.type) or view_of(n.type) == "tuple" for n in (left, right))
    # A named tuple inherits all six from `tuple`.
    is_inherited = (
        are_tuples
        and is_named_tuple(left.type)
        and not objects.defines(left, _SPECIAL_METHODS[name][0])
    )
    if is_inherited:
        return comparison(context, span, name, loaded(context, left), loaded(context, right))
    if answer := objects.binary(context, span, left, right, *_SPECIAL_METHODS[name]):
        if not (fits(answer.type, BOOL) or span in context.conditions or context.module.is_library):
            title = f"this comparison gives {describe(answer.type)}, and not a `bool`"
            raise SpecError.at(span, title, "put `bool(...)` around it")
        return as_condition(context, answer)
    if name == "!=":
        return negated(span, _of_objects(context, span, "==", left, right))
    if are_tuples:
        return comparison(context, span, name, loaded(context, left), loaded(context, right))
    if name == "==":
        return identity(context, span, left, right)
    if context.module.is_library:
        # In `(distance, count, node)`, a run may never get as far as comparing the nodes.
        return as_condition(context, opaque(wrong_type(context, span, "TypeError")))
    title = f"`{name}` cannot take {describe(left.type)} and {describe(right.type)}"
    raise MisuseError.at(span, title, f"give the class a method `{_SPECIAL_METHODS[name][0]}`")


def _same_container(context: Context, span: Span, left: Typed, right: Typed) -> Typed:
    if context.function and not context.function.is_sharing:
        context.program.findings.sharing.add(context.function.root.source)
        raise SpecError.at(span, "`is` cannot compare containers here", "write `==`")
    left, right = share(context, left), share(context, right)
    # Both need a cell, though only one is written to.
    for side in left, right:
        class_of(side.type).is_changed = True
    return call_builtin(context, span, "is", [left, right])


def membership(span: Span, operand: Typed, symbols: SymbolSet) -> Typed:
    if not isinstance(operand.type, SymbolSet):
        title = f"only a symbol can be in a set, and this is {describe(operand.type)}"
        raise SpecError.at(operand.span, title, "compare it instead, as in `1 <= n <= 5`")
    _check_same_kind(span, operand.type, symbols)
    node = tast.Membership(span, BOOL, operand.node, symbols)
    return Typed(node, terms.member_of(operand.term, symbols))


def comparison(context: Context, span: Span, name: str, left: Typed, right: Typed) -> Typed:
    is_equality = name in ("==", "!=")
    if has_objects(left.type, right.type):
        return _of_objects(context, span, name, left, right)
    if is_view(left.type) or is_view(right.type):
        if is_equality and not all(
            is_view(n.type) or "set" in kind_of(n.type) for n in (left, right)
        ):
            return settled(opaque(after(left.node, right.node)), span, name == "!=")
        left, right = (call_builtin(context, span, "as set", [side]) for side in (left, right))
    if (
        is_equality
        and optional(NOTHING) in (left.type, right.type)
        and holds_cells(left.type, right.type)
    ):
        same = identity(
            context, span, *sorted((left, right), key=lambda side: not holds_cells(side.type))
        )
        return same if name == "==" else negated(span, same)
    if not is_equality:
        left, right = present(context, left), present(context, right)
    if bottom := next((side for side in (left, right) if side.type == NOTHING), None):
        return as_condition(context, bottom)
    is_optional_truth = "bool" in (kinds := _kinds(left, right)) and kinds & {"int", "float"}
    if is_equality and is_optional_truth and any(is_optional(n.type) for n in (left, right)):
        by_kind = partial(_equal_kinds, context, span, name)
        return cast(Typed, split(context, span, (left, right), by_kind, is_mixed))
    if _needs_tags(left.type, is_equality) or _needs_tags(right.type, is_equality):
        compare = _equal_kinds if is_equality else comparison
        if tagged := split(context, span, (left, right), partial(compare, context, span, name)):
            return tagged
    if context.function and context.function.is_python and _are_unlike(left, right):
        if is_equality:
            return settled(opaque(after(left.node, right.node)), span, name == "!=")
        title = f"cannot compare {describe(left.type)} with {describe(right.type)}"
        raise MisuseError.at(span, title, "both sides need one type")
    if is_equality and is_closure(left.type) and is_closure(right.type):
        # A bound method equals that of the same object.
        if kind_of(left.type) == kind_of(right.type) and kind_of(left.type).endswith("_bound"):
            left, right = (held_by(context, side)[-1] for side in (left, right))
        same = identity(context, span, left, right)
        return same if name == "==" else negated(span, same)
    if is_tuple(left.type) and is_tuple(right.type) and not join(left.type, right.type):
        return _of_unlike_tuples(context, span, name, left, right)
    have_parts = all(is_container(content_in(n.type)) or is_tuple(n.type) for n in (left, right))
    if is_shared(plain(left.type), plain(right.type)) or (
        have_parts and go_one_by_one(*(parts(content_in(side.type)) for side in (left, right)))
    ):
        return _of_nested(context, span, name, left, right)
    if holds_cells(left.type, right.type):
        left, right = (as_compared(context, side) for side in (left, right))
    left, right = _as_character(left, right.type), _as_character(right, left.type)
    are_numbers = [number_rank(side.type) >= 0 for side in (left, right)]
    if (any(are_numbers) or not is_equality) and any(fits(s.type, BOOL) for s in (left, right)):
        left, right = as_number(context, name, left), as_number(context, name, right)
    if isinstance(left.type, SymbolSet) and isinstance(right.type, SymbolSet):
        _check_same_kind(span, left.type, right.type)
        if not is_equality:
            left, right = one_kind(context, left), one_kind(context, right)
            _check_ordered(span, cast(SymbolSet, left.type) | cast(SymbolSet, right.type))
        return on_symbols(span, BOOL, name, left, right)
    left, right = narrow(context, left), narrow(context, right)
    if is_equality:
        same = _equality(context, span, left, right)
        return same if name == "==" else negated(span, same)
    if view_of(left.type) == view_of(right.type) in ("set", "Counter"):
        return call_builtin(context, span, f"set {name}", [left, right])
    refuse_bare_digits(name, left, right)
    return _by_order(context, span, name, left, right)


def _of_unlike_tuples(context: Context, span: Span, name: str, left: Typed, right: Typed) -> Typed:
    """No type holds both, as with `(key,)` and `(key, value)`. They are compared item by item."""
    if name not in ("==", "!="):
        return _is_in_order(context, span, name, call_builtin(context, span, "<", [left, right]))
    same = as_condition(context, call_builtin(context, span, "==", [left, right]))
    return same if name == "==" else negated(span, same)


def _of_nested(context: Context, span: Span, name: str, left: Typed, right: Typed) -> Typed:
    """Containers that nest to any depth have no plain form, and are compared level by level."""
    if name not in ("==", "!="):
        order = call_builtin(context, span, "nested <", [left, right])
        return _is_in_order(context, span, name, order)
    compare = partial(_equal_kinds, context, span, name)
    if mixed := split(context, span, (left, right), compare, is_mixed):
        return mixed
    same = as_condition(context, call_builtin(context, span, "nested ==", [left, right]))
    return same if name == "==" else negated(span, same)


def _needs_tags(type_: Type, is_equality: bool) -> bool:
    """`==` tells symbols apart as they are, except that `True` equals 1."""
    if isinstance(type_, SymbolSet) and is_equality:
        return is_tagged(type_) and bool(type_.members)
    return is_tagged(type_)


def _kinds(*sides: Typed) -> set[str]:
    return {kind_of(parts(n.type)[0] if is_optional(n.type) else n.type) for n in sides}


def are_alike(kinds: set[str]) -> bool:
    return len(kinds) == 1 or "" in kinds or any(kinds <= each for each in _COMPARABLE_KINDS)


def _are_unlike(left: Typed, right: Typed) -> bool:
    """Whether they are never equal. In the core language, a `Nat` or a text is a list."""
    kinds = _kinds(left, right)
    may_be_none = is_optional(left.type) and is_optional(right.type)
    has_digits = not left.span.source.is_python and mixes_views(left.type, right.type)
    is_core = kinds == {"str", "list"} or has_digits
    return not (may_be_none or is_core or are_alike(kinds))


def _equal_kinds(context: Context, span: Span, name: str, left: Typed, right: Typed) -> Typed:
    """`==` or `!=` on one kind of a tagged value, which the other side need not be of."""
    may_be_none = is_optional(left.type) and is_optional(right.type)
    if may_be_none and (
        mixed := split(
            context, span, (left, right), partial(_equal_kinds, context, span, name), is_mixed
        )
    ):
        return mixed
    if has_objects(left.type, right.type) or are_alike(_kinds(left, right)):
        return comparison(context, span, name, left, right)
    return constant_truth(span, name == "!=")


def go_one_by_one(ones: Sequence[Type], others: Sequence[Type]) -> bool:
    """Whether parts of two values would compare otherwise in their plain form, without flavour."""
    for one, other in zip(map(content_in, ones), map(content_in, others), strict=False):
        if {kind_of(one), kind_of(other)} in _TOLD_BY_FLAVOUR:
            return True
        are_plain = is_structure(one) and is_structure(other)
        are_plain = are_plain and not is_shared(plain(one), plain(other))
        if are_plain and go_one_by_one(parts(one), parts(other)):
            return True
    return False


def as_compared(context: Context, side: Typed) -> Typed:
    """Comparing two containers does not make them the same, so no cell takes part in it."""
    return copied(context, loaded(context, side))


def _as_character(text: Typed, other: Type) -> Typed:
    """Against a character, "a" is one too, so that the comparison is a formula."""
    match text.node:
        case tast.Constant(value=[str(character)]) if (
            is_character(other) and view_of(text.type) == "str"
        ):
            return opaque(tast.Constant(text.span, NOTHING, character))
    return text


def _equality(context: Context, span: Span, left: Typed, right: Typed) -> Typed:
    if _kinds(left, right) == {"Counter", "dict"}:
        left, right = (call_builtin(context, span, "dict", [side]) for side in (left, right))
    type_ = common_type(span, left, right)
    check_comparable(span, type_, is_equality=True)
    if not (context.in_assertion or context.module.is_library):
        _refuse_text_and_list(span, left, right)
    for one, other in (left, right), (right, left):
        if (
            is_container(one.type)
            and is_container(other.type)
            and tast.literal_value(other.node) == []
        ):
            return negated(span, as_condition(context, one))
    if type_ in NUMBER_TYPES or isinstance(type_, TypeVariable):
        return _by_order(context, span, "==", left, right)
    if view_of(type_) in ("dict", "set", "Counter"):
        right = coerce(context, right, working(context, right.type))
        return call_builtin(context, span, "==", [left, right])
    left, right = (coerce(context, side, linked(type_)) for side in (left, right))
    if is_container(type_):
        return call_builtin(context, span, "==", [left, right])
    task = context.program.equality(context, cast(Variant, type_), span)
    return as_one(call_task(context, span, task, [left, right], {}))


def _refuse_text_and_list(span: Span, left: Typed, right: Typed) -> None:
    """The core language writes a text as `['a', 'b']` too, so a display is let through."""
    for text, other in (left, right), (right, left):
        is_display = isinstance(other.node, tast.MakeList | tast.Constant)
        is_exempt = is_display and (
            not span.source.is_python or isinstance(other.node, tast.Constant)
        )
        if (view_of(text.type), view_of(other.type)) == ("str", "list") and not is_exempt:
            title = "in Python a text never equals a list"
            raise SpecError.at(span, title, 'compare with `"".join(...)` of the list')


def _by_order(context: Context, span: Span, name: str, left: Typed, right: Typed) -> Typed:
    type_ = common_type(span, left, right)
    check_comparable(span, type_, name == "==")
    if isinstance(type_, TypeVariable):
        # This body never runs: it is checked again for each type that it is used with.
        return Typed(tast.Variable(span, BOOL, ""), terms.unknown(BOOL))
    operands = [coerce(context, side, linked(type_)) for side in (left, right)]
    return _is_in_order(context, span, name, call_builtin(context, span, "<", operands))


def _is_in_order(context: Context, span: Span, name: str, order: Typed) -> Typed:
    if order.type == NOTHING:
        return as_condition(context, order)
    return membership(span, order, orders_for(name, cast(SymbolSet, order.type)))


def orders_for(name: str, order: SymbolSet) -> SymbolSet:
    """The members of the library's `Order` for which a comparison holds."""
    return SymbolSet.of(member for member in order.members if member.name in _ORDERS[name])


def common_type(span: Span, left: Typed, right: Typed) -> Type:
    type_ = join(left.type, right.type)
    if type_ is None:
        title = f"cannot compare {describe(left.type)} with {describe(right.type)}"
        hint = "both sides need one type"
        if mixes_views(left.type, right.type):
            hint = VIEW_HINT
        raise SpecError.at(span, title, hint)
    one, other = left.type, right.type
    while len(parts(one)) == len(parts(other)) == 1:
        (one,), (other,) = parts(one), parts(other)
    if isinstance(one, SymbolSet) and isinstance(other, SymbolSet):
        _check_same_kind(span, one, other)
    return type_


def _check_same_kind(span: Span, left: SymbolSet, right: SymbolSet) -> None:
    if left.size and right.size and not kinds_of(left) & kinds_of(right):
        has_text = left.is_textual or right.is_textual
        hint = "`ord(c) - ord('0')` is a digit's value" if has_text else "they are never equal"
        raise SpecError.at(span, f"cannot compare {describe(left)} with {describe(right)}", hint)


def _check_ordered(span: Span, symbols: SymbolSet) -> None:
    if not (symbols.is_numeric or symbols.is_textual):
        hint = "numbers and characters are ordered; enums have `==` and `!=` only"
        raise SpecError.at(span, f"{describe(symbols)} has no order", hint)


def check_comparable(span: Span, type_: Type, is_equality: bool) -> None:
    if isinstance(type_, TypeVariable) and not type_.comparable:
        title = f"a `{type_}` can be passed on, never inspected"
        raise SpecError.at(span, title, f"to compare it, declare it as `{type_}: Comparable`")
    if isinstance(type_, ListType) and type_.kind == "Stack":
        raise SpecError.at(span, "stacks cannot be compared", "use `isEmpty`, or a List")
    if is_union(type_) or isinstance(type_, ObjectType):
        return
    if not is_equality and isinstance(type_, SymbolSet) and not type_ <= BOOL:
        _check_ordered(span, type_)
    if (
        not is_equality
        and isinstance(type_, Variant)
        and type_ not in NUMBER_TYPES
        and (is_table(type_) or not is_structure(type_))
    ):
        raise SpecError.at(span, f"{type_} has no order", "enums have `==` and `!=` only")
    for part in parts(type_):
        check_comparable(span, part, is_equality)
