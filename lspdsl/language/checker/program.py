"""Checks a whole program: the user's specs, their imports, and the library tasks in use."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TypeVar, cast

from lspdsl.core.files import display_name, folder_of, is_python, is_spec, source_files, spec_files
from lspdsl.core.stored import Stored
from lspdsl.core.types import NAT, Type, TypeVariable
from lspdsl.errors import Diagnostic, LspError, SpecError
from lspdsl.language import prelude
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.builtins import families
from lspdsl.language.checker.containers import plain
from lspdsl.language.checker.declarations import Assertion, Declarations, reporting
from lspdsl.language.checker.instances import Comparable
from lspdsl.language.checker.linking import Linker
from lspdsl.language.checker.snapshots import changed_while_read
from lspdsl.language.checker.solver import TaskUnit, Unit, faults_from
from lspdsl.language.checker.subtyping import general
from lspdsl.language.desugar.nodes import PYTHON_TYPES, Findings, Function
from lspdsl.language.modules import Loader, Module
from lspdsl.language.names import Declared, declared_in, naming_faults
from lspdsl.language.skipped import NoTask
from lspdsl.language.syntax import ast

_Result = TypeVar("_Result")
# None of these mixes an `int` with a `float`, so their check does not depend on the program.
_MOSTLY_NEEDED = "array", "builtins", "columns", "compare", "digits", "int", "lists", "trie"


def check_program(specs: Path, unsaved: Mapping[Path, str] | None = None) -> "Program":
    """Check a file, or a folder's own specs. `unsaved` has texts to use in place of files."""
    if not specs.exists() and specs not in (unsaved or {}):
        raise LspError(f"there is no file or folder {display_name(specs)}")
    paths = spec_files(specs) if specs.is_dir() else [specs]
    if not paths:
        hint = ": name a .py file itself" if source_files(specs) else ""
        raise LspError(f"there is no .lsp file in {display_name(specs)}{hint}")
    if not (is_spec(paths[0]) or is_python(paths[0])):
        raise LspError(f"{display_name(specs)} is not a spec: its name does not end in .lsp or .py")

    def attempt(findings: Findings) -> Program:
        loader = Loader(folder_of(specs), dict(unsaved or {}))
        named = list(filter(None, map(loader.user_module, paths)))
        if not loader.is_whole:
            # Names and types would mislead now, but the forms that are refused are still known.
            raise SpecError(
                [*loader.faults, *Declarations(loader, findings).desugarer.desugar_own(named)]
            )
        checker = _checked_library(loader, any(map(_is_in_python, named)))
        checker.continue_with(loader, findings)
        named = list(filter(None, map(loader.user_module, paths)))
        checker.check(named)
        return checker.program(named)

    return settled(attempt)


def settled(attempt: Callable[[Findings], _Result]) -> _Result:
    """Checks a program again for as long as that shows more of how it has to be desugared."""
    findings = Findings()
    while True:
        known = len(findings)
        try:
            return attempt(findings)
        except SpecError:
            if len(findings) == known:
                raise


def _is_in_python(module: Module) -> bool:
    """Whether it is likely to need much of the library behind Python's forms."""
    names = (each.text for each in ast.walk(*module.declarations) if isinstance(each, ast.Name))
    return module.is_python or not PYTHON_TYPES.isdisjoint(names)


def _checked_library(loader: Loader, is_for_python: bool) -> "Checker":
    """The library modules that the user's import, checked before those and without them.

    So the result is the same whatever the user writes, and is kept, like a precompiled header.
    """
    names = loader.library_modules
    likely = _MOSTLY_NEEDED if is_for_python and not names else ()
    stored = Stored[Checker]("checked", loader.library_version, *names, "", *likely)
    if checker := stored.load():
        return checker

    def attempt(findings: Findings) -> Checker:
        library = loader.for_library()
        checker = Checker(library, findings)
        checker.check(filter(None, map(library.library_module, names)))
        checker.check_ahead(filter(None, map(library.library_module, likely)))
        return checker

    checker = settled(attempt)
    # A fault may be this process's own: it may have run out of stack.
    return checker if checker.faults else stored.save(checker)


