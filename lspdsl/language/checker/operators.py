"""Checks arithmetic. On symbols it is a formula; on memory it is a call of a library task."""

import operator
import sys
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import cast

from lspdsl.core.numbers import number_of, number_value
from lspdsl.core.symbols import BOOL, CHAR, NOTHING, SymbolSet
from lspdsl.core.types import (
    ABOVE,
    BELOW,
    DIGITS,
    INT,
    MINUS,
    NAT,
    NUMBER_TYPES,
    OVER,
    RATIO,
    SCALED,
    ListType,
    Type,
    TypeVariable,
    Variant,
    is_extended,
    is_text,
    is_tuple,
    parts,
)
from lspdsl.errors import Span, SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.analysis import terms
from lspdsl.language.analysis.terms import ANY_NUMBER, MAX_BITS
from lspdsl.language.checker import objects
from lspdsl.language.checker.builtins import call_builtin
from lspdsl.language.checker.containers import (
    class_name,
    element_type,
    is_character,
    is_container,
    is_view,
    view_of,
    with_view,
)
from lspdsl.language.checker.context import Context, Typed, opaque
from lspdsl.language.checker.conversions import (
    as_bit,
    coerce,
    items_of,
    not_none,
    present,
    unwrapped,
)
from lspdsl.language.checker.descriptions import describe, kinds_of
from lspdsl.language.checker.dispatch import split
from lspdsl.language.checker.layout import has_objects
from lspdsl.language.checker.lowest_terms import refuse_scaled
from lspdsl.language.checker.misuse import MisuseError
from lspdsl.language.checker.range_test import narrow, restrict, retyped
from lspdsl.language.checker.records import make_tuple
from lspdsl.language.checker.subtyping import (
    counter,
    fits,
    is_open,
    join,
    number_rank,
    pythonic,
    stays_a_counter,
)
from lspdsl.language.checker.unions import kind_of

_NONZERO = ANY_NUMBER - SymbolSet.of([0])
_CHARACTER_CODES = SymbolSet.between(0, sys.maxunicode) - SymbolSet.between(0xD800, 0xDFFF)
# A literal beyond this is a `Nat` or an `Int` from the start.
_LARGEST_SYMBOL_LITERAL = 10**100
_ON_SYMBOLS = ("+", "-", "*", "//", "%")
SPECIAL_METHODS = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "@": "matmul",
    "/": "truediv",
    "//": "floordiv",
    "%": "mod",
    "**": "pow",
    "&": "and",
    "|": "or",
    "^": "xor",
    "<<": "lshift",
    ">>": "rshift",
}
_UNARY_METHODS = {"-": "__neg__", "+": "__pos__", "~": "__invert__"}
_FOLDED = {
    "**": operator.pow,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}


def number_literal(span: Span, number: int) -> Typed:
    if abs(number) <= _LARGEST_SYMBOL_LITERAL:
        return opaque(tast.Constant(span, NOTHING, number))
    type_ = INT if number < 0 else NAT
    return opaque(tast.Constant(span, counter(type_), number_value(number, type_)))


def ratio_literal(span: Span, ratio: Fraction) -> Typed:
    return opaque(tast.Constant(span, RATIO, number_value(ratio, RATIO)))


def on_symbols(span: Span, type_: Type, name: str, *operands: Typed) -> Typed:
    term = terms.apply(name, *(operand.term for operand in operands))
    if term.operator == "constant" and all(isinstance(o.node, tast.Constant) for o in operands):
        return opaque(tast.Constant(span, type_, term.detail))
    return Typed(tast.Operator(span, type_, name, tuple(o.node for o in operands)), term)


def one_kind(context: Context, typed: Typed) -> Typed:
    """A symbol whose type mixes kinds may be of one kind under the conditions that hold."""
    is_mixed = isinstance(typed.type, SymbolSet) and len(kinds_of(typed.type)) > 1
    return narrow(context, typed) if is_mixed else typed


