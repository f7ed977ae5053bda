"""Fits a value to the type that its place asks for, or says which values do not fit."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from lspdsl.core.numbers import decimal, digits_of, number_value
from lspdsl.core.symbols import BOOL, FALSE, NOTHING, TRUE, Member, SymbolSet
from lspdsl.core.types import (
    DIGITS,
    INT,
    NAT,
    NUMBER_TYPES,
    PLUS,
    RATIO,
    SCALED,
    ListType,
    Type,
    Variant,
    is_cell,
    is_optional,
    is_tuple,
    is_union,
    parts,
)
from lspdsl.errors import Span, SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.analysis import terms
from lspdsl.language.analysis.terms import ANY_NUMBER
from lspdsl.language.checker.cells import class_of
from lspdsl.language.checker.containers import (
    ARRAY,
    TABLE,
    class_name,
    element_type,
    is_array,
    is_character,
    is_container,
    is_shared,
    is_structure,
    is_table,
    is_view,
    is_wrapper,
    linked,
    plain,
    view_of,
    with_parts,
    with_view,
)
from lspdsl.language.checker.context import Checked, Context, Typed, opaque
from lspdsl.language.checker.descriptions import kinds_of, mismatch
from lspdsl.language.checker.layout import ObjectType, is_exported_as, is_named_tuple, part
from lspdsl.language.checker.misuse import Raised
from lspdsl.language.checker.numerals import loose_digits
from lspdsl.language.checker.range_test import narrow, restrict, retyped
from lspdsl.language.checker.records import (
    alternatives,
    dms_call,
    field,
    is_member,
    load,
    make_tuple,
    read_variable,
    shared,
    uses,
)
from lspdsl.language.checker.subtyping import (
    changes_view,
    converts,
    fits,
    is_counter,
    is_product,
    join,
    may_be_a_char,
    place_in,
    pythonic,
    with_element,
)
from lspdsl.language.checker.unions import is_tagged
from lspdsl.language.syntax import ast

_NATURAL = SymbolSet(((0, ANY_NUMBER.bounds[1]),), name="Nat")


def coerce(context: Context, typed: Typed, target: Type) -> Typed:
    source = typed.type
    allowed = _NATURAL if target == NAT and not is_counter(target) else target
    if isinstance(source, SymbolSet) and isinstance(allowed, SymbolSet):
        if may_be_a_char(source, allowed):
            typed = narrow(context, typed)
        if kinds_of(source) & kinds_of(allowed) and not may_be_a_char(typed.type, allowed):
            spelled = f" ({allowed.spelled()})" if allowed.name and target != NAT else ""
            stray = "is" if isinstance(typed.node, tast.Constant) else "can be"
            outside = f"{target}{spelled}".replace("{", "{{").replace("}", "}}")
            hint = "rule that out with a condition, or widen the type"
            typed = restrict(context, typed, allowed, f"{stray} {{}}, outside {outside}", hint)
    else:
        typed = narrow(context, typed)
    if fits(typed.type, target):
        return typed
    if changes_view(NAT, target) and (is_natural_literal(typed) or is_counter(source)):
        typed = coerce(context, typed, NAT)
    if target == NAT and is_array(source) and changes_view(linked(source), NAT):
        typed = coerce(context, typed, linked(source))
    if changes_view(typed.type, target):
        return _without_high_zeros(context, typed) if target == NAT else retyped(typed, DIGITS)
    _note_widening(context, typed, target)
    node = _convert(context, typed.node, target)
    if node.type == NOTHING:
        # No run gets past this, as with a `None` that is used as a number.
        return opaque(node)
    return Typed(node, terms.answer("convert", [typed.term], target))


def _note_widening(context: Context, typed: Typed, target: Type) -> None:
    """A loop converts such a variable once, before its first round."""
    source = typed.type
    is_held = (is_array(source) and is_array(target)) or (is_table(source) and is_table(target))
    if is_held and isinstance(typed.node, tast.Variable) and converts(source, target):
        context.widened[typed.node.name] = with_view(pythonic(target), class_name(source))


def working(context: Context, type_: Type, arrays: frozenset[int] = frozenset()) -> Type:
    """The type as a body holds it. `arrays` has the depths at which lists are used by position."""
    if not is_structure(type_):
        return type_
    deeper = (
        arrays if is_wrapper(type_) or is_union(type_) else frozenset(depth - 1 for depth in arrays)
    )
    view = view_of(type_)
    if isinstance(type_, ListType) and view != "stack" and (0 in arrays or view in ("dict", "set")):
        held = context.program.library_type(TABLE if view in ("dict", "set") else ARRAY)
        type_ = with_element(with_view(held, view), pythonic(type_.element))
    inner = [working(context, part, deeper) for part in parts(type_)]
    if is_table(type_):
        inner[0] = parts(type_)[0]
    return with_parts(type_, inner)


def unwrapped(context: Context, typed: Typed) -> Typed:
    """A value that has to be there, and finite. As in Python, the run fails on `None`."""
    while is_wrapper(typed.type):
        typed = not_none(context, typed) if is_optional(typed.type) else _finite(context, typed)
    return loaded(context, typed)


def present(context: Context, typed: Typed) -> Typed:
    """A value that is used here: it is not `None`, and a container is read from its cell."""
    return loaded(context, not_none(context, typed))


def loaded(context: Context, typed: Typed) -> Typed:
    """What a cell, or a view of a dict, holds now. A named tuple is used as a plain one."""
    if is_view(typed.type):
        return context.program.builtin(context, "listed", typed)
    if is_named_tuple(typed.type):
        return opaque(make_tuple(typed.span, fields_of(context, typed.node)))
    return opaque(load(typed.node)) if is_cell(typed.type) else typed


def fields_of(context: Context, node: tast.Expression, purpose: str = "") -> list[tast.Expression]:
    """Of a dataclass or a named tuple: all, or those that count for "repr" or "compare"."""
    cls, record = cast(ObjectType, node.type).cls, uses(context, node)

    def read(name: str) -> tast.Expression:
        if name not in cls.variables:
            return read_variable(part(next(record), name))
        return context.value(ast.Attribute(node.span, Checked.of(opaque(next(record))), name)).node

    return [read(each.name.text) for each in cls.fields or () if purpose not in each.is_not_in]


def not_none(context: Context, typed: Typed, raised: Raised | None = "TypeError") -> Typed:
    """`raised` is what Python raises on a `None` here."""
    if not is_optional(typed.type):
        return typed
    return context.program.builtin(context, _catchable(context, "present", raised), typed)


def _catchable(context: Context, name: str, raised: Raised | None) -> str:
    return f"{name} or {raised}" if raised and context.program.desugarer.catches_misuse else name


def copied(context: Context, typed: Typed) -> Typed:
    """The value as it is now, in no cell."""
    if not is_shared(typed.type):
        return typed
    if is_shared(type_ := plain(typed.type)):
        title = f"{typed.span.quoted()} may hold containers of its own kind, to any depth"
        raise SpecError.at(typed.span, title, "go through it with a function of your own")
    return coerce(context, typed, type_)


def _finite(context: Context, typed: Typed) -> Typed:
    return context.program.builtin(context, "finite", typed)


def is_natural_literal(typed: Typed) -> bool:
    value = typed.node.value if isinstance(typed.node, tast.Constant) else None
    return isinstance(value, int) and value >= 0


def _without_high_zeros(context: Context, digits: Typed) -> Typed:
    span, loose = digits.span, loose_digits(context, digits.term)
    node: tast.Expression = replace(digits.node, type=NAT)
    if (value := tast.literal_value(digits.node)) is not None:
        node = tast.Constant(span, NAT, digits_of(decimal(value)))
    elif loose is None:
        node = _call(context, "of digits", digits.node)
    elif loose:
        count = tast.Constant(span, SymbolSet.of([loose]), loose)
        node = _call(context, "of loose digits", digits.node, count)
    return Typed(replace(node, type=NAT), terms.answer("convert", [digits.term], NAT))


def _convert(context: Context, node: tast.Expression, target: Type) -> tast.Expression:
    span, source = node.span, node.type
    if fits(source, target):
        return node
    is_split = is_union(source) or (is_tagged(source) and not isinstance(target, SymbolSet))
    if is_split and not is_optional(target):
        return _convert_tagged(context, node, target)
    if is_union(target) and not is_optional(source):
        return _with_a_tag(context, node, cast(Variant, target))
    if is_cell(target) and not is_wrapper(source):
        return _in_a_cell(context, node, target)
    if is_cell(source) and not is_wrapper(target):
        return _convert(context, load(node), target)
    if is_exported_as(source, target):
        return context.program.builtin(context, "exported", opaque(node), variable=target).node
    if is_named_tuple(source) and view_of(target):
        return _convert(context, loaded(context, opaque(node)).node, target)
    match node, target:
        case tast.Constant(value=int(number)), _ if target in NUMBER_TYPES and converts(
            source, target
        ):
            return tast.Constant(span, target, number_value(number, target))
        case tast.MakeList(), ListType() if converts(with_parts(source, [NOTHING]), target):
            items = tuple(_convert(context, item, target.element) for item in node.items)
            rest = node.rest and _convert(context, node.rest, replace(target, kind="List"))
            return tast.MakeList(span, target, items, rest)
        case tast.MakeRecord(), Variant() if node.member in target.cases and _has_own_fields(node):
            fields = zip(node.fields, target.fields(node.member), strict=True)
            converted = tuple(_convert(context, each, type_) for each, type_ in fields)
            return tast.MakeRecord(span, target, node.member, converted)
    is_written = view_of(source) == "str" and tast.literal_value(node) is not None
    if not converts(source, target, may_fail=not is_written or isinstance(target, SymbolSet)):
        if span.source.is_python or context.module.is_library:
            context.note_not_whole(source)
        raise mismatch(node, target)
    if is_wrapper(source) or is_wrapper(target):
        return _convert_wrapper(context, node, target)
    if isinstance(target, SymbolSet):
        if is_character(source):
            codes = SymbolSet(source.characters, inferred=True)
            return _call(context, "chr", tast.Operator(span, codes, "ord", (node,)))
        if (value := tast.literal_value(node)) and isinstance(value, list) and len(value) == 1:
            return tast.Constant(span, SymbolSet.of(cast(list[str], value)), value[0])
        if not is_counter(source):
            return _call(context, "only character", node)
        # A `def` would take an open set for a `Nat`, and give the number back as that.
        symbols = replace(target, inferred=False)
        return context.program.builtin(context, "symbol", opaque(node), variable=symbols).node
    if target in NUMBER_TYPES:
        return _convert_number(context, node, target)
    if is_product(target) and isinstance(target, Variant) and not is_tuple(target):
        (member,), (first, later) = target.cases, shared(context, node)
        fields_ = (field(later if n else first, member, n) for n in range(len(parts(target))))
        converted = tuple(
            _convert(context, *each) for each in zip(fields_, parts(target), strict=True)
        )
        return tast.MakeRecord(span, target, member, converted)
    if is_tuple(target):
        items_ = zip(items_of(context, node, len(parts(target))), parts(target), strict=True)
        return make_tuple(span, [_convert(context, *each) for each in items_])
    return _convert_container(context, node, target)


def _with_a_tag(context: Context, node: tast.Expression, union: Variant) -> tast.Expression:
    if (position := place_in(union, node.type)) is None:
        raise mismatch(node, union)
    value = _convert(context, node, parts(union)[position])
    return tast.MakeRecord(node.span, union, list(union.cases)[position], (value,))


def _convert_tagged(context: Context, node: tast.Expression, target: Type) -> tast.Expression:
    """The run fails on a kind that the target has no room for."""
    if not converts(node.type, target, may_fail=True):
        raise mismatch(node, target)
    if isinstance(node, tast.MakeRecord) and converts(node.fields[0].type, target):
        return _convert(context, node.fields[0], target)
    first, later = shared(context, node)
    converted = [
        _convert(context, each, target)
        if converts(each.type, target, may_fail=True)
        else wrong_type(context, node.span)
        for _, each in alternatives(later)
    ]
    return by_tag(first, converted, target, later)


def by_tag(
    tagged: tast.Expression,
    values: Sequence[tast.Expression],
    type_: Type,
    again: tast.Expression | None = None,
) -> tast.Expression:
    """One value for each kind. `again` is the tagged value once more, if `tagged` names it."""
    tests = [test for test, _ in alternatives(again or tagged)]
    tests[0] = alternatives(tagged)[0][0]
    *others, (_, chosen) = zip(tests, values, strict=True)
    for test, value in reversed(others):
        chosen = tast.Conditional(tagged.span, type_, test, value, chosen)
    return chosen


def wrong_type(context: Context, span: Span, raised: Raised | None = None) -> tast.Expression:
    name = _catchable(context, "wrong type", raised)
    return context.program.builtin(context, name, span=span).node


def _in_a_cell(context: Context, node: tast.Expression, target: Type) -> tast.Expression:
    """A container that is in no cell yet has no other name, so it can be moved into one."""
    if not converts(node.type, target) or not join(node.type, target, context.tags):
        raise mismatch(node, target)
    if is_cell(node.type):
        return replace(node, type=target)
    return dms_call("newCell", target, _convert(context, node, class_of(target).content))


def _has_own_fields(record: tast.MakeRecord) -> bool:
    return len(tast.types_of(record.fields)) == len(record.fields)


def _convert_number(context: Context, node: tast.Expression, target: Type) -> tast.Expression:
    span, source = node.span, node.type
    if fits(source, BOOL):
        return _convert(context, as_bit(opaque(node)).node, target)
    if source == INT and target == NAT:
        return as_natural(context, node)
    if target == RATIO:
        no_places = tast.Constant(span, NAT, [])
        return tast.MakeRecord(span, RATIO, SCALED, (_convert(context, node, INT), no_places))
    if source == NAT:
        return tast.MakeRecord(span, target, PLUS, (node,))
    return tast.Widen(span, target, node)


def as_bit(truth: Typed) -> Typed:
    """A `Bool` as the number that it is in Python."""
    span = truth.span
    if isinstance(truth.node, tast.Constant):
        return _number(span, int(truth.node.value == TRUE))
    one, zero = _number(span, 1), _number(span, 0)
    node = tast.Conditional(span, SymbolSet.between(0, 1), truth.node, one.node, zero.node)
    return Typed(node, terms.apply("select", truth.term, one.term, zero.term))


def _number(span: Span, number: int) -> Typed:
    return Typed(tast.Constant(span, SymbolSet.of([number]), number), terms.constant(number))


def _convert_wrapper(context: Context, node: tast.Expression, target: Type) -> tast.Expression:
    span, source = node.span, node.type
    is_alike = isinstance(source, Variant) and source.enum == getattr(target, "enum", "")
    if (
        not isinstance(target, Variant)
        or not is_wrapper(target)
        or (is_optional(source) and not is_alike)
    ):
        step = partial(not_none, raised=None) if is_optional(source) else _finite
        return _convert(context, step(context, opaque(node)).node, target)
    holder = next(member for member, fields in target.cases.items() if fields)

    def made(member: Member, *fields: tast.Expression) -> tast.Expression:
        inside = tuple(_convert(context, each, parts(target)[0]) for each in fields)
        return tast.MakeRecord(span, target, member, inside)

    if not is_alike:
        return made(holder, node)
    first, later = shared(context, node)
    last, *others = (member for member in target.cases if member != holder)
    rest = made(last)
    for member in others:
        rest = tast.Conditional(span, target, is_member(later, member), made(member), rest)
    held = made(holder, field(later, holder, 0))
    return tast.Conditional(span, target, is_member(first, holder), held, rest)


def items_of(context: Context, node: tast.Expression, count: int) -> list[tast.Expression]:
    """The items of a tuple, or of a list of this length. They have to be evaluated in order."""
    span, source = node.span, node.type
    if isinstance(node, tast.MakeRecord) and _has_own_fields(node):
        return list(node.fields)
    if isinstance(source, Variant) and is_tuple(source):
        first, later = shared(context, node)
        (member,) = source.cases
        return [field(later if n else first, member, n) for n in range(count)]
    rest, later = shared(context, of_length(context, node, count))
    element, items = element_type(rest.type), []
    for _ in range(count):
        items.append(cast(tast.Expression, tast.DmsCall(span, element, "read", (rest,), element)))
        rest = later = tast.DmsCall(span, rest.type, "leftShift", (later,), rest.type)
    return items


def of_length(context: Context, node: tast.Expression, count: int) -> tast.Expression:
    """As a linked list. The run fails if it has another length."""
    exactly = _number(node.span, count).node, tast.Constant(node.span, BOOL, FALSE)
    return _call(context, "unpacked", _convert(context, node, linked(node.type)), *exactly)


def _convert_container(context: Context, node: tast.Expression, target: Type) -> tast.Expression:
    """Any two go by way of linked lists."""
    span, source, element = node.span, node.type, element_type(target)
    if not is_container(source):
        items = [node] if is_character(source) else items_of(context, node, len(parts(source)))
        listed = with_view(ListType(element), view_of(target))
        node = tast.MakeList(span, listed, tuple(_convert(context, n, element) for n in items))
        return _convert(context, node, target)
    if type(source) is type(target) and fits(element_type(source), element):
        return replace(node, type=with_view(source, class_name(target)))
    if view_of(target) == "Counter":
        return replace(_convert(context, node, with_view(target, "dict")), type=target)
    if not isinstance(source, ListType):
        name = ".items" if view_of(source) in ("dict", "Counter") else "linked"
        return _convert(context, replace(_call(context, name, node), type=linked(source)), target)
    if not isinstance(target, ListType):
        return _held(context, _convert(context, node, ListType(element, source.kind)), target)
    name = context.hidden_name()
    each = _convert(context, tast.Variable(span, source.element, name), element)
    return tast.Comprehension(span, target, each, (tast.Clause(span, name, node, ()),))


def _held(context: Context, items: tast.Expression, target: Type) -> tast.Expression:
    maker = {"set": "set", "dict": "dict of pairs"}.get(view_of(target), "array")
    if is_table(target) and tast.literal_value(items) == []:
        made = context.program.builtin(context, "empty table", span=items.span).node
    else:
        made = _call(context, maker, replace(items, type=ListType(element_type(target), "")))
    return replace(made, type=target)


def as_natural(context: Context, node: tast.Expression) -> tast.Expression:
    """An `Int` as a `Nat`. The run fails if it is below zero."""
    return replace(_call(context, "natural", node), type=NAT) if node.type == INT else node


def _call(context: Context, name: str, *arguments: tast.Expression) -> tast.Expression:
    return context.program.builtin(context, name, *map(opaque, arguments)).node
