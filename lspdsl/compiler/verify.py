"""`verify`: holds a saved build against its specs, trusting nothing in its manifest."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import inf, isclose
from pathlib import Path
from shlex import quote

from lspdsl.artifact.encoding import Writer
from lspdsl.artifact.manifest import MANIFEST_FILE, Manifest
from lspdsl.artifact.storage import SavedBuild, changed_specs, open_build
from lspdsl.compiler.check import without_long_doctests
from lspdsl.compiler.progress import Progress
from lspdsl.compiler.project import Project, load_project
from lspdsl.compiler.testing import Tests
from lspdsl.compiler.units import Unit, lowering_faults, units_of, validations
from lspdsl.compiler.version import compiler_fingerprint
from lspdsl.core.actions import network_name
from lspdsl.core.files import display_name, located
from lspdsl.core.task_id import TaskId
from lspdsl.core.types import Signature, Type
from lspdsl.errors import BuildError, SpecError
from lspdsl.ir.validator import validate
from lspdsl.language.modules import Module
from lspdsl.language.syntax import ast
from lspdsl.machine.vm import ADVANCE
from lspdsl.networks.module import ModuleNetworks
from lspdsl.verification.differential import Comparer
from lspdsl.verification.oracle import Oracle
from lspdsl.verification.proof import Proof, totals_by_task
from lspdsl.verification.results import TaskResult, Verification
from lspdsl.verification.subjects import Suite
from lspdsl.verification.termination.analysis import Termination
from lspdsl.verification.workers import started

_MARGIN_ROUNDING = 0.01

_Totals = dict[str, tuple[int, float]]


def verify(
    build: Path | SavedBuild,
    specs: Path | None = None,
    tries: int | None = None,
    progress: Progress = lambda *_: None,
    tests_library: bool = False,
) -> Verification:
    """Proves every network, and tests the user's own modules. Faults are in the result."""
    if specs and not specs.exists():
        raise BuildError(f"there is no file or folder {display_name(specs)}")
    if specs and isinstance(build, Path) and not (build / MANIFEST_FILE).exists():
        raise BuildError(f"there is no build in {display_name(build)}: {_advice(specs, build)}")
    saved = open_build(build) if isinstance(build, Path) else build
    specs = specs or saved.specs
    if not specs.exists():
        raise BuildError(f"the specs are not at {display_name(specs)}: say where with --specs")
    project = without_long_doctests(_project_for(saved, specs))
    if located(specs) != located(saved.specs) and any(_interface_faults(saved.manifest, project)):
        folder, built, given = map(display_name, (saved.folder, saved.specs, specs))
        advice = _advice(specs, saved.folder)
        raise BuildError(f"the build in {folder} is of {built}, not of {given}: {advice}")
    program = project.program
    suite = _suite_of([*program.modules.values()] if tests_library else program.own, project)
    find_obstacles = partial(_obstacles, project)
    found = Verification(skipped=program.skipped, edited=changed_specs(saved))
    validate(project.modules)
    lowering = validations(project, project.modules)
    for task in project.tasks:
        found.tasks[task.signature.id] = TaskResult(task.signature, lowering[task.signature.id])
    found.faults += map(str, lowering_faults(project, lowering))
    if not found.faults and not _prove_all(saved, project, found):
        return Verification([*saved.damage])
    # Networks with a fault are not run, but the spec is still held against its source.
    comparer = Comparer(Oracle(program.modules.values()), None if found.faults else saved)
    tests = Tests(suite, comparer, tries)
    ADVANCE.compile()
    with started([find_obstacles, *tests.jobs]) as wait:
        tests.report(found, wait, progress)
        for task_id, obstacle in wait(find_obstacles).items():
            found.tasks[TaskId(task_id)].obstacle = obstacle
    return found


def _suite_of(modules: Sequence[Module], project: Project) -> Suite:
    """Checking the library's blocks takes long, and only a property can borrow one."""
    nodes = (node for module in modules for node in module.declarations)
    uses_blocks = any(isinstance(node, ast.Inputs | ast.Property) for node in nodes)
    return Suite(modules, project.input_blocks if uses_blocks else {})


def _advice(specs: Path, folder: Path) -> str:
    command = f"lspdsl build {quote(display_name(specs))} --build {quote(display_name(folder))}"
    return f"run `{command.removesuffix(' --build build')}` first"