def as_number(context: Context, name: str, typed: Typed) -> Typed:
    typed = objects.without_its_name(context, one_kind(context, present(context, typed)))
    if typed.type != NOTHING and fits(typed.type, BOOL):
        return as_bit(typed)
    if number_rank(typed.type) >= 0 or is_extended(typed.type):
        return typed
    hint = "arithmetic is for numbers"
    if is_character(typed.type):
        hint = "`ord(c)` is a character's code"
    elif typed.type == DIGITS:
        hint = "to take the digits as a number, state it: `n: Nat = ...`"
    elif name == "%" and view_of(typed.type) == "str":
        hint = 'a format has to be written out: write an f-string, as in `f"{n} disks"`'
    elif isinstance(typed.type, TypeVariable):
        hint = f"a `{typed.type}` can be passed on, never inspected"
    error = SpecError if name in ("%", "==", "!=") or not kind_of(typed.type) else MisuseError
    raise error.at(typed.span, f"`{name}` cannot take {describe(typed.type)}", hint)


def binary(
    context: Context, span: Span, name: str, left: Typed, right: Typed, expected: Type | None = None
) -> Typed:
    if name == "|" and any(kind_of(side.type) == "defaultdict" for side in (left, right)):
        title = "`|` with a `defaultdict` gives one in Python, and would lose the default here"
        raise SpecError.at(span, title, "copy it, and call `update`")
    if name in ("&", "|", "^", "-") and (is_view(left.type) or is_view(right.type)):
        left, right = (call_builtin(context, span, "as set", [side]) for side in (left, right))
    if has_objects(left.type, right.type):
        left, right = not_none(context, left), not_none(context, right)
        if tagged := split(context, span, (left, right), partial(binary, context, span, name)):
            return tagged
        method = SPECIAL_METHODS[name]
        if answer := objects.binary(context, span, left, right, f"__{method}__", f"__r{method}__"):
            return answer
    left, right = present(context, left), present(context, right)
    if tagged := split(context, span, (left, right), partial(binary, context, span, name)):
        return tagged
    if bottom := next((side for side in (left, right) if side.type == NOTHING), None):
        return bottom
    if name == "@":
        title = f"`@` cannot take {describe(left.type)} and {describe(right.type)}"
        raise MisuseError.at(span, title, "it is for objects that have `__matmul__`")
    views = view_of(left.type), view_of(right.type)
    are_joined = is_container(left.type) or is_container(right.type) or all(views)
    if name == "+" and are_joined and views[0] != "Counter":
        refuse_bare_digits("+", left, right)
        return concatenation(context, span, left, right)
    if name == "*" and views.count("") == 1:
        items, times = (left, right) if views[0] else (right, left)
        if times.type == RATIO:
            context.note_not_whole(RATIO)
            title = f"{times.span.quoted()} is a Ratio, where a whole number is needed"
            raise MisuseError.at(times.span, title, "divide with `//`, or write `int(...)`")
        return call_builtin(context, span, name, [items, times])
    if all(view in ("dict", "set", "Counter") for view in views):
        if (views[0] == "set") != (views[1] == "set") or views.count("Counter") == 1:
            title = f"`{name}` cannot take {describe(left.type)} and {describe(right.type)}"
            raise SpecError.at(span, title, "make both sets, or both dicts")
        if name == "|" and kind_of(right.type) == "OrderedDict":
            left = call_builtin(context, span, "collections.OrderedDict", [left])
        return call_builtin(context, span, name, [left, right])
    if name in ("&", "|", "^") and fits(left.type, BOOL) and fits(right.type, BOOL):
        total = on_symbols(span, ANY_NUMBER, "+", as_bit(left), as_bit(right))
        holds = SymbolSet.of({"&": [2], "|": [1, 2], "^": [1]}[name])
        return Typed(
            tast.Membership(span, BOOL, total.node, holds), terms.member_of(total.term, holds)
        )
    left, right = as_number(context, name, left), as_number(context, name, right)
    return _arithmetic(context, span, name, left, right, expected)


