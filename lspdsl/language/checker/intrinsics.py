"""The few built-ins that the checker works out itself, as they depend on types alone."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import cast

from lspdsl.core.symbols import BOOL, NOTHING, Member, SymbolSet
from lspdsl.core.types import (
    INT,
    NAT,
    NUMBER_TYPES,
    RATIO,
    SOME,
    ListType,
    Type,
    Variant,
    holds_cells,
    is_cell,
    is_tuple,
    is_union,
    parts,
)
from lspdsl.errors import Span, SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.analysis import terms
from lspdsl.language.checker import comparisons, operators, records, sharing, subscripts
from lspdsl.language.checker.builtins import call_builtin, drained
from lspdsl.language.checker.containers import (
    EXTENDED,
    SEQUENCES,
    content_in,
    element_type,
    is_array,
    is_extended,
    is_iterator,
    is_wrapper,
    view_of,
    with_parts,
    with_view,
)
from lspdsl.language.checker.context import Context, Typed, opaque
from lspdsl.language.checker.conversions import (
    by_tag,
    coerce,
    loaded,
    none_of,
    present,
    unwrapped,
)
from lspdsl.language.checker.dispatch import only, split
from lspdsl.language.checker.range_test import narrow, retyped
from lspdsl.language.checker.records import after, is_member, shared
from lspdsl.language.checker.subtyping import counter, fits, is_counter, number_rank
from lspdsl.language.checker.unions import by_kind, is_tagged
from lspdsl.language.syntax import ast

# The Python types that a value of ours is an instance of.
_NUMBERS = {"Nat": 0, "Int": 1, "int": 1}
_CELL_TESTS: dict[str, Callable[[Type], bool]] = {"Cell": is_cell, "HoldsCells": holds_cells}
_ALIASES = {"Sequence": SEQUENCES, "Iterable": (*SEQUENCES, "dict", "set"), "frozenset": ()}


def call(
    context: Context,
    span: Span,
    name: str,
    arguments: Sequence[Typed],
    keywords: Mapping[ast.Keyword, Typed],
) -> Typed:
    match name, () if keywords else arguments:
        case "None", []:
            return opaque(none_of(span))
        case "inf", []:
            type_ = with_parts(context.program.library_type(EXTENDED), [NOTHING])
            return opaque(tast.MakeRecord(span, type_, Member(EXTENDED, "Above"), ()))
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
            is_kept = is_iterator(items.type)
            return items if is_kept else subscripts.elements(context, items, name == "unordered")
        case "whole", [number]:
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
        case "sqrt", _:
            hint = "numbers here are exact; `isqrt(n)` and `int(sqrt(n))` round a root down"
            raise SpecError.at(span, "`sqrt` is irrational", hint)
        case _, [old, operand] if name.endswith("=") and "]" not in name:
            return _updated(context, span, name[:-1], old, operand)
    return call_builtin(context, span, name, arguments, keywords)


def _whole(context: Context, number: Typed) -> Typed:
    if is_tagged(number.type):
        number = coerce(context, number, counter(INT))
    number = narrow(context, operators.as_number(context, "range", unwrapped(context, number)))
    if number.type == RATIO:
        title = f"{number.span.quoted()} is a Ratio, where a whole number is needed"
        raise SpecError.at(number.span, title, "divide with `//`, or write `int(...)`")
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
    old = present(context, old)
    if tagged := split(context, span, (old, operand), partial(_updated, context, span, operator)):
        return tagged
    view, operand = view_of(old.type), drained(context, loaded(context, operand))
    if operator == "+" and view == "list" and not isinstance(old.type, ListType):
        return call_builtin(context, span, ".extend", [old, operand])
    if operator == "+" and view == "str" and is_array(old.type):
        characters = coerce(context, narrow(context, operand), ListType(element_type(old.type)))
        return call_builtin(context, span, "extend", [old, characters])
    if operator == "+" and view == "list" and view_of(operand.type) not in ("", "list", "str"):
        operand = subscripts.elements(context, operand)
        operand = retyped(operand, with_view(operand.type, "list"))
    is_natural = old.type == NAT and not is_counter(old.type)
    return operators.binary(context, span, operator, old, operand, NOTHING if is_natural else None)


def is_instance(
    context: Context, span: Span, value: Typed, names: Sequence[ast.Text], is_exact: bool
) -> Typed:
    """With `is_exact` this is `type(value) is`, to which a `bool` is no `int`."""
    value = narrow(context, value) if value.type == NOTHING or not is_tagged(value.type) else value
    if value.type == NOTHING:
        return comparisons.as_condition(context, value)
    first, later = shared(context, value.node)
    if is_wrapper(value.type):
        # What is not held is `None`, or an infinity, which is a `float`.
        holder = next(
            member for member, fields in cast(Variant, value.type).cases.items() if fields
        )
        is_bare = is_extended(value.type) and any(_is_a(context, RATIO, each) for each in names)
        held = opaque(records.field(later, holder, 0))
        inside = held.type != NOTHING and is_instance(context, span, held, names, is_exact)
        if not inside or comparisons.known_truth(inside) == is_bare:
            return comparisons.settled(value, span, is_bare)
        bare = comparisons.constant_truth(span, is_bare).node
        return opaque(tast.Conditional(span, BOOL, is_member(first, holder), inside.node, bare))
    if is_union(value.type) and any(map(is_extended, parts(value.type))):
        test = partial(is_instance, context, span, names=names, is_exact=is_exact)
        return cast(Typed, split(context, span, [value], test))
    kinds = by_kind(value.type) if is_tagged(value.type) else {"": value.type}
    holds = [_is_of(context, each, names, is_exact) for each in kinds.values()]
    if len(set(holds)) == 1:
        return comparisons.settled(value, span, holds[0])
    answers = [comparisons.constant_truth(span, each).node for each in holds]
    return opaque(by_tag(first, answers, BOOL, later))


def of_its_kinds(
    context: Context, value: Typed, names: Sequence[ast.Text], is_exact: bool, holds: bool
) -> Typed:
    """A tagged value, once `isinstance` has come out so."""
    if not is_tagged(value.type):
        return value
    kinds = by_kind(value.type).items()
    left = [k for k, t in kinds if is_extended(t) or _is_of(context, t, names, is_exact) == holds]
    return only(context, value, left) if left else value


def _is_of(context: Context, type_: Type, names: Sequence[ast.Text], is_exact: bool) -> bool:
    if context.module.is_runtime and (test := _CELL_TESTS.get(names[0].text)):
        return test(type_)
    type_, written = content_in(type_), {name.text.rpartition(".")[2] for name in names}
    if type_ == RATIO and len(written & {"int", "float"}) == 1 and not context.module.is_library:
        context.program.findings.tells_numbers_apart = True
    if is_exact and (fits(type_, BOOL) or view_of(type_) == "Counter"):
        names = [name for name in names if name.text not in ("int", "dict")]
    return any(_is_a(context, type_, name) for name in names)


def _is_a(context: Context, type_: Type, written: ast.Text) -> bool:
    name, view = written.text.rpartition(".")[2], view_of(type_)
    is_bool = fits(type_, BOOL)
    if name == "Iterator" and context.module.is_runtime:
        return is_iterator(type_)
    if name in _NUMBERS:
        return 0 <= number_rank(type_) <= _NUMBERS[name] or (is_bool and name == "int")
    if name in ("float", "Ratio", "bool", "complex", "bytes"):
        return is_bool if name == "bool" else type_ == RATIO and name in ("float", "Ratio")
    if name in (*SEQUENCES, "dict", "set", "Counter", *_ALIASES):
        return view in _ALIASES.get(name, [name]) or (name, view) == ("dict", "Counter")
    return fits(type_, context.read_type(ast.Name(written.span, written.text)))
