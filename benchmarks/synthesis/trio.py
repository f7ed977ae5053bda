"""Reads the 60 tasks of Trio (Lee and Cho, POPL 2023), and states each as a spec."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import Any, cast

from benchmarks.synthesis.meanings import FUNCTIONS, MEANINGS
from benchmarks.synthesis.trial import (
    FRESH_INPUTS,
    MODULE,
    Task,
    checked,
    equivalents,
    example,
    fresh_inputs,
)
from lspdsl.core.literals import Record, parse_call
from lspdsl.core.symbols import Member
from lspdsl.core.types import ListType, Type, Variant
from lspdsl.learn.native_values import Arguments, Native, literal_text
from lspdsl.learn.problem import Pair
from lspdsl.learn.questions import FAILS, Ambiguity

_EXAMPLE = re.compile(r"\[(.*?)\]\s*->\s*([^\[]*)", re.DOTALL)
_ENUMS = {"tree": "Tree", "natopt": "Option", "exp": "Expression", "formula": "Formula"}


def files_in(folder: Path) -> dict[str, Path]:
    return {path.name.partition(".")[0]: path for path in sorted(folder.glob("*.examples.txt"))}


def read_task(name: str, path: Path, imports: str, withhold_forms: bool) -> Task:
    header, _, body = re.sub(r"\(\*.*?\*\)", "", path.read_text()).partition("satisfying")
    # A function is always the first parameter. Until the spec is written, it is kept apart.
    takes = re.search(r"\((.*)\) ->", header)
    bodies = FUNCTIONS[takes[1]] if takes else {}
    names = header.replace(takes[0] if takes else "", "").split()[1::2]
    rows = [
        parse_call(f"Row({given.replace('sum', 'plus')}, {answer.strip().rstrip(',')})")[1]
        for given, answer in _EXAMPLE.findall(body)
    ]
    passed = [[cast(Record, row[0]).member] if takes else [] for row in rows]
    rows = [row[bool(takes) :] for row in rows]
    *parameters, result = _types(names, rows)
    named = ", ".join(
        f"{letter}: {type_}" for letter, type_ in zip("abc", parameters, strict=False)
    )
    lines = [imports, *_enums(names, rows), f"task F({named}) -> {result}: ..."]
    program, task = checked("\n".join(lines))
    signature = task.signature
    if takes:
        *given, gives = map(str.capitalize, takes[1].split(" -> "))
        lines[-1] = lines[-1].replace("(", f"(f: Callable[[{', '.join(given)}], {gives}], ", 1)
        typed = ", ".join(f"{letter}: {type_}" for letter, type_ in zip("ab", given, strict=False))
        lines += [f"task {each}({typed}) -> {gives}: return {bodies[each]}" for each in bodies]

    def meaning(functions: list[str], given: Arguments) -> Native:
        return MEANINGS[name](*(eval(f"lambda a, b=0: {bodies[f]}") for f in functions), *given)

    types = (*signature.parameter_types, *signature.results)
    natives = [tuple(map(_native, row, types)) for row in rows]
    for functions, row in zip(passed, natives, strict=True):
        lines.append(example(signature, (row[:-1], row[-1]), *functions))
        if meaning(functions, row[:-1]) != row[-1]:
            raise ValueError(f"the meaning of {name} does not pass `{lines[-1]}`")

    def drawn() -> Iterator[tuple[list[str], Pair]]:
        choices = cycle([[each] for each in bodies] or [[]])
        for functions, given in zip(choices, fresh_inputs(task, [row[:-1] for row in natives])):  # noqa: B905
            with suppress(ZeroDivisionError):
                yield functions, (given, meaning(functions, given))

    def oracle(question: Ambiguity) -> str:
        functions = [question.call[2:].partition(",")[0]] if takes else []
        try:
            return literal_text(meaning(functions, question.given[bool(takes) :]), types[-1])
        except ZeroDivisionError:
            return FAILS

    fresh = list(islice(drawn(), FRESH_INPUTS))
    pairs = [] if takes else [pair for _, pair in fresh]
    return Task(
        name,
        "\n".join([*lines, ""]),
        [example(signature, pair, *functions) for functions, pair in fresh],
        equivalents(program, task, pairs, withhold_forms),
        oracle,
    )


def _records(value: object) -> Iterator[Record]:
    if isinstance(value, Record):
        yield value
    for part in (
        value.fields if isinstance(value, Record) else value if type(value) is tuple else ()
    ):
        yield from _records(part)


def _types(names: list[str], rows: list[tuple[object, ...]]) -> list[str]:
    """The set leaves its type definitions out, so the examples have to show them."""
    element = "Bool" if any(r.member in ("True", "False") for r in _records(tuple(rows))) else "Nat"
    lists = {"list": f"List[{element}]", "llist": f"List[List[{element}]]"}
    return [(_ENUMS | lists).get(name, name.capitalize()) for name in names]


def _enums(names: list[str], rows: list[tuple[object, ...]]) -> Iterator[str]:
    for place, name in enumerate(names):
        if name in _ENUMS and names.index(name) == place:
            members = {
                record.member: [_field_type(field, _ENUMS[name]) for field in record.fields]
                for record in _records(tuple(row[place] for row in rows))
                if record.member not in ("True", "False")
            }
            spelled = (m + f"({', '.join(fields)})" * bool(fields) for m, fields in members.items())
            yield f"enum {_ENUMS[name]} = {' | '.join(spelled)}"


def _field_type(field: object, enum: str) -> str:
    if not isinstance(field, Record):
        return "Nat"
    return "Bool" if field.member in ("True", "False") else enum


def _native(value: Any, type_: Type) -> Native:
    if not isinstance(value, Record):
        return int(value)
    if isinstance(type_, ListType):
        if not value.fields:
            return ()
        return _native(value.fields[0], type_.element), *_native(value.fields[1], type_)
    if isinstance(type_, Variant):
        member = Member(f"{MODULE}.{type_}", value.member)
        return member, *map(_native, value.fields, type_.fields(member))
    return value.member == "True"
