"""Which declaration a name stands for."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Literal, TypeVar

from lspdsl.core.files import spec_files
from lspdsl.core.memo import memoised
from lspdsl.errors import Diagnostic, SpecError, did_you_mean
from lspdsl.language.modules import Module, library_files
from lspdsl.language.syntax import ast

Kind = Literal["task", "constant", "type", "member", "property", "class", "variable"]

_Node = TypeVar("_Node", bound=ast.Node)
_DECLARATIONS = ast.Named, ast.Example, ast.Inputs
_KINDS: dict[type, Kind] = {
    ast.Task: "task",
    ast.Def: "task",
    ast.InputsTask: "task",
    ast.Constant: "constant",
    ast.Alias: "type",
    ast.Enum: "type",
    ast.Property: "property",
    ast.Class: "class",
}


@dataclass(frozen=True)
class Declared:
    kind: Kind
    module: Module
    node: ast.Named
    # For a member of an enum, `node` is the enum.
    member: ast.Call | None = None

    @property
    def name(self) -> ast.Name:
        return (self.member or self.node).name

    @property
    def full_name(self) -> str:
        enum = f"{self.node.name.text}." if self.member else ""
        return f"{self.module.name}.{enum}{self.name.text}"


class Foreign(ast.Name):
    """A name in a module's top-level statement, which may run as part of another module's task."""

    module: Module


@memoised
def declared_in(module: Module) -> tuple[Declared, ...]:
    """A name that a statement binds is a variable, even if it is declared too."""
    statements = (each for each in module.declarations if not isinstance(each, _DECLARATIONS))
    nodes = ast.walk(*statements, skip=(ast.Named, ast.Lambda))
    bound = [name for node in nodes for name in ast.bound_by(node)]
    if not module.is_library:
        bound += (n for each in _statements_in(module, ast.Global) for n in each.names)
    variables = {name.text: name for name in reversed(bound)}
    found = [Declared("variable", module, ast.Named(n.span, n)) for n in variables.values()]
    for node in module.declarations:
        if isinstance(node, ast.Named) and node.name.text not in variables:
            found.append(
                Declared("class" if is_class(module, node) else _KINDS[type(node)], module, node)
            )
        if isinstance(node, ast.Enum):
            found += (Declared("member", module, node, member) for member in node.members)
    # In Python the last definition of a name stands.
    return tuple({each.name.text: each for each in found}.values() if module.is_python else found)


def is_class(module: Module, node: ast.Node) -> bool:
    match node:
        case ast.Constant(value=ast.Call(name=ast.Name(text=maker))):
            return imported_names(module).get(maker, maker) == "collections.namedtuple"
    return isinstance(node, ast.Class)


def _statements_in(module: Module, kind: type[_Node]) -> Iterator[_Node]:
    return (each for each in ast.walk(*module.declarations) if isinstance(each, kind))


@memoised
def imported_names(module: Module) -> dict[str, str]:
    """What each name that an import binds stands for, such as `math.sqrt`."""
    names: dict[str, str] = {}
    for node in _statements_in(module, ast.Node) if not module.is_library else ():
        if isinstance(node, ast.Import):
            names |= {a.text: n.text for n, a in zip(node.modules, node.aliases, strict=True)}
        elif isinstance(node, ast.FromImport):
            pairs = zip(node.names, node.aliases, strict=True)
            names |= {alias.text: f"{node.module.text}.{name.text}" for name, alias in pairs}
            names |= {} if node.names else _all_of(node.module.text)
    return names


def _all_of(module: str) -> dict[str, str]:
    """What `from module import *` binds."""
    found: list[str] = []
    if module in ("dataclasses", "math", "operator"):
        found = getattr(imported := import_module(module), "__all__", dir(imported))
    return {f"{module}.*": ""} | {name: f"{module}.{name}" for name in found if name[0] != "_"}


def unaliased(module: Module, text: str) -> str:
    """`hq.heappush` as `heapq.heappush`, and a name from `from m import name` as `m.name`."""
    head, dot, rest = text.partition(".")
    return text if head in _by_name(module) else imported_names(module).get(head, head) + dot + rest


@memoised
def _by_name(module: Module) -> dict[str, list[Declared]]:
    index: dict[str, list[Declared]] = {}
    for declared in declared_in(module):
        index.setdefault(declared.name.text, []).append(declared)
    return index


def naming_faults(module: Module) -> Iterator[Diagnostic]:
    first_of: dict[object, Declared] = {}
    for declared in declared_in(module):
        name = declared.name
        namespace = "task" if declared.kind in ("constant", "class") else declared.kind
        first = first_of.setdefault(
            (namespace, declared.member and declared.node, name.text), declared
        )
        if "." in name.text:
            yield Diagnostic("a declared name has no dot", name.span, "leave the qualifier out")
        elif first is not declared:
            hint = f"the first is on line {first.name.span.line}"
            yield Diagnostic(f"`{name.text}` is declared twice", name.span, hint)
        elif declared.member and not name.text[0].isupper():
            hint = f"write `{name.text.strip('_').capitalize()}`"
            yield Diagnostic("a member of an enum starts with a capital", name.span, hint)


def find(module: Module, name: ast.Name, kinds: Collection[Kind]) -> Declared | None:
    """A module's own names win over imported ones, and a user's modules over the library's."""
    module = name.module if isinstance(name, Foreign) else module
    *qualifiers, word = unaliased(module, name.text).split(".")
    imported = [each for each in module.imports.values() if word in _by_name(each)]
    if module.is_python and not qualifiers:
        imported = [each for each in imported if f"{each.name}.*" in imported_names(module)]
    if not imported and word not in _by_name(module):
        return None
    tiers = (
        [module],
        [each for each in imported if not each.is_library],
        [each for each in imported if each.is_library],
    )
    for tier in tiers:
        found = [
            declared
            for owner in tier
            for declared in _by_name(owner).get(word, ())
            if declared.kind in kinds
            and (owner is module or module.is_python or not word.startswith("_"))
            and _is_qualified_by(declared, qualifiers)
        ]
        if len({declared.full_name for declared in found}) > 1:
            options = " or ".join(f"`{declared.full_name}`" for declared in found)
            raise SpecError.at(name.span, f"`{name.text}` is ambiguous", f"write {options}")
        if found:
            return found[0]
    return None


