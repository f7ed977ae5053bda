"""How an object is held: a record of its serial number, its attributes, and module variables.

Each attribute is a cell, like a variable that closures share. So objects that may be the same share
the types of their attributes, and an object can lead back to itself. The module variables are those
that its methods need, as the library calls special methods and knows of no module.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import cast

from lspdsl.core.symbols import Member, SymbolSet
from lspdsl.core.types import Type, TypeVariable, Variant, is_cell, is_optional, is_union, parts
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.cells import class_of
from lspdsl.language.checker.containers import is_iterator
from lspdsl.language.desugar.nodes import Class


@dataclass(frozen=True)
class ObjectType(Variant):
    cls: Class = field(compare=False, repr=False, kw_only=True)


def record_enum(cls: Class) -> str:
    """Of the record, or the symbol, that stands for an object in a signature."""
    return f"{cls.module.id}.{cls.name}"


def object_type(cls: Class, fields: Sequence[Type]) -> ObjectType:
    enum = f"{record_enum(cls)}_object"
    variables = tuple(TypeVariable(f"T{n}") for n in range(len(fields)))
    cases: dict[Member, tuple[Type, ...]] = {Member(enum, cls.name): variables}
    return ObjectType(enum, tuple(fields), variables, cases, view="object", cls=cls)


def has_objects(*types: Type) -> bool:
    """Whether a value may itself be an object."""
    return any(
        isinstance(each, ObjectType)
        or ((is_optional(each) or is_union(each)) and has_objects(*parts(each)))
        for each in types
    )


def is_drawn_from(type_: Type) -> bool:
    """Whether going through a value may run code, or use the value up."""
    if is_optional(type_) or is_union(type_):
        return any(map(is_drawn_from, parts(type_)))
    return is_iterator(type_) or (isinstance(type_, ObjectType) and not is_named_tuple(type_))


def gives_one_by_one(type_: Type) -> bool:
    """Whether `extend` and its kin draw its items. They read a mapping by its keys."""
    if is_optional(type_) or is_union(type_):
        return any(map(gives_one_by_one, parts(type_)))
    if not isinstance(type_, ObjectType):
        return is_iterator(type_)
    own = {name for name, each in type_.cls.methods.items() if not each.module.is_library}
    return bool(own & {"__iter__", "__getitem__"}) and not (
        "keys" in type_.cls.methods or "__radd__" in own
    )


def holds_equality(*types: Type) -> bool:
    """Whether a part of a key may be an object that defines `__eq__`."""
    inside = list(types)
    for each in inside:
        if isinstance(each, ObjectType) and "__eq__" in each.cls.methods:
            return True
        is_opaque = isinstance(each, ObjectType) and not is_named_tuple(each)
        found = [class_of(each).content] if is_cell(each) else () if is_opaque else parts(each)
        inside += (part for part in found if part not in inside)
    return False


def is_named_tuple(type_: Type) -> bool:
    return isinstance(type_, ObjectType) and type_.cls.kind == "tuple"


def is_exported_as(type_: Type, target: Type) -> bool:
    if not isinstance(type_, ObjectType):
        return False
    members = target.members if isinstance(target, SymbolSet) else getattr(target, "cases", ())
    return {each.enum for each in members} == {record_enum(type_.cls)}


def part(record: tast.Expression, name: str) -> tast.Expression:
    """The cell of an attribute or of a module variable, or with no name the serial number."""
    type_ = cast(ObjectType, record.type)
    index, (member,) = list(_parts(type_.cls)).index(name), type_.cases
    return tast.Field(record.span, type_.arguments[index], record, member, index)


def _parts(cls: Class) -> Iterator[str]:
    yield from [""] if cls.has_serial else []
    yield from cls.attributes
    yield from cls.constructor.captures
