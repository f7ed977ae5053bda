"""A task's episodes as PyTorch tensors, in the terms of the exported networks."""

from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lspdsl.compiler.units import units_of
from lspdsl.errors import LspError
from lspdsl.machine.runner import Build
from lspdsl.machine.task_index import TaskIndex
from lspdsl.training.dataset import Cases, ControllerDataset
from lspdsl.workbench.export.extras import require
from lspdsl.workbench.export.tensors import tokens_for
from lspdsl.workbench.sources import project_of, saved_build

Tensor = Any
# What `torch.nn.functional.cross_entropy` ignores.
NO_LABEL = -100


class EpisodeTensors(NamedTuple):
    """Each tensor is by episode and step. A short episode is filled up with zeros."""

    # An LSTM's input: three rows for each step.
    rows: Tensor
    # A transformer's input.
    tokens: Tensor
    # For each head, the right logit's index among all the logits, or -100 if the step has none.
    labels: Tensor
    # Whether the episode has this step.
    mask: Tensor
    # The logits of each head, in the order of `labels`.
    heads: dict[str, slice]


def episode_tensors(
    task: str,
    build: Build | str | PathLike[str] = "build",
    specs: str | PathLike[str] | None = None,
) -> EpisodeTensors:
    """Every case that the controller is proved on, for this task and its helper tasks."""
    require("torch")
    import torch

    saved = saved_build(build)
    index = TaskIndex(saved.manifest.signatures.values(), saved.manifest.enums)
    wanted = index.versions(task)[0].id
    units = units_of(project_of(saved, None if specs is None else Path(specs)))
    *_, dataset = next(unit for unit in units if unit.id == wanted.module).datasets()
    is_wanted = np.array([each.signature.id.owner == wanted for each in dataset.branches])
    if not (isinstance(dataset, ControllerDataset) and is_wanted.any()):
        raise LspError(f"`{task}` has no episodes: its DNN answers every call in one step")
    cases = Cases.joined([each.take(is_wanted[each.branch]) for each in dataset.every_case()])
    mask = cases.rows[..., 0] >= 0
    longest = mask.sum(axis=1).max()
    arrays = (
        np.maximum(cases.rows, 0).astype(np.int64),
        tokens_for(cases.rows, dataset.token_rows()),
        np.where(cases.labels < 0, NO_LABEL, cases.labels).astype(np.int64),
        mask,
    )
    rows, tokens, labels, present = (torch.tensor(each[:, :longest]) for each in arrays)
    return EpisodeTensors(rows, tokens, labels, present, dict(dataset.heads.units))
