"""Where values of different Python types meet, each keeps a tag: `"Fizz"` or a number.

A union is a record with one member for each *kind*, which is Python's name for a type.
"""

from collections.abc import Iterable, Mapping
from enum import Flag, auto

from lspdsl.core.symbols import BOOL, Member, SymbolSet
from lspdsl.core.types import (
    INT,
    NAT,
    RATIO,
    UNION,
    Type,
    TypeVariable,
    Variant,
    is_cell,
    is_extended,
    is_union,
    parts,
)
from lspdsl.language.checker.cells import class_of
from lspdsl.language.checker.containers import class_name, content_in, is_iterator
from lspdsl.language.checker.layout import ObjectType

CLOSURE = "function"


class Tags(Flag):
    """What a join may tell apart by a tag."""

    NOTHING = 0
    # Types that have nothing in common. An `int` that meets a `float` becomes one.
    CLASHES = auto()
    # Those two as well, in a program that asks which a number is.
    NUMBERS = auto()
    # A text and a list, which are one type in the core language.
    TEXTS = auto()


def is_closure(type_: Type) -> bool:
    return isinstance(type_, Variant) and type_.view == CLOSURE


def union_of(types: Mapping[str, Type]) -> Type:
    """`types` has one for each kind."""
    kinds = sorted(types)
    if len(kinds) == 1:
        return types[kinds[0]]
    names = [kind.replace(".", "_").replace("/", "_") for kind in kinds]
    enum, variables = UNION + "_".join(names), tuple(map(TypeVariable, names))
    cases = {Member(enum, each.name): (each,) for each in variables}
    return Variant(enum, tuple(types[kind] for kind in kinds), variables, dict(cases))


def kind_of(type_: Type) -> str:
    """Nothing for a type that Python lacks, which never gets a tag."""
    if is_cell(type_) and class_of(type_).factory:
        return "defaultdict"
    if view := class_name(content_in(type_)):
        return "" if view == "stack" else view
    if is_iterator(type_):
        return "iterator"
    if is_extended(type_):
        return kind_of(parts(type_)[0]) or "int"
    if isinstance(type_, SymbolSet):
        return (
            "" if not type_.size else "int" if type_.is_numeric else "bool" if type_ <= BOOL else ""
        )
    if isinstance(type_, ObjectType) or (isinstance(type_, Variant) and is_closure(type_)):
        return type_.enum
    return "int" if type_ in (NAT, INT) else "float" if type_ == RATIO else ""


def by_kind(type_: Type) -> dict[str, Type]:
    """Its alternatives. A set of symbols may mix several kinds too."""
    alternatives: Iterable[Type] = parts(type_) if is_union(type_) else (type_,)
    if isinstance(type_, SymbolSet):
        numbers = SymbolSet(numbers=type_.numbers, inferred=True)
        characters = SymbolSet(characters=type_.characters, inferred=True)
        pieces = [each for each in (numbers, characters, type_ - numbers - characters) if each.size]
        alternatives = pieces if pieces[1:] else alternatives
    return {kind_of(each): each for each in alternatives}


def is_tagged(type_: Type) -> bool:
    """Whether its values are of several kinds. A set of symbols that is declared is one type."""
    if isinstance(type_, SymbolSet):
        return type_.inferred and len(kinds := by_kind(type_)) > 1 and "" not in kinds
    return is_union(type_)
