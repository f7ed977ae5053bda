"""Values as they go into and come out of a run, and how they are printed."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import GeneratorType
from typing import Any, NamedTuple, TypeVar, cast

from lspdsl.core.pretty import JsonPrinter, Printer
from lspdsl.core.symbols import Member, Symbol
from lspdsl.core.types import Signature, Type, Variant

T = TypeVar("T")

# A recursive function written as a generator: it yields its recursive calls. See `unwind`.
Recursion = Generator[Any, Any, T]

# A list holds its elements, first to last. A `Nat` is the list of its digits. A record is the
# list of its member and its fields, which is also how the DMS holds it.
Value = Symbol | list["Value"]


class Call(NamedTuple):
    """A call that may run. The signature's type variables are replaced by the arguments' types."""

    signature: Signature
    arguments: list[Value]
    # For the machine alone: in the arguments and the results, a `Nat` may be its numeral and a
    # `Text` its string. A list for each would take most of the time of a call from Python.
    is_packed: bool = False


@dataclass(frozen=True, eq=False)
class Line:
    """What one `emit` wrote. A line that is emitted again may be the same object."""

    values: tuple[Value, ...]
    types: tuple[Type, ...]

    @cached_property
    def text(self) -> str:
        return " ".join(map(show, self.values, self.types))


# Is handed the lines of a run as they are emitted, some at a time.
Emit = Callable[[Sequence[Line]], object]


def unwind(call: Recursion[Any] | list[Any]) -> Any:
    """Run a recursion on a list instead of Python's stack: a record may nest a million deep.

    A call that gives anything but a generator has its answer already.
    """
    stack: list[Recursion[Any]] = []
    answer: Any = call
    while True:
        if type(answer) is GeneratorType:
            stack.append(answer)
            answer = None
        elif not stack:
            return answer
        try:
            answer = stack[-1].send(answer)
        except StopIteration as finished:
            stack.pop()
            answer = finished.value


def record_fields(record: Value, type_: Variant) -> list[tuple[Value, Type]]:
    member, *fields = cast(list[Value], record)
    return list(zip(fields, type_.fields(cast(Member, member)), strict=True))


def show(value: Value, type_: Type, *, canonical: bool = False) -> str:
    """The literal for a value. `canonical` sorts dicts and sets, so equal values print alike."""
    return Printer(canonical=canonical).show(value, type_)


def show_json(value: Value, type_: Type) -> str:
    return JsonPrinter().show(value, type_)


def show_several(values: Sequence[Value], types: Sequence[Type], *, canonical: bool = False) -> str:
    """The results of a task: one literal, or several in parentheses."""
    text = ", ".join(map(Printer(canonical=canonical).show, values, types))
    return f"({text})" if len(values) > 1 else text


def show_call(name: str, arguments: Sequence[Value], types: Sequence[Type]) -> str:
    return f"{name}({', '.join(map(show, arguments, types))})"
