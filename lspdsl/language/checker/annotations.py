"""Reads the types that a spec writes."""

import builtins
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import cast

from lspdsl.core.memo import memoised
from lspdsl.core.symbols import (
    BOOL,
    CHAR,
    DIGIT,
    LARGEST_SYMBOL,
    NOTHING,
    Member,
    Symbol,
    SymbolSet,
)
from lspdsl.core.types import (
    INT,
    NAT,
    NUMBER_TYPES,
    RATIO,
    TEXT,
    ListType,
    Type,
    TypeVariable,
    Variant,
    extended,
    is_optional,
    optional,
    parts,
    tuple_type,
)
from lspdsl.errors import Diagnostic, Span, SpecError, plural
from lspdsl.language.checker.containers import is_iterator
from lspdsl.language.checker.layout import ObjectType, record_enum
from lspdsl.language.checker.unions import CLOSURE, kind_of, union_of
from lspdsl.language.desugar.nodes import Class
from lspdsl.language.modules import Module
from lspdsl.language.names import Declared, find, imported_names, unaliased, unknown_name
from lspdsl.language.syntax import ast
from lspdsl.language.syntax.parser import unquoted

_BUILT_IN: dict[str, Type] = {
    "Bool": BOOL,
    "Digit": DIGIT,
    "Char": CHAR,
    "Nat": NAT,
    "Text": TEXT,
    "Int": INT,
    "Ratio": RATIO,
    "bool": BOOL,
    "int": INT,
    "float": RATIO,
    "Fraction": RATIO,
    "str": TEXT,
    "None": optional(NOTHING),
}
# By name: the kind of list. Python's own names mean ours.
_CONTAINERS = {
    **dict.fromkeys(("List", "list", "Sequence", "MutableSequence", "Iterable", "deque"), "List"),
    **dict.fromkeys(("Dict", "dict", "Mapping"), "Dict"),
    **dict.fromkeys(("Set", "set", "frozenset"), "Set"),
    "Stack": "Stack",
}
# For editors: the spellings of a type, each with our own.
PYTHON_TYPE_NAMES = {
    **{name: "Text" if type_ == TEXT else str(type_) for name, type_ in _BUILT_IN.items()},
    **_CONTAINERS,
    "tuple": "Tuple",
}

Variables = Mapping[str, Type]

_INFINITY = re.compile(r"(math\.|[-+])?(inf|infinity|isinf|isfinite)", re.IGNORECASE)

_TAGGED = {"bool", "int", "float", "str", "list", "tuple", "dict", "set"}

MAX_TYPE_PARTS = 50
# A function's type includes all that it captures, so each stage of a lazy pipeline adds parts.
MAX_CLOSURE_PARTS, MAX_ITERATOR_PARTS = 100, 400
_LONGEST_ALIAS_CHAIN = 100


class TooLargeError(SpecError):
    """A type has grown past its limit."""


class ClosureTooLargeError(TooLargeError):
    """It has grown by what its functions capture."""


def check_size(type_: Type, span: Span) -> None:
    """A type that doubles a few dozen times would take for ever even to compare."""
    if most := limit_passed(type_):
        title = f"the type of this has more than {most} parts"
        error = ClosureTooLargeError if most > MAX_TYPE_PARTS else TooLargeError
        raise error.at(span, title, "data of any depth goes in an `enum` with fields")


def limit_passed(type_: Type) -> int | None:
    found, most = [type_], MAX_TYPE_PARTS
    for each in found:
        found += () if isinstance(each, ObjectType) else parts(each)
        if isinstance(each, Variant) and each.view == CLOSURE:
            most = max(most, MAX_CLOSURE_PARTS)
        elif is_iterator(each):
            most = MAX_ITERATOR_PARTS
        if len(found) > most:
            return most
    return None


def type_variables(parameters: tuple[ast.TypeParameter, ...]) -> dict[str, TypeVariable]:
    variables = {}
    for parameter in parameters:
        name, bound = parameter.name, parameter.bound
        if name.text in variables:
            raise SpecError.at(name.span, f"`{name.text}` is declared twice", "rename one")
        if bound and bound.text != "Comparable":
            raise SpecError.at(
                bound.span, f"there is no bound `{bound.text}`", "write `Comparable`"
            )
        variables[name.text] = TypeVariable(name.text, comparable=bound is not None)
    return variables


