"""Turns Python's forms, as `forms.yaml` lists them, into the operations on a task's sorts.

The text that is printed is the text that is evaluated, so a form is defined once.
"""

import math
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from itertools import accumulate, combinations, pairwise, product
from pathlib import Path
from textwrap import indent
from typing import Any

from lspdsl.core.symbols import BOOL, CHAR, Member
from lspdsl.core.types import (
    INT,
    RATIO,
    TEXT,
    ListType,
    Type,
    TypeVariable,
    Variant,
    is_optional,
    is_tuple,
    optional,
    parts,
    tuple_type,
)
from lspdsl.core.yaml_text import load_yaml
from lspdsl.learn.function_parameters import is_function
from lspdsl.learn.native_values import (
    FAILURES,
    Function,
    Native,
    field_sorts,
    is_record,
    is_several,
    weight,
)
from lspdsl.learn.search_terms import (
    AND,
    HOLE,
    IF,
    OR,
    PLAIN,
    Kind,
    LoopTraits,
    Operation,
    call_form,
)

Sorts = tuple[Type, ...]

_COMMUTING = re.compile(r"\{0\} [+*=!]=? \{1\}|(max|min|gcd)\(\{0\}, \{1\}\)|abs\(\{0\} - \{1\}\)")
_MAKES_A_LIST = re.compile(r"\[(.*)\]|list\((.*)\)|(sorted\(.*\))")
_BUILT_IN = re.compile(r"(?<![.\w])[a-z]\w*(?=[(.])|(?<=key=)len")
# A loop's state ends the run once it has this many elements or bits.
_LARGEST_STATE = 2000


def _has_equality(sort: Type) -> bool:
    if isinstance(sort, TypeVariable):
        return sort.comparable
    is_stack = isinstance(sort, ListType) and sort.kind == "Stack"
    return not is_stack and all(map(_has_equality, parts(sort)))


def _has_order(sort: Type) -> bool:
    if is_tuple(sort):
        return all(map(_has_order, parts(sort)))
    return sort in (INT, RATIO, CHAR, TEXT) or getattr(sort, "comparable", False)


_CLASSES: dict[str, Callable[[Type], bool]] = {
    "T": lambda sort: True,
    "U": lambda sort: True,
    "E": lambda sort: sort != CHAR,
    "Q": lambda sort: sort != BOOL and _has_equality(sort) and not is_function(sort),
    "O": _has_order,
    "S": lambda sort: sort != CHAR and _has_order(sort),
    "K": lambda sort: sort in (INT, CHAR, TEXT) or getattr(sort, "comparable", False),
    "N": lambda sort: sort in (INT, RATIO),
}


@dataclass(frozen=True)
class _Generic:
    """Lets a signature be written as `List[T]`."""

    make: Callable[[Any], Type]

    def __getitem__(self, argument: object) -> Type:
        return self.make(argument)


_SORTS: dict[str, object] = {
    "Bool": BOOL,
    "Char": CHAR,
    "Int": INT,
    "Ratio": RATIO,
    "Text": TEXT,
    **{k: _Generic(partial(ListType, kind=k)) for k in ("List", "Stack", "Tuple", "Set", "Dict")},
    "Optional": _Generic(optional),
    "Pair": _Generic(lambda items: tuple_type(*items)),
    "given": lambda *sorts, **named: (sorts, named),
}


def _bounded(state: Native) -> Native:
    held = tuple(state) if type(state) is list else state
    size = held.bit_length() if type(held) is int else weight(held, _LARGEST_STATE)
    if held is None or size > _LARGEST_STATE:
        raise OverflowError
    return held


_RUNTIME = {
    **{each.__name__: each for each in (accumulate, combinations, pairwise, math.gcd, math.prod)},
    "Fraction": Fraction,
    "FAILURES": FAILURES,
    "bounded": _bounded,
    "HUGE": 1 << 2000,
    "LONG": 5000,
}


@cache
def _table() -> dict[str, dict[str, dict[str, Any]]]:
    table: dict[str, Any] = load_yaml(Path(__file__).with_suffix(".yaml").read_text("utf-8"))
    return table


def forms_on(sorts: Sequence[Type]) -> Iterator[Operation]:
    yield from (AND, OR)
    for section, make in ("calls", _call), ("iterations", _iteration), ("loops", _loop):
        for signature, forms in _table()[section].items():
            for parameters, named, results in _instances(signature, sorts):
                for form, entry in forms.items():
                    options = entry if isinstance(entry, dict) else {"size": entry}
                    yield make(form, options, parameters, named, results)
    for sort in sorts:
        if isinstance(sort, Variant) and is_record(sort):
            yield from _on_records(sort)
        if sort in (INT, CHAR, TEXT):
            yield Operation(IF.form, (BOOL, sort, sort), sort, IF.function, PLAIN + 2, Kind.IF)


def _instances(signature: str, sorts: Sequence[Type]) -> Iterator[tuple[Sorts, Any, Sorts]]:
    """Its parameters, named sorts and results, for each choice of its variables among `sorts`."""
    given, _, results = signature.partition(" -> ")
    code = compile(f"(*given({given}), ({results},))", "forms.yaml", "eval")
    variables = [name for name in _CLASSES if name in code.co_names]
    choices = ([s for s in sorts if _CLASSES[v](s) and not is_several(s)] for v in variables)
    known = set(sorts)
    for choice in product(*choices):
        parameters, named, made = eval(code, _SORTS | dict(zip(variables, choice, strict=True)))
        if known.issuperset((*parameters, *named.values(), *made)):
            yield parameters, named, made


