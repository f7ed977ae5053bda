"""Lowers a checked program, task by task."""

from collections.abc import Callable
from dataclasses import replace

from lspdsl.core.actions import COMPLEX, Action
from lspdsl.errors import Diagnostic, SpecError
from lspdsl.ir.procedures import LoweredModule, LoweredTask
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.program import Program
from lspdsl.language.modules import Module
from lspdsl.lowering.flatten_statements import flatten
from lspdsl.lowering.simple import ALWAYS_COMPLEX, verdicts_of
from lspdsl.lowering.split import Helpers, Style, split
from lspdsl.lowering.stored import stored_lowering


def lower(program: Program, style_of: Callable[[Module], Style]) -> list[LoweredModule]:
    lowered: dict[str, LoweredModule] = {}
    faults: list[Diagnostic] = []
    # Arithmetic on digits brings more of the library into the program on the way.
    counts: dict[Module, int] = {}
    while modules := [m for m in program.modules.values() if counts.get(m) != len(m.tasks)]:
        for module in modules:
            counts[module] = len(module.tasks)
            lower_module = _lower_library_module if module.is_library else _lower_module
            lowered[module.id] = lower_module(module, program, style_of(module), faults)
    if faults:
        raise SpecError(faults)
    return [lowered[module_id] for module_id in program.modules]


def _lower_library_module(
    module: Module, program: Program, style: Style, faults: list[Diagnostic]
) -> LoweredModule:
    stored = stored_lowering(module, style, program.library_version)
    if lowered := stored.load():
        return lowered
    lowered = _lower_module(module, program, style, faults)
    # Loading it would neither report a fault nor bring the arithmetic into the program.
    if faults or any(task.computes_on_digits for task in lowered.tasks):
        return lowered
    return stored.save(replace(lowered, key=stored.name))


def _lower_module(
    module: Module, program: Program, style: Style, faults: list[Diagnostic]
) -> LoweredModule:
    helpers, tasks = Helpers(), []
    for task in list(module.tasks):
        try:
            tasks.append(_lower_task(task, program, style, helpers))
        except SpecError as error:
            faults += error.diagnostics
        except OverflowError as error:
            faults.append(Diagnostic(str(error), task.span, "compute on `Nat` or `Int`"))
    return LoweredModule(module.id, (*tasks, *helpers.tasks), tuple(module.enums))


def _lower_task(task: tast.Task, program: Program, style: Style, helpers: Helpers) -> LoweredTask:
    verdicts = verdicts_of(task)
    if Action(COMPLEX) not in verdicts.values():
        return LoweredTask(task.signature, task.span, verdicts, None)
    flat = flatten(task, program.library_task, has_simple=verdicts is not ALWAYS_COMPLEX)
    procedure = split(flat.entry, task.signature, style, helpers)
    return LoweredTask(
        task.signature, task.span, verdicts, procedure, computes_on_digits=flat.computes_on_digits
    )