@memoised
def has_infinity(module: Module) -> bool:
    """Whether it names infinity, or imports a file that does. Only then does `float` pay for it."""
    nodes = () if module.is_library else ast.walk(*module.declarations)
    words = (each.text for each in nodes if isinstance(each, ast.Name | ast.Text))
    imported = (each for each in module.imports.values() if not each.is_library)
    return any(map(_INFINITY.fullmatch, words)) or any(map(has_infinity, imported))


def declared_member(declared: Declared) -> Member:
    return Member(f"{declared.module.id}.{declared.node.name.text}", declared.name.text)


class TypeReader:
    def __init__(self, class_of: Callable[[Module, ast.Node], Class]) -> None:
        self._class_of = class_of
        # The enums of the records and symbols that stand for objects.
        self.records = set[str]()
        self._known: dict[ast.Node, Type] = {}
        self._under_way: list[ast.Node] = []

    def read(self, node: ast.Node, module: Module, variables: Variables) -> Type:
        match node:
            case ast.Name():
                return self._named(node, (), module, variables)
            case ast.Tuple():
                return tuple_type(*(self.read(each, module, variables) for each in node.items))
            case ast.Subscript(
                value=ast.Name(text="tuple" | "Tuple"), arguments=(item, ast.Hole())
            ):
                return ListType(self.read(item, module, variables), "Tuple")
            case ast.Subscript(value=ast.Name(text="Union" | "typing.Union")):
                return self._union(ast.Union(node.span, node.arguments), module, variables)
            case ast.Subscript(value=ast.Name(text="Literal" | "typing.Literal")):
                kinds = (ast.Name(n.span, _kind_of_literal(n)) for n in node.arguments)
                return self._union(ast.Union(node.span, tuple(kinds)), module, variables)
            case ast.Subscript(value=ast.Name() as name):
                arguments = tuple(self.read(each, module, variables) for each in node.arguments)
                check_size(type_ := self._named(name, arguments, module, variables), node.span)
                return type_
            case ast.Text() if inside := unquoted(node):
                return self.read(inside, module, variables)
            case ast.Literal():
                return _declared(SymbolSet.of([self._symbol(node, module)]))
            case ast.Range():
                return self._range(node, module)
            case ast.Union():
                return self._union(node, module, variables)
        hint = "types look like `Digit`, `0..9`, `'a' | 'b'` or `List[Nat]`"
        raise SpecError.at(node.span, f"{node.span.quoted()} is not a type", hint)

    def _union(self, node: ast.Union, module: Module, variables: Variables) -> Type:
        types = [self.read(each, module, variables) for each in node.alternatives]
        if module.is_python:  # An alias may have `None` already.
            types = [n for each in types for n in _with_none_apart(each)]
        others = [type_ for type_ in types if type_ != optional(NOTHING)]
        sets = [type_ for type_ in others if isinstance(type_, SymbolSet)]
        if len(sets) == len(others) > 1:
            whole: Type = _declared(reduce(or_, sets))
        elif (joined := _joined(others)) is not None:
            whole = joined
        else:
            hint = "join symbols, or types such as `int | str`; for others, declare an `enum`"
            raise SpecError.at(node.span, f"{node.span.quoted()} is not one type", hint)
        return whole if len(others) == len(types) else optional(whole)

    def symbols(self, node: ast.Node, module: Module, variables: Variables) -> SymbolSet:
        type_ = self.read(node, module, variables)
        if not isinstance(type_, SymbolSet):
            hint = "only numbers, characters and members without fields make up a set"
            raise SpecError.at(node.span, f"{type_} is not a set of symbols", hint)
        return type_

    def is_type(self, name: ast.Name, module: Module) -> bool:
        return (name.text in _BUILT_IN and name.text[0].isupper()) or find(
            module, name, ["type"]
        ) is not None

    def is_known(self, declared: Declared) -> bool:
        """Whether a signature has named it."""
        return declared.node in self._known

    def declared(self, declared: Declared, use: Span | None = None) -> Type:
        """The type that a `type` or an `enum` declares. A generic one keeps its variables."""
        node = declared.node
        if node not in self._known:
            if declared.kind == "class":
                self._declare_class(self._class_of(declared.module, node), use or node.name.span)
            elif isinstance(node, ast.Enum):
                self._declare_enum(node, declared.module)
            elif isinstance(node, ast.Alias):
                self._declare_alias(node, declared.module)
        return self._known[node]

    def _declare_class(self, cls: Class, use: Span) -> None:
        enum = record_enum(cls)
        if cls.fault or (cls.fields is None and cls.kind != "enum"):
            title = f"an object of class {cls.name} cannot come from outside, or go there"
            hint = "make it a `@dataclass`, or use it inside a function that takes plain values"
            raise SpecError([cls.fault or Diagnostic(title, use, hint)])
        self.records.add(enum)
        if cls.fields is None:
            members = sorted(Member(enum, name) for name in cls.enum_members)
            self._known[cls.source] = SymbolSet(members=tuple(members), name=cls.name)
            return
        self._known[cls.source] = variant = Variant(
            enum, names=tuple(each.name.text for each in cls.fields)
        )
        try:
            types = (self.read(cast(ast.Node, each.type), cls.module, {}) for each in cls.fields)
            variant.cases[Member(enum, cls.name)] = tuple(types)
        except SpecError:
            del self._known[cls.source]
            raise

    def _declare_alias(self, node: ast.Alias, module: Module) -> None:
        if node in self._under_way:
            hint = "a type that contains itself is an `enum` with fields"
            raise SpecError.at(node.name.span, f"`{node.name.text}` is defined by itself", hint)
        if len(self._under_way) == _LONGEST_ALIAS_CHAIN:
            title = f"more than {_LONGEST_ALIAS_CHAIN} types are each defined by the next"
            raise SpecError.at(node.name.span, title, "name the last one directly")
        self._under_way.append(node)
        try:
            type_ = self.read(node.type, module, {})
        finally:
            self._under_way.pop()
        if isinstance(type_, SymbolSet):
            type_ = replace(type_, name=node.name.text)
        self._known[node] = type_

    def _declare_enum(self, node: ast.Enum, module: Module) -> None:
        enum = f"{module.id}.{node.name.text}"
        members = [Member(enum, member.name.text) for member in node.members]
        if not node.type_parameters and not any(member.arguments for member in node.members):
            self._known[node] = SymbolSet(members=tuple(sorted({*members})), name=node.name.text)
            return
        variables = type_variables(node.type_parameters)
        variant = Variant(enum, tuple(variables.values()), tuple(variables.values()))
        variant.cases.update(dict.fromkeys(members, ()))
        self._known[node] = variant
        # An alias may lead back to itself through a variant.
        outer, self._under_way = self._under_way, []
        try:
            for member, written in zip(members, node.members, strict=True):
                fields = (self.read(field, module, variables) for field in written.arguments)
                variant.cases[member] = tuple(fields)
        finally:
            self._under_way = outer

    def _named(
        self, name: ast.Name, arguments: tuple[Type, ...], module: Module, variables: Variables
    ) -> Type:
        declared = find(module, name, ["type", "class"])
        constant = cast(ast.Constant, getattr(find(module, name, ["constant"]), "node", None))
        if name.text in variables:
            type_, expected = variables[name.text], 0
        elif (
            constant and isinstance(constant.value, ast.Union | ast.Subscript) and module.is_python
        ):
            return self.read(constant.value, module, variables)
        elif declared:
            type_ = self.declared(declared, name.span)
            is_enum = isinstance(declared.node, ast.Enum)
            expected = len(type_.variables) if is_enum and isinstance(type_, Variant) else 0
        elif (word := unaliased(module, name.text).rpartition(".")[2]) in (
            "tuple",
            "Tuple",
        ) and arguments:
            return tuple_type(*arguments)
        elif word == "Optional" and len(arguments) == 1:
            return arguments[0] if is_optional(*arguments) else optional(*arguments)
        elif kind := _CONTAINERS.get(word):
            expected = 2 if kind == "Dict" else 1
            element = tuple_type(*arguments) if kind == "Dict" else next(iter(arguments), NAT)
            type_ = ListType(element, kind)
        elif name.text in _BUILT_IN and not find(module, name, ["member", "constant"]):
            is_extended_ = name.text == "float" and has_infinity(module)
            type_, expected = extended(RATIO) if is_extended_ else _BUILT_IN[name.text], 0
        elif find(module, name, ["member", "constant"]):
            type_, expected = _declared(SymbolSet.of([self._symbol(name, module)])), 0
        elif module.is_python and (
            name.text in vars(builtins) or name.text.partition(".")[0] in imported_names(module)
        ):
            title = f"a value of type `{name.text}` cannot come from outside, or go there"
            hint = "a task's types look like `int`, `list[str]`, `tuple[int, str]` or a dataclass"
            raise SpecError.at(name.span, title, hint)
        else:
            others = [*variables, *_BUILT_IN, *_CONTAINERS]
            raise unknown_name(module, name, "type", ["type"], others)
        if len(arguments) != expected:
            form = f"{name.text}[{', '.join(['Nat'] * expected)}]" if expected else name.text
            title = f"`{name.text}` takes {plural(expected, 'type')} in brackets"
            raise SpecError.at(name.span, title, f"write it like `{form}`")
        return (
            replace(type_, arguments=arguments)
            if expected and isinstance(type_, Variant)
            else type_
        )

    def _range(self, node: ast.Range, module: Module) -> SymbolSet:
        first, last = self._symbol(node.first, module), self._symbol(node.last, module)
        if isinstance(first, int) and isinstance(last, int) and first <= last:
            return SymbolSet(numbers=((first, last),))
        if isinstance(first, str) and isinstance(last, str) and first <= last:
            return SymbolSet(characters=((ord(first), ord(last)),))
        hint = "a range goes up from a number to a number, or from a character to a character"
        raise SpecError.at(node.span, f"{node.span.quoted()} is not a range", hint)

    def _symbol(self, written: ast.Node, module: Module) -> Symbol:
        node, followed = written, set()
        while isinstance(node, ast.Name) and node not in followed:
            followed.add(node)
            declared = find(module, node, ["member", "constant"])
            if declared and isinstance(declared.node, ast.Constant):
                node, module = declared.node.value, declared.module
            elif declared and isinstance(self.declared(declared), SymbolSet):
                return declared_member(declared)
        if not isinstance(node, ast.Literal):
            hint = "a set is made of literals and constants; `range(...)` takes variables"
            raise SpecError.at(written.span, f"{written.span.quoted()} is not a fixed symbol", hint)
        if isinstance(node.symbol, int) and abs(node.symbol) > LARGEST_SYMBOL:
            raise SpecError.at(written.span, "this number is too large for a symbol", "use `Nat`")
        return node.symbol


def _declared(symbols: SymbolSet) -> SymbolSet:
    return replace(symbols, inferred=False)


def _with_none_apart(type_: Type) -> list[Type]:
    inside = [each for each in parts(type_) if each != NOTHING]
    return [*inside, optional(NOTHING)] if is_optional(type_) else [type_]


def _joined(types: Sequence[Type]) -> Type | None:
    """Numbers are of the widest type among them. Types that differ to Python get a tag."""
    ranked = [each for each in (*NUMBER_TYPES, extended(RATIO)) if each in types]
    left = [*dict.fromkeys(each for each in types if each not in ranked), *ranked[-1:]]
    if len(left) < 2:
        return next(iter(left), NOTHING)
    by_kind = {kind_of(each): each for each in left}
    return union_of(by_kind) if len(by_kind.keys() & _TAGGED) == len(left) else None


def _kind_of_literal(node: ast.Node) -> str:
    if ast.text_of(node) is not None:
        return "str"
    name = getattr(node, "text", "int")
    return "bool" if name in ("True", "False") else name