@cache
def _compiled(parameters: str, body: str) -> Function:
    """A function that gives None where Python raises."""
    source = f"def run({parameters}):\n try:\n{indent(body, '  ')}\n except FAILURES: pass"
    exec(source, namespace := dict(_RUNTIME))
    function: Function = namespace["run"]  # type: ignore[assignment]
    return function


def _filled(form: str, arguments: Sequence[str], iteration: str = "") -> str:
    texts = {str(place): text for place, text in enumerate(arguments)} | {"for": iteration}
    return HOLE.sub(lambda hole: texts.get(hole[1], hole[1]), form)


def _returning(form: str, result: Type) -> str:
    """The last line gives the value, as the search holds one."""
    statements, _, value = form.rpartition("\n")
    if isinstance(result, ListType) and result != TEXT:
        is_nested = isinstance(result.element, ListType) and result.element != TEXT
        value = f"tuple(map(tuple, {value}))" if is_nested else f"tuple({value})"
    return f"{statements}\nreturn {value}"


def _as_text(form: str, result: Type) -> str:
    """Python makes a list of characters, where the result is to be a text."""
    made = _MAKES_A_LIST.fullmatch(form) if result == TEXT else None
    return f'"".join({made[made.lastindex or 0]})' if made else form


def _strict(form: str, options: dict[str, Any], count: int) -> Function:
    """It has no value where an argument has none, or past its bound."""
    names = [f"v{place}" for place in range(count)]
    refusals = [f"{name} is None" for name in names] + [f"not ({options.get('if', 'True')})"]
    body = f"if {' or '.join(refusals)}: return None\n{form}"
    return _compiled(", ".join(names), _filled(body, names))


def _call(form: str, options: dict[str, Any], given: Sorts, _: object, made: Sorts) -> Operation:
    (result,) = made
    form, kind = _as_text(form, result), Kind[options.get("kind", "CALL")]
    function = _strict(_returning(options.get("means", form), result), options, len(given))
    commutes = kind is Kind.CALL and len({*given}) == 1 and bool(_COMMUTING.fullmatch(form))
    is_light = "if" not in options or kind is Kind.JOIN
    return Operation(form, given, result, function, options["size"], kind, commutes, is_light)


def _iteration(
    form: str, options: dict[str, Any], given: Sorts, _: object, made: Sorts
) -> Operation:
    binds = options["binds"]
    rounds = _strict(f"return [({', '.join(binds)},) {form}]", options, len(given))
    variables = tuple(zip(binds, made, binds.values(), strict=True))
    return Operation(
        form,
        given,
        made[0],
        rounds,
        options["size"],
        Kind.ITERATION,
        is_light=True,
        detail=variables,
    )


def _loop(
    form: str, options: dict[str, Any], given: Sorts, named: dict[str, Type], made: Sorts
) -> Operation:
    """Its function takes the list, the rounds, and for each argument a function of a round."""
    (result,) = made
    form, states = _as_text(form, result), [name for name in named if name != "x"]
    scope = "(*scope, bounded({}))".format(*states) if states else "scope"
    holes = [f"part{place}" for place in range(len(given))]
    body = options.get("means", form).replace(
        "lambda {x}: {0}", "dict(zip(items, map(part0, rounds))).get"
    )
    each = "for x, scope in zip(items, rounds)" if "x" in named else "for scope in rounds"
    body = _filled(_returning(body, result), [f"{p}({scope})" for p in holes], each)
    elements = options.get("elements")
    traits = LoopTraits(
        named.get("x"),
        next(((name, named[name]) for name in states), None),
        elements and _strict(f"return {elements}", {}, 1),
    )
    function = _compiled(", ".join(["items", "rounds", *holes]), body)
    return Operation(form, given, result, function, options["size"], Kind.LOOP, detail=traits)


def _on_records(sort: Variant) -> Iterator[Operation]:
    for member in sort.cases:
        if fields := field_sorts(sort, member):
            is_bare = is_several(sort) or is_optional(sort)
            form = call_form("" if is_bare or is_tuple(sort) else member.name, len(fields))
            form = form[1:-1] if is_bare else form
            make = partial(_record, member)
            yield Operation(form, fields, sort, make, 1, Kind.RECORD, detail=member)
    if is_several(sort) or is_tuple(sort):
        kind = Kind.PICK if is_several(sort) else Kind.CALL
        for place, field in enumerate(sort.arguments):
            pick = _strict(f"return {{0}}[{place + 1}]", {}, 1)
            yield Operation(
                f"{{0}}[{place}]", (sort,), field, pick, 1, kind, False, True, detail=place
            )


def _record(member: Member, *fields: Native) -> Native:
    return member, *fields


def mentions(operation: Operation, names: Collection[str]) -> bool:
    """Whether a form uses a built-in by one of these names."""
    return any(name in names for name in _BUILT_IN.findall(operation.form))
