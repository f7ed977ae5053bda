"""The global names of a module. CPython resolves every other name itself."""

import builtins
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Any, Literal

from lspdsl.core.symbols import Member
from lspdsl.core.types import INT as INT_ENUM
from lspdsl.core.types import RATIO as RATIO_ENUM
from lspdsl.language.modules import Module
from lspdsl.language.syntax import ast
from lspdsl.source.conversions import ANY, CORE_TYPES, FLOAT, INT, Converter, Type, read_type
from lspdsl.source.objects import Objects, Qualifier, named_tuple
from lspdsl.source.patterns import NUMBER_MAKERS, Matcher
from lspdsl.source.run import Run, Undecided
from lspdsl.source.script import bound_in, globals_in, top_level
from lspdsl.source.translation import RESULT, Translation, Translator, python_name, translate
from lspdsl.source.values import Record, Symbols, marked, snapshot

Kind = Literal["value", "type", "function"]


@dataclass(frozen=True, eq=False)
class _Declared:
    owner: "Namespace"
    # A bare `Named` stands for a variable that only statements bind.
    node: ast.Named
    # For a member of the enum `node`.
    member: ast.Call | None = None

    @cached_property
    def symbol(self) -> Member:
        assert self.member
        return Member(f"{self.owner.module.id}.{self.node.name.text}", self.member.name.text)


