"""Words for types, and for why a value does not fit its place."""

from lspdsl.core.symbols import NOTHING, SymbolSet
from lspdsl.core.types import NAT, NUMBER_TYPES, RATIO, ListType, Type, TypeVariable, is_text, parts
from lspdsl.errors import Span, SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.containers import is_iterator, view_of
from lspdsl.language.checker.misuse import error_for
from lspdsl.language.checker.subtyping import changes_view, is_open, number_rank
from lspdsl.language.checker.unions import CLOSURE


def kinds_of(symbols: SymbolSet) -> set[str]:
    """Numbers, characters and each enum are kinds. Symbols of two kinds cannot be compared."""
    kinds = {member.enum for member in symbols.members}
    return kinds | {k for k, has in (("0", symbols.numbers), ("'", symbols.characters)) if has}


def describe(type_: Type) -> str:
    if getattr(type_, "view", "") == CLOSURE:
        return "a function"
    if is_iterator(type_):
        return "an iterator"
    if isinstance(type_, SymbolSet) and not type_.name and type_.size:
        if type_.is_numeric or type_.is_textual:
            return "a number" if type_.is_numeric else "a character"
        if len(kinds_of(type_)) == 1:
            return type_.members[0].enum.rpartition(".")[2]
    return "Text" if is_text(type_) and is_open(type_) else str(type_)


def mismatch(node: tast.Expression, target: Type) -> SpecError:
    source = node.type
    wanted_kind = "a list" if target == ListType(NOTHING) else target
    title = f"expected {wanted_kind}, but {node.span.quoted()} is {describe(source)}"
    if describe(source) == str(target):
        title = f"{node.span.quoted()} holds what a {target} cannot"
    inner, wanted = source, target
    while len(parts(inner)) == len(parts(wanted)) == 1:
        (inner,), (wanted,) = parts(inner), parts(wanted)
    if mixes_views(source, target):
        hint = VIEW_HINT
    elif isinstance(inner, SymbolSet) and isinstance(wanted, SymbolSet) and inner is not source:
        is_stray = not inner <= wanted
        hint = f"{(inner - wanted).spelled()} is not in {wanted}" if is_stray else _STACK_HINT
    elif isinstance(source, TypeVariable):
        hint = f"a `{source}` can be passed on, never inspected"
    elif source in NUMBER_TYPES and isinstance(target, SymbolSet) and target.is_numeric:
        hint = (
            f"a {source} has any size: make this place a {source} too, or take it modulo a symbol"
        )
    elif source == RATIO and target in NUMBER_TYPES:
        hint = "`//` divides whole numbers, and `Floor` from `ratio` rounds a Ratio down"
    elif source in NUMBER_TYPES and target in NUMBER_TYPES:
        hint = "`Abs` or `ToNat` from `int` makes a Nat of an Int"
    elif "stack" in (view_of(source), view_of(target)) and inner == wanted:
        hint = _STACK_HINT
    elif view_of(source) and view_of(target) not in ("", view_of(source)):
        hint = f"to Python it is a {view_of(source)}: convert it with `{view_of(target)}(...)`"
    elif parts(source) and parts(target):
        hint = "state its type where it is made, as in `xs: List[Nat] = []`"
    else:
        hint = "change the value, or the type of this place"
    return SpecError.at(node.span, title, hint)


def mixes_views(one: Type, other: Type) -> bool:
    """Whether a number stands against a list of digits, at any depth."""
    while NAT not in (one, other) and len(parts(one)) == len(parts(other)) == 1:
        (one,), (other,) = parts(one), parts(other)
    pairs = (one, other), (other, one)
    return any(number_rank(number) >= 0 and changes_view(digits, NAT) for number, digits in pairs)


VIEW_HINT = "a number is not its digits: state which is meant, as in `n: Nat = digits`"
_STACK_HINT = "a List is not a Stack, and a Stack is not a List"


def not_a_list(span: Span, type_: Type) -> SpecError:
    title = f"expected a list, but {span.quoted()} is {describe(type_)}"
    is_mixed = view_of(type_)
    hint = "its items are not all of one type" if is_mixed else "`range(n)` makes a list of numbers"
    return error_for(type_, "__iter__", is_special=True).at(span, title, hint)
