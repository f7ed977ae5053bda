"""Incremental compilation: a unit's saved weights are proved and reused, or else trained."""

import hashlib
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from threading import Event
from typing import Any, NamedTuple, cast

import numpy as np

from lspdsl.artifact.folder import BuildFolder, encode_networks, notes_in
from lspdsl.artifact.manifest import TaskRecord
from lspdsl.artifact.storage import decode_networks
from lspdsl.compiler.progress import Progress
from lspdsl.compiler.units import Unit
from lspdsl.core.actions import network_name
from lspdsl.core.task_id import TaskId
from lspdsl.errors import BuildError, LspError, plural
from lspdsl.machine.memory import DIVIDE, WALK
from lspdsl.machine.pool import thread_count
from lspdsl.machine.vm import ADVANCE
from lspdsl.networks.dnn import Dnn
from lspdsl.networks.module import ModuleNetworks
from lspdsl.networks.network import Controller, Network
from lspdsl.training.dataset import Dataset
from lspdsl.training.optimizer import start_tensorflow, wait_for_tensorflow
from lspdsl.training.scoring import SCORE
from lspdsl.training.trainer import History, train
from lspdsl.verification.proof import SEARCH, Proof, totals_by_task


class _Trained(NamedTuple):
    network: Network
    history: History
    seconds: float


@dataclass(frozen=True)
class Compiled:
    """A unit whose saved weights have been proved."""

    unit: Unit
    sha256: str
    parameters: int
    proofs: list[Proof]
    # By network: the fields of `training.History`.
    histories: dict[str, dict[str, Any]]
    # The time that training took; None if the weights were reused.
    seconds: float | None

    @property
    def records(self) -> dict[str, TaskRecord]:
        """By task, with its helper tasks counted in."""
        sampled, wrong, added = map(self._count_by_task, ("sampled", "wrong", "added"))
        return {
            task: TaskRecord(
                sampled[task],
                wrong[task],
                added[task],
                cases,
                round(margin, 3),
                self.unit.tested.get(TaskId(task), ""),
            )
            for task, (cases, margin) in totals_by_task(self.proofs).items()
        }

    def _count_by_task(self, name: str) -> Counter[str]:
        total = Counter[str]()
        for history in self.histories.values():
            for task, count in history[name].items():
                total[TaskId(task).owner] += count
        return total


def compile_units(units: Sequence[Unit], target: BuildFolder, progress: Progress) -> list[Compiled]:
    if not all((target.path / unit.file).exists() for unit in units):
        start_tensorflow()
    reused = {unit: _reuse(unit, target) for unit in units}
    missing = [unit for unit in units if not reused[unit]]
    trained = _train_all(missing, target, progress) if missing else {}
    return [reused[unit] or trained[unit] for unit in units]


def _proved(unit: Unit, content: bytes, seconds: float | None) -> Compiled:
    """The proof is of the bytes that are saved, read as the machine will read them."""
    networks = decode_networks(content, unit.dnn, unit.controller, unit.file)
    proofs = unit.prove(networks)
    if failed := next((proof for proof in proofs if not proof.holds), None):
        raise BuildError(f"training gave up, and nothing was saved for {failed}")
    checksum = hashlib.sha256(content).hexdigest()
    return Compiled(unit, checksum, networks.parameters, proofs, notes_in(content), seconds)


def _reuse(unit: Unit, target: BuildFolder) -> Compiled | None:
    content = target.read(unit.file)
    try:
        return _proved(unit, content, None) if content else None
    except (LspError, ValueError):
        return None


def _train_all(
    units: Sequence[Unit], target: BuildFolder, progress: Progress
) -> dict[Unit, Compiled]:
    """Networks train side by side. A unit is proved and saved once its last one is done."""
    progress("TensorFlow", "loading", False)
    jobs = _prepared_jobs(units)
    wait_for_tensorflow()
    progress("TensorFlow", "", True)
    stopped, pool = Event(), ThreadPoolExecutor(thread_count())

    def train_one(unit: Unit, dataset: Dataset) -> _Trained:
        def report(updates: int, wrong: int) -> None:
            if stopped.is_set():
                raise CancelledError
            status = f"step {updates:,}: {plural(wrong, 'case')} wrong"
            progress(unit.name, f"{network_name(dataset.kind)}, {status}", False)

        start = time.perf_counter()
        weights, history = train(dataset, unit.id, unit.settings.seed, report)
        return _Trained(dataset.network(weights), history, time.perf_counter() - start)

    finished: dict[Unit, dict[str, _Trained]] = {unit: {} for unit in units}
    compiled = {}
    try:
        futures = {pool.submit(train_one, *job): job for job in jobs}
        for future in as_completed(futures):
            unit, dataset = futures[future]
            finished[unit][dataset.kind] = future.result()
            if len(finished[unit]) == (2 if unit.controller else 1):
                compiled[unit] = _saved(unit, finished[unit], target)
                cases = plural(sum(proof.cases for proof in compiled[unit].proofs), "case")
                progress(unit.name, f"trained, and {cases} proved", True)
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)
    return compiled


def _prepared_jobs(units: Sequence[Unit]) -> list[tuple[Unit, Dataset]]:
    """Does all that can be done while TensorFlow loads. The likely longest jobs come first."""
    start_tensorflow()
    for kernel in SCORE, SEARCH, ADVANCE, DIVIDE, WALK:
        kernel.compile()
    jobs = [(unit, dataset) for unit in units for dataset in unit.datasets()]
    return sorted(
        jobs, key=lambda job: -np.count_nonzero(job[1].sample.labels >= 0) - job[1].difficulty.cases
    )


def _saved(unit: Unit, trained: dict[str, _Trained], target: BuildFolder) -> Compiled:
    dnn, controller = trained[Dnn.kind], trained[unit.controller.kind] if unit.controller else None
    networks = ModuleNetworks(
        cast(Dnn, dnn.network), cast(Controller, controller.network) if controller else None
    )
    content = encode_networks(
        networks, {kind: vars(trained[kind].history) for kind in networks.by_kind}
    )
    compiled = _proved(unit, content, sum(each.seconds for each in trained.values()))
    target.write(unit.file, content)
    return compiled
