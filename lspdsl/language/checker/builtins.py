"""Checks a call of the prelude: the first operand's type picks the library task."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from lspdsl.core.symbols import BOOL, NOTHING
from lspdsl.core.types import (
    NAT,
    NUMBER_TYPES,
    RATIO,
    ListType,
    Type,
    is_cell,
    is_extended,
    is_optional,
    is_tuple,
    is_union,
    parts,
)
from lspdsl.errors import Span, SpecError
from lspdsl.language import prelude
from lspdsl.language.checker import objects
from lspdsl.language.checker.calls import as_one, call_task, call_template
from lspdsl.language.checker.cells import class_of
from lspdsl.language.checker.containers import (
    FLAVOURS,
    class_name,
    content_in,
    is_array,
    is_character,
    is_container,
    is_iterator,
    is_table,
    is_view,
    is_wrapper,
    view_of,
    with_parts,
    with_view,
)
from lspdsl.language.checker.context import Checked, Context, Typed, opaque
from lspdsl.language.checker.conversions import (
    coerce,
    loaded,
    not_none,
    present,
    unwrapped,
    working,
)
from lspdsl.language.checker.descriptions import describe, not_a_list
from lspdsl.language.checker.dispatch import is_mixed, split
from lspdsl.language.checker.invocation import values
from lspdsl.language.checker.layout import ObjectType, has_objects, is_drawn_from
from lspdsl.language.checker.misuse import (
    MisuseError,
    NoAttributeError,
    check_method,
    error_for,
    python_type,
    raised_by,
)
from lspdsl.language.checker.range_test import narrow, retyped
from lspdsl.language.checker.records import dms_call
from lspdsl.language.checker.subtyping import counter, fits, is_counter, join, number_rank
from lspdsl.language.checker.unions import kind_of
from lspdsl.language.desugar.nodes import by_position
from lspdsl.language.syntax import ast

_NUMBERS = {"Nat", "Int", "Ratio", "Extended"}
_NAMES = {
    "[]": "a subscript",
    "[]=": "changing an element",
    "del []": "`del`",
    "truth": "a condition",
    **dict.fromkeys(("[a:]", "[a:b]", "[::-1]", "[a:b:c]", "[a:b]=", "del [a:b]"), "a slice"),
}


def families(type_: Type) -> Iterator[str]:
    """The keys of the prelude that a first operand answers to, the closest first."""
    view = view_of(type_)
    if is_character(type_):
        yield "Char"
    if view:
        held = "Array" if is_array(type_) else "Table" if is_table(type_) else "List"
        yield from (f"{class_name(type_)} {held}", class_name(type_), view)
        yield from ("dict", held) if view == "Counter" else (held,)
    elif is_iterator(type_):
        yield "Iterator"
    elif isinstance(type_, ObjectType):
        yield "Object"
    elif is_extended(type_):
        yield "Extended"
    elif number_rank(type_) >= 0 or fits(type_, BOOL):
        yield from map(str, NUMBER_TYPES[max(number_rank(type_), 0) :])
    yield "any"


def call_builtin(
    context: Context,
    span: Span,
    name: str,
    arguments: Sequence[Typed],
    keywords: Mapping[ast.Keyword, Typed] = {},
    variable: Type | None = None,
) -> Typed:
    if name.startswith("random.") and not context.program.can_draw:
        title = f"only an `inputs` block can draw at random, as `{name}` does"
        raise SpecError.at(span, title, "a task gives one answer: pass the choice in")
    # An iterator that has a name is not used up by one that is made from it.
    sources = [content_in(each.type) for each in arguments]
    if name == "transposed":
        sources = [*parts(sources[0])]
    is_lazy = any(map(is_drawn_from, sources))
    special = (entry := prelude.entry(name, len(arguments))) and entry.special
    # The library's own classes have methods of the same names.
    special = name[1:] if name.startswith(".") else special
    if special and arguments and has_objects(arguments[0].type):
        owner, *others = not_none(context, arguments[0], raised_by(name)), *arguments[1:]
        if objects.defines(owner, special):
            answer = objects.call_method(context, span, owner, special, [*map(Checked.of, others)])
            is_in_doubt = name == "len" and number_rank(answer.type) != 0
            return call_builtin(context, span, "own length", [answer]) if is_in_doubt else answer
    if is_lazy and prelude.entry(f"lazy {name}", len(arguments)):
        name = f"lazy {name}"
    entry = prelude.entry(name, len(arguments))
    if not entry:
        title = f"`{name}` cannot take {len(arguments)} arguments"
        raise SpecError.at(span, title, "see the built-ins in the language's manual")
    if entry.prints and arguments:
        given_, others_ = arguments[0], arguments[1:]
        if mixed := split(
            context,
            span,
            [given_],
            lambda n: call_builtin(context, span, name, [n, *others_]),
            is_mixed,
        ):
            return mixed
        # Python prints `[1, 2.5]` as it is written.
        context.program.findings.tells_numbers_apart |= given_.type == RATIO
    is_as_it_is = entry.keeps == 0 or (entry.prints and any(map(_is_more_than_a_list, arguments)))
    if "Iterator" not in entry.tasks and not is_as_it_is:
        if arguments and is_iterator(arguments[0].type) and "any" not in entry.tasks:
            title = f"{_in_words(name)} cannot take an iterator"
            error = NoAttributeError if name.startswith(".") else MisuseError
            raise (SpecError if name == "copy.copy" else error).at(
                arguments[0].span, title, "put `list(...)` around it"
            )
        # The library's task may go through an operand twice.
        start = 0 if "any" in entry.tasks else 1
        stop = len(arguments) if entry.keeps is None else entry.keeps
        arguments = [
            drained(context, x) if start <= n < stop else x for n, x in enumerate(arguments)
        ]
    family, first = "any", None
    if arguments:
        first = narrow(context, arguments[0])
        if not is_as_it_is:
            if {*entry.tasks} != {"any"} and is_optional(first.type):
                first = not_none(context, first, raised_by(name))
            if is_cell(first.type) and class_of(first.type).factory and name.endswith(".copy"):
                return _copy_of_default_dict(first)
            first = (
                first
                if {*entry.tasks} == {"any"} and has_objects(first.type)
                else loaded(context, first)
            )

            def on_one_kind(kind: Typed) -> Typed:
                return call_builtin(context, span, name, [kind, *arguments[1:]], keywords, variable)

            if tagged := split(context, span, [first], on_one_kind):
                return tagged
        if first.type == NOTHING:
            # No run gets past this operand, such as an element of an empty list.
            return first
        family, first = _dispatched(context, name, entry, first)
        arguments = [first, *arguments[1:]]
        _check_kinds(context, span, name, entry, arguments, keywords)
        if entry.changes and class_name(first.type) == "frozenset":
            raise SpecError.at(span, "a `frozenset` cannot be changed", "make it a `set`")
    if family not in entry.tasks:
        raise SpecError.at(span, f"`{name}` needs an argument", "give it one")
    function = context.program.library_function(entry.tasks[family])
    named = (
        ast.Keyword(each.span, each.name, Checked.of(typed)) for each, typed in keywords.items()
    )
    written = [*map(Checked.of, arguments), *named]
    given = values(context, by_position(span, name.lstrip("."), function.parameters, written))
    for parameter, operand in zip(function.parameters, given, strict=False):
        if operand and parameter.name.text == "items":
            _check_iterable(operand)
    if function.is_template:
        filled = context.program.with_defaults(function, given)
        result = as_one(call_template(context, span, function, filled, variable))
    else:
        task = context.program.callee(function)
        result = as_one(call_task(context, span, task, given, {}, is_builtin=True))
        if task.signature.results[0] in NUMBER_TYPES:
            result = retyped(result, counter(result.type))
    return _viewed(context, result, entry, class_name(first.type) if first else "")


def _check_kinds(
    context: Context,
    span: Span,
    name: str,
    entry: prelude.Entry,
    arguments: Sequence[Typed],
    keywords: Iterable[ast.Keyword],
) -> None:
    """One task serves the containers that are held alike, and so takes more than Python does."""
    kind = class_name(arguments[0].type)
    if context.module.is_library:
        return
    if kind == "deque" and entry.is_not_for_deques:
        error = NoAttributeError if name == ".sort" else MisuseError
        title = f"{_in_words(name)} is for a list here, and not a `deque`"
        raise error.at(span, title, "put `list(...)` around it")
    if kind and name.startswith(".") and span.source.is_python:
        kinds = [class_name(content_in(each.type)) for each in arguments]
        check_method(span, name[1:], kinds, [each.name for each in keywords])


def _in_words(name: str) -> str:
    return _NAMES.get(name, f"`{name.removeprefix('lazy ').lstrip('.')}`")


def _is_more_than_a_list(value: Typed) -> bool:
    """Whether loading or draining it would lose what it is to Python."""
    return is_iterator(value.type) or is_view(value.type) or kind_of(value.type) == "defaultdict"


def _check_iterable(items: Typed) -> None:
    """Its task is checked later, but `split` has to know now that a number will not do."""
    is_number = number_rank(items.type) >= 0 and (items.type != NAT or is_counter(items.type))
    if (is_number and items.type != NOTHING) or items.type == BOOL:
        raise not_a_list(items.span, items.type)


def drained(context: Context, items: Typed) -> Typed:
    """All that is left in an iterator. Any other value stays as it is."""
    if is_union(items.type) and any(map(is_iterator, parts(items.type))):
        return split(context, items.span, [items], partial(drained, context)) or items
    if is_iterator(items.type):
        return call_builtin(context, items.span, "drained", [items])
    return items


def _copy_of_default_dict(cell: Typed) -> Typed:
    held = dms_call("load", class_of(cell.type).held, cell.node)
    return opaque(dms_call("newCell", cell.type, held))


def _dispatched(
    context: Context, name: str, entry: prelude.Entry, first: Typed
) -> tuple[str, Typed]:
    if {*entry.tasks} != {"any"}:
        first = objects.without_its_name(context, first)
        first = coerce(context, first, working(context, first.type))
        if name != "finite" and not name.startswith("present"):
            first = present(context, first)
            first = coerce(context, first, working(context, first.type))
    family = next((each for each in families(first.type) if each in entry.tasks), None)
    if not family and is_wrapper(first.type):
        return _dispatched(context, name, entry, unwrapped(context, first))
    if not family and first.type == NOTHING:
        return next(iter(entry.tasks)), first
    if not family:
        context.note_not_whole(first.type)
        kinds = ", ".join(dict.fromkeys(each.split()[0].lower() for each in entry.tasks))
        title = f"{_in_words(name)} cannot take {describe(first.type)}"
        method = name[1:] if name.startswith(".") else entry.special
        error = error_for(first.type, method, is_special=not name.startswith("."))
        is_unfit = _NUMBERS.issuperset(entry.tasks) or (
            first.type == RATIO and "Int" in entry.tasks
        )
        if is_unfit and name[0] != "." and python_type(kind_of(first.type)):
            error = MisuseError
        raise error.at(first.span, title, f"it is for: {kinds}")
    if (family == "str" or family.endswith("List")) and not is_container(first.type):
        whole = join(
            first.type, ListType(NOTHING, "Tuple" if is_tuple(first.type) else "List"), context.tags
        )
        if whole is None:
            title = f"the items of {first.span.quoted()} are not all of one type"
            raise SpecError.at(first.span, title, "take them one by one, as in `pair[0]`")
        first = coerce(context, first, whole)
    return family, first


def _viewed(context: Context, result: Typed, entry: prelude.Entry, operand_view: str) -> Typed:
    """A library task on any list cannot say whether it gives a text, a tuple or a list."""
    type_ = result.type
    if entry.changes and entry.has_result:
        changed, *others = parts(type_) or (type_,)
        return retyped(result, with_parts(type_, [with_view(changed, operand_view), *others]))
    view = operand_view if entry.changes or entry.view == "alike" else entry.view
    if view in FLAVOURS and isinstance(type_, ListType):
        type_ = working(context, with_view(type_, view), frozenset([0]))
        result = coerce(context, retyped(result, with_view(result.type, view)), type_)
    return retyped(result, with_view(type_, view)) if view else result
