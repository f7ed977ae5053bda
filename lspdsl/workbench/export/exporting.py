"""`export`: writes each network, loads it back, and runs the proof's cases through it."""

import json
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, Protocol, cast

from lspdsl.artifact.storage import SavedBuild
from lspdsl.compiler.progress import Progress
from lspdsl.compiler.units import Unit, units_of
from lspdsl.core.actions import network_name
from lspdsl.core.replacing import commit, draft_place
from lspdsl.core.types import module_name
from lspdsl.errors import BuildError, LspError
from lspdsl.machine.runner import open_fresh_build
from lspdsl.networks.dnn import Dnn
from lspdsl.networks.lstm import Lstm
from lspdsl.networks.module import ModuleNetworks
from lspdsl.networks.network import Network
from lspdsl.networks.transformer import Transformer
from lspdsl.training.dataset import ControllerDataset, Dataset
from lspdsl.verification.proof import MARGIN
from lspdsl.workbench.export.checking import TaskCheck, check_file
from lspdsl.workbench.export.extras import require
from lspdsl.workbench.export.tensors import Runtime
from lspdsl.workbench.export.vocabularies import (
    CLASSIFIER_STEM,
    VOCABULARY_FILE,
    describe_build,
    file_stem,
)
from lspdsl.workbench.sources import project_of

_SUFFIXES = {"keras": "keras", "onnx": "onnx", "torch": "safetensors"}


class _Format(Protocol):
    def save(self, network: Dnn | Lstm, path: Path) -> None: ...

    def load(self, path: Path) -> Runtime: ...


class Exported(NamedTuple):
    """How the files of one format did on the proof's cases."""

    format: str
    files: int
    cases: int
    least_margin: float


def export(
    folder: Path,
    specs: Path | None,
    out: Path,
    formats: Sequence[str],
    progress: Progress = lambda *_: None,
) -> list[Exported]:
    """Nothing reaches `out` until every file has passed."""
    saved = open_fresh_build(folder)
    for format_ in formats:
        _check_format(saved, format_)
    units = units_of(project_of(saved, specs))
    out.mkdir(parents=True, exist_ok=True)
    with draft_place(out / VOCABULARY_FILE) as draft:
        draft.mkdir()
        results = []
        for format_ in formats:
            checks = []
            for unit in units:
                progress(format_, unit.name, False)
                checks += _export_unit(saved, unit, format_, draft)
            progress(format_, "", True)
            files = 1 + sum(len(networks.by_kind) for networks in saved.modules.values())
            cases = sum(each.cases for each in checks)
            results.append(
                Exported(format_, files, cases, min(each.least_margin for each in checks))
            )
        (draft / VOCABULARY_FILE).write_text(json.dumps(describe_build(saved), indent=1) + "\n")
        for path in sorted(draft.rglob("*")):
            if path.is_dir():
                (out / path.name).mkdir(exist_ok=True)
            else:
                commit(path.open("r+b"), out / path.relative_to(draft))
    return results


def _check_format(saved: SavedBuild, format_: str) -> None:
    for module, networks in saved.modules.items():
        if isinstance(networks.controller, Transformer) and format_ != "torch":
            raise LspError(
                f"{module_name(module)} has a transformer, which cannot be written as a "
                f".{format_} file: export it with `--format torch`"
            )
    require(format_)


def _written(network: Network, dataset: Dataset, format_: str, stem: Path) -> Runtime:
    """Saves the network, and loads it back."""
    if isinstance(network, Transformer):
        from lspdsl.workbench.export import to_gpt2

        to_gpt2.save(network, cast(ControllerDataset, dataset).token_rows(), stem)
        return to_gpt2.load(stem)
    converter = cast(_Format, import_module(f"{__package__}.to_{format_}"))
    path = stem.with_name(f"{stem.name}.{_SUFFIXES[format_]}")
    converter.save(cast(Dnn | Lstm, network), path)
    return converter.load(path)


def _export_unit(saved: SavedBuild, unit: Unit, format_: str, draft: Path) -> list[TaskCheck]:
    networks = saved.modules[unit.id] if unit.module else ModuleNetworks(saved.classifier, None)
    checks = []
    for (kind, network), dataset in zip(networks.by_kind.items(), unit.datasets(), strict=True):
        stem = draft / (file_stem(unit.id, kind) if unit.module else CLASSIFIER_STEM)
        checks += check_file(_written(network, dataset, format_, stem), network, dataset)
        if failed := next((each for each in checks if not each.least_margin >= MARGIN), None):
            raise BuildError(
                f"nothing was exported, because as a .{_SUFFIXES[format_]} file, the "
                f"{network_name(kind)} of {unit.name} does not give the spec's answers for "
                f"{failed.task} by the margin"
            )
    return checks