def _arithmetic(
    context: Context, span: Span, name: str, left: Typed, right: Typed, expected: Type | None
) -> Typed:
    if is_extended(left.type) or is_extended(right.type):
        if name == "**" and not is_extended(right.type):
            return call_builtin(context, span, name, [left, right])
        if name not in ("+", "-", "*", "/"):
            left, right = unwrapped(context, left), unwrapped(context, right)
            return binary(context, span, name, left, right, expected)
        left, right = narrow(context, left), narrow(context, right)
        both = pythonic(cast(Type, join(left.type, right.type)))
        return call_builtin(context, span, name, [coerce(context, s, both) for s in (left, right)])
    if folded := _folded(span, name, left, right):
        return folded
    if (
        isinstance(left.type, SymbolSet)
        and isinstance(right.type, SymbolSet)
        and name in _ON_SYMBOLS
    ):
        if name not in ("//", "%"):
            return on_symbols(span, ANY_NUMBER, name, left, right)
        # Nobody gave this name a type, so that it may be zero is for a run to find.
        is_inferred = isinstance(right.node, tast.Variable) and right.type.inferred
        if not (
            is_inferred or context.module.is_python or context.module.is_runtime
        ) or 0 not in cast(SymbolSet, narrow(context, right).type):
            hint = "rule that out with a condition"
            right = restrict(context, right, _NONZERO, "divides, and can be {}", hint)
            return on_symbols(span, ANY_NUMBER, name, left, right)
    left, right = narrow(context, left), narrow(context, right)
    counts = stays_a_counter(left.type, right.type) or (
        isinstance(left.type, SymbolSet) and isinstance(right.type, SymbolSet)
    )
    type_ = NUMBER_TYPES[max(number_rank(side.type) for side in (left, right))]
    if name in ("/", "//", "%") and (context.program.desugarer.catches or context.module.is_python):
        right = _divisor(context, name, coerce(context, right, RATIO) if type_ == RATIO else right)
    if name == "**":
        if not (of_power := _type_of_power(context, left, right, expected)):
            context.program.findings.tells_numbers_apart = True
            return call_builtin(context, span, "any power", [left, right])
        type_ = of_power
    elif name == "/":
        type_ = RATIO
    elif name == "-" and type_ == NAT and expected != NAT and (counts or expected != NOTHING):
        type_, counts = INT, True
    operands = [coerce(context, left, type_), right]
    if name in ("+", "-") and type_ != RATIO and getattr(right.node, "value", None) == 1:
        name, operands = f"{name} 1", operands[:1]
    result = call_builtin(context, span, name, operands)
    if result.type in (NAT, INT):
        return retyped(result, replace(cast(Variant, result.type), inferred=counts))
    return result


def _divisor(context: Context, name: str, divisor: Typed) -> Typed:
    """The core library has one message for a division by zero, and Python has six."""
    is_fixed = isinstance(divisor.node, tast.Constant) and divisor.node.value != 0
    if context.module.is_library or (divisor.type != RATIO and (is_fixed or name == "/")):
        return divisor
    return call_builtin(context, divisor.span, f"divisor of {name}", [divisor])


def _type_of_power(
    context: Context, base: Typed, exponent: Typed, expected: Type | None
) -> Type | None:
    """None if it is an `int` or a `float`, as the exponent's sign has it."""
    if exponent.type == RATIO:
        context.note_not_whole(RATIO)
        hint = "numbers here are exact; `isqrt(n)` and `int(n ** 0.5)` round a root down"
        raise SpecError.at(exponent.span, "a power to a `float` may be irrational", hint)
    own = NUMBER_TYPES[number_rank(base.type)]
    if own == RATIO or number_rank(exponent.type) == 0:
        return own
    if expected == RATIO or isinstance(exponent.node, tast.Constant):
        return RATIO
    return own if context.module.is_library or (expected and number_rank(expected) >= 0) else None


def _folded(span: Span, name: str, left: Typed, right: Typed) -> Typed | None:
    """Spellings of a literal, such as `5/4` and `10**9`."""
    match left.node, right.node:
        case tast.Constant(value=int(a)), tast.Constant(value=int(b)):
            if name == "/" and b:
                return ratio_literal(span, Fraction(a, b))
            if name in _FOLDED and 0 <= b * max(a.bit_length(), 1) <= MAX_BITS:
                return number_literal(span, _FOLDED[name](a, b))
    return None


def number_record(context: Context, record: Typed) -> Typed:
    """`Minus(n)` or `Over(a, b)` in its one form. Any other record stays as it is."""
    node = record.node
    if not isinstance(node, tast.MakeRecord) or node.member not in (MINUS, OVER, SCALED):
        return record
    refuse_scaled(node.span, node.member)
    match tast.literal_value(node):
        case [_, []]:
            return opaque(tast.Constant(node.span, INT, number_value(0, INT)))
        case [_, list()]:
            return record
        case [_, _, [_, *_]] as value:
            return ratio_literal(node.span, cast(Fraction, number_of(value, RATIO)))
    made = call_builtin(context, node.span, node.member.name, list(map(opaque, node.fields)))
    return retyped(made, record.type)


