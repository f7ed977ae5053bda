"""Defunctionalisation (Reynolds, 1972), so that the search can treat a function as a symbol.

For `task Map(f: Callable[[Nat], Nat], ...)`, the search sees a spec where `f` is of an enum. That
has a member for each function that the file passes or could pass, and a task that applies one.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from lspdsl.core.symbols import SymbolSet
from lspdsl.core.types import Type
from lspdsl.errors import SpecError
from lspdsl.language.desugar.nodes import is_callable
from lspdsl.language.syntax import ast
from lspdsl.language.syntax.parser import parse

_MEMBER = "Function_"
_MEMBERS = re.compile(rf"\b{_MEMBER}\d+_\w+")

Edit = tuple[int, int, str]


def is_function(sort: Type) -> bool:
    members = sort.members if isinstance(sort, SymbolSet) else ()
    return bool(members and _MEMBERS.fullmatch(members[0].name))


@dataclass
class FirstOrder:
    text: str
    # What the file wrote for each member.
    functions: dict[str, str] = field(default_factory=dict)

    def as_written(self, text: str) -> str:
        return _MEMBERS.sub(lambda member: self.functions.get(member[0], member[0]), text)


def first_order(name: str, text: str, unfilled: Collection[str]) -> FirstOrder:
    """The spec, with enums for the function parameters of the `unfilled` tasks."""
    declarations = parse(name, text)
    tasks = [each for each in declarations if type(each) is ast.Task]
    spec, edits, lines = FirstOrder(text), list[Edit](), list[str]()
    for task in (each for each in tasks if each.name.text in unfilled):
        calls = [n for n in ast.walk(*declarations) if isinstance(n, ast.Call)]
        calls = [each for each in calls if each.name.text == task.name.text]
        for place, parameter in enumerate(task.parameters):
            if not parameter.type or not is_callable(parameter.type):
                continue
            *types, result = (_concrete(each, task) for each in _parts_of(parameter.type))
            enum = f"{task.name.text}_{parameter.name.text}"
            given = [each.arguments[place] for each in calls if place < len(each.arguments)]
            fitting = [
                each.name.text
                for each in tasks
                if each.name.text not in unfilled and _types_of(each) == [*types, result]
            ]
            passed = dict.fromkeys([*(each.span.text for each in given), *fitting])
            members = {each: f"{_MEMBER}{n}_{enum}" for n, each in enumerate(passed)}
            if not members:
                raise SpecError.at(parameter.span, "no example passes a function here", "add one")
            spec.functions |= {member: each for each, member in members.items()}
            for span in (each.span for each in given):
                # The line breaks stay, so that a message names the line of the file.
                breaks = "\n" * span.text.count("\n")
                edits.append((span.start, span.end, members[span.text] + breaks))
            edits += _header(task, parameter.type, f"Functions_{enum}")
            lines += _declarations(enum, members, types, result)
    for start, end, new in sorted(set(edits), reverse=True):
        text = text[:start] + new + text[end:]
    spec.text = "\n".join([text, *lines, ""]) if lines else text
    return spec


def _parts_of(annotation: ast.Node) -> list[ast.Node]:
    match annotation:
        case ast.Subscript(arguments=(ast.List(items=(_, *_) as parameters), result)):
            return [*parameters, result]
    hint = "write them as in `Callable[[Nat, Nat], Bool]`"
    raise SpecError.at(annotation.span, "`learn` needs the types of this function", hint)


def _types_of(task: ast.Task) -> list[str]:
    return [each.span.text for each in (*(p.type for p in task.parameters), *task.results) if each]


def _concrete(annotation: ast.Node, task: ast.Task) -> str:
    """A member stands for one function, so it has one type: a type variable is taken for `Nat`."""
    variables = {each.name.text for each in task.type_parameters}
    return re.sub(
        r"\w+", lambda word: "Nat" if word[0] in variables else word[0], annotation.span.text
    )


def _header(task: ast.Task, function: ast.Node, enum: str) -> Iterator[Edit]:
    yield function.span.start, function.span.end, enum
    for each in (*(parameter.type for parameter in task.parameters), *task.results):
        if each and not is_callable(each):
            yield each.span.start, each.span.end, _concrete(each, task)
    if task.type_parameters:
        start = task.name.span.end
        yield start, task.span.source.text.index("(", start), ""


def _declarations(enum: str, members: dict[str, str], types: list[str], result: str) -> list[str]:
    names = ", ".join(f"a{place}" for place in range(len(types)))
    typed = ", ".join(f"a{place}: {each}" for place, each in enumerate(types))
    return [
        f"enum Functions_{enum} = {' | '.join(members.values())}",
        f"task _Apply_{enum}(f: Functions_{enum}, {typed}) -> {result}:",
        f"    def call(function, {names}): return function({names})",
        "    match f:",
        *(
            f"        case {member}: return call({each}, {names})"
            for each, member in members.items()
        ),
    ]
