"""What a container is to Python, and how it is held.

A signature has *plain* types, which are all linked lists. A body works on the library's `Table` in
place of a dict or a set, and on its `Array` in place of a list that is used by position.
"""

from dataclasses import replace
from typing import TypeGuard

from lspdsl.core.symbols import CHAR, NOTHING, SymbolSet
from lspdsl.core.types import (
    LIBRARY_PREFIX,
    ListType,
    Type,
    Variant,
    is_cell,
    is_extended,
    is_optional,
    is_text,
    is_tuple,
    is_union,
    parts,
    tuple_type,
)
from lspdsl.language.checker.cells import class_of
from lspdsl.language.checker.cells import with_parts as with_parts

ARRAY = f"{LIBRARY_PREFIX}array.Array"
TABLE = f"{LIBRARY_PREFIX}table.Table"

ITERATOR = f"{LIBRARY_PREFIX}iterators.Iterator"
VIEW = f"{LIBRARY_PREFIX}iterators.View"
SEQUENCES = ("list", "str", "tuple")
_VIEWS = {"Stack": "stack", "Tuple": "tuple", "Dict": "dict", "Set": "set"}
# A list of characters is told from a text by having no kind.
_KINDS = {view: kind for kind, view in _VIEWS.items()} | {"str": "List", "Counter": "Dict"}
# These are used like the type beside them, and are always held in an array or a table.
FLAVOURS = {"deque": "list", "range": "tuple", "OrderedDict": "dict", "frozenset": "set"}


def is_array(type_: Type) -> bool:
    return isinstance(type_, Variant) and type_.enum == ARRAY


def is_table(type_: Type) -> bool:
    return isinstance(type_, Variant) and type_.enum == TABLE


def is_wrapper(type_: Type) -> bool:
    """Whether it adds values to another type: `None`, or the infinities."""
    return is_optional(type_) or is_extended(type_)


def is_container(type_: Type) -> bool:
    return isinstance(type_, ListType) or is_array(type_) or is_table(type_)


def is_character(type_: Type) -> TypeGuard[SymbolSet]:
    return isinstance(type_, SymbolSet) and type_.is_textual and type_ != NOTHING


def view_of(type_: Type) -> str:
    """Python's name for the type that a container is used like, or nothing."""
    if isinstance(type_, ListType):
        is_str = is_text(type_) and type_.kind == "List"
        return "str" if is_str else _VIEWS.get(type_.kind, "list")
    if is_tuple(type_):
        return "tuple"
    if isinstance(type_, Variant) and is_container(type_):
        return FLAVOURS.get(type_.view, type_.view) or ("list" if is_array(type_) else "dict")
    return "str" if is_character(type_) else ""


def class_name(type_: Type) -> str:
    """Python's name for the type of a container, or nothing."""
    return type_.view if isinstance(type_, Variant) and type_.view in FLAVOURS else view_of(type_)


def with_view(type_: Type, view: str) -> Type:
    if isinstance(type_, ListType) and view:
        element = CHAR if view == "str" and type_.element == NOTHING else type_.element
        return ListType(element, _KINDS.get(FLAVOURS.get(view, view), ""))
    return (
        replace(type_, view=view) if isinstance(type_, Variant) and is_container(type_) else type_
    )


def element_type(container: Type) -> Type:
    """What its plain form holds: of a dict, the pairs."""
    is_dict = is_table(container) and view_of(container) != "set"
    return tuple_type(*parts(container)) if is_dict else parts(container)[0]


def is_structure(type_: Type) -> bool:
    """Whether a value can be converted part by part, as that of a user's enum cannot."""
    return is_container(type_) or is_tuple(type_) or is_wrapper(type_) or is_union(type_)


def linked(type_: Type) -> Type:
    """The plain form of the outermost container."""
    if is_array(type_) or is_table(type_):
        return with_view(ListType(element_type(type_)), view_of(type_))
    return type_


def plain(type_: Type, inside: tuple[Type, ...] = ()) -> Type:
    """With linked lists and no cells, unless it holds itself."""
    if is_cell(type_):
        cells = class_of(type_)
        return type_ if cells.type in inside else plain(cells.content, (*inside, cells.type))
    type_ = linked(type_)
    if not is_structure(type_):
        return type_
    return with_parts(type_, [plain(part, inside) for part in parts(type_)])


def is_shared(*types: Type) -> bool:
    """Whether a container in a cell is part of a value. What an object holds is not."""
    return any(is_cell(each) or (is_structure(each) and is_shared(*parts(each))) for each in types)


def is_changeable(type_: Type) -> bool:
    """Whether it is the value of a container that Python can change in place."""
    return view_of(type_) in ("list", "dict", "set", "Counter") and class_name(type_) != "frozenset"


def is_iterator(type_: Type) -> bool:
    return isinstance(type_, Variant) and type_.enum == ITERATOR


def is_view(type_: Type) -> bool:
    return isinstance(type_, Variant) and type_.enum == VIEW


def content_in(type_: Type) -> Type:
    """The type of a container, whether or not it is in a cell."""
    return class_of(type_).content if is_cell(type_) else type_
