"""Asks CPython what a checked spec's source gives, and takes values there and back."""

from collections.abc import Callable, Iterable, Sequence, Set
from contextlib import suppress
from fractions import Fraction
from typing import Any, cast

from lspdsl.core.limits import EXAMPLE_LIMITS
from lspdsl.core.numbers import number_of, number_value
from lspdsl.core.symbols import FALSE, NOTHING, TRUE, Member, SymbolSet, truth
from lspdsl.core.types import (
    FINITE,
    INFINITIES,
    NAT,
    NONE,
    NUMBER_TYPES,
    RATIO,
    SOME,
    ListType,
    Type,
    Variant,
    is_extended,
    is_optional,
    is_text,
    is_transparent,
    is_tuple,
    is_union,
    member_for,
    parts,
)
from lspdsl.core.values import Value, record_fields
from lspdsl.errors import RunError
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.input_blocks import InputsBlock
from lspdsl.language.modules import Module
from lspdsl.language.syntax import ast
from lspdsl.source import values as python
from lspdsl.source.interpreter import Interpreter, Observer, Outcome
from lspdsl.source.objects import as_record
from lspdsl.source.run import Undecided

Subject = tast.Task | tast.Property

# By the names of their tags. A value gets the first that fits it, so a `bool` may be an `int`.
_CLASSES: list[tuple[str, Any]] = [(each.__name__, each) for each in (bool, int, str, list, tuple)]
_CLASSES += ("float", int | Fraction | float), ("dict", dict), ("set", Set)
_CONTAINERS: dict[str, Callable[..., Any]] = {
    "Dict": dict,
    "Set": python.AscendingSet,
    "Tuple": tuple,
}


class Misfit(Exception):
    """The type has no such value."""


class Oracle(Interpreter):
    def __init__(self, modules: Iterable[Module]) -> None:
        super().__init__(EXAMPLE_LIMITS)
        self._sources: dict[object, tuple[Module, Any]] = {}
        for module in modules:
            for node in module.declarations:
                if isinstance(node, ast.Task) and module.is_task(node):
                    self._sources[module.id, node.name.text] = module, node
                elif isinstance(node, ast.Inputs):
                    self._sources[module.id, f"inputs {node.task.text}"] = module, node
                elif isinstance(node, ast.Property):
                    self._sources[node.name.span] = module, node
                elif isinstance(node, ast.Example):
                    self._sources[node.span] = module, node

    def source_of(self, subject: Subject | tast.Example) -> tuple[Module, Any]:
        """The module and the declaration that the checker made it from."""
        key: object = subject.span
        if isinstance(subject, tast.Task):
            id_ = subject.signature.id
            key = None if id_.internal else (id_.origin, id_.name)
        if key not in self._sources:
            raise Undecided("the compiler made it")
        return self._sources[key]

    def outcome(
        self,
        subject: Subject,
        arguments: Sequence[Value],
        types: Sequence[Type],
        observer: Observer | None = None,
    ) -> Outcome:
        given = list(map(to_source, arguments, types))
        return self.call(*self.source_of(subject), given, observer)

    def generate(self, block: InputsBlock, size: int, choose: Callable[[int], int]) -> list[Value]:
        """Raises `RunError` if the block fails."""
        drawn = self.draw(*self.source_of(block.task), size, choose)
        if not drawn.error:
            with suppress(Misfit, RecursionError):
                return results_of(drawn.value, block.task.signature.results)
        raise RunError("the block fails")


def to_source(value: Any, type_: Type) -> Any:
    if not isinstance(value, list):
        if isinstance(value, Member):
            return value == TRUE if value in (TRUE, FALSE) else python.Record(value)
        return value
    if type_ in NUMBER_TYPES:
        return number_of(value, type_)
    if isinstance(type_, ListType):
        if is_text(type_):
            return "".join(value)
        items = [to_source(item, type_.element) for item in value]
        return _CONTAINERS.get(type_.kind, list)(items)
    fields = tuple(to_source(*each) for each in record_fields(value, cast(Variant, type_)))
    if is_transparent(type_):
        return fields[0] if fields else INFINITIES.get(value[0])
    return fields if is_tuple(type_) else python.Record(value[0], fields)


def results_of(value: Any, types: Sequence[Type]) -> list[Value]:
    """Several results are a tuple, and none is `None`. Raises `Misfit`."""
    if len(types) == 1:
        value = (value,)
    return values_of(() if value is None else value, types)


def values_of(items: Any, types: Sequence[Type]) -> list[Value]:
    if not isinstance(items, Sequence) or len(items) != len(types):
        raise Misfit
    return list(map(from_source, items, types))


def from_source(value: Any, type_: Type) -> Value:
    """Sets come in ascending order, so equal values are equal lists. Raises `Misfit`."""
    if isinstance(type_, SymbolSet):
        return _symbol(value, type_)
    if type_ in NUMBER_TYPES:
        if type_ == NAT and isinstance(value, list):
            value = python.number_of(value)
        is_whole = isinstance(value, int | Fraction) and value.denominator == 1
        if (is_whole and (value >= 0 or type_ != NAT)) or (type_, type(value)) == (RATIO, Fraction):
            return number_value(value + 0, type_)
    elif isinstance(type_, ListType):
        if type(value) is int:
            value = python.digits_of(abs(value))
        if isinstance(value, Iterable) and isinstance(value, dict) == (type_.kind == "Dict"):
            items = value.items() if isinstance(value, dict) else value
            return [from_source(item, type_.element) for item in items]
    elif is_extended(type_):
        infinite = [member for member, number in INFINITIES.items() if value == number]
        return [*infinite] or [FINITE, from_source(value, parts(type_)[0])]
    elif is_optional(type_):
        return [NONE] if value is None else [SOME, from_source(value, parts(type_)[0])]
    elif isinstance(type_, Variant) and is_union(type_):
        kinds = (kind for kind, classes in _CLASSES if isinstance(value, classes))
        if member := member_for(type_, *kinds):
            return [member, from_source(value, *type_.fields(member))]
    elif isinstance(type_, Variant):
        if is_tuple(type_):
            return [*type_.cases, *values_of(value, parts(type_))]
        value = as_record(value)
        if isinstance(value, python.Record) and value.member in type_.cases:
            return [value.member, *values_of(value.fields, type_.fields(value.member))]
    raise Misfit


def _symbol(value: Any, symbols: SymbolSet) -> Value:
    if isinstance(record := as_record(value), python.Record):
        value = record.member
    elif isinstance(value, bool):
        value = truth(value) if truth(value) in symbols or symbols == NOTHING else int(value)
    # The type of an emitted symbol may not be known.
    if isinstance(value, int | str | Member) and (value in symbols or symbols == NOTHING):
        return value
    raise Misfit
