"""What is trained and saved as one file: a module's networks, or the classifier."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from lspdsl.artifact.folder import weight_file
from lspdsl.compiler.project import Project
from lspdsl.core.stored import Stored
from lspdsl.core.task_id import TaskId
from lspdsl.core.types import module_name
from lspdsl.ir.interpreter import tasks_by_id
from lspdsl.ir.procedures import LoweredModule
from lspdsl.ir.validator import LoweringError, validate
from lspdsl.machine.instructions import InstructionSet
from lspdsl.networks.labels import (
    TruthTable,
    classifier_tables,
    controller_vocabulary,
    dnn_tables,
    dnn_vocabulary,
    module_paths,
)
from lspdsl.networks.module import ModuleNetworks
from lspdsl.networks.vocabulary import ControllerVocabulary, DnnVocabulary
from lspdsl.training.dataset import ControllerDataset, Dataset, DnnDataset
from lspdsl.training.settings import ModuleSettings
from lspdsl.verification.obligations import Obligations
from lspdsl.verification.proof import Proof, prove
from lspdsl.verification.translation_validation import Validation, Verdict, validate_lowering

# No module can have this name.
CLASSIFIER = "(classifier)"


@dataclass(frozen=True, eq=False)
class Unit:
    id: str
    settings: ModuleSettings
    project: Project
    # None for the classifier.
    module: LoweredModule | None = None
    # The module's tasks whose lowering is only tested, each with the reason.
    tested: Mapping[TaskId, str] = field(default_factory=dict)

    @cached_property
    def tables(self) -> Sequence[TruthTable]:
        return dnn_tables(self.module) if self.module else classifier_tables(self.project.modules)

    @property
    def name(self) -> str:
        return module_name(self.id)

    @cached_property
    def dnn(self) -> DnnVocabulary:
        return dnn_vocabulary(self.tables)

    @cached_property
    def controller(self) -> ControllerVocabulary | None:
        kind = self.settings.controller
        return controller_vocabulary(self.module, kind) if self.module else None

    @cached_property
    def obligations(self) -> list[Obligations]:
        """The DNN's, and then for a module the controller's."""
        instructions = InstructionSet(self.project.signatures)
        if not self.module:
            return [Obligations.of_classifier(instructions, self.project.modules)]
        dnn = Obligations.of_dnn(instructions, self.module)
        return [
            dnn,
            Obligations.of_controller(InstructionSet(self.project.signatures), self.module),
        ]

    def datasets(self) -> list[Dataset]:
        datasets: list[Dataset] = [DnnDataset(self.tables, self.dnn, self.settings)]
        if self.module and self.controller:
            obligations = self.obligations[1]
            datasets.append(
                ControllerDataset(self.module, self.controller, obligations, self.settings)
            )
        return datasets

    def prove(self, networks: ModuleNetworks) -> list[Proof]:
        pairs = zip(self.obligations, (networks.dnn, networks.controller), strict=False)
        return [proof for pair in pairs for proof in prove(*pair)]

    @cached_property
    def file(self) -> str:
        """Named after all that training depends on, which no comment or callee's body is."""
        key = hashlib.sha256()
        for part in self._training_inputs():
            key.update(repr(part).encode())
        return weight_file(self.id.strip("()"), key.hexdigest())

    def _training_inputs(self) -> Iterator[object]:
        yield self.id, self.settings
        for each in self.tables:
            inputs = [symbols.spelled(symbols.size) for symbols in each.inputs]
            yield each.task.signature.id, inputs, each.labels, each.label_of_case.tolist()
        for task, path in module_paths(self.module) if self.module else ():
            yield task.signature.id, [(step.operation, step.operands) for step in path.steps]
            yield [(slot, symbols.spelled(symbols.size)) for slot, symbols in path.allowed.items()]
            yield [look.dependence for look in path.looks]


def validations(project: Project, modules: Iterable[LoweredModule]) -> dict[TaskId, Validation]:
    """Holds the lowered form of each task of these modules against its typed tree."""
    tasks = (task for module in modules for task in project.program.modules[module.id].tasks)
    return validate_lowering(tasks, tasks_by_id(project.modules))


def lowering_faults(project: Project, found: Mapping[TaskId, Validation]) -> list[LoweringError]:
    lowered = tasks_by_id(project.modules)
    return [
        LoweringError(lowered[task], f"differs from its spec: {validation.reason}")
        for task, validation in found.items()
        if validation.verdict == Verdict.WRONG
    ]


def project_units(project: Project) -> list[Unit]:
    """A proof rests on what is validated here. A stored lowering has to pass only once."""
    validate(project.modules)
    stored = {m: Stored[dict[TaskId, str]]("validated", m.key) for m in project.modules if m.key}
    tested = {m.id: known for m, each in stored.items() if (known := each.load()) is not None}
    modules = [each for each in project.modules if each.id not in tested]
    found = validations(project, modules)
    for fault in lowering_faults(project, found):
        raise fault
    for module in modules:
        tested[module.id] = {
            task: validation.reason
            for task, validation in found.items()
            if task.module == module.id and validation.verdict == Verdict.TESTED
        }
        if module in stored:
            stored[module].save(tested[module.id])
    return [replace(unit, tested=tested.get(unit.id, {})) for unit in units_of(project)]


def units_of(project: Project) -> list[Unit]:
    """The modules, then the classifier, of a project that has been validated."""
    units = [
        Unit(module.id, project.settings.of(module.id), project, module)
        for module in project.modules
    ]
    return [*units, Unit(CLASSIFIER, ModuleSettings(project.settings.shared.seed), project)]
