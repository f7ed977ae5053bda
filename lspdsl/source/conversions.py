"""A signature converts. This reads the types that a spec writes, and fits values to them."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import is_
from typing import Any

from lspdsl.language.syntax import ast
from lspdsl.source.built_ins import Range, has_room_for
from lspdsl.source.run import Run, Undecided
from lspdsl.source.values import Symbols, digits_of, is_characters, number_of


@dataclass(frozen=True)
class Shape:
    """As much of a type as converting needs. Any other `kind` is a type variable or a record."""

    # "Nat", "int", "float", "str", "optional", "one of", "tuple of", or the name of a container.
    kind: str
    parts: tuple["Shape | Symbols", ...] = ()


Type = Shape | Symbols

ANY, NONE = Shape("any"), Shape("None")
NAT, INT, FLOAT, STR = map(Shape, ("Nat", "int", "float", "str"))
_NUMBERS = NAT.kind, INT.kind, FLOAT.kind
_BOOL = Symbols(((False, False), (True, True)))
# The types that need no declaration: the language's own, and Python's.
CORE_TYPES: dict[str, Type] = {
    "Bool": _BOOL,
    "Digit": Symbols(((0, 9),)),
    "Char": Symbols((("\t", "\n"), (" ", "~"))),
    "Nat": NAT,
    "Int": INT,
    "Ratio": FLOAT,
    "Text": STR,
}
_PYTHON_TYPES: dict[str, Type] = {"bool": _BOOL, "int": INT, "float": FLOAT, "str": STR}
_PYTHON_TYPES |= {"Fraction": FLOAT, "None": NONE}
_CONTAINERS = {
    **dict.fromkeys(("List", "list", "Sequence", "MutableSequence", "Iterable"), "list"),
    **dict.fromkeys(("Iterator", "Generator"), "list"),
    **dict.fromkeys(("deque", "Deque"), "deque"),
    **dict.fromkeys(("Dict", "dict", "Mapping"), "dict"),
    **dict.fromkeys(("Set", "set", "frozenset"), "set"),
    **dict.fromkeys(("Tuple", "tuple"), "tuple"),
    "Optional": "optional",
}
# On a local, an annotation with one of these is Python's, and means nothing.
_HINTS = {"int", "float", "str", "bool", "list", "dict", "set", "tuple", "deque", "defaultdict"}
_HINTS |= {"Counter", "Any", "Callable", "Iterable", "Optional", "Sequence", "Union"}


def _names_in(annotations: Sequence[ast.Node]) -> set[str]:
    nodes = ast.walk(*annotations)
    return {node.text.rpartition(".")[2] for node in nodes if isinstance(node, ast.Name)}


def is_hint(annotation: ast.Node) -> bool:
    is_quoted = any(isinstance(node, ast.Text) for node in ast.walk(annotation))
    return is_quoted or not _HINTS.isdisjoint(_names_in([annotation]))


def are_pythons(annotations: Sequence[ast.Node]) -> bool:
    return _names_in(annotations) <= {*_PYTHON_TYPES, *_CONTAINERS, *_HINTS}


def read_type(node: ast.Node, declared: Callable[[str], Type | None]) -> Type:
    """`declared` gives what a name stands for, if the specs declare it."""

    def each(nodes: Sequence[ast.Node]) -> tuple[Type, ...]:
        return tuple(read_type(part, declared) for part in nodes)

    match node:
        case ast.Name(text=name):
            known = declared(name) or CORE_TYPES.get(name) or _PYTHON_TYPES.get(name)
            return known or (ANY if name in _CONTAINERS else Shape(name))
        case ast.Literal(symbol=symbol):
            return Symbols.union(
                [symbol if isinstance(symbol, int | str) else symbol.name == "true"]
            )
        case ast.Range():
            ends = Symbols.union(each([node.first, node.last])).ranges
            return Symbols(((ends[0][0], ends[1][0]),))
        case ast.Tuple():
            return Shape("tuple", each(node.items))
        case ast.Union():
            return _union(each(node.alternatives))
        case ast.Subscript(value=ast.Name(text=name)) if not declared(name):
            name = name.rpartition(".")[2]
            if name == "Union":
                return _union(each(node.arguments))
            kind = "list" if name == "Stack" else _CONTAINERS.get(name, "any")
            if kind == "tuple" and isinstance(node.arguments[-1], ast.Hole):
                return Shape("tuple of", each(node.arguments[:1]))
            return Shape(kind, each(node.arguments))
    return ANY


def _union(types: Sequence[Type]) -> Type:
    others = [each for each in types if each != NONE]
    if all(isinstance(each, Symbols) for each in others):
        whole: Type = Symbols.union(others)
    else:
        widest = [each for each in (FLOAT, INT, NAT) if each in others][:1]
        left = (*dict.fromkeys(n for n in others if n not in (FLOAT, INT, NAT)), *widest)
        whole = Shape("one of", left) if left[1:] else left[0]
    return whole if len(others) == len(types) else Shape("optional", (whole,))


def _is_for(value: Any, alternative: Type) -> bool:
    if isinstance(alternative, Symbols):
        return type(value) in alternative.kinds
    if alternative.kind in _NUMBERS:
        return isinstance(value, int | Fraction | float)
    return any(each.__name__ in alternative.kind.split() for each in type(value).__mro__)


class Converter:
    """Converts the arguments and the result of one call. It notes where a type has no room."""

    def __init__(self, run: Run, copies: bool = False) -> None:
        """The library `copies` its lists: to it they are values."""
        self._run, self._copies = run, copies
        # The type variables that stand for characters here, as a text was given for their list.
        self._characters: set[Type] = set()
        self.is_result = False

    def convert(self, value: Any, type_: Type, is_shared: bool = False) -> Any:
        """A container that needs no change is the same object afterwards.

        So the numbers inside one (`is_shared`) stay as they are: another name may see them.
        """
        if isinstance(type_, Symbols):
            return self._symbol(value, type_, is_shared)
        kind = type_.kind
        if kind in _NUMBERS:
            return self._number(value, kind, is_shared)
        if kind == "optional":
            return None if value is None else self.convert(value, type_.parts[0], is_shared)
        if kind == "one of":
            fitting = [each for each in type_.parts if _is_for(value, each)]
            self._run.may_fail |= not fitting
            return self.convert(value, fitting[0], is_shared) if fitting else value
        if value is None:
            self._run.may_fail |= type_ == STR or bool(type_.parts)
        elif kind == "str":
            return self._text(value)
        elif kind == "list":
            return self._list(value, type_.parts[0])
        elif kind == "deque":
            items = self._list(value, type_.parts[0])
            return deque(items) if type(items) in (list, str) else items
        elif kind in ("tuple", "tuple of") and isinstance(value, tuple | list | Range):
            parts = type_.parts * len(value) if kind == "tuple of" else type_.parts
            self._run.may_fail |= len(parts) != len(value)
            if len(parts) == len(value):
                items = tuple(
                    self.convert(*pair, is_shared) for pair in zip(value, parts, strict=True)
                )
                return value if isinstance(value, tuple) and all(map(is_, items, value)) else items
        elif kind == "set":
            self._elements(value, type_.parts[0])
        elif kind == "dict" and isinstance(value, dict):
            self._elements(value, type_.parts[0])
            values = self._elements(value.values(), type_.parts[1])
            if not all(map(is_, values, value.values())):
                return dict(zip(value, values, strict=True))
        return value

    def _elements(self, items: Any, type_: Type) -> list[Any]:
        self._run.reserve(len(items))
        is_number = isinstance(type_, Shape) and type_.kind in _NUMBERS
        if isinstance(type_, Shape) and not (type_.parts or is_number or type_.kind == "str"):
            return list(items)
        # A recursion converts its list at each call, and these are by far the commonest lists.
        if is_number and items and {int}.issuperset(map(type, items)):
            self.convert(min(items), type_, is_shared=True)
            return list(items)
        if isinstance(type_, Symbols) and {int}.issuperset(map(type, items)):
            self._run.may_fail |= not all(each in type_ for each in set(items))
            return list(items)
        return [self.convert(item, type_, is_shared=True) for item in items]

    def _symbol(self, value: Any, symbols: Symbols, is_shared: bool) -> Any:
        if type(value) is bool and int in (kinds := symbols.kinds):
            if bool in kinds:
                raise Undecided("a type holds both truth values and numbers, which Python equates")
            self._run.has_unconverted |= is_shared
            value = value if is_shared else int(value)
        elif type(value) is list and is_characters(value):
            value = "".join(value)
        self._run.may_fail |= value not in symbols
        return value

    def _number(self, value: Any, kind: str, is_shared: bool) -> Any:
        run = self._run
        if type(value) is list:
            value = number_of(run.made(value))
        if kind == "Nat":
            run.has_naturals = True
            run.may_fail |= not isinstance(value, int) or value < 0
        elif not isinstance(value, int):
            run.may_fail |= kind == "int" or type(value) is not Fraction
        if not isinstance(value, int):
            return value
        converted = Fraction(value) if kind == "float" else int(value)
        run.has_unconverted |= is_shared and type(converted) is not type(value)
        return value if is_shared else converted

    def _text(self, value: Any) -> Any:
        text = value if isinstance(value, str) else "".join(value)
        self._run.may_fail |= not has_room_for(text)
        return text

    def _list(self, value: Any, element: Type) -> Any:
        if isinstance(element, Symbols) and element.kinds == {str}:
            text = "".join(value)
            self._run.may_fail |= not all(c in element for c in set(text))
            return text
        if isinstance(value, str):
            self._characters.add(element)
        elif type(value) is int:
            self._run.may_fail |= value < 0
            self._run.has_naturals, value = True, digits_of(abs(value))
        elif type(value) is not list and isinstance(value, Iterator):
            value = list(self._run.metered(value))
        elif not isinstance(value, list | tuple | deque | Range):
            return value
        items = self._elements(value, element)
        if self.is_result and element in self._characters and element != STR:
            return "".join(items) if is_characters(items) else items
        is_shared = not self._copies and type(value) in (list, deque)
        return value if is_shared and all(map(is_, items, value)) else items
