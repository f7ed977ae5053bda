"""Sharing is real: a container that may be changed under a second name is put in a cell.

A container is put there where it first gets a name that does not own it, or goes into another
container. So a plain container in an expression is either new, or of a class that is never changed.
"""

from collections.abc import Hashable, Sequence

from lspdsl.core.symbols import NOTHING
from lspdsl.core.types import (
    Type,
    Variant,
    holds_cells,
    is_cell,
    is_tuple,
    is_union,
    parts,
    tuple_type,
)
from lspdsl.errors import Span, SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker import records
from lspdsl.language.checker.cells import CellClass, Site, class_of
from lspdsl.language.checker.containers import (
    class_name,
    content_in,
    element_type,
    is_changeable,
    is_shared,
    is_structure,
    is_wrapper,
    plain,
    view_of,
    with_parts,
)
from lspdsl.language.checker.context import Context, Typed, opaque
from lspdsl.language.checker.conversions import coerce, copied, working
from lspdsl.language.checker.descriptions import describe
from lspdsl.language.checker.layout import ObjectType
from lspdsl.language.checker.range_test import narrow
from lspdsl.language.checker.records import dms_call, factory_of, make_tuple
from lspdsl.language.checker.subtyping import join, number_rank, pythonic, widened, with_element
from lspdsl.language.checker.unions import kind_of
from lspdsl.language.desugar.nodes import Shared
from lspdsl.language.syntax import ast

_BY_POSITION = frozenset([0])
# How many cells deep the types of a function's parameters tell its versions apart.
_TELLING_DEPTH = 2


def share(context: Context, typed: Typed) -> Typed:
    """The value as it is held where it may get a second name."""
    type_ = shared_type(context, typed.type, (typed.span, ()))
    return typed if type_ == typed.type else coerce(context, typed, type_)


def is_changed(context: Context, own: Type, held: Type) -> bool:
    """Whether sharing a value has put it in a cell because something may change it."""
    return own != held and context.program.heap.changed_sites is not None


def note_changed(context: Context, constant: ast.Node, span: Span) -> None:
    """A constant is made anew wherever it is read. One that is changed has to be module state."""
    context.program.findings.state.add(constant)
    # This stands only if the constant cannot be made module state.
    title = "this constant may be changed, but is computed from others"
    raise SpecError.at(span, title, "write it out, or change a copy")


def shared_type(context: Context, type_: Type, site: Site, is_owned: bool = False) -> Type:
    if not (context.function and context.function.is_sharing and is_structure(type_)):
        return type_
    span, path = site

    def part(inner: Type, step: object) -> Type:
        return shared_type(context, inner, (span, (*path, step)))

    if is_wrapper(type_):
        return with_parts(type_, [shared_type(context, parts(type_)[0], site, is_owned)])
    if is_union(type_):
        return with_parts(
            type_, [shared_type(context, each, site, is_owned) for each in parts(type_)]
        )
    if is_tuple(type_):
        type_ = tuple_type(*map(part, parts(type_), range(len(parts(type_)))))
    else:
        type_ = with_element(type_, part(element_type(type_), "element"))
    if context.program.findings.nests:
        needs_a_cell = is_changeable(type_) or (view_of(type_) == "tuple" and _holds_tuples(type_))
    else:
        needs_a_cell = is_changeable(type_) and context.program.heap.is_cell(site)
    if is_owned or not needs_a_cell:
        return type_
    cells = _class_at(context, site, class_name(type_))
    _widen(context, span, cells, working(context, pythonic(type_), _BY_POSITION))
    return cells.root.type


def _holds_tuples(type_: Type) -> bool:
    return any(kind_of(each) == "tuple" or _holds_tuples(each) for each in parts(type_))


def _class_at(context: Context, site: Site, kind: str) -> CellClass:
    # A user's recursion may pass its own cells on, and must not get a new class for each call.
    is_exact = context.module.is_library and not context.program.findings.closures_nest
    instance = context.parameters if is_exact else tuple(map(_outline, context.parameters))
    return context.program.heap.class_at(site, (instance, kind), is_variable=kind == "variable")


def _outline(type_: Type, depth: int = _TELLING_DEPTH) -> Hashable:
    if is_cell(type_):
        return _outline(class_of(type_).content, depth - 1) if depth else None
    if isinstance(type_, ObjectType):
        return type_.enum
    if type_ == NOTHING or number_rank(type_) >= 0:
        return None
    kind = class_name(type_) or (type_.enum if isinstance(type_, Variant) else type_)
    return kind, *(_outline(part, depth) for part in parts(type_))


def _widen(
    context: Context, span: Span, cells: CellClass, content: Type, factory: Type | None = None
) -> None:
    if not widened(cells, content, context.tags, factory):
        title = f"this is {describe(content)}, but may be the same as {describe(cells.content)}"
        if cells.is_variable:
            title = f"this is {describe(content)}, but its variable holds {describe(cells.content)}"
        raise SpecError.at(span, title, "give both one type")


