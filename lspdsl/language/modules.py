"""Loads a module and all that it imports."""

import sys
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from lspdsl.core import installation
from lspdsl.core.files import (
    ABSENT,
    display_name,
    fingerprint,
    is_python,
    module_in,
    read_text,
    spec_files,
)
from lspdsl.core.stored import Stored
from lspdsl.core.types import INT, LIBRARY_PREFIX, RATIO, Type, module_name
from lspdsl.errors import Diagnostic, LspError, SpecError, did_you_mean
from lspdsl.language import typed_ast as tast
from lspdsl.language.doctests import examples_of
from lspdsl.language.python_imports import (
    PYTHON_MODULES,
    file_beside,
    python_import_faults,
    with_imports_resolved,
)
from lspdsl.language.syntax import ast
from lspdsl.language.syntax.parser import Parsed, parse_statements, parse_with_recovery
from lspdsl.language.syntax.top_level import at_the_top

MAX_IMPORT_DEPTH = 100

LIBRARY = installation.LIBRARY
PRELUDE = (LIBRARY / "prelude.yaml").read_text("utf-8")


@dataclass(eq=False)
class Module:
    id: str
    path: Path
    declarations: tuple[ast.Node, ...] = field(repr=False)
    imports: dict[str, "Module"] = field(repr=False)
    # A checked program has the rest. Of a module that nothing imports, only the tasks in use.
    tasks: list[tast.Task] = field(default_factory=list, repr=False)
    enums: list[Type] = field(default_factory=list, repr=False)
    examples: list[tast.Example] = field(default_factory=list, repr=False)
    properties: list[tast.Property] = field(default_factory=list, repr=False)
    memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def name(self) -> str:
        return module_name(self.id)

    @property
    def is_library(self) -> bool:
        return self.id.startswith(LIBRARY_PREFIX)

    @property
    def is_python(self) -> bool:
        """Whether it is a `.py` file. Its faults are `ast.Invalid` nodes, and not the loader's."""
        return is_python(self.path)

    def is_task(self, node: ast.Node) -> bool:
        """Whether a declaration has a whole signature, and so can be called from outside."""
        if not isinstance(node, ast.Def):
            return type(node) is ast.Task
        is_annotated = all(each.type and not each.stars for each in node.parameters)
        return self.is_python and is_annotated and bool(node.results)

    @property
    def is_runtime(self) -> bool:
        """Whether it is of the part of the library that only Python's forms lead to."""
        return self.is_library and self.name not in library_files()


@cache
def library_files() -> dict[str, Path]:
    """The modules that a spec can import."""
    return {path.stem: path for path in spec_files(LIBRARY)}


@cache
def _all_library_files() -> dict[str, Path]:
    return library_files() | {path.stem: path for path in spec_files(LIBRARY / "python")}


@lru_cache(maxsize=128)
def _parse_stored(name: str, text: str) -> Parsed:
    stored = Stored[Parsed]("syntax", name, text)
    return stored.load() or stored.save(parse_with_recovery(name, text))


@lru_cache(maxsize=128)
def _parse_python(name: str, text: str) -> ast.Block:
    """With its doctests as examples. Raises `SpecError` if a fault loses a whole declaration."""
    statements, faults, is_whole = parse_statements(name, text)
    if not is_whole:
        raise SpecError(faults)
    declarations = at_the_top(statements)
    return (*declarations, *examples_of(statements, declarations))


def _code(text: str) -> str:
    return "\n".join(line for line in text.splitlines() if line.strip() and line[0] != "#")


def _second_number_types(module: str, declarations: Iterable[ast.Node]) -> Iterator[Diagnostic]:
    """A changed copy of the module that declares them would hide `Int` from its importers."""
    for name in (node.name for node in declarations if isinstance(node, ast.Enum)):
        if f"{LIBRARY_PREFIX}{module}.{name.text}" in (INT.enum, RATIO.enum):
            title = f"this file differs from the library's `{module}`, which declares `{name.text}`"
            hint = "literals and operators use the library's: delete this copy, or rename the file"
            yield Diagnostic(title, name.span, hint)


def imported_by(node: ast.Node) -> tuple[ast.Name, ...]:
    if isinstance(node, ast.FromImport):
        return (node.module,)
    return node.modules if isinstance(node, ast.Import) else ()


