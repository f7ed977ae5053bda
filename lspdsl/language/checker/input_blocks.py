"""Checks `inputs` blocks, each as a task from a size to the arguments of what it names.

They go into a program of their own, so that nothing which only they call is ever trained.
"""

from dataclasses import dataclass
from pathlib import Path

from lspdsl.core.files import folder_of
from lspdsl.core.types import NAT
from lspdsl.errors import Diagnostic, did_you_mean
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.cells import Heap
from lspdsl.language.checker.program import Program, settled
from lspdsl.language.desugar.nodes import Findings
from lspdsl.language.modules import Loader, Module
from lspdsl.language.syntax import ast


@dataclass(frozen=True)
class InputsBlock:
    task: tast.Task
    # The library task that makes each random choice: it gives a number below its argument.
    chooser: tast.Task


def check_input_blocks(program: Program, specs: Path) -> dict[tuple[str, str], InputsBlock]:
    """By the module, and the name of the task or property. Raises `SpecError`."""
    modules = [
        module
        for module in program.modules.values()
        if any(isinstance(node, ast.Inputs) for node in module.declarations)
    ]
    if not modules:
        return {}

    def attempt(heap: Heap, findings: Findings) -> _InputsProgram:
        loader = _InputsLoader(folder_of(specs), {})
        loaded = [
            loader.library_module(m.name) if m.is_library else loader.user_module(m.path)
            for m in modules
        ]
        inputs = _InputsProgram(loader)
        inputs.continue_with(loader, heap, findings)
        inputs.add(list(filter(None, loaded)))
        return inputs

    return settled(attempt).blocks


class _InputsLoader(Loader):
    def _read(self, path: Path, in_library: bool) -> Module | None:
        if module := super()._read(path, in_library):
            module.declarations = tuple(
                self._as_task(node, module) if isinstance(node, ast.Inputs) else node
                for node in module.declarations
            )
        return module

    def _as_task(self, block: ast.Inputs, module: Module) -> ast.Node:
        name = block.task
        named = {
            node.name.text: node
            for node in module.declarations
            if isinstance(node, ast.Task | ast.Property) and not isinstance(node, ast.Def)
        }
        if not (target := named.get(name.text)):
            title = f"this module has no task or property `{name.text}`"
            self.faults.append(Diagnostic(title, name.span, did_you_mean(name.text, named)))
            return block
        if [each.type and each.type.span.text for each in block.parameters] not in (
            ["Nat"],
            ["int"],
        ):
            title = "an `inputs` block takes one number, its size"
            self.faults.append(
                Diagnostic(title, name.span, f"write `inputs {name.text}(size: Nat):`")
            )
            return block
        # As where inputs are drawn from types: digits, or numbers if they are compared.
        variables = target.type_parameters if isinstance(target, ast.Task) else ()
        concrete = {each.name.text: "Nat" if each.bound else "Digit" for each in variables}

        def bound(node: ast.Node) -> ast.Node:
            if isinstance(node, ast.Name):
                return ast.Name(node.span, concrete.get(node.text, node.text))
            return ast.with_children(node, bound)

        results = tuple(bound(each.type) for each in target.parameters if each.type)
        own_name = ast.Name(name.span, f"inputs {name.text}")
        return ast.InputsTask(block.span, own_name, (), block.parameters, results, block.body)


class _InputsProgram(Program):
    can_draw = True

    def __init__(self, loader: Loader) -> None:
        super().__init__(loader)
        self.blocks: dict[tuple[str, str], InputsBlock] = {}

    def _check_module(self, module: Module) -> None:
        for node in module.declarations:
            if isinstance(node, ast.InputsTask):
                key = module.id, node.name.span.text
                if key in self.blocks:
                    title = f"`{key[1]}` has two `inputs` blocks"
                    self.faults.append(Diagnostic(title, node.name.span, "`choice` can mix them"))
                with self._reporting(node.name.span):
                    task = self._declared(self.desugarer.function(module, node))[0]
                    self._reach(task)
                    chooser = self.operator(NAT, "random below")
                    assert chooser
                    self.blocks[key] = InputsBlock(task, chooser)