@dataclass(frozen=True, eq=False)
class Program:
    modules: Mapping[str, Module]
    # The modules that the user named or wrote, as against those that came with lspdsl.
    own: Sequence[Module]
    # The tasks and examples of Python files that cannot be built, each with its first fault.
    skipped: Sequence[tuple[str, Diagnostic]]
    _checker: "Checker" = field(repr=False)

    @property
    def fingerprints(self) -> dict[str, str]:
        return self._checker.declarations.loader.fingerprints

    @property
    def library_version(self) -> str:
        return self._checker.declarations.loader.library_version

    def task(self, declared: Declared) -> tast.Task | None:
        """None for a `def`, or a task that takes a function."""
        declarations = self._checker.declarations
        function = declarations.desugarer.function(declared.module, declared.node)
        return None if function.is_template else declarations.callee(function, is_outside=True)

    def constant(self, declared: Declared) -> tast.Expression | None:
        """None if it takes a run to work out."""
        declarations = self._checker.declarations
        is_literal = declared.kind == "constant" and not declarations.desugarer.is_variable(
            declared
        )
        return declarations.constant(declared) if is_literal else None

    def operator(self, type_: Type, name: str) -> tast.Task | None:
        """The library task behind an operator or a built-in, if it is a plain task."""
        options, declarations = prelude.entries()[name].tasks, self._checker.declarations
        qualified = next((options[each] for each in families(type_) if each in options), None)
        function = declarations.library_function(qualified) if qualified else None
        return declarations.callee(function) if function and not function.is_template else None

    def instance(self, task: tast.Task, bound: Mapping[TypeVariable, Type]) -> tast.Task:
        """A comparable task for these types. It is no part of the program."""
        declarations = self._checker.declarations
        unit = declarations.instances.of_task(declarations.units[task], bound)
        return self._checker.linked(unit, is_built=False)

    def including(self, tasks: Iterable[tast.Task]) -> "Program":
        """The program with these tasks of the library too."""
        for task in tasks:
            self._checker.linked(self._checker.declarations.units[task])
        return self._checker.program(self.own)


