"""Runs every case of the proof through an exported file."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lspdsl.networks.dnn import Dnn
from lspdsl.networks.lstm import Lstm
from lspdsl.networks.network import Network
from lspdsl.networks.vocabulary import Floats, Heads
from lspdsl.training.dataset import Cases, Dataset, Integers
from lspdsl.workbench.export.tensors import Runtime

# A runtime holds many arrays of a batch's size, so a wide network gets fewer cases at a time.
_MOST_CASES, _MOST_LOGITS = 4096, 1 << 22


class TaskCheck(NamedTuple):
    task: str
    cases: int
    least_margin: float


def check_file(runtime: Runtime, network: Network, dataset: Dataset) -> list[TaskCheck]:
    """A result for each branch of the data set."""
    branches, margins = [], []
    for batch in _batches(dataset):
        steps = _logits(runtime, network, batch.rows)
        margins.append(_margins(dataset.heads, steps, batch.labels).min(axis=1))
        branches.append(batch.branch)
    branch, least = np.concatenate(branches), np.full(len(dataset.branches), np.inf)
    np.minimum.at(least, branch, np.concatenate(margins))
    counts = np.bincount(branch, minlength=len(least)).tolist()
    names = [task.signature.name for task in dataset.branches]
    return list(map(TaskCheck, names, counts, least.tolist()))


def _batches(dataset: Dataset) -> Iterator[Cases]:
    pending: list[Cases] = []
    for cases in dataset.every_case():
        steps = cases.rows.shape[1]
        size = min(_MOST_CASES, 1 + _MOST_LOGITS // (steps * dataset.heads.size))
        for first in range(0, len(cases), size):
            pending.append(cases.take(slice(first, first + size)))
            if sum(map(len, pending)) >= size:
                yield Cases.joined(pending)
                pending = []
    if pending:
        yield Cases.joined(pending)


def _logits(runtime: Runtime, network: Network, rows: Integers) -> Floats:
    """By case and step."""
    if isinstance(network, Dnn):
        padded = np.where(rows[:, 0] < 0, np.int32(network.vocabulary.input_size), rows[:, 0])
        return runtime([padded])[0][:, None]
    if not isinstance(network, Lstm):
        return runtime([rows])[0]
    start = np.zeros((len(rows), network.units), np.float32)
    return runtime([np.maximum(rows, 0), start, start])[0]


def _margins(heads: Heads, logits: Floats, labels: Integers) -> Floats:
    """How far each step's right units are above the best others. Padding has no label."""
    least = np.where(np.isfinite(logits).all(axis=-1), np.float32(np.inf), np.float32(-np.inf))
    for units, right in zip(heads.units.values(), np.moveaxis(labels, -1, 0), strict=True):
        is_right = np.arange(units.start, units.stop) == right[..., None]
        leads = np.where(is_right, logits[..., units], -np.inf).max(axis=-1)
        others = np.where(is_right, -np.inf, logits[..., units]).max(axis=-1)
        np.minimum(least, np.where(right >= 0, leads, np.inf) - others, out=least)
    return least