class Namespace(dict[str, Any]):
    """As the `__builtins__` of the module's code, it makes each global when that is first read."""

    def __init__(
        self, module: Module, others: Callable[[Module], "Namespace"], run: Run, objects: Objects
    ) -> None:
        super().__init__(__build_class__=objects.build_class)
        self.module, self._others, self._run, self._objects = module, others, run, objects
        self.globals: dict[str, Any] = {"__builtins__": self, "__name__": marked(module.id)}
        self.translator: Callable[..., Translator] = Translator
        self.match = Matcher(self._member, objects.attribute).match
        self._translations: dict[ast.Node, Translation] = {}
        self._types: dict[ast.Node, Type] = {}
        # What the latest run may have changed: its constants, defaults and caches.
        self._made: dict[ast.Node, Any] = {}
        self._bound: list[str] = []
        # Why a name has no value: a statement that binds or changes it did not finish.
        self._lost: dict[str, Exception] = {}

    def __missing__(self, name: str) -> Any:
        if name == "print" and self._run.is_importing and not self._find(name):
            return lambda *_, **__: None
        self.globals[name] = value = self.meaning(name.removesuffix("'"))
        self._bound.append(name)
        return value

    def reset(self) -> None:
        self._made.clear()
        self._lost.clear()
        self._bound += map(python_name, self._variables)
        while self._bound:
            self.globals.pop(self._bound.pop(), None)

    # The statements at the top of the file

    @cached_property
    def _variables(self) -> set[str]:
        """The names that have a value only once a statement has bound them.

        A spec's declarations can stand in any order, so they are made when they are first read.
        """
        statements = list(top_level(self.module))
        counts = Counter(name for node in statements for name in bound_in(node))
        declared = {node.name.text for node in statements if isinstance(node, ast.Named)}
        fixed = set() if self.module.is_python else {name for name in declared if counts[name] == 1}
        return (counts.keys() - fixed) | globals_in(*self.module.declarations)

    def execute(self, statement: ast.Node) -> None:
        if not isinstance(statement, ast.Named):
            exec(self.translation(statement).code, self.globals)
        elif statement.name.text in self._variables:
            self.globals[python_name(statement.name.text)] = self.evaluated(statement)
        else:
            self.evaluated(statement)

    def lose(self, names: frozenset[str], error: Exception) -> None:
        """From now on, reading one of these names raises the error."""
        for name in names:
            self._lost[name] = error
            self.globals.pop(python_name(name), None)

    def current(self, node: ast.Named) -> Any:
        """The value that the declaration's name has now."""
        name = node.name.text
        if name in self._variables and python_name(name) in self.globals:
            return self.globals[python_name(name)]
        if name in self._lost:
            raise self._lost[name]
        if name not in self._variables:
            return self.evaluated(node)
        if hasattr(builtins, name):
            return self._python_meaning(name)
        raise NameError(f"name '{name}' is not defined")

    def classes(self) -> dict[str, Any]:
        """Those that this run has made at the top of the file, by their full names."""
        made = (each for each in self._made.values() if isinstance(each, type))
        return {f"{self.module.id}.{each.__name__}": each for each in made}

    def imported(self, name: str) -> Qualifier:
        if name not in self.module.imports:
            return Qualifier(lambda member: self._from_python(name, member))
        other = self._others(self.module.imports[name])
        return Qualifier(lambda member: other.meaning(member, is_called=True), other.globals)

    def import_all(self, module: str) -> None:
        """The module's own names are left as they are."""
        if module in self.module.imports:
            other = self._others(self.module.imports[module])
            bound = (name for name in other._variables if python_name(name) in other.globals)
            names = [name for name in bound if not name.startswith("_")]
        else:
            qualified = (name.rpartition(".") for name in self._python_names)
            names = [name for qualifier, _, name in qualified if qualifier == module]
        for name in names:
            if not self._find(name) or name in self._variables:
                self.globals[name] = self.imported(module).member(name)
                self._bound.append(name)

    # Which declaration a name stands for

    def _own(self) -> Iterator[tuple[Kind, list[str], _Declared]]:
        named = {n.name.text for n in self.module.declarations if isinstance(n, ast.Named)}
        for name in self._variables - named:
            span = self.module.declarations[0].span
            yield "value", [name], _Declared(self, ast.Named(span, ast.Name(span, name)))
        for node in self.module.declarations:
            if isinstance(node, ast.Task | ast.Constant | ast.Class | ast.Alias | ast.Enum):
                kind: Kind = "type" if isinstance(node, ast.Alias | ast.Enum) else "value"
                kind = "function" if isinstance(node, ast.Task) else kind
                yield kind, [node.name.text], _Declared(self, node)
            if isinstance(node, ast.Enum):
                for member in node.members:
                    names = [member.name.text, f"{node.name.text}.{member.name.text}"]
                    yield "value", names, _Declared(self, node, member)

    @cached_property
    def _declared(self) -> dict[tuple[Kind, str], _Declared]:
        """Later entries win: a user's modules over the library's, and its own over both."""
        # A `.py` file sees only what its imports bind.
        visible = () if self.module.is_python else self.module.imports.values()
        imported = sorted(visible, key=lambda each: not each.is_library)
        return {
            (kind, spelling): declared
            for owner in (*map(self._others, imported), self)
            for kind, names, declared in owner._own()
            if owner is self or not names[0].startswith("_")
            for name in names
            for spelling in (name, f"{owner.module.name}.{name}")
        }

    @cached_property
    def _python_names(self) -> dict[str, Any]:
        make = partial(named_tuple, marked(self.module.id))
        own = {"namedtuple": make, "collections.namedtuple": make, "__name__": self.module.name}
        return self._objects.names | own

    def _from_python(self, module: str, name: str) -> Any:
        full = f"{module}.{name}"
        names = self._python_names
        return names[full] if full in names else self._objects.imported(module, name)

    def _find(self, name: str, is_called: bool = False) -> _Declared | None:
        kinds: list[Kind] = ["function", "value"] if is_called else ["value", "type", "function"]
        return next(filter(None, (self._declared.get((kind, name)) for kind in kinds)), None)

    def _is_special(self, name: str, is_called: bool) -> bool:
        found = self._find(name, is_called)
        if self.module.is_python or name.partition(".")[0] in self._variables:
            return False
        if "." in name:
            return bool(found) or name in self._python_names
        return is_called and found is not self._find(name) and found is not None

    # What a name means

    def meaning(self, name: str, is_called: bool = False) -> Any:
        if declared := self._find(name, is_called):
            return declared.owner._value(declared)
        return self._python_meaning(name)

    def _python_meaning(self, name: str) -> Any:
        if name in self._python_names:
            return self._python_names[name]
        if name in CORE_TYPES:
            return CORE_TYPES[name]
        known = (*self._python_names, *(spelling for _, spelling in self._declared))
        if any(each.startswith(f"{name}.") for each in known):
            self._python_names[name] = Qualifier(lambda member: self.meaning(f"{name}.{member}"))
            return self._python_names[name]
        raise Undecided(f"the interpreter has no `{name}`")

    def qualified(self, first: Any, name: str, is_called: bool) -> Any:
        """`first` is what CPython found for the first part of the name, which may be a local."""
        head, *attributes = name.split(".")
        if head in self.globals and first is self.globals[head]:
            return self.meaning(name, is_called)
        return reduce(self._objects.attribute, attributes, first)

    def _member(self, name: str) -> Member | None:
        declared = self._declared.get(("value", name))
        return declared.symbol if declared and declared.member else None

    def _value(self, declared: _Declared) -> Any:
        if declared.member:
            make = partial(self._record, declared.symbol, declared.member.arguments)
            return make if declared.member.arguments else make()
        is_type = isinstance(declared.node, ast.Alias | ast.Enum)
        return self._type(declared) if is_type else self.current(declared.node)

    def _record(self, member: Member, types: tuple[ast.Node, ...], *given: Any) -> Any:
        self._run.has_core_types = True
        fields = tuple(map(Converter(self._run).convert, given, map(self.type_of, types)))
        if member in NUMBER_MAKERS:
            return self._run.made(NUMBER_MAKERS[member](*fields))
        size = 1 + sum(map(self._run.weight, fields))
        self._run.hold(size)
        return Record(member, snapshot(fields), size)

    def translation(self, node: ast.Node) -> Translation:
        if node not in self._translations:
            self._translations[node] = translate(self.translator(node, self._is_special))
            self.globals.update(self._translations[node].constants)
        return self._translations[node]

    def evaluated(self, node: ast.Node) -> Any:
        """The function, or the value, that a declaration of this module makes."""
        if node not in self._made:
            bound: dict[str, Any] = {}
            exec(self.translation(node).code, self.globals, bound)
            self._made[node] = bound[RESULT]
        return self._made[node]

    # Types

    def type_of(self, annotation: ast.Node, variables: frozenset[str] = frozenset()) -> Type:
        def declared(name: str) -> Type | None:
            found = self._declared.get(("type", name)) or self._declared.get(("value", name))
            return found.owner._type(found) if found and name not in variables else None

        if annotation not in self._types:
            self._types[annotation] = read_type(annotation, declared)
        return self._types[annotation]

    def _type(self, declared: _Declared) -> Type:
        node = declared.node
        if isinstance(node, ast.Alias):
            return self.type_of(node.type)
        if isinstance(node, ast.Constant) and isinstance(node.value, ast.Subscript | ast.Union):
            return self.type_of(node.value)
        if not isinstance(node, ast.Enum) or declared.member:
            # A constant in a type is a symbol. Else this is a class, or what `TypeVar` made.
            value = self._value(declared) if declared.member or type(node) is ast.Constant else ANY
            return Symbols.union([value]) if isinstance(value, int | str | Record) else ANY
        symbols = [_Declared(self, node, each).symbol for each in node.members]
        if node.type_parameters or any(each.arguments for each in node.members):
            return {INT_ENUM.enum: INT, RATIO_ENUM.enum: FLOAT}.get(symbols[0].enum, ANY)
        return Symbols.union(map(Record, symbols))