def concatenation(context: Context, span: Span, left: Typed, right: Typed) -> Typed:
    left, right = narrow(context, left), narrow(context, right)
    if is_tuple(left.type) and is_tuple(right.type):
        sides = (items_of(context, side.node, len(parts(side.type))) for side in (left, right))
        return opaque(make_tuple(span, [item for side in sides for item in side]))
    views = {view_of(left.type), view_of(right.type)}
    kinds = {class_name(left.type), class_name(right.type)}
    is_mixed = (span.source.is_python and len(kinds) > 1) or "range" in kinds
    if (not views <= {"list", "str"} and views != {"tuple"}) or (
        is_mixed and not context.module.is_library
    ):
        title = f"`+` cannot join {describe(left.type)} and {describe(right.type)}"
        raise MisuseError.at(span, title, "put one element in brackets, as in `xs + [x]`")
    joined = call_builtin(context, span, "+", [left, right])
    if class_name(joined.type) == "deque":
        return joined
    is_text_ = "str" in views and is_text(joined.type)
    if views == {"list"} and not all(is_open(side.type) for side in (left, right)):
        # Only two lists that nobody gave a type make a third.
        kind = "" if is_text(joined.type) else "List"
        return retyped(joined, ListType(element_type(joined.type), kind))
    if "str" in views and not is_text_:
        title = f"`+` cannot join {describe(left.type)} and {describe(right.type)}"
        raise MisuseError.at(span, title, "make text of the other side with `str(...)` or `join`")
    return retyped(joined, with_view(joined.type, "str")) if is_text_ else joined


def refuse_bare_digits(name: str, *sides: Typed) -> None:
    is_a_list = any(is_container(side.type) and is_open(side.type) for side in sides)
    for side in sides:
        if side.type == DIGITS and not is_a_list:
            title = f"`{name}` on a List[Digit]: is it meant as a number or as a list?"
            hint = "for a number, state `n: Nat = ...`; for a list, write `list(xs)`"
            raise SpecError.at(side.span, title, hint)


def unary(context: Context, span: Span, name: str, operand: Typed) -> Typed:
    if has_objects(operand.type):
        operand = not_none(context, operand)
    if objects.defines(operand, _UNARY_METHODS[name]):
        return objects.call_method(context, span, operand, _UNARY_METHODS[name], ())
    operation = partial(unary, context, span, name)
    if tagged := split(context, span, [present(context, operand)], operation):
        return tagged
    if name != "~" and kind_of(operand.type) == "Counter":
        return call_builtin(context, span, "negation" if name == "-" else "positive", [operand])
    operand = as_number(context, name, operand)
    if name == "+":
        return operand
    if name == "-" and isinstance(node := operand.node, tast.MakeRecord) and node.member == ABOVE:
        return opaque(replace(node, span=span, member=BELOW))
    if name == "~" or is_extended(operand.type) or operand.type == RATIO:
        return call_builtin(context, span, "negation" if name == "-" else name, [operand])
    return binary(context, span, "-", number_literal(span, 0), operand, INT)


def ord_or_chr(context: Context, span: Span, name: str, operand: Typed) -> Typed:
    operand = one_kind(context, unwrapped(context, operand))
    if tagged := split(context, span, [operand], partial(ord_or_chr, context, span, name)):
        return tagged
    if name == "ord" and is_container(operand.type) and view_of(operand.type) == "str":
        operand = coerce(context, operand, CHAR)
    may_be_negative = number_rank(narrow(context, operand).type) > 0
    if name == "chr" and (operand.type in (NAT, INT) or may_be_negative):
        return call_builtin(context, span, name, [operand])
    symbols = operand.type
    if name == "ord" and isinstance(symbols, SymbolSet) and symbols.is_textual:
        return on_symbols(span, SymbolSet(symbols.characters, inferred=True), name, operand)
    if name == "chr" and isinstance(symbols, SymbolSet) and symbols.is_numeric:
        # Checked where it stands, like a divisor: a guard that follows comes too late.
        hint = "rule that out with a condition"
        operand = restrict(context, operand, _CHARACTER_CODES, "can be {}, not a character", hint)
        codes = cast(SymbolSet, operand.type).numbers
        return on_symbols(span, SymbolSet(characters=codes, inferred=True), name, operand)
    wanted = "a character" if name == "ord" else "a number symbol"
    title = f"`{name}` takes {wanted}, not {describe(symbols)}"
    hint = "`ord('a')` is 97, and `chr(97)` is 'a'"
    raise SpecError.at(operand.span, title, hint)