class Loader:
    """Loads each file once. A module that cannot be loaded is None, and `faults` says why."""

    def __init__(self, folder: Path, unsaved: dict[Path, str]) -> None:
        self.faults: list[Diagnostic] = []
        # Whether no declaration was lost to a syntax error.
        self.is_whole = True
        # The fingerprint of each of the user's files that the program depends on, by its name.
        self.fingerprints: dict[str, str] = {}
        self._unsaved = unsaved
        # Read at once, so that a file which is saved meanwhile cannot belie `library_version`.
        self._library_texts = {
            path: unsaved[path] if path in unsaved else read_text(path)
            for path in _all_library_files().values()
        }
        self._user_files: dict[str, Path] = {}
        new = (path for path in unsaved if path.parent == folder and not is_python(path))
        for path in sorted({*spec_files(folder), *new}):
            if self._user_files.setdefault(module_in(path), path) != path:
                raise LspError(f"two files in {folder} would be module `{module_in(path)}`")
        self._files_read: dict[str, Path] = {}
        self._loaded: dict[tuple[Path, bool], Module | None] = {}
        self._under_way: list[tuple[Path, bool]] = []

    def user_module(self, path: Path) -> Module | None:
        return self._load(path, in_library=False)

    def library_module(self, name: str) -> Module | None:
        return self._load(_all_library_files()[name], in_library=True)

    @cached_property
    def library_version(self) -> str:
        """Of its texts and their places. Spans name a file from the working folder."""
        places = repr([(path, display_name(path)) for path in self._library_texts])
        return fingerprint("\0".join([PRELUDE, places, *self._library_texts.values()]))

    @property
    def library_modules(self) -> list[str]:
        """The names of those that have been loaded."""
        return sorted({each.name for each in self._loaded.values() if each and each.is_library})

    def for_library(self) -> "Loader":
        """A loader of the same library, which has loaded nothing yet."""
        other = Loader(LIBRARY, {})
        other._library_texts = self._library_texts
        return other

    def adopt(self, library: "Loader") -> None:
        """From now on the library's modules are the other loader's, wherever they are imported."""

        def adopted(module: Module) -> Module:
            return (module.is_library and library.library_module(module.name)) or module

        self._loaded = {key: module and adopted(module) for key, module in self._loaded.items()}
        self._loaded |= library._loaded
        for module in filter(None, self._loaded.values()):
            module.imports = {name: adopted(each) for name, each in module.imports.items()}

    def _load(self, path: Path, in_library: bool) -> Module | None:
        key = path, in_library
        if key not in self._loaded:
            self._under_way.append(key)
            try:
                self._loaded[key] = self._read(path, in_library)
            except SpecError as error:
                self.faults += error.diagnostics
                self._loaded[key] = None
            self._under_way.pop()
        return self._loaded[key]

    def _read(self, path: Path, in_library: bool) -> Module | None:
        name = module_in(path)
        texts = self._library_texts if in_library else self._unsaved
        text = texts[path] if path in texts else read_text(path)
        if not in_library:
            self.fingerprints[path.name] = fingerprint(text)
            if (other := self._files_read.setdefault(name, path)).suffix != path.suffix:
                raise LspError(f"{other.name} and {path.name} would both be module `{name}`")
        if is_python(path):
            return self._python_module(path, _parse_python(display_name(path), text))
        is_shipped = path not in self._unsaved and path.absolute().is_relative_to(LIBRARY)
        parse = _parse_stored if is_shipped else parse_with_recovery
        declarations, faults, is_whole = parse(display_name(path), text)
        self.faults += faults
        self.is_whole &= is_whole
        wanted = list(self._wanted(path, declarations, in_library))
        found = {each.text: self._import(each, in_library, python) for each, python in wanted}
        imports = {each: module for each, module in found.items() if module}
        if len(imports) < len(found):
            return None
        if in_library:
            return Module(LIBRARY_PREFIX + name, path, declarations, imports)
        # A faithful copy of a library module is that module, and is not trained a second time.
        original = _all_library_files().get(name)
        is_copy = original and _code(text) == _code(self._library_texts[original])
        if is_copy and all(module.is_library for module in imports.values()):
            return self.library_module(name)
        for fault in _second_number_types(name, declarations):
            raise SpecError([fault])
        return Module(name, path, declarations, imports)

    def _python_module(self, path: Path, declarations: ast.Block) -> Module:
        imports: dict[str, Module] = {}

        def load(name: ast.Name, beside: Path) -> None:
            self._check_depth(name, (beside, False))
            known = len(self.faults)
            module = self._load(beside, in_library=False)
            found, self.faults[known:] = self.faults[known:], []
            if not module:
                del self._loaded[beside, False]
                raise SpecError(found)
            imports[name.text] = module

        declarations = with_imports_resolved(declarations, path, load)
        return Module(module_in(path), path, declarations, imports)

    def _wanted(
        self, path: Path, declarations: ast.Block, in_library: bool
    ) -> Iterator[tuple[ast.Name, Path | None]]:
        """The modules to load, each with its file if that is a `.py` file.

        Those of Python's that have a meaning here need no import.
        """
        known = {*library_files(), *self._user_files}
        for node in declarations:
            for name in imported_by(node):
                package = name.text.partition(".")[0]
                is_ours = name.text in (known if isinstance(node, ast.Import) else self._user_files)
                if in_library or is_ours:
                    yield name, None
                elif package not in PYTHON_MODULES and (python := file_beside(path, name.text)):
                    yield name, python
                elif package in sys.stdlib_module_names and package not in known:
                    self.faults += python_import_faults(name)
                elif package not in PYTHON_MODULES:
                    yield name, None

    def _import(self, name: ast.Name, from_library: bool, python: Path | None) -> Module | None:
        own_files = {name.text: python} if python else {} if from_library else self._user_files
        library = _all_library_files() if from_library else library_files()
        path = own_files.get(name.text) or library.get(name.text)
        if not path:
            hint = did_you_mean(name.text, [*own_files, *library_files()])
            hint = hint or f"put `{name.text}.lsp` or `{name.text}.py` beside this file"
            self.faults.append(Diagnostic(f"there is no module `{name.text}`", name.span, hint))
            return None
        if not from_library and name.text not in own_files:
            self.fingerprints[path.name] = ABSENT
        key = path, name.text not in own_files
        try:
            self._check_depth(name, key)
        except SpecError as error:
            self.faults += error.diagnostics
            return None
        return self._load(*key)

    def _check_depth(self, name: ast.Name, key: tuple[Path, bool]) -> None:
        if len(self._under_way) == MAX_IMPORT_DEPTH:
            title = f"imports go more than {MAX_IMPORT_DEPTH} modules deep"
            raise SpecError.at(name.span, title, "merge some of the modules")
        if key in self._under_way:
            cycle = [each.stem for each, _ in self._under_way[self._under_way.index(key) :]]
            title = f"the imports form a cycle: {' > '.join([*cycle, name.text])}"
            hint = "move the shared tasks into one module"
            if len(cycle) == 1:
                hint = "a module cannot import itself: rename this file"
            raise SpecError.at(name.span, title, hint)