class Checker:
    def __init__(self, loader: Loader, findings: Findings) -> None:
        self.declarations = Declarations(loader, findings)
        self.faults: list[Diagnostic] = []
        self._linker = Linker(self.declarations.units, self.declarations.heap)
        # A module that a spec imports is built whole, as `run` can call any task of it.
        self._whole: dict[Module, list[tast.Example | tast.Property]] = {}
        self._skipped: list[tuple[str, Diagnostic]] = []

    def continue_with(self, loader: Loader, findings: Findings) -> None:
        declarations = self.declarations
        loader.adopt(declarations.loader)
        declarations.loader = loader
        declarations.findings = declarations.desugarer.findings = findings

    def check(self, modules: Iterable[Module]) -> None:
        """With all that they import. What is wrong goes to `faults`."""
        findings, desugarer = self.declarations.findings, self.declarations.desugarer
        known, new = len(findings), list(self._include(modules))

        def solve(roots: Sequence[Unit]) -> list[Unit]:
            solver, units = self.declarations.solver, list[Unit]()
            # An example calls a function by its task, if that can be built.
            for part in [each for each in roots if isinstance(each, TaskUnit)], roots:
                units = [] if len(findings) > known else solver.solve(part)
            findings.live.update(changed_while_read(units))
            if len(findings) > known:
                raise SpecError([])
            return units

        self.faults += desugarer.desugar_own(each for each in new if not each.is_library)
        roots = [root for module in new for root in self.roots_of(module)]
        if sharing := [each for each in roots if each.function and each.function.is_sharing]:
            # See `cells`: this first solution only shows which containers are changed.
            self._forget_cells(sharing, solve(sharing))
        roots += self._instances_for_calls(roots, solve(roots))
        solve(roots)
        if any(faults_from(roots)):
            roots = [each for each in roots if not self._is_skipped(each)]
        self.faults += [*self.declarations.loader.faults, *faults_from(roots)]
        if self._skipped and not any(not each.module.is_library for each in roots):
            self.faults += (fault for _, fault in self._skipped)
        for root in () if self.faults else roots:
            self._link(root)

    def check_ahead(self, modules: Iterable[Module]) -> None:
        """Their tasks become part of a program only if it calls them."""
        desugarer, roots = self.declarations.desugarer, list[Unit]()
        for module in modules:
            for node in (each.node for each in declared_in(module) if each.kind == "task"):
                if not isinstance(node, ast.Def):
                    roots += self.declarations.versions(desugarer.function(module, node))
        self.declarations.solver.solve(roots)

    def _is_skipped(self, root: Unit) -> bool:
        """In a Python file, a fault stops only what leads to it."""
        if fault := root.module.is_python and next(faults_from([root]), None):
            is_task = isinstance(root, TaskUnit) and root.function
            name = (
                root.function.name
                if root.function and is_task
                else f"the example on line {root.span.line}"
            )
            self._skipped += [] if name in dict(self._skipped) else [(name, fault)]
        return bool(fault)

    def program(self, named: Sequence[Module]) -> Program:
        """Raises `SpecError` with every fault."""
        if self.faults:
            raise SpecError(self.faults)
        tasks = self._linker.tasks_by_module()
        modules = {
            module.id: self._filled_in(module, tasks.get(module, []))
            for module in sorted({*self._whole, *tasks}, key=lambda each: each.id)
        }
        for module in modules.values():
            module.imports = {n: modules.get(each.id, each) for n, each in module.imports.items()}
        ids = {each.id for each in named}
        own = [each for each in modules.values() if each.id in ids or not each.is_library]
        return Program(modules, own, self._skipped, self)

    def linked(self, unit: TaskUnit, is_built: bool = True) -> tast.Task:
        self.declarations.solver.solve([unit])
        if faults := list(faults_from([unit])):
            raise SpecError(faults)
        return self._linker.task(unit, unit.module, is_built)

    def roots_of(self, module: Module) -> list[Unit]:
        declarations, roots = self.declarations, list[Unit]()
        self.faults += naming_faults(module)
        for declared in declared_in(module):
            node = declared.node
            with reporting(declared.name.span, faults := list[Diagnostic]()):
                if declared.kind == "task":
                    roots += self._versions(declarations.desugarer.function(module, node))
                elif module.is_python:
                    continue
                elif declared.kind == "type":
                    declarations.types.declared(declared)
                elif declared.kind == "constant" and not declarations.desugarer.is_variable(
                    declared
                ):
                    declarations.constant(declared)
            if module.is_python:
                self._skipped += [(declared.name.text, NoTask(**vars(n))) for n in faults[:1]]
            else:
                self.faults += faults
        for each in module.declarations:
            if isinstance(each, ast.Example | ast.Property):
                source = each.subject if isinstance(each, ast.Example) else each
                function = declarations.desugarer.function(module, source)
                roots.append(Assertion(module, function, each.span, each))
        return roots

    def _include(self, modules: Iterable[Module]) -> Iterator[Module]:
        for module in modules:
            if module not in self._whole:
                self._whole[module] = []
                yield module
                yield from self._include(module.imports.values())

    def _versions(self, function: Function) -> Iterable[Unit]:
        if not function.is_template or function.entry_point:
            return self.declarations.versions(function.entry_point or function)
        is_for_others = any(function.module in each.imports.values() for each in self._whole)
        is_def = isinstance(function.source, ast.Def) and not (
            function.module.is_library or function.module.is_python
        )
        if is_def and not (is_for_others or self._is_named(function)):
            hint = "write `task Name(...) -> R:`; a `def` is built only for the tasks that call it"
            span = function.source.span
            raise SpecError.at(replace(span, end=span.start + 3), "a task starts with `task`", hint)
        return ()

    def _is_named(self, function: Function) -> bool:
        others = (d for m in self._whole for d in m.declarations if d is not function.source)
        return any(function.name in _names_in(each) for each in others)

    def _forget_cells(self, roots: Iterable[Unit], units: Iterable[Unit]) -> None:
        for unit in *roots, *(each for each in units if each.raises and each.is_caught):
            unit.is_stale, unit.carried = True, {}
        self.declarations.heap.keep_the_changed()
        self.declarations.instances.forget_cells()

    def _instances_for_calls(self, roots: list[Unit], units: list[Unit]) -> Iterator[Unit]:
        """So that `run` can call a comparable task on more than the literals in its examples."""
        uses = [each for each in units if isinstance(each, Comparable)]
        for root in [each for each in roots if isinstance(each, TaskUnit)]:
            signature = root.task.signature
            variables = [each for each in signature.variables if each.comparable]
            if variables and signature.is_public and not root.module.is_library:
                own = (each.bound for each in uses if each.span == root.span and each.bound)
                for use in [*own] or [dict.fromkeys(variables, cast(Type, NAT))]:
                    bound = {variable: general(plain(type_)) for variable, type_ in use.items()}
                    yield self.declarations.instances.of_task(root, bound)

    def _link(self, root: Unit) -> None:
        if isinstance(root, Assertion) and root.checked:
            self._whole[root.module].append(self._linker.assertion(root, root.checked))
        elif isinstance(root, TaskUnit) and not any(
            variable.comparable for variable in root.task.signature.variables
        ):
            self._linker.task(root, root.module)

    def _filled_in(self, module: Module, tasks: list[tast.Task]) -> Module:
        checked = self._whole.get(module, [])
        reader = self.declarations.types
        enums = (
            each
            for each in declared_in(module)
            if (each.kind == "type" and isinstance(each.node, ast.Enum))
            or (each.kind == "class" and reader.is_known(each))
        )
        types = map(reader.declared, enums)
        return replace(
            module,
            tasks=tasks,
            enums=[] if module.is_runtime else list(types),
            examples=[each for each in checked if isinstance(each, tast.Example)],
            properties=[each for each in checked if isinstance(each, tast.Property)],
        )


@lru_cache(maxsize=4096)
def _names_in(declaration: ast.Node) -> frozenset[str]:
    names = (node.text for node in ast.walk(declaration) if isinstance(node, ast.Name))
    return frozenset(part for name in names for part in name.split("."))