def overwrite(context: Context, cell: Typed, value: Typed) -> tast.Assign:
    """Puts a container's new value in its cell, which is a variable."""
    cells = class_of(cell.type)
    cells.is_changed = True
    _widen(context, value.span, cells, value.type)
    held = coerce(context, value, cells.root.content).node
    if cells.factory:
        held = make_tuple(held.span, [held, factory_of(cell.node)])
    return tast.Assign(value.span, ("_",), (dms_call("overwrite", cell.type, cell.node, held),))


def default_dict(context: Context, factory: Typed, items: Typed) -> Typed:
    """Reading it may change it, in the middle of an expression. So it is always in a cell."""
    span, items = items.span, coerce(context, items, working(context, items.type))
    cells = _class_at(context, (span, ()), "defaultdict")
    cells.is_changed = True
    _widen(
        context, span, cells, items.type, join(cells.factory or NOTHING, factory.type, context.tags)
    )
    fields = zip((items, factory), parts(cells.root.held), strict=True)
    held = make_tuple(span, [coerce(context, *each).node for each in fields])
    return opaque(dms_call("newCell", cells.root.type, held))


def deep_copy(context: Context, value: Typed) -> Typed:
    """The copy's containers are of the same classes, so they get cells if either's are changed."""
    if _has_unlike_parts(value.type):
        return coerce(context, context.program.builtin(context, "deep copy", value), value.type)
    if holds_cells(plain(value.type)) and not is_shared(plain(value.type)):
        title = "`deepcopy` cannot copy an iterator or a function"
        raise SpecError.at(value.span, title, "make a list of it, or copy the rest")
    if context.program.heap.changed_sites is None or not is_shared(*parts(content_in(value.type))):
        return coerce(context, copied(context, value), value.type)
    return coerce(context, context.program.builtin(context, "nested copy", value), value.type)


def _has_unlike_parts(type_: Type) -> bool:
    """Whether it holds an object, a `defaultdict`, or cells beside other values."""
    inside = [type_]
    for each in inside:
        found = [content_in(each)] if is_cell(each) else parts(each) if is_structure(each) else ()
        inside += (part for part in found if part not in inside)
    return "defaultdict" in map(kind_of, inside) or any(
        isinstance(each, ObjectType) or (is_shared(each) and not is_changeable(content_in(each)))
        for each in inside
    )


# Variables that functions share


def cell_of(context: Context, variable: Shared) -> Typed:
    return context.value(ast.Name(variable.span, variable.name))


def is_variable(type_: Type) -> bool:
    return is_cell(type_) and class_of(type_).is_variable


def new_variable(context: Context, variable: Shared, first: Sequence[Typed]) -> Typed:
    site = variable.span, (variable.name,)
    is_a_modules = variable.span.start == variable.span.end == 0
    heap = context.program.heap
    cells = heap.class_at(site, (), True) if is_a_modules else _class_at(context, site, "variable")
    return new_cell(context, variable.span, cells, [_as_held(context, variable, n) for n in first])


def boxed(context: Context, site: Site, value: Typed) -> Typed:
    """In a cell of its own, as only a cell's type can hold itself."""
    kind = is_variable(value.type), _outline(value.type)
    cells = context.program.heap.class_at(site, kind, is_variable=True)
    return new_cell(context, value.span, cells, [value])


def new_cell(context: Context, span: Span, cells: CellClass, first: Sequence[Typed]) -> Typed:
    held = _held(context, span, cells, first)
    return opaque(dms_call("newCell", cells.root.type, held))


def read_variable(cell: Typed) -> Typed:
    return cell if cell.type == NOTHING else opaque(records.read_variable(cell.node))


def store(context: Context, variable: Shared, cell: Typed, value: Typed) -> Typed:
    held = _held(context, variable.span, class_of(cell.type), [_as_held(context, variable, value)])
    return opaque(dms_call("overwrite", cell.type, cell.node, held))


def unbind(context: Context, cell: Typed) -> Typed:
    empty = _held(context, cell.span, class_of(cell.type), [])
    return opaque(dms_call("overwrite", cell.type, cell.node, empty))


def _as_held(context: Context, variable: Shared, value: Typed) -> Typed:
    arrays = {} if context.module.is_library else context.program.desugarer.arrays
    value = narrow(context, value)
    return coerce(
        context, value, working(context, value.type, arrays.get(variable.name, frozenset()))
    )


def _held(
    context: Context, span: Span, cells: CellClass, values: Sequence[Typed]
) -> tast.Expression:
    for value in values:
        _widen(context, value.span, cells, value.type)
    items = (coerce(context, value, cells.root.content).node for value in values)
    return tast.MakeList(span, cells.root.held, tuple(items))