def _obstacles(project: Project) -> dict[str, str]:
    termination = Termination(project.program)
    return {str(task.signature.id): str(termination.obstacle(task) or "") for task in project.tasks}


def _prove_all(saved: SavedBuild, project: Project, found: Verification) -> bool:
    """False for a damaged build of another compiler, about which nothing else can be said."""
    found.faults += [*saved.damage, *_interface_faults(saved.manifest, project)]
    totals: _Totals = {}
    for unit in units_of(project):
        proofs = _prove(unit, saved, found)
        found.faults += [str(proof) for proof in proofs if not proof.holds]
        found.cases += sum(proof.cases for proof in proofs)
        totals |= totals_by_task(proofs) if unit.module else {}
    found.faults += () if found.faults else _record_faults(saved.manifest, totals)
    for task, result in found.tasks.items():
        result.cases, result.least_margin = totals.get(task, (0, inf))
    if not found.faults or not _is_by_another_compiler(saved):
        return True
    # Its networks were trained on another lowering, so only damage to its files shows a fault.
    if not saved.damage:
        raise BuildError(f"{_cannot_prove(saved)}: run `lspdsl build`, then verify that build")
    return False


def _is_by_another_compiler(saved: SavedBuild) -> bool:
    return saved.manifest.compiler != compiler_fingerprint()


def _cannot_prove(saved: SavedBuild) -> str:
    return (
        f"{display_name(saved.folder)} was made by another version of lspdsl or its library, "
        "and this one cannot prove it again"
    )


def _project_for(saved: SavedBuild, specs: Path) -> Project:
    try:
        return load_project(specs, overrides=saved.manifest.overrides)
    except SpecError as error:
        if not _is_by_another_compiler(saved):
            raise
        advice = "change the specs as below, and run `lspdsl build`"
        raise BuildError(f"{_cannot_prove(saved)}: {advice}\n\n{error}") from None


def _spelled_out(*items: Signature | Type) -> object:
    """Equal types have equal names; here the members and fields behind the names count too."""
    writer = Writer()
    written = [writer.signature(i) if isinstance(i, Signature) else writer.type(i) for i in items]
    return written, writer.types, writer.variants


def _interface_faults(manifest: Manifest, project: Project) -> Iterator[str]:
    saved, wanted = manifest.signatures, project.signatures
    differing = [
        task
        for task in {**saved, **wanted}
        if task not in saved
        or task not in wanted
        or _spelled_out(saved[task]) != _spelled_out(wanted[task])
    ]
    for name in dict.fromkeys(TaskId(task).name for task in differing):
        yield f"{name} is not in the build as the specs have it: run `lspdsl build`"
    if _spelled_out(*manifest.enums) != _spelled_out(*project.enums):
        yield "the build's enums are not those of the specs: run `lspdsl build`"
    for module in manifest.modules.keys() - {module.id for module in project.modules}:
        yield f"the build has networks for {module}, which the specs do not have"


def _prove(unit: Unit, saved: SavedBuild, found: Verification) -> list[Proof]:
    networks = saved.modules.get(unit.id) if unit.module else ModuleNetworks(saved.classifier, None)
    if not networks:
        found.faults.append(f"the build has no networks for {unit.name}: run `lspdsl build`")
        return []
    vocabularies = {kind: network.vocabulary for kind, network in networks.by_kind.items()}
    controller = networks.controller.kind if networks.controller else unit.settings.controller
    for kind, wanted in {"dnn": unit.dnn, controller: unit.controller}.items():
        if vocabularies.get(kind) != wanted or (
            wanted and list(vocabularies[kind].tasks) != list(wanted.tasks)
        ):
            name = network_name(kind)
            found.faults.append(f"{unit.name}: the {name}'s vocabulary is not the spec's")
    return unit.prove(networks)


def _record_faults(manifest: Manifest, totals: _Totals) -> Iterator[str]:
    for task, (cases, margin) in totals.items():
        record = manifest.records.get(task)
        claimed = record.least_margin if record and record.cases == cases else None
        if not (isinstance(claimed, float) and isclose(claimed, margin, abs_tol=_MARGIN_ROUNDING)):
            found = f"{cases:,} cases with a least margin of {margin:.3f}"
            yield f"{TaskId(task).name}: the proof has {found}, which the manifest does not record"
