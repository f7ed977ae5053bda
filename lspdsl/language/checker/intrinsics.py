"""The few built-ins that the checker works out itself, as they depend on types alone."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import cast

from lspdsl.core.symbols import BOOL, NOTHING, SymbolSet
from lspdsl.core.types import (
    ABOVE,
    INT,
    NAT,
    NUMBER_TYPES,
    RATIO,
    SOME,
    ListType,
    extended,
    is_tuple,
    parts,
)
from lspdsl.errors import Span, SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.analysis import terms
from lspdsl.language.checker import (
    classes,
    comparisons,
    objects,
    operators,
    raising,
    records,
    sharing,
    subscripts,
)
from lspdsl.language.checker.annotations import has_infinity
from lspdsl.language.checker.builtins import call_builtin, drained
from lspdsl.language.checker.containers import (
    content_in,
    element_type,
    is_array,
    is_iterator,
    view_of,
    with_view,
)
from lspdsl.language.checker.context import Context, Typed, opaque
from lspdsl.language.checker.conversions import coerce, loaded, not_none, present, unwrapped
from lspdsl.language.checker.dispatch import split
from lspdsl.language.checker.layout import has_objects, holds_equality
from lspdsl.language.checker.misuse import MisuseError
from lspdsl.language.checker.range_test import narrow, retyped
from lspdsl.language.checker.records import after, none_of, shared
from lspdsl.language.checker.subtyping import counter, is_counter, number_rank
from lspdsl.language.checker.unions import is_tagged, kind_of
from lspdsl.language.desugar.python_names import CATCH_A_VALUE_ERROR
from lspdsl.language.syntax import ast


def call(
    context: Context,
    span: Span,
    name: str,
    arguments: Sequence[Typed],
    keywords: Mapping[ast.Keyword, Typed],
) -> Typed:
    if name == "replace" and len(arguments) == 1:
        return objects.replaced(context, span, arguments[0], keywords)
    match name, () if keywords else arguments:
        case "None", []:
            return opaque(none_of(span))
        case "inf", []:
            return opaque(tast.MakeRecord(span, extended(NOTHING), ABOVE, ()))
        case "float", [text] if view_of(text.type) == "str" and has_infinity(context.module):
            return call_builtin(context, span, "float or infinity", [text])
        case "twin of", [value]:
            return classes.twin_of(context, span, value)
        case "copy.copy", [value] if has_objects(value.type) and not objects.defines(
            value, "__copy__"
        ):
            return classes.twin_of(context, span, value)
        case "with each attribute", [value, function]:
            return classes.with_each_attribute(context, span, value, function)
        case "deepcopy", [value]:
            return sharing.deep_copy(context, value)
        case "defaultdict", [factory, *source]:
            return sharing.default_dict(
                context, factory, call_builtin(context, span, "dict", source)
            )
        case "truth value", [value]:
            return coerce(context, value, BOOL)
        case "not none", [value]:
            return opaque(records.field(value.node, SOME, 0))
        case "iter" | "unordered", [items]:
            items = subscripts.iterator_of(context, items)
            if is_iterator(items.type):
                return items
            listed = subscripts.elements(context, items, name == "unordered")
            is_text = name == "iter" and view_of(listed.type) == "str"
            return retyped(listed, ListType(element_type(listed.type), "")) if is_text else listed
        case "lazy iter", [items]:
            return subscripts.lazy_iterator(context, not_none(context, items))
        case "whole", [number, _] if _has_the_wrong_format(context, number):
            return call_builtin(context, span, "wrong format", arguments)
        case "whole", [number, *_]:
            return _whole(context, number)
        case "at least zero", [number] if number_rank(narrow(context, number).type) == 0:
            return _whole(context, number)
        case "len", [items] if is_tuple(items.type):
            length = operators.number_literal(span, len(parts(items.type)))
            return opaque(after(items.node, length.node))
        case "lesser" | "greater", [a, b] if all(
            isinstance(x.type, SymbolSet) and not is_tagged(x.type) for x in (a, b)
        ):
            return _choice(context, span, "<" if name == "lesser" else ">", a, b)
        case "attempt", [region]:
            return raising.attempted(context, span, region)
        case "is label", [value, label]:
            return raising.is_label(context, span, value, label)
        case "exception", [caught]:
            return raising.exception(context, caught)
        case "in flight", [label, error]:
            return raising.in_flight(context, label, error)
        case "path in", [table, key]:
            if holds_equality(key.type, *parts(content_in(table.type))[:1]):
                return call_builtin(context, span, "probed path", [table, key])
            return call_builtin(context, span, "path", [key])
        case "serial", [value]:
            return objects.serial(context, span, value)
        case "type name", [value]:
            return classes.type_name(context, span, value)
        case "qualified name", [value]:
            return classes.qualified_name(context, span, value)
        case "type text", [value]:
            return classes.type_text(context, span, value)
        case "factory name", [value]:
            return classes.factory_name(context, value)
        case "as record", [value]:
            return classes.as_record(context, value)
        case "of record", [value, known]:
            return classes.of_record(context, value, known)
        case "sqrt" | "log2" | "log10", _:
            hint = f"numbers here are exact; `int({name}(n))` rounds it down"
            raise SpecError.at(span, f"`{name}` is irrational", hint)
        case _, [old, operand] if name.endswith("=") and "]" not in name:
            return _updated(context, span, name[:-1], old, operand)
    return call_builtin(context, span, name, arguments, keywords)


def _has_the_wrong_format(context: Context, value: Typed) -> bool:
    """Whether a handler may be waiting for the `ValueError` of `f"{0.5:d}"`."""
    catches = not context.program.desugarer.caught.isdisjoint(CATCH_A_VALUE_ERROR)
    return catches and kind_of(value.type) in ("float", "str")


def _whole(context: Context, number: Typed) -> Typed:
    if is_tagged(number.type):
        number = coerce(context, number, counter(INT))
    if objects.defines(number := unwrapped(context, number), "__index__"):
        number = objects.call_method(context, number.span, number, "__index__", [])
    if view_of(number.type) == "str":
        title = f"{number.span.quoted()} is a text, where a whole number is needed"
        hint = "write `int(...)`. Of a format, only the fill, width and precision can be computed"
        raise MisuseError.at(number.span, title, hint)
    number = narrow(context, operators.as_number(context, "range", number))
    if number.type == RATIO:
        context.note_not_whole(RATIO)
        title = f"{number.span.quoted()} is a Ratio, where a whole number is needed"
        raise MisuseError.at(number.span, title, "divide with `//`, or write `int(...)`")
    type_ = counter(NUMBER_TYPES[number_rank(number.type)])
    return retyped(coerce(context, number, type_), type_)


def _choice(context: Context, span: Span, operator: str, a: Typed, b: Typed) -> Typed:
    """`min` or `max` of symbols is a formula."""
    (a_first, a_later), (b_first, b_later) = shared(context, a.node), shared(context, b.node)
    keeps_a = ">=" if operator == ">" else "<="
    test = comparisons.comparison(
        context, span, keeps_a, Typed(a_first, a.term), Typed(b_first, b.term)
    )
    type_ = cast(SymbolSet, a.type) | cast(SymbolSet, b.type)
    node = tast.Conditional(span, type_, test.node, a_later, b_later)
    return Typed(node, terms.apply("select", test.term, a.term, b.term))


def _updated(context: Context, span: Span, operator: str, old: Typed, operand: Typed) -> Typed:
    """The value of `old` after `old += operand` and the like."""
    method = f"__i{operators.SPECIAL_METHODS[operator]}__"
    if has_objects(old.type) and not is_tagged((old := not_none(context, old)).type):
        updated = objects.binary(context, span, old, sharing.share(context, operand), method)
        return updated or operators.binary(context, span, operator, old, operand)
    old = present(context, old)
    if tagged := split(context, span, (old, operand), partial(_updated, context, span, operator)):
        return tagged
    view, operand = view_of(old.type), drained(context, loaded(context, operand))
    if operator == "+" and view == "list" and not isinstance(old.type, ListType):
        return call_builtin(context, span, ".extend", [old, operand])
    if operator == "|" and view == "dict" and view_of(operand.type) not in ("", "set", "str"):
        return call_builtin(context, span, ".update", [old, operand])
    if operator == "+" and view == "str" and is_array(old.type):
        characters = coerce(context, narrow(context, operand), ListType(element_type(old.type)))
        return call_builtin(context, span, "extend", [old, characters])
    if operator == "+" and view == "list" and view_of(operand.type) not in ("", "list", "str"):
        operand = subscripts.elements(context, operand)
        operand = retyped(operand, with_view(operand.type, "list"))
    is_natural = old.type == NAT and not is_counter(old.type)
    return operators.binary(context, span, operator, old, operand, NOTHING if is_natural else None)