def _is_qualified_by(declared: Declared, qualifiers: list[str]) -> bool:
    *path, _ = declared.full_name.split(".")
    return qualifiers in ([], path, path[:1], path[1:])


def unknown_name(
    module: Module, name: ast.Name, what: str, kinds: Collection[Kind], others: Collection[str]
) -> SpecError:
    """The error for a name that was not found. `others` are the built-in and local names."""
    _, _, word = name.text.rpartition(".")
    visible = [d for owner in (module, *module.imports.values()) for d in declared_in(owner)]
    namesakes = [declared for declared in visible if declared.name.text == word]
    if namesakes and namesakes[0].kind not in kinds:
        hint = f"`{word}` is a {namesakes[0].kind}"
        hint += f": call it, as in `{word}(...)`" * (namesakes[0].kind == "task")
    elif namesakes and word.startswith("_") and namesakes[0].module is not module:
        hint = f"names that start with `_` are private to `{namesakes[0].module.name}`"
    elif namesakes:
        hint = f"did you mean `{namesakes[0].full_name}`?"
    else:
        known = [declared.name.text for declared in visible if declared.kind in kinds]
        hint = _import_hint(module, word)
        hint = hint or did_you_mean(word, [*others, *known]) or "check the spelling, or declare it"
    return SpecError.at(name.span, f"there is no {what} `{name.text}`", hint)


def _import_hint(module: Module, word: str) -> str:
    declares = re.compile(rf"^(?:(?:task|type|const) |enum (?:.*[=|] *)?){word}\b", re.MULTILINE)
    paths = [*spec_files(module.path.parent), *library_files().values()]
    for path in paths:
        if path != module.path and path.is_file() and declares.search(path.read_text("latin-1")):
            return f"add `import {path.stem}`"
    return ""
